// The same log, as scripts with pkg_inc on their path name it.
#include "../dlog_pub.h"
