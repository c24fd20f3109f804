package lower_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower"
	"github.com/simtbox/simtbox/internal/machine"
)

// assemble gives the binary of a module in testdata.
func assemble(t testing.TB, path string) []byte {
	t.Helper()
	output := filepath.Join(t.TempDir(), "module.wasm")
	if text, err := exec.Command("wat2wasm", "--enable-threads", "--enable-memory64", "--debug-names", path, "-o", output).CombinedOutput(); err != nil {
		t.Fatalf("wat2wasm (Debian's wabt): %v\n%s", err, text)
	}
	binary, err := os.ReadFile(output)
	if err != nil {
		t.Fatal(err)
	}
	return binary
}

// FuzzLower takes any bytes through the decoder, the lifter, every pass and
// wazero, and runs what comes of them. Only a refusal or a finding may result.
func FuzzLower(f *testing.F) {
	paths, _ := filepath.Glob("testdata/*.wat")
	for i, path := range paths {
		f.Add(assemble(f, path), uint8(i))
	}
	blocks := []machine.Dim3{{1, 1, 1}, {64, 1, 1}, {33, 1, 1}, {8, 6, 1}, {3, 5, 2}}
	f.Fuzz(func(t *testing.T, binary []byte, choice uint8) {
		module, err := ir.Load(binary)
		if err != nil || !module.Foreign || len(module.Kernels) == 0 {
			return
		}
		r, kernel := newRig(t, module), module.Kernels[0]
		args := make([]uint64, len(kernel.Params))
		for i := range args {
			args[i] = uint64(i+1) << 16
		}
		pool := r.pool(variant{width: append(widths, 0)[int(choice)%(len(widths)+1)]}, 1)
		defer pool.Close()
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		launch := r.launch(kernel.Name, machine.Dim3{2, 1, 1}, blocks[int(choice)/8%len(blocks)], args...)
		if _, err := pool.Run(ctx, launch, machine.NoObserver{}); err != nil && !errors.Is(err, lower.ErrDeclined) {
			t.Fatal(err)
		}
	})
}
