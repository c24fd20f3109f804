// The release of the vendor's kit whose language and names simtbox follows. Build scripts read these lines as text.
#ifndef ASC_DEVKIT_MAJOR
#define ASC_DEVKIT_MAJOR 9
#endif
#ifndef ASC_DEVKIT_MINOR
#define ASC_DEVKIT_MINOR 1
#endif
#define ASC_DEVKIT_PATCH 0
#define ASC_DEVKIT_VERSION_STR "9.1.0"
#define ASC_DEVKIT_VERSION_NUM 90100000
