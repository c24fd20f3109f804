package cores

import (
	"fmt"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/internal/wasm/wasmtest"
)

// Where wazero has no compiler for the processor it interprets, without a word, and the other tests would prove little.
func TestWazeroMakesMachineCode(t *testing.T) {
	runtime, err := newRuntime(nil)
	if err != nil {
		t.Fatal(err)
	}
	defer runtime.Close(t.Context())
	module, err := runtime.Instantiate(t.Context(), wasmtest.Assemble(t, `(module (func (export "f")))`))
	if err != nil {
		t.Fatal(err)
	}
	if engine := fmt.Sprintf("%T", module.ExportedFunction("f")); !strings.Contains(engine, "wazevo") {
		t.Errorf("functions are run by %s", engine)
	}
}
