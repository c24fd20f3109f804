package lower_test

import (
	"context"
	"errors"
	"os"
	"testing"
	"time"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/wasm"
)

// FuzzHybrid takes a module and its description through both executors. Only a refusal or a finding may result.
func FuzzHybrid(f *testing.F) {
	description, err := os.ReadFile("testdata/hybrid/pipes.json")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(assemble(f, "testdata/hybrid/pipes.wat"), description)
	f.Fuzz(func(t *testing.T, binary, description []byte) {
		described := wasm.Writer(string(binary))
		described.Section(wasm.Section{Name: hostabi.DescriptionSection, Content: description})
		module, err := ir.Load(described)
		if err != nil || len(module.Description.Objects) > 0 || len(module.Kernels) == 0 || !module.Kernels[0].Hybrid {
			return
		}
		r, kernel := newRig(t, module), module.Kernels[0]
		pool := r.pool(variant{}, 1)
		defer pool.Close()
		ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
		defer cancel()
		launch := r.launch(kernel.Name, machine.Dim3{2, 1, 1}, machine.Dim3{1, 1, 1}, make([]uint64, len(kernel.Func.Params)-1)...)
		_, compiling := pool.Run(ctx, launch, machine.NoObserver{})
		if _, interpreting := pool.Interpret(ctx, launch, machine.NoObserver{}); interpreting != nil || compiling != nil && !errors.Is(compiling, lower.ErrDeclined) {
			t.Fatal(compiling, interpreting)
		}
	})
}
