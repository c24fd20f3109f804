package language

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/simtbox/simtbox/e2e/e2etest"
	"github.com/simtbox/simtbox/e2e/servertest"
	"github.com/simtbox/simtbox/internal/report"
)

func submit(t *testing.T, server *servertest.Process, source string) (answer report.Report) {
	t.Helper()
	body, _ := json.Marshal(map[string]any{"files": map[string]string{"main.asc": source}}) // strings cannot fail
	if err := json.Unmarshal([]byte(servertest.Fetch(t, server.URL+"/api/v1/runs", string(body))), &answer); err != nil {
		t.Fatal(err)
	}
	return answer
}

func TestServersCompiler(t *testing.T) {
	t.Parallel()
	cache := t.TempDir()
	server := servertest.Start(t, "--cache", cache)
	// An error that only the linker finds shows that all the steps before it worked.
	const program = "int absent();\n__global__ void k(float* p) { *p = 1; }\nint main() { asm(\"nop\"); return absent(); }\n// "
	compiles := func(when string) {
		if r := submit(t, server, program+when); len(r.Findings) != 1 || !strings.Contains(r.Findings[0].Message, "'absent()' is not defined") {
			t.Fatalf("%s: %+v", when, r.Findings)
		}
	}
	compiles("at first")

	// The compiler's child may read the whole cache, but the assembler may not.
	canary := filepath.Join(cache, "canary")
	if err := os.WriteFile(canary, []byte("nop"), 0o644); err != nil {
		t.Fatal(err)
	}
	if r := submit(t, server, `asm(".include \"`+canary+`\""); int main() {}`); r.Status != report.StatusCompileError {
		t.Errorf("the assembler read the cache: %+v", r)
	}
	const mended = "made again"
	if strings.Contains(server.Log(), mended) {
		t.Fatal("the server had not prepared all that its children need")
	}

	checksums, _ := filepath.Glob(filepath.Join(cache, "parts", "*", ".checksum"))
	for _, checksum := range checksums {
		if err := os.Truncate(checksum, 1); err != nil {
			t.Fatal(err)
		}
	}
	compiles("with a damaged cache")
	for deadline := time.Now().Add(2 * time.Minute); !strings.Contains(server.Log(), mended); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the server did not mend its cache")
		}
	}
	for _, checksum := range checksums {
		if len(e2etest.Read(t, checksum)) == 1 {
			t.Errorf("%s is still damaged", filepath.Dir(checksum))
		}
	}
}
