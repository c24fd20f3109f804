// The standard headers that programs most often forget. A program whose names clash with the
// precompiled header is tried with these, and then with none.
#pragma clang system_header
#ifdef __SIMTBOX__
#include "builtins.h"
#endif

#include <algorithm>
#include <cfloat>
#include <cinttypes>
#include <climits>
#include <cmath>
#include <cstdarg>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>
