package device

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/internal/toolchain/llvmir"
)

// kernelMark is what __global__ leaves in the IR of a kernel @k.
const kernelMark = `@label = private constant [15 x i8] c"simtbox.kernel\00"
@file = private constant [6 x i8] c"k.asc\00"
@llvm.global.annotations = appending global [1 x { ptr, ptr, ptr, i32, ptr }] [{ ptr, ptr, ptr, i32, ptr } { ptr @k, ptr @label, ptr @file, i32 1, ptr null }]
`

func function(header string, lines ...string) string {
	return "define " + header + " {\n" + strings.Join(lines, "\n") + "\n}\n"
}

func TestPrepareMakesKernelsTheOnlyRoots(t *testing.T) {
	ir := kernelMark + "@llvm.compiler.used = appending global [1 x ptr] [ptr @f]\n" + function("void @k()", "ret void") + function("void @f()", "ret void")
	prepared := string((&Build{}).Prepare([]byte(ir)))
	if !strings.Contains(prepared, "@llvm.used = appending global [1 x ptr] [ptr @k]") || strings.Count(prepared, "@llvm.") != 1 {
		t.Error(prepared)
	}
}

func TestPrepareShowsVolatileAccessesAsAtomic(t *testing.T) {
	for access, want := range map[string]string{
		"%v = load volatile i32, ptr %p, align 4":   "%v = load atomic volatile i32, ptr %p monotonic, align 4",
		"store volatile float 1.0, ptr %p, align 8": "store atomic volatile float 1.0, ptr %p monotonic, align 8",
		"%v = load volatile ptr, ptr %p, align 8":   "%v = load atomic volatile ptr, ptr %p monotonic, align 8",
		// WebAssembly's atomic accesses must be aligned.
		"%v = load volatile i32, ptr %p, align 2": "",
		"%v = load volatile ptr, ptr %p, align 4": "",
		"%v = load i32, ptr %p, align 4":          "",
	} {
		if want == "" {
			want = access
		}
		if prepared := string((&Build{}).Prepare([]byte(function("void @f(ptr %p)", access, "ret void")))); !strings.Contains(prepared, want) {
			t.Errorf("%s became\n%s", access, prepared)
		}
	}
}

func TestFinishRefusesWhatTheDeviceLacks(t *testing.T) {
	const declarations = "declare ptr @_Znwm(i64)\ndeclare void @_Z1gi(i32)\n@_ZTV1S = external global ptr\n@own = thread_local global i32 0\n"
	for line, want := range map[string]string{
		`call void asm sideeffect "nop", ""()`:       "inline assembly",
		`call void asm sideeffect "", "~{memory}"()`: "",
		"%v = udiv i128 %n, %n":                      "division of 128-bit",
		"%v = mul i128 %n, %n":                       "",
		"%v = call ptr @_Znwm(i64 4)":                "cannot allocate",
		"store ptr @_ZTV1S, ptr %p, align 8":         "virtual functions",
		"%v = load i32, ptr @own, align 4":           "thread_local",
		"%v = load fp128, ptr %p, align 16":          "long double",
		"%v = load fp128, ptr %local, align 16":      "",
	} {
		b := &Build{}
		b.Finish([]byte(declarations + function("void @f(ptr %p, i128 %n)", "%local = alloca fp128, align 16", line, "ret void")))
		if got := fmt.Sprint(b.Findings); (want == "") != (len(b.Findings) == 0) || !strings.Contains(got, want) || len(b.Undefined) > 0 {
			t.Errorf("%s gave %s, want %q", line, got, want)
		}
	}

	// Another file may define this one.
	b := &Build{}
	b.Finish([]byte(declarations + function("void @f()", "call void @_Z1gi(i32 1)", "call void @_Z1gi(i32 2)", "ret void")))
	if len(b.Findings) > 0 || len(b.Undefined) != 1 || !strings.Contains(b.Undefined[0].Message, "'g(int)'") || !slices.Equal(b.Wanted, []string{"@_Z1gi"}) {
		t.Errorf("got %+v, %+v and %q", b.Findings, b.Undefined, b.Wanted)
	}
}

func TestSeparateKeepsEachFilesOwnCopy(t *testing.T) {
	both := kernelMark + function("void @k()", "ret void") + function("void @twice()", "ret void") + function("linkonce_odr void @inlined()", "ret void")
	units := Separate([][]byte{[]byte(both + function("void @once()", "ret void") + "@count = global i32 0\n"), []byte(both + "@count = external global i32\n")})
	// A kernel that is defined twice stays an error for the linker.
	for i, want := range [][]string{{"@k", "@once", "@count"}, {"@k"}} {
		if got := Offered(units[i]); !slices.Equal(got, want) || !strings.Contains(string(units[i]), "define internal void @twice()") {
			t.Errorf("unit %d offers %q, want %q:\n%s", i, got, want, units[i])
		}
	}
}

func TestLongBlocksAreCut(t *testing.T) {
	stores := slices.Repeat([]string{"store i32 0, ptr %p, align 4"}, 2*longestBlock+50)
	f := llvmir.Parse(function("void @f(ptr %p)", slices.Concat(
		[]string{"entry:", "br label %loop", "loop:", "%i = phi i32 [ 0, %entry ], [ 1, %loop ]"}, stores, []string{"br label %loop"})...)).Functions[0]
	cutLongBlocks(f)
	var label, phi string
	length, kept := 0, 0
	for _, line := range f.Body {
		switch llvmir.ParseInstruction(line).Op {
		case "label":
			label, length = strings.TrimSuffix(line, ":"), 0
		case "phi":
			phi = line
		case "store":
			length, kept = length+1, kept+1
		}
		if length > longestBlock {
			t.Fatalf("the block %s is too long", label)
		}
	}
	if kept != len(stores) || !strings.HasSuffix(phi, "[ 0, %entry ], [ 1, %"+label+" ]") {
		t.Errorf("%d stores are left, and after the last piece, %s, comes %s", kept, label, phi)
	}
}
