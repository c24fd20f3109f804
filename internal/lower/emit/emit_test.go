package emit_test

import (
	"testing"

	"github.com/tetratelabs/wazero"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/emit"
	"github.com/simtbox/simtbox/internal/lower/ssa/ssatest"
	"github.com/simtbox/simtbox/internal/wasm"
)

// emitted writes a block's code that has the field p, checks the module with wazero, and counts its instructions.
func emitted(t *testing.T, text string) (*ssatest.Kernel, map[ir.Op]int) {
	t.Helper()
	k := ssatest.Parse(t, wasm.I32, "entry: state = param; p = state_load #4096 state;"+text)
	emit.Module(k.Unit)
	runtime := wazero.NewRuntime(t.Context())
	defer runtime.Close(t.Context())
	if _, err := runtime.CompileModule(t.Context(), k.Program.Binary); err != nil {
		t.Fatal(err)
	}
	module, err := wasm.Decode(k.Program.Binary)
	if err != nil {
		t.Fatal(err)
	}
	counts := map[ir.Op]int{}
	for code := module.Funcs[len(module.Funcs)-1].Instructions(); code.More(); {
		counts[code.Instruction().Op]++
	}
	return k, counts
}

func TestLoopsAndBranchesNest(t *testing.T) {
	_, counts := emitted(t, `jump outer
		outer: jump inner
		inner: x = i32.load p; if x again done
		again: y = i32.load x; if y inner next
		next: jump outer
		done: return`)
	if counts[wasm.Loop] != 2 || counts[wasm.Return] != 1 {
		t.Errorf("got %v", counts)
	}
}

func TestTheFarthestAccessIsProbedUnlessItComesFirst(t *testing.T) {
	for text, probes := range map[string]int{"i32.store p 1; i32.store #64 p 2": 1, "i32.store #64 p 2; i32.store p 1": 0} {
		if _, counts := emitted(t, text); counts[wasm.I32Load8U] != probes {
			t.Errorf("%s: got %v", text, counts)
		}
	}
}

func TestFieldsAreGlobalsAndFramesAreNot(t *testing.T) {
	_, counts := emitted(t, "x = state_load #65536 state; i32.store p x")
	// One load fills the global, and the other reads the frame.
	if counts[wasm.GlobalGet] != 1 || counts[wasm.I32Load] != 2 {
		t.Errorf("got %v", counts)
	}
}

func TestEachInstructionThatCanTrapHasASite(t *testing.T) {
	k, _ := emitted(t, "x = i32.add p 1; y = i32.div_u x p; fault_if y; i32.store p y")
	if len(k.Program.Sites) != 3 {
		t.Errorf("got %v", k.Program.Sites)
	}
}
