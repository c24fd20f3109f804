// GCC's header for the whole standard library.
#pragma once

#include "../../precompiled.h"

#include <atomic>
#include <bitset>
#include <cassert>
#include <cctype>
#include <cerrno>
#include <cinttypes>
#include <complex>
#include <cstdarg>
#include <deque>
#include <forward_list>
#include <list>
#include <mutex>
#include <optional>
#include <queue>
#include <regex>
#include <stack>
#include <stdexcept>
#include <string_view>
#include <thread>
#include <unordered_set>
#include <valarray>
#include <variant>
