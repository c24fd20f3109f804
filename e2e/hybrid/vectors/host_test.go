package vectors_test

import (
	"testing"

	"github.com/simtbox/simtbox"
)

const traitsAndTiling = `#include "acl/acl.h"
#include "kernel_operator.h"
#include "sort/sort_tiling_intf.h"
#include "tiling/tiling_api.h"
using namespace AscendC;

static_assert(IsSameType<float16_t, half>::value && !Std::is_same_v<float32_t, half> && Std::is_floating_point<bfloat16_t>::value);
static_assert(Std::is_same<Conditional<false, int, char>::type, Std::remove_cv_t<const char>>::value && SupportType<half, float, half>());
static_assert(Std::max(3, -4) == 3 && Std::min(2.5f, 1.5f) == 1.5f && Std::abs(-7) == 7 && Std::get<1>(Std::make_tuple(1, 2u)) == 2);
static_assert(int(int4b_t(-8)) == -8 && int(int4b_t(7)) == 7 && complex64(4) == complex64(4, 0) && sizeof(complex32) == 4);
static_assert(NumericLimits<uint8_t>::Max() == 255 && NumericLimits<half>::Lowest() == -65504 && sizeof(TopkTiling) == 112);
static_assert(DT_FLOAT16 == 1 && ge::DT_INT32 == 3 && 10 * ge::DataType::DT_BF16 == 270 && Std::is_same_v<decltype(DT_BOOL), ge::DataType>);
#define ORIG_DTYPE_X DT_FLOAT16
#if ORIG_DTYPE_X != 1 || ORIG_DTYPE_X == DT_FLOAT || 2 * DT_INT32 != 6
#error "the names of the types have lost their numbers"
#endif
static_assert(ge::DT_FLOAT == DT_FLOAT && ge::DT_FLOAT16 == DT_FLOAT16 && ge::DT_INT8 == DT_INT8 && ge::DT_INT32 == DT_INT32
    && ge::DT_UINT8 == DT_UINT8 && ge::DT_INT16 == DT_INT16 && ge::DT_UINT16 == DT_UINT16 && ge::DT_UINT32 == DT_UINT32
    && ge::DT_INT64 == DT_INT64 && ge::DT_UINT64 == DT_UINT64 && ge::DT_DOUBLE == DT_DOUBLE && ge::DT_BOOL == DT_BOOL
    && ge::DT_COMPLEX64 == DT_COMPLEX64 && ge::DT_COMPLEX128 == DT_COMPLEX128 && ge::DT_BF16 == DT_BF16 && ge::DT_INT4 == DT_INT4
    && ge::DT_UINT1 == DT_UINT1 && ge::DT_INT2 == DT_INT2 && ge::DT_COMPLEX32 == DT_COMPLEX32 && ge::DT_HIFLOAT8 == DT_HIFLOAT8
    && ge::DT_FLOAT8_E5M2 == DT_FLOAT8_E5M2 && ge::DT_FLOAT8_E4M3FN == DT_FLOAT8_E4M3FN && ge::DT_FLOAT8_E8M0 == DT_FLOAT8_E8M0 && ge::DT_FLOAT4_E2M1 == DT_FLOAT4_E2M1
    && ge::DT_FLOAT4_E1M2 == DT_FLOAT4_E1M2);

namespace optiling {
BEGIN_TILING_DATA_DEF(Plan)
TILING_DATA_FIELD_DEF_STRUCT(TopkTiling, top);
TILING_DATA_FIELD_DEF(uint8_t, mode);
TILING_DATA_FIELD_DEF_ARR(uint32_t, 2, sizes);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Op, Plan)
BEGIN_TILING_DATA_DEF(Stages)
TILING_DATA_FIELD_DEF(uint32_t, first);
TILING_DATA_FIELD_DEF_STRUCT(Plan, plan);
TILING_DATA_FIELD_DEF(uint32_t, last);
END_TILING_DATA_DEF;
}

bool saves_nested_definitions() {
    optiling::Stages stages;
    uint32_t saved[sizeof stages / 4] = {};
    stages.set_first(1), stages.plan.set_mode(2), stages.set_last(3);
    stages.SaveToBuffer(saved, sizeof saved);
    return stages.GetDataSize() == 36 * 4 && sizeof stages > 64 * 4 && saved[0] == 1 && uint8_t(saved[30]) == 2 && saved[34] == 3;
}

bool saves_a_plan() {
    optiling::Plan plan;
    uint32_t sizes[] = {5, 6}, saved[32];
    plan.set_mode(3);
    plan.set_sizes(sizes);
    plan.SaveToBuffer(saved, sizeof saved);
    return plan.GetDataSize() == sizeof saved && plan.get_sizes()[1] == 6 && uint8_t(saved[28]) == plan.get_mode() && saved[29] == 5;
}

__global__ __vector__ void roots(int64_t large) {
    printf("%ld %ld %d %d\n", Std::sqrt(large * large), Std::sqrt(large * large - 1), int(GetCtrlSpr<59, 60>()), (SetCtrlSpr<59, 60>(1), int(GetCtrlSpr<59, 60>())));
}

int main() {
    const TensorShape shape({4, 64});
    const auto& platform = *platform_ascendc::PlatformAscendCManager::GetInstance();
    uint32_t most[4] = {}, least[4] = {};
    TopkTiling tiling;
    GetSortMaxMinTmpSize(shape, TensorDataType::DT_FLOAT, ge::DT_UINT32, false, SortConfig{}, most[0], least[0]);
    GetSinMaxMinTmpSize(shape, 4, false, most[1], least[1]);
    GetCosMaxMinTmpSize(CosConfig{}, shape, 2, true, most[2], least[2]);
    bool right = GetTopKMaxMinTmpSize(platform, 64, 4, false, false, TopKMode::TOPK_NORMAL, true, 4, most[3], least[3]);
    right &= TopKTilingFunc(platform, 64, 4, 5, 4, false, TopKMode::TOPK_NORMAL, true, tiling);
    right &= !TopKTilingFunc(platform, 65, 4, 5, 4, false, TopKMode::TOPK_NORMAL, true, tiling);
    for (int i = 0; i < 4; ++i) right &= least[i] > 0 && least[i] % 32 == 0 && most[i] >= least[i];
    aclInit(nullptr);
    aclrtSetDevice(0);
    roots<<<1>>>(3037000499);
    aclrtSynchronizeDevice();
    return !right || !saves_a_plan() || !saves_nested_definitions();
}
`

func TestTraitsAndTiling(t *testing.T) {
	t.Parallel()
	program, err := simtbox.Compile(t.Context(), simtbox.Source{Files: map[string]string{"main.asc": traitsAndTiling}})
	if err != nil {
		t.Fatal(err)
	}
	report, err := program.Run(t.Context(), simtbox.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if want := "3037000499 3037000498 2 1\n"; report.Status != simtbox.StatusOK || report.Stdout != want {
		t.Errorf("status %s and output %q, want %q; findings %+v", report.Status, report.Stdout, want, report.Findings)
	}
}
