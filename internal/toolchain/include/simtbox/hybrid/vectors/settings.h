// The settings of sorts and mathematical functions, which the host's tiling code names too. Plain host compilers come here.
#ifndef __SIMTBOX_SETTINGS_H
#define __SIMTBOX_SETTINGS_H
#pragma GCC system_header

#include <stdint.h>

namespace AscendC {

// Each algorithm of a function gives the same result, over the whole range.
#define __SIMT_ALGORITHMS(name, usual, first, second)             \
    enum class name##Algo { first, second };                      \
    struct name##Config { name##Algo algo = name##Algo::first; }; \
    inline constexpr name##Config usual;
__SIMT_ALGORITHMS(Sin, defaultSinConfig, POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION)
__SIMT_ALGORITHMS(Cos, defaultCosConfig, POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION)
__SIMT_ALGORITHMS(Atan, defaultAtanConfig, TAYLOR_EXPANSION, POLYNOMIAL_APPROXIMATION)
__SIMT_ALGORITHMS(Tanh, DEFAULT_TANH_CONFIG, INTRINSIC, SUBSECTION_COMPENSATION)
__SIMT_ALGORITHMS(Erf, defaultErfConfig, PADE_APPROXIMATION, SUBSECTION_POLYNOMIAL_APPROXIMATION)
#undef __SIMT_ALGORITHMS

enum class SortType { RADIX_SORT, MERGE_SORT };

struct SortConfig {
    SortType type = SortType::RADIX_SORT;
    bool isDescend = false, hasSrcIndex = false, hasDstIndex = false;
};
inline constexpr SortConfig DEFAULT_SORT_CONFIG;

enum class TopKMode { TOPK_NORMAL, TOPK_NSMALL };
enum class TopKAlgo { RADIX_SELECT, MERGE_SORT };
enum class TopKOrder { UNSET, LARGEST, SMALLEST };

struct TopKConfig {
    TopKAlgo algo = TopKAlgo::MERGE_SORT;
    TopKOrder order = TopKOrder::UNSET;
    bool sorted = true;
};
inline constexpr TopKConfig defaultTopKConfig;

namespace tiling {
// TopK needs none of this, but programs lay their own tiling data out around it.
struct TopkTiling {
    int32_t tmpLocalSize = 0;
    uint32_t __unused[27] = {};
};
}  // namespace tiling
using tiling::TopkTiling;

}  // namespace AscendC

using AscendC::TopkTiling;

#endif
