package tensors

import (
	"fmt"
	"strings"
	"testing"

	"github.com/simtbox/simtbox"
)

// head comes before the kernels of buildLines, each of which is one line.
const head = `#include "kernel_operator.h"
#include "kernel_operator_list_tensor_intf.h"
#include "ascendc/host_api/tiling/template_argument.h"
#include "c_api/asc_simd.h"
#include "lib/matmul_intf.h"
#include "op_kernel/math_util.h"
#include "op_kernel/platform_util.h"
using namespace AscendC;
ASCENDC_TPL_ARGS_DECL(Op, ASCENDC_TPL_UINT_DECL(key, ASCENDC_TPL_8_BW, ASCENDC_TPL_UI_LIST, 0, 1));
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_UINT_SEL(key, ASCENDC_TPL_UI_LIST, 0)));
enum { DT_UNDEFINED = -1 };
#if DT_FLOAT16 == 1
struct Tiling { int first, more[3]; };
#endif
struct Wrapped { int value; constexpr __aicore__ Wrapped(int value) : value(value) {} };
__aicore__ constexpr inline int twice(int x) { return 2 * x; }
constexpr Wrapped kWrapped(twice(4));
__simt_vf__ inline void threads() {}
__simd_vf__ inline void registers(__ubuf__ int* from) { Reg::RegTensor<int> r; Reg::LoadAlign(r, from); asc_dump_reg<int16_t>(r, 1, 3); asc_dump(from, 2, 2); }
template <class T> __aicore__ GlobalTensor<T> global(void* start) { GlobalTensor<T> t; t.SetGlobalBuffer((T*)start, 64); return t; }
template <class... Values> __aicore__ void say(Values... values) { (printf("%lld ", int64_t(values)), ...); }
#define IN TQue<TPosition::VECIN, 1>
#define UB(T) LocalTensor<T>(TPosition::VECIN, 0, 64)
#define GM(T) global<T>(data)
`

// buildLines makes a kernel k0, k1 and so on of each body. Its `data` counts up from 0.
func buildLines(t *testing.T, bodies []string) *simtbox.Module {
	t.Helper()
	text := head
	for i, body := range bodies {
		text += fmt.Sprintf("__global__ __vector__ void k%d(int* data) { %s }\n", i, body)
	}
	module, err := simtbox.Build(t.Context(), simtbox.Source{Files: map[string]string{"main.asc": text}, Defines: []string{"TILING_KEY_VAR=7"}})
	if err != nil {
		t.Fatal(err)
	}
	return module
}

func counting() []int32 {
	data := make([]int32, 256)
	for i := range data {
		data[i] = int32(i)
	}
	return data
}

// values has bodies, each with what it prints.
var values = [][2]string{
	{`say(GetBlockIdx(), GetBlockNum(), GetSubBlockIdx(), GetSubBlockNum(), GetTaskRatio(), asc_get_block_idx(), asc_get_block_num());`, "0 1 0 1 1 0 1"},
	{`say(GetVecLen(), asc_get_vf_len(), VECTOR_REG_WIDTH, GetDataBlockSizeInBytes(), GetUBSizeInBytes(), GetRuntimeUBSize());`, "256 256 256 32 253952 253952"},
	{`say(GetRuntimeUBSize()); asc_vf_call<threads>(dim3(1));`, "221184"},
	{`const int64_t before = GetSystemCycle(); say(asc_get_system_cycle() >= before, kWrapped.value); Async<EngineType::AIV, say<int>>(1); Async<EngineType::AIC, say<int>>(2);`, "1 8 1"},
	{`using namespace Ops::Base; say(CeilDiv(7, 2), CeilDiv(8u, 2u), CeilDiv(~0ull, 2ull) >> 1, CeilAlign(33, 32), FloorAlign(63, 32), GetVRegSize(), GetUbBlockSize());`,
		"4 4 4611686018427387904 64 32 256 32"},
	{`say(CeilDivision(7, 2), CeilDivision(INT32_MAX, 2), CeilDivision(1, 0), Ceil(~0u, 2), Ceil(0, 3), AlignUp(33, 32), AlignUp(32, 32));`, "4 1073741824 0 2147483648 0 64 32"},
	{`for (uint32_t d : {1u, 3u, 7u, 64u, ~0u}) { uint32_t magic, shift; GetUintDivMagicAndShift(magic, shift, d); say(magic, shift); }`,
		"1 0 1431655766 2 613566757 3 1 6 2 32"},
	{`for (uint64_t d : {3ull, 10000000000ull, ~0ull}) { uint64_t magic, shift; GetUintDivMagicAndShift(magic, shift, d); printf("%llu ", magic); say(shift); }`,
		"6148914691236517206 2 13244520931996183422 34 2 64"},
	{`for (uint64_t x : {0ull, 0x28ull, ~0ull, 1ull << 63}) say(CountLeadingZero(x), GetBitCount<1>(x), ScalarGetCountOfValue<0>(x), GetSFFValue<1>(x), asc_ffz(x), asc_sflbits(x));`,
		"64 0 64 -1 0 -1 58 2 62 3 0 57 0 64 0 0 -1 -1 0 1 63 63 0 0"},
	{`say(asc_set_nthbit(1, 66), asc_clear_nthbit(~0ull, -1), asc_clz(1), asc_popc(7), asc_zero_bits_cnt(7), asc_ffs(8), ScalarCountLeadingZero(2));`, "5 9223372036854775807 63 3 61 3 62"},
	{`for (float x : {2.5f, -2.5f, 1e20f}) say(asc_float2int32_rn(x), asc_float2int32_rna(x), asc_float2int32_rd(x), ScalarCast<float, int32_t, RoundMode::CAST_CEIL>(x));`,
		"2 3 2 3 -2 -3 -3 -2 2147483647 2147483647 2147483647 2147483647"},
	{`say(ToFloat(ToBfloat16(257.f)), Cast(Cast(259.f)), float(Cast<float, half, RoundMode::CAST_ODD>(2048.5f)), Cast(__builtin_bit_cast(fp8_e4m3fn_t, uint8_t(0x7e))));`, "256 260 2050 448"},

	{`auto t = UB(int)[8]; say(t.GetSize(), t.GetLength(), t.GetPosition(), t.ReinterpretCast<half>().GetSize(), t.ReinterpretCast<int4b_t>().GetSize(), t.GetPhyAddr(3) - UB(int).GetPhyAddr());`,
		"56 224 9 112 448 44"},
	{`auto t = UB(int); const uint32_t lengths[] = {2, 3}; t.SetShapeInfo(ShapeInfo(2, lengths)); t.SetSize(5); t.SetUserTag(9); say(GetShapeSize(t.GetShapeInfo()), t.GetSize(), t.GetUserTag());`, "6 5 9"},
	{`auto g = GM(int); g.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE); say(g[5].GetValue(2), g[5].GetSize(), g.ReinterpretCast<int64_t>().GetSize(), g.ReinterpretCast<int16_t>()(6), g.GetPhyAddr(4) - data);`,
		"7 59 32 3 4"},
	{`WriteGmByPassDCache(data, 9); asc_store_dev(data + 1, 8); DataCacheCleanAndInvalid<int, CacheLine::SINGLE_CACHE_LINE, DcciDst::CACHELINE_OUT>(GM(int)); say(ReadGmByPassDCache(data), data[1]);`, "9 8"},
	{`LocalMemAllocator<Hardware::UB> a; auto x = a.Alloc<half, 17>(); auto y = a.Alloc<TPosition::VECOUT, int>(8); say(y.GetPhyAddr() - x.GetPhyAddr(), a.GetCurAddr(), x.GetSize());`, "64 96 17"},
	{`__ubuf__ int own[16]; own[0] = 1; TPipe p; TBuf<> b; p.InitBuffer(b, 33); LocalTensor<int> rest; PopStackBuffer<int, TPosition::LCM>(rest); say(b.Get<int>().GetSize(), b.Get<int>().GetPhyAddr() - uint64_t(own), rest.GetLength());`,
		"16 64 253824"},
	{`TPipe p; say(p.AllocEventID<HardEvent::V_S>(), p.AllocEventID<HardEvent::V_S>(), p.FetchEventID(HardEvent::V_S), p.FetchEventID<HardEvent::S_V>()); p.ReleaseEventID<HardEvent::V_S>(0); say(p.AllocEventID<HardEvent::V_S>());`,
		"0 1 2 0 0"},
	{`say(AllocMutexID(), AllocMutexID()); ReleaseMutexID(0); say(AllocMutexID(), AllocMutexID());`, "0 1 0 2"},
	{`SetAtomicAdd<int>(); SetCtrlSpr<60, 60>(0); TPipe p; Duplicate(UB(int), 5, 8); PipeBarrier<PIPE_ALL>(); DataCopy(GM(int), UB(int), 8); say(GM(int).GetValue(3), GetCtrlSpr<60, 60>());`, "5 1"},
	{`uint16_t type, op; SetStoreAtomicConfig<AtomicDtype::ATOMIC_F16, AtomicOp::ATOMIC_SUM>(); GetStoreAtomicConfig(type, op); say(type, op);`, "2 0"},
	{`GM_ADDR w = (GM_ADDR)data; SetSysWorkspace(w); say(GetUserWorkspace(w) == w, GetSysWorkSpacePtr() == w, GroupBarrier<PipeMode::MTE3_MODE>(w, 3, 6).GetWorkspaceLen());`, "1 1 3072"},

	{`REGISTER_TILING_DEFAULT(Tiling); GET_TILING_DATA(a, data + 1); GET_TILING_DATA_WITH_STRUCT(Tiling, b, data + 2); GET_TILING_DATA_MEMBER(Tiling, more, c, data); data[2] = 0; say(a.more[0], b.first, c[1]);`, "2 2 2"},
	{`REGISTER_NONE_TILING; GET_TILING_DATA_PTR_WITH_STRUCT(Tiling, p, data); COPY_TILING_WITH_STRUCT(Tiling, p, q); COPY_TILING_WITH_ARRAY(int, 3, &p->more, r); data[3] = 0; say(p->more[2], q->more[2], (*r)[2]);`, "0 3 3"},
	{`say(TILING_KEY_IS(7), TILING_KEY_IS(0), TILING_KEY_LIST(1, 7)); ASCENDC_ASSERT(false, { KERNEL_LOG(KERNEL_ERROR, "unseen"); });`, "1 0 1"},
	{`uint64_t* w = (uint64_t*)data; uint64_t list[] = {48, 2, 3, 4, 1ull << 32 | 1, 9, uint64_t(data + 100), uint64_t(data + 200)}, shape[2]; for (uint64_t word : list) *w++ = word; ListTensorDesc l(data); TensorDesc<int> d; d.SetShapeAddr(shape);` +
		`for (int i : {0, 1}) { l.GetDesc(d, i); say(l.GetSize(), *l.GetDataPtr<int>(i), d.GetIndex(), d.GetDim(), d.GetShape(0), d.GetDataObj().GetSize(), d.GetDataPtr()[1]); }`,
		"2 100 0 2 3 12 101 2 200 1 1 9 9 201"},

	{`AscendC::printf("%d", 1); AscendC::PRINTF(" %s", "two"); ascendc_assert(data[1] == 1);`, "1 two"},
	{`DataCopy(UB(int), GM(int), 16); DumpAccChkPoint(UB(int), 5, 8, 3);`, "DumpTensor: desc=5, addr=20, data_type=int32, position=UB, dump_size=3\n[8, 9, 10]"},
	{`Duplicate(UB(half), half(1.5), 3); const uint32_t lengths[] = {2, 2}; DumpTensor(UB(half), 1, 3, ShapeInfo(2, lengths));`,
		"DumpTensor: desc=1, addr=0, data_type=float16, position=UB, dump_size=3\n[[1.500000,1.500000],\n[1.500000,-]]"},
	{`DataCopy(UB(int), GM(int)[7], 64); asc_sync(); asc_vf_call<registers>((int*)UB(int).GetPhyAddr());`,
		"DumpTensor: desc=1, addr=0, data_type=int16, position=REG, dump_size=3\n[7, 0, 8]\nDumpTensor: desc=2, addr=0, data_type=int32, position=UB, dump_size=2\n[7, 8]"},

	{`TPipe p; TQue<TPosition::A1, 1> q; p.InitBuffer(q, 2, 1 << 18); if (data[0]) Mmad(UB(float), UB(half), UB(half), MmadParams()); say(1);`, "1"},
}

func TestValues(t *testing.T) {
	var bodies []string
	for _, value := range values {
		bodies = append(bodies, value[0])
	}
	module := buildLines(t, bodies)
	inEachMode(t, 1, func(t *testing.T, options simtbox.Options) {
		for i, value := range values {
			if got := strings.TrimSpace(launch(t, module, fmt.Sprint("k", i), 1, options, counting())); got != value[1] {
				t.Errorf("%s\n got %q\nwant %q", value[0], got, value[1])
			}
		}
	})
}

const queue = `TPipe p; IN q; p.InitBuffer(q, 2, 64); `

// faults has bodies, each with the kind of its finding and a part of the message.
var faults = [][3]string{
	{queue + `q.DeQue<int>();`, "api-misuse", "empty queue"},
	{queue + `q.EnQue(q.AllocTensor<int>()); q.EnQue(q.AllocTensor<int>());`, "api-misuse", "greater depth"},
	{queue + `for (int i = 0; i < 3; ++i) q.AllocTensor<int>();`, "deadlock", "call FreeTensor"},
	{queue + `q.EnQue(UB(int));`, "api-misuse", "only tensors that AllocTensor"},
	{queue + `TPipe second;`, "api-misuse", "one TPipe at a time"},
	{queue + `p.InitBuffer(q, 63, 32);`, "api-misuse", "too many buffers"},
	{queue + `p.InitBuffer(q, 9, 32); for (int i = 0; i < 9; ++i) q.AllocTensor<int>();`, "api-misuse", "8 tensors at once"},
	{queue + `p.InitBuffer(q, 2, 124 * 1024);`, "out-of-bounds", "248 KB"},
	{queue + `TBufPool<TPosition::VECCALC> pool; p.InitBufPool(pool, 64); pool.InitBuffer(q, 1, 65);`, "out-of-bounds", "TBufPool"},
	{queue + `TBuf<> b; p.InitBuffer(b, 64); b.Get<int>(17);`, "out-of-bounds", "beyond its TBuf"},
	{queue + `TBuf<> b; p.InitBuffer(b, 64); b.GetWithOffset<int>(1, 4);`, "misaligned", "GetWithOffset"},
	{queue + `for (int i = 0; i < 9; ++i) p.AllocEventID<HardEvent::S_V>();`, "api-misuse", "ReleaseEventID"},
	{`IN q; q.AllocTensor<int>();`, "api-misuse", "call InitBuffer"},
	{`TBuf<> b; b.Get<int>();`, "api-misuse", "call InitBuffer"},
	{`LocalMemAllocator<> a, b;`, "api-misuse", "two LocalMemAllocators"},
	{`LocalTensor<int>(TPosition::VECIN, 4, 8);`, "misaligned", "LocalTensor's address"},

	{`DataCopy(UB(int)[1], GM(int), 8);`, "misaligned", "in the UB"},
	{`DataCopyPad(GM(int), UB(int)[4], DataCopyExtParams(1, 4, 0, 0, 0));`, "misaligned", "in the UB"},
	{`DataCopy(UB(int), global<int>((char*)data + 2), 8);`, "misaligned", "use DataCopyPad"},
	{`DataCopy(UB(int), GM(int), DataCopyParams(4096, 1, 0, 0));`, "api-misuse", "4095 blocks"},
	{`DataCopyPad(UB(int), GM(int), DataCopyExtParams(1, 6, 0, 0, 0), {});`, "api-misuse", "whole number of elements"},
	{`DataCopyPad(UB(int), GM(int), DataCopyExtParams(1, 4, 0, 0, 0), {true, 9, 0, 0});`, "api-misuse", "at most 32 bytes"},
	{`DataCopyPad(UB(int64_t), GM(int64_t), DataCopyExtParams(1, 8, 0, 0, 0), {true, 0, 1, 5});`, "api-misuse", "64-bit"},
	{`SetLoopModePara({2, 1, 32, 48, 0, 0}, DataCopyMVType::OUT_TO_UB);`, "misaligned", "loop mode"},
	{`SliceInfo s[] = {{0, 10, 0, 1, 16}}; DataCopy(UB(int), GM(int), s, s);`, "api-misuse", "endIndex"},
	{`asc_copy_gm2ub((int*)UB(int).GetPhyAddr(), data, 40);`, "misaligned", "size must be a multiple"},
	{`asc_copy_ub2gm(data, (int*)UB(int).GetPhyAddr(), 2, 8, 8, 16);`, "misaligned", "stride in the UB"},

	{`SetFlag<HardEvent::V_S>(8);`, "api-misuse", "0 to 7"},
	{`asc_lock(PIPE_V, 32);`, "api-misuse", "0 to 31"},
	{`asc_lock(PIPE_V, 0, ASC_LOCK_NON_BLOCK);`, "unsupported", "ASC_LOCK_NON_BLOCK"},
	{`for (int i = 0; i < 29; ++i) AllocMutexID();`, "api-misuse", "ReleaseMutexID"},
	{`CrossCoreWaitFlag(3);`, "deadlock", "has not set the flag"},
	{`SyncAll(GM(int), UB(int), 2);`, "deadlock", "more blocks than"},

	{`MmadParams m; m.m = 16; m.cmatrixInitVal = true; Mmad<float, half, half>(UB(float), UB(half), UB(half), m);`, "unsupported", "Mmad needs a cube core"},
	{`Mmad(UB(float), UB(half), UB(half), {16, 16, 16, 0, false, true});`, "unsupported", "Mmad needs"},
	{`LoadData(UB(half), UB(half), LoadData2DParamsV2(0, 0, 1, 1, 1, 1, false, 0)); LoadData<half>(UB(half), UB(half), LoadData3DParamsV2<half>());`, "unsupported", "LoadData needs"},
	{`FixpipeParamsC310<> f; f.params.ndNum = 1; f.quantPre = QuantMode_t::F322F16; Fixpipe<half, float, CFG_ROW_MAJOR>(GM(half), UB(float), f);`, "unsupported", "Fixpipe needs"},
	{`InitConstValue(UB(half), InitConstValueParams<half>(1, 1, 0, 0)); SetFixPipeConfig<uint64_t, false>(UB(uint64_t), true); SetFixpipeNz2ndFlag(1, 1, 1); SetLoadDataPaddingValue<uint64_t>(0);`,
		"unsupported", "InitConstValue needs"},
	{`LocalTensor<half> t; t.address_.logicPos = uint8_t(TPosition::A1); DataCopy(t, GM(half), Nd2NzParams(1, 1, 16, 0, 16, 1, 1, 0));`, "unsupported", "a tensor outside"},
	{`DataCopy(UB(half), GM(half), Dn2NzParams());`, "unsupported", "this form of DataCopy"},
	{`TPipe p; TQue<TPosition::CO1, 1> q; p.InitBuffer(q, 1, 64); q.AllocTensor<float>();`, "unsupported", "a queue outside"},
	{`SetFlag<HardEvent::M_FIX>(0);`, "unsupported", "PIPE_M"},
	{`CrossCoreSetFlag<2, PIPE_MTE3>(0);`, "unsupported", "CrossCoreSetFlag"},
	{`SyncAll<false>();`, "unsupported", "SyncAll<false>"},
	{`asc_mmad(data, data, data, 16, 16, 16);`, "unsupported", "asc_mmad needs"},
	{`using A = matmul::MatmulType<TPosition::GM, CubeFormat::ND, half>; matmul::Matmul<A, A, A, A, CFG_MDL> m; m.SetTensorA(GM(half)); while (m.Iterate<false>()) m.GetTensorC(GM(half));`,
		"unsupported", "Matmul needs"},
}

func TestFaultsAreNamedAtTheirLines(t *testing.T) {
	var bodies []string
	for _, fault := range faults {
		bodies = append(bodies, fault[0])
	}
	module := buildLines(t, bodies)
	inEachMode(t, 1, func(t *testing.T, options simtbox.Options) {
		for i, fault := range faults {
			found := attempt(t, module, fmt.Sprint("k", i), 1, options, counting()).Findings
			if len(found) != 1 || string(found[0].Kind) != fault[1] || !strings.Contains(found[0].Message, fault[2]) || found[0].Line != strings.Count(head, "\n")+1+i {
				t.Errorf("%s\n got %+v\nwant %s with %q", fault[0], found, fault[1], fault[2])
			}
		}
	})
}
