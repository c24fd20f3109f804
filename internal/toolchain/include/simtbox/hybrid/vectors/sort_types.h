// The settings of sorts, which the host's tiling code names too.
#pragma once

#include <stdint.h>

namespace AscendC {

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
