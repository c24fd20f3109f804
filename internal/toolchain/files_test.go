package toolchain_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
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

func TestSubmittedSourceSeesNoOtherFile(t *testing.T) {
	canary := filepath.Join(t.TempDir(), "canary.h")
	write(t, canary, "int canary_0451;\n")
	climb := strings.Repeat("../", 20) + canary[1:]
	for _, line := range []string{
		`#include "%s"`, `#include <%s>`, "#define NAME \"%s\"\n#include NAME", `#include_next "%s"`, `#import "%s"`,
		"const char data[] = {\n#embed \"%s\"\n};", "#if !__has_include(\"%s\")\n#error unseen\n#endif", "#if !__has_embed(\"%s\")\n#error unseen\n#endif",
		`#pragma GCC dependency "%s"`, `asm(".incbin \"%s\"");`, `void f() { __asm__(".include \"%s\""); }`,
	} {
		for _, name := range []string{canary, climb} {
			source := fmt.Sprintf(line, name) + "\n__global__ void k() {}\nint main() {}\n"
			program, err := compile(t, toolchain.Request{Target: toolchain.WholeProgram, Files: inMemory("main.asc", source)})
			if err != nil || !program.Failed() || strings.Contains(fmt.Sprint(program), "canary_0451") {
				t.Errorf("%s\ngot %+v, %v", source, program, err)
			}
		}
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
	var commands atomic.Int32
	tools, err := toolchain.New(toolchain.Config{Confine: func(*exec.Cmd, string) error { commands.Add(1); return nil }})
	if err != nil {
		t.Fatal(err)
	}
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
		commands.Store(0)
		again, err := tools.Compile(t.Context(), request)
		if err != nil || commands.Load() != 0 || !bytes.Equal(again.Kernels, last) || again.Sources["k.asc"] == "" {
			t.Fatalf("after %s, the same request ran %d commands: %v", step.name, commands.Load(), err)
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
