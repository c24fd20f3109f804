// Parsing the standard headers takes most of a small program's compile time, so the usual ones are
// parsed once. A program whose own names clash with one of them is compiled again without this file.
#include "basics.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <bitset>
#include <chrono>
#include <ctime>
#include <deque>
#include <filesystem>
#include <forward_list>
#include <fstream>
#include <functional>
#include <iomanip>
#include <iostream>
#include <iterator>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <queue>
#include <random>
#include <set>
#include <sstream>
#include <stack>
#include <tuple>
#include <unordered_map>
#include <variant>

#ifdef __SIMTBOX_HYBRID__
#include "../kernel_operator.h"
#endif
