// The same macros, as scripts with pkg_inc on their path name them.
#include "../../log/log.h"
