package diagnose

import (
	"regexp"
	"strings"

	"github.com/simtbox/simtbox/internal/lazy"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

const deviceCallRule = "kernels and __aicore__ functions can call only __aicore__ functions"

// onlyForFloats is in the note on a mathematical function of the device library that was given a double.
const onlyForFloats = "'__simtbox::enable<false, double>'"

// rules pairs clang's messages with the rule of the language that each stands for.
var rules = []struct {
	message func() *regexp.Regexp
	// rule gets the name that the pattern finds, if it has a verb.
	rule say.Phrase
}{
	{lazy.Pattern(`__device__ function '(__[xyz]|operator dim3)' in __host__ function|(no setter defined|suitable getter) for property '[xyz]'`),
		"threadIdx, blockIdx, blockDim and gridDim can only be read, and only in kernels and __aicore__ functions"},
	{lazy.Pattern(`__device__ function '(.+)' in __host__`),
		"host code cannot call '%[1]s', which is an __aicore__ function; only kernels and other __aicore__ functions can"},
	{lazy.Pattern(`__host__ function '(operator new.*|operator delete.*|malloc|calloc|free)' in `),
		"device code cannot allocate memory; use a local array, __ubuf__, or a buffer from aclrtMalloc"},
	{lazy.Pattern(`__host__ function '(exp2?|expm1|log(?:2|10|1p)?|a?(?:sin|cos|tan)h?|atan2|pow|erfc?|[lt]gamma|cbrt|hypot|` +
		`fmod|remainder|fdim|fma|round|nearbyint)' in `), "the device has no '%[1]s' of doubles; call %[1]sf, and write constants as 0.5f"},
	{lazy.Pattern(`__host__ function '(.+)' in __`), "'%[1]s' is a host function, and " + deviceCallRule},
	{lazy.Pattern(`__global__ function '(.+)' in __(global|device|host__ __device)__`),
		"'%[1]s' is a kernel, which only host code can launch; " + deviceCallRule},
	{lazy.Pattern(`^device-side kernel call`), "this is a kernel, which only host code can launch; " + deviceCallRule},
	{lazy.Pattern(`^call to global function '(.+)' not configured`),
		"'%[1]s' is a kernel, which host code can only launch: %[1]s<<<grid, block, dyn_ubuf_size, stream>>>(...)"},
	{lazy.Pattern(`^kernel call to non-global function '(.+)'`), "'%[1]s' is not a kernel; only a __global__ function is launched with <<<>>>"},
	{lazy.Pattern(`^kernel function type .* must have void return type`),
		"a kernel must return void; hand results back through a pointer to global memory"},
	{lazy.Pattern(`^kernel function '(.+)' must be a free function`), "a kernel cannot be a member of a class, as '%s' is"},
	{lazy.Pattern(`^too many execution configuration arguments.* at most 3|'dim3' to '(uint32_t|__simtbox::dynamic_size)'`),
		"a hybrid kernel is launched with a count of blocks, and then optionally dyn_ub_size and a stream: <<<blocks, 0, stream>>>; " +
			"its threads are started by asc_vf_call"},
	{lazy.Pattern(`^no matching function for call to 'asc_vf_call'`),
		"asc_vf_call<f> takes one function f, with all its template arguments; then the threads, if f is __simt_vf__; then one argument for each parameter"},
	{lazy.Pattern(`^no matching function for call to 'start_(threads|registers)'`),
		"an argument of asc_vf_call cannot be converted to the type of the function's parameter"},
	{lazy.Pattern(`^'(device|global)' and '(device|global)' attributes are not compatible`),
		"a macro hides this kernel's __global__ or __aicore__ from simtbox; write both here, or both in one macro"},
	{lazy.Pattern(`execution configuration arguments to kernel function call`),
		"a launch takes a grid and a block, and then optionally dyn_ubuf_size and a stream: <<<grid, block, 0, stream>>>"},
	{lazy.Pattern(`^reference to __host__ variable '(.+)' in`),
		"'%[1]s' is a host variable; device code can use only globals that are __gm__, or const with a constant initialiser"},
	{lazy.Pattern(`^initialization is not supported for __shared__`),
		"a __ubuf__ variable cannot have an initialiser; assign it in the kernel, before an asc_syncthreads()"},
	{lazy.Pattern(`^dynamic initialization is not supported for`), "a device global or static variable needs a constant initialiser"},
	{lazy.Pattern(`^__shared__ local variables not allowed in __host__`), "__ubuf__ variables exist only in kernels and __aicore__ functions"},
	{lazy.Pattern(`^__shared__ variable '(.+)' cannot be 'extern'`), "dynamic shared memory is declared without a size: extern __ubuf__ T %[1]s[]"},
	{lazy.Pattern(`^cannot use '(throw|try)' in __`), "device code cannot use exceptions"},
	{lazy.Pattern(`^variable length array declaration cannot have 'static'`),
		"a __ubuf__ or static array needs a constant size; for shared memory sized at the launch, use extern __ubuf__ T name[]"},
	{lazy.Pattern(`^GNU-style inline assembly is disabled`),
		"this system cannot confine the assembler, which needs Landlock, so submitted source can have no inline assembly"},
}

var (
	noMatch   = lazy.Pattern(`^no (?:matching|viable) (?:.*function for call to|constructor for initialization of|overloaded|function for call to object of type) '([^']+)'`)
	wrongSide = lazy.Pattern(`call to (__\w+__) function from (.+) function`)

	ascendTerms = strings.NewReplacer(
		"__device__", "__aicore__", "__shared__", "__ubuf__", "__gm_$", "__gm__", "__gm$$", "__gm__", "CUDA", "Ascend C", "HIP", "Ascend C",
		"__simt_thread_idx_t", "dim3", "__simt_block_idx_t", "dim3", "__simt_block_dim_t", "dim3", "__simt_grid_dim_t", "dim3",
		"'__hipPushCallConfiguration'", "the <<<>>> of a launch", "__device_stub__", "")
)

// brokenRule says which rule of the language an error breaks, if it is one of those.
func brokenRule(f report.Finding) say.Text {
	message, onRightSide := f.Message, false
	// A call to the other side fails as if no overload fitted.
	if callee := noMatch().FindStringSubmatch(message); callee != nil {
		for _, note := range f.Notes {
			if sides := wrongSide().FindStringSubmatch(note.Message); sides != nil {
				message = "reference to " + sides[1] + " function '" + callee[1] + "' in " + sides[2] + " function"
			} else if strings.HasPrefix(note.Message, "candidate") && !strings.Contains(note.Message, "constructor") && !strings.Contains(note.Message, onlyForFloats) {
				// An overload of the right side exists, so the arguments are at fault.
				onRightSide = true
			}
		}
	}
	if onRightSide {
		message = f.Message
	}
	for _, r := range rules {
		if match := r.message().FindStringSubmatch(message); match != nil {
			if !strings.Contains(string(r.rule), "%") {
				return r.rule.Say()
			}
			return say.F(r.rule, inAscendTerms(match[1]))
		}
	}
	return say.Text{}
}

func inAscendTerms(message string) string {
	if len(message) > maxMessage {
		message = strings.ToValidUTF8(message[:maxMessage], "") + "..."
	}
	return ascendTerms.Replace(message)
}
