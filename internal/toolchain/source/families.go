package source

import "github.com/simtbox/simtbox/internal/lazy"

// TensorAPIHeader stands for the tensor API, and for the matrix library on top of it.
const TensorAPIHeader = "simtbox/hybrid/tensor_api.h"

// Projects fetch these for themselves, but they are written in the vendor's compiler's own built-ins, so no copy is ever read.
var tensorAPIFamily = lazy.Pattern(`^(include/)?(tensor_api|blaze/(gemm|block|epilogue|kernel|policy|tile))/`)

const operations = `(activation|filter|index|math|normalization|pad|quantization|reduce|select|sort|transpose)`

// The vendor has a header for each operation, and each of these families is one whole here.
var (
	tilingFamily  = lazy.Pattern(`^(include/)?(adv_api|lib)/(` + operations + `/\w*_)?tiling(_api|_intf|data)?\.h$`)
	matmulFamily  = lazy.Pattern(`^(include/)?(adv_api/matmul/matmul(_intf)?|lib/matmul/matmul(_intf)?)\.h$`)
	cFamily       = lazy.Pattern(`^(include/)?c_api/`)
	libraryFamily = lazy.Pattern(`^(include/)?((adv_api|lib)/` + operations + `/|adv_api/kernel_api\.h|basic_api/` +
		`|(utils/)?std/(algorithm|cmath|tuple|type_traits|utility)\.h|utils/base/sys_|utils/common_types\.h)`)
)

const tilingHeader = "tiling/tiling_api.h"

// wholeOf gives our header for one of the vendor's that the user has no file of, or "".
func wholeOf(name string) string {
	switch {
	case tilingFamily().MatchString(name):
		return tilingHeader
	case matmulFamily().MatchString(name):
		return "lib/matmul_intf.h"
	case cFamily().MatchString(name):
		return "c_api/asc_simd.h"
	case libraryFamily().MatchString(name):
		return "kernel_operator.h"
	}
	return ""
}

// isOfKernelFamily tells the headers of hybrid kernels from those that host code may have too.
func isOfKernelFamily(name string) bool {
	whole := wholeOf(name)
	return whole != "" && whole != tilingHeader || tensorAPIFamily().MatchString(name)
}
