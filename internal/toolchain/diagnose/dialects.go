package diagnose

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/simtbox/simtbox/internal/lazy"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

var (
	missingHeader = lazy.Pattern(`^'(.+)' file not found`)
	cudaHeader    = lazy.Pattern(`^(cuda\w*|device_launch_parameters|cooperative_groups|hip/\w+)\.h$`)
	unknownName   = lazy.Pattern(`undeclared identifier '(\w+)'|unknown type name '(\w+)'|^'(__\w+)' is a host function`)
)

const votingBarrier say.Phrase = "an atomic on a __ubuf__ variable and then asc_syncthreads"

// ascendWays is for CUDA's names that no single name replaces.
var ascendWays = sync.OnceValue(func() map[string]say.Phrase {
	return map[string]say.Phrase{
		"__device__": "__aicore__ (or __gm__ on a variable)", "__constant__": "const, or __gm__ if it changes", "__ldg": "a plain load",
		"__syncthreads_count": votingBarrier, "__syncthreads_and": votingBarrier, "__syncthreads_or": votingBarrier,
		"__match_any_sync": "a loop of asc_shfl and asc_ballot", "__match_all_sync": "asc_all with asc_shfl",
		"__syncwarp": "nothing in its place, since a warp runs in lockstep", "cudaMallocManaged": "aclrtMalloc and aclrtMemcpy",
	}
})

// ascendNames gives the Ascend C for CUDA's names, beside those that ascendName derives.
var ascendNames = sync.OnceValue(func() map[string]string {
	return map[string]string{
		"__shared__":    "__ubuf__",
		"__syncthreads": "asc_syncthreads", "__threadfence": "asc_threadfence", "__threadfence_block": "asc_threadfence_block",
		"__threadfence_system": "asc_threadfence", "__activemask": "asc_activemask", "__ldcg": "asc_ldcg", "__ldca": "asc_ldca",
		"__stcg": "asc_stcg", "__stwt": "asc_stwt", "clock64": "clock",
		"__fadd_rn": "+", "__fsub_rn": "-", "__fmul_rn": "*", "__fdiv_rn": "/", "__frcp_rn": "1.0f / x", "__fsqrt_rn": "sqrtf",
		"__half": "half", "__half2": "half2", "__nv_bfloat16": "bfloat16_t", "nv_bfloat16": "bfloat16_t", "__nv_bfloat162": "bfloat16x2_t",

		"cudaMalloc":     "aclrtMalloc(&pointer, size, ACL_MEM_MALLOC_HUGE_FIRST)",
		"cudaMallocHost": "aclrtMallocHost", "cudaHostAlloc": "aclrtMallocHost", "cudaFree": "aclrtFree", "cudaFreeHost": "aclrtFreeHost",
		"cudaMemcpy": "aclrtMemcpy(dst, destMax, src, count, kind)", "cudaMemcpyAsync": "aclrtMemcpyAsync(dst, destMax, src, count, kind, stream)",
		"cudaMemcpy2D": "aclrtMemcpy2d", "cudaMemset": "aclrtMemset(pointer, maxCount, value, count)", "cudaMemsetAsync": "aclrtMemsetAsync",
		"cudaMemcpyHostToDevice": "ACL_MEMCPY_HOST_TO_DEVICE", "cudaMemcpyDeviceToHost": "ACL_MEMCPY_DEVICE_TO_HOST",
		"cudaMemcpyDeviceToDevice": "ACL_MEMCPY_DEVICE_TO_DEVICE", "cudaMemcpyHostToHost": "ACL_MEMCPY_HOST_TO_HOST", "cudaMemcpyDefault": "ACL_MEMCPY_DEFAULT",
		"cudaMemGetInfo": "aclrtGetMemInfo", "cudaSetDevice": "aclrtSetDevice", "cudaGetDevice": "aclrtGetDevice", "cudaGetDeviceCount": "aclrtGetDeviceCount",
		"cudaDeviceReset": "aclrtResetDevice", "cudaDeviceSynchronize": "aclrtSynchronizeDevice", "cudaDeviceGetAttribute": "aclrtGetDeviceInfo",
		"cudaGetDeviceProperties": "aclrtGetDeviceInfo", "cudaDeviceProp": "aclrtGetDeviceInfo",
		"cudaStream_t": "aclrtStream", "cudaStreamCreate": "aclrtCreateStream", "cudaStreamDestroy": "aclrtDestroyStream",
		"cudaStreamSynchronize": "aclrtSynchronizeStream", "cudaStreamQuery": "aclrtStreamQuery", "cudaStreamWaitEvent": "aclrtStreamWaitEvent",
		"cudaEvent_t": "aclrtEvent", "cudaEventCreate": "aclrtCreateEvent", "cudaEventDestroy": "aclrtDestroyEvent", "cudaEventRecord": "aclrtRecordEvent",
		"cudaEventSynchronize": "aclrtSynchronizeEvent", "cudaEventElapsedTime": "aclrtEventElapsedTime", "cudaLaunchHostFunc": "aclrtLaunchHostFunc",
		"cudaError_t": "aclError", "cudaSuccess": "ACL_SUCCESS", "cudaGetErrorString": "aclGetRecentErrMsg()",
		"cudaGetLastError": "aclrtGetLastError(ACL_RT_THREAD_LEVEL)", "cudaPeekAtLastError": "aclrtPeekAtLastError(ACL_RT_THREAD_LEVEL)",
	}
})

var (
	cudaAtomic = lazy.Pattern(`^atomic(Add|Sub|Exch|Min|Max|Inc|Dec|CAS|And|Or|Xor)(_block|_system)?$`)
	// cudaVariant is a fast, rounded or 64-bit variant of a function that Ascend C has one of.
	cudaVariant = lazy.Pattern(`^__((?:exp|exp10|log|log2|log10|sin|cos|sincos|tan|pow)f)$|^(__popc|__clz|__ffs|__brev)ll$|^__(fmaf)_rn$`)
	cudaWarp    = lazy.Pattern(`^__(shfl|shfl_up|shfl_down|shfl_xor|ballot|any|all|reduce_add|reduce_min|reduce_max)(_sync)?$`)
)

func ascendName(cuda string) say.Text {
	if match := cudaAtomic().FindStringSubmatch(cuda); match != nil {
		return say.Name("asc_atomic_" + strings.ToLower(match[1]))
	}
	if match := cudaWarp().FindStringSubmatch(cuda); match != nil {
		return say.F("%s, which takes no mask", "asc_"+match[1])
	}
	if match := cudaVariant().FindStringSubmatch(cuda); match != nil {
		return say.Name(match[1] + match[2] + match[3])
	}
	return cmp.Or(say.Name(ascendNames()[cuda]), ascendWays()[cuda].Say())
}

// cudaSpellings names the CUDA words on an error's line.
func (p Program) cudaSpellings(f report.Finding) (found []report.Finding) {
	if header := missingHeader().FindStringSubmatch(f.Message); header != nil && cudaHeader().MatchString(header[1]) {
		instead := say.Name(map[string]string{
			"cuda_fp16.h": "simt_api/asc_fp16.h", "cuda_bf16.h": "simt_api/asc_bf16.h", "cuda_fp8.h": "simt_api/asc_fp8.h",
			"cooperative_groups.h": "simt_api/cooperative_groups.h",
		}[header[1]])
		if instead.IsZero() {
			instead = say.F("acl/acl.h and simt_api/asc_simt.h")
		}
		return []report.Finding{failure(f.Location, say.F("%s is not part of Ascend C; include %s", header[1], instead))}
	}
	unknown := unknownName().FindStringSubmatch(f.Message)
	for _, word := range p.words(f) {
		instead := ascendName(word.Text)
		// A program may define such a name for itself. A qualifier that it has not defined can give any error.
		isQualifier := strings.HasSuffix(word.Text, "__") && !p.defines(word.Text)
		if !instead.IsZero() && (isQualifier || unknown != nil && word.Text == unknown[1]+unknown[2]+unknown[3]) {
			found = append(found, failure(word.Location, say.F("'%s' is CUDA; in Ascend C, use %s", word.Text, instead)))
		}
	}
	return found
}

func (p Program) defines(macro string) bool {
	for _, file := range p.Files.Files {
		if slices.Contains(file.Macros(), macro) {
			return true
		}
	}
	return false
}
