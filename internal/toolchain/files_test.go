package toolchain_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/internal/toolchain"
	"github.com/simtbox/simtbox/internal/toolchain/toolchaintest"
)

func write(t *testing.T, name, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o644)); err != nil {
		t.Fatal(err)
	}
}

func TestSubmittedFilesMayHaveAnyName(t *testing.T) {
	program := toolchaintest.Compile(t, toolchain.Request{Target: toolchain.WholeProgram, Defines: []string{`HEADER="sub/头 文件.h"`}, Files: inMemory(
		"-o.asc", "#include HEADER\nint main() { return other(); }",
		"@args.cpp", "int other() { return 0; }\nconst char text[] = {\n#embed \"data.txt\"\n};",
		"data.txt", "long",
		"sub/头 文件.h", "\ufeffint other();\r\n__global__ void k(int* p) { __ubuf__ int t[2]; __ubuf__ int* q = t; *p = *q; }\r\nstatic_assert(sizeof(long) == 8);",
	)})
	if text := program.Sources["sub/头 文件.h"]; !strings.HasPrefix(text, "int other();\n") {
		t.Errorf("the header's text is %q", text)
	}
}

func TestCacheFollowsEveryInput(t *testing.T) {
	t.Chdir(t.TempDir())
	tools := newToolchain(t, toolchain.Config{})
	// Without a scratch folder, this can only take programs from the cache.
	reader := newToolchain(t, toolchain.Config{TempDir: "absent"})
	// The folder's name keeps earlier runs of this test out of it.
	write(t, "k.asc", fmt.Sprintf("// %s\n#include \"a.h\"\n#include B\n__global__ void k(int* p) { *p = A * 10000 + C * 100 + D; }", t.TempDir()))
	write(t, "inc/a.h", "#define A 1")
	write(t, "b.h", "#define C 1")
	request := toolchain.Request{Sources: []string{"k.asc"}, IncludeDirs: []string{"inc"}, Defines: []string{`B="b.h"`, "D=1"}}
	var last []byte
	for _, step := range []struct {
		name   string
		change func()
	}{
		{"the first build", func() {}},
		{"an edited header", func() { write(t, "inc/a.h", "#define A 2") }},
		{"a header that hides another", func() { write(t, "a.h", "#define A 3") }},
		{"a header that a macro names", func() { write(t, "b.h", "#define C 22") }},
		{"a define", func() { request.Defines[1] = "D=2" }},
	} {
		step.change()
		fresh, err := tools.Compile(t.Context(), request)
		if err != nil || fresh.Failed() || bytes.Equal(fresh.Kernels, last) {
			t.Fatalf("%s gave no new module: %v", step.name, err)
		}
		last = fresh.Kernels
		again, err := reader.Compile(t.Context(), request)
		if err != nil || !bytes.Equal(again.Kernels, last) || again.Sources["k.asc"] == "" {
			t.Fatalf("after %s, the same request was not in the cache: %v", step.name, err)
		}
	}
}

func TestMissingCompilerIsNamed(t *testing.T) {
	if _, err := toolchain.New(toolchain.Config{LLVMDir: t.TempDir()}); err == nil || !strings.Contains(err.Error(), "clang 19 or newer") {
		t.Errorf("got %v", err)
	}
}

func TestCrashOfTheCompilerIsItsOwnError(t *testing.T) {
	_, err := compile(t, toolchain.Request{Files: inMemory("k.asc", "#pragma clang __debug crash")})
	if crash, ok := errors.AsType[*toolchain.CrashError](err); !ok || crash.Program != "clang" {
		t.Errorf("got %v", err)
	}
}
