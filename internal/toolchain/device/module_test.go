package device_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/debuginfo"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/toolchain/toolchaintest"
	"github.com/simtbox/simtbox/internal/wasm"
)

func load(t *testing.T, source string, instantiate ...string) *ir.Module {
	t.Helper()
	module, err := ir.Load(toolchaintest.Kernels(t, source, instantiate...))
	if err != nil {
		t.Fatal(err)
	}
	return module
}

func TestSignatures(t *testing.T) {
	d := load(t, `
struct Base { char tag; };
struct Node : Base { Node* next; half weights[2][3]; static int count; };
struct Empty {};
enum class Mode : signed char { fast };
namespace ops { template <class T, int N> __global__ __launch_bounds__(N * 32) void scale(T*, Node node, Empty e, Mode mode, half h, size_t n) {} }
extern "C" __global__ __maxnreg__(33) void plain() {}
static __global__ void hidden(bool flag) {}`, "ops::scale<unsigned long,2>", "plain").Description
	var got []string
	for _, k := range d.Kernels {
		got = append(got, fmt.Sprint(k.Name, " line ", k.Line, " bound ", k.MaxThreads))
		for _, p := range k.Params {
			got = append(got, fmt.Sprint(p.Name, ": ", d.Type(p.Type).Name, ", ", d.Type(p.Type).Kind, " ", p.Size, " ", p.Pass))
			for _, f := range d.Type(p.Type).Fields {
				got = append(got, fmt.Sprint(".", f.Name, ": ", d.Type(f.Type).Name, " at ", f.Offset))
			}
		}
	}
	want := []string{
		"plain line 7 bound 512", "hidden line 8 bound 0", "flag: bool, bool 1 value",
		"ops::scale<unsigned long,2> line 6 bound 64", "0: unsigned long*, pointer 8 value",
		"node: Node, struct 32 address", ".tag: char at 0", ".next: Node* at 8", ".weights: half[2][3] at 16",
		"e: Empty, struct 1 nothing", "mode: Mode, int 1 signed", "h: half, float 2 value", "n: size_t, uint 8 value",
	}
	slices.Sort(got)
	if slices.Sort(want); !reflect.DeepEqual(got, want) {
		t.Errorf(" got %q\nwant %q", got, want)
	}
}

func TestObjects(t *testing.T) {
	d := load(t, `
constexpr int table[4] = {1, 2, 3, 4};
__gm__ int counters[2];
__gm__ int* __gm__ second = counters + 1;
extern __ubuf__ float dyn[];
__ubuf__ int unused[100];
__global__ void k(int n) {
    __ubuf__ __align__(64) short tile[3][5];
    static int calls = 1;
    tile[n][n] = table[n] + *second + dyn[n] + calls + "text"[n];
}`).Description
	got := map[string]string{}
	for _, o := range d.Objects {
		got[o.Name] = fmt.Sprint(o.Space, " ", o.Size)
		if o.Name == "tile" && (o.Align != 64 || o.Line != 8 || d.Type(d.Type(o.Type).Element).Count != 5) {
			t.Errorf("tile is %+v", o)
		}
	}
	want := map[string]string{
		"table": "constant 16", "counters": "global 8", "second": "global 8", "dyn": "dynamic-shared 0",
		"tile": "shared 30", "calls": "global 4", "a string literal": "constant 5",
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf(" got %v\nwant %v", got, want)
	}
	second := d.Objects[slices.IndexFunc(d.Objects, func(o hostabi.Object) bool { return o.Name == "second" })]
	if r := d.DataReferences; len(r) != 1 || r[0].At != second.Address || d.Objects[r[0].Object].Name != "counters" {
		t.Errorf("the pointers in data are %+v", r)
	}
}

func TestCodeKeepsWhatTheToolsNeed(t *testing.T) {
	for _, c := range []struct {
		name, body string
		// counts is how often each operation must be in the kernel, and stack its frame.
		counts map[string]int
		stack  uint32
	}{
		{"warp calls of two arms", "if (n) *p = asc_ballot(1); else *p = asc_ballot(1);", map[string]int{"ballot": 2, "i32.store": 2}, 0},
		{"barriers of two arms", "if (n) asc_syncthreads(); else asc_syncthreads();", map[string]int{"barrier": 2}, 0},
		{"a load that nothing uses", "long unused = ((long*)p)[n];", map[string]int{"i64.load": 1}, 0},
		{"a constant overrun", "int a[4], i = 4; a[i] = 1;", map[string]int{"mark_local": 1, "i32.store": 1}, 16},
		{"division by a constant zero", "int zero = 0; *p = n / zero;", map[string]int{"i32.div_u": 1}, 0},
		{"a variable that may be unset", "int x; if (n) x = 1; *p = x;", map[string]int{"undefined": 1}, 0},
		{"a member that is never set", "float2 v; v.x = n; *p = v.y;", map[string]int{"undefined": 1}, 0},
		{"a copy of a vector", "((float4*)p)[0] = ((float4*)p)[1];", map[string]int{"mark_access": 2}, 0},
		{"structs in registers", "float4 v = ((float4*)p)[n]; auto f = [&](float4 w) { return v.x + w.y; }; *p = f(v);", map[string]int{"mark_local": 0}, 0},
		{"a parameter that is only read", "for (int w : big.weights) *p += w + pick(big, n);", map[string]int{"mark_local": 0}, 0},
		{"a parameter that is written", "big.weights[n] = 1; *p = big.weights[1];", map[string]int{"mark_local": 1}, 1600},
		{"volatile members", "*p = ((volatile Big*)p)->weights[1];", map[string]int{"i32.load": 0}, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			kernel := load(t, "struct Big { int weights[400]; };\n__aicore__ int pick(Big b, int i) { return b.weights[i]; }\n"+
				"__global__ void k(int* p, int n, Big big) {"+c.body+"}").Kernels[0]
			listing := kernel.Func.String()
			for operation, want := range c.counts {
				if got := len(slices.DeleteFunc(strings.Fields(listing), func(word string) bool { return word != operation })); got != want {
					t.Errorf("%d of %s, want %d, in\n%s", got, operation, want, listing)
				}
			}
			if kernel.StackSize != c.stack {
				t.Errorf("the stack is %d bytes, want %d", kernel.StackSize, c.stack)
			}
		})
	}
}

func TestLinesFollowInlinedCalls(t *testing.T) {
	module := load(t, `__aicore__ void set(long* p) {
    long x = 1L + 2L; *p = x;
}
__global__ void k(long* p) {
    set(p);
}`)
	lines := debuginfo.New(module.Binary)
	var got []string
	for v := range module.Kernels[0].Func.All {
		if v.Op == wasm.I64Store {
			for _, frame := range lines.UserFrames(uint32(v.Pos)) {
				got = append(got, frame.Function+" "+frame.Place())
			}
		}
	}
	if want := []string{"set main.asc:2:26", "k main.asc:5:5"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
