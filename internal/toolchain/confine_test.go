package toolchain_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/internal/confine"
	"github.com/simtbox/simtbox/internal/toolchain"
)

// secret is the text of a canary, which any reader would copy or complain of.
const secret = "canary_0451"

// Each of these tries to read the file FILE.
var (
	preprocessorReads = []string{
		`#include "FILE"`, `#include <FILE>`, "#define NAME \"FILE\"\n#include NAME", `#include_next "FILE"`, `#import "FILE"`,
		"extern const char data[] = {\n#embed \"FILE\"\n};", "#if !__has_include(\"FILE\")\n#error unseen\n#endif",
		"#if !__has_embed(\"FILE\")\n#error unseen\n#endif", `#pragma GCC dependency "FILE"`,
	}
	assemblerReads = []string{
		`asm(".incbin \"FILE\"");`,
		`void f() { __asm__(".include \"FILE\""); }`,
		`__asm(".in" "\143bin \"FILE\"");`,
		`asm(".irp half,bin\n.inc\\half \"FILE\"\n.endr");`,
		`template <int> void f() { asm volatile(".INCBIN \"FILE\""); } auto used = f<0>;`,
		`__attribute__((naked)) void f() { asm(".incbin \"FILE\""); }`,
	}
	otherReads = []string{
		`__global__ void j() { asm(".incbin \"FILE\""); }`,
		`int n asm("n\n.incbin \"FILE\"\nm") = 1;`,
		`__gm__ int n asm("n\n.incbin \"FILE\"\nm") = 1;`,
		`__attribute__((section(".data\n.incbin \"FILE\"\n#"))) int n = 1;`,
		"#pragma clang section data=\".data\\n.incbin \\\"FILE\\\"\\n#\"\nint n = 1;",
		`#pragma comment(lib, "FILE")`, `#pragma comment(linker, "@FILE")`,
		`asm(".section .deplibs,\"MS\",%llvm_dependent_libraries,1\n.asciz \"FILE\"\n.text");`,
		`asm(".section .linker-options,\"e\",%llvm_linker_options\n.asciz \"-T\"\n.asciz \"FILE\"\n.text");`,
		"#pragma clang module build m\nmodule m {}\n#pragma clang module contents\n#pragma clang module begin m\n" +
			"asm(\".incbin \\\"FILE\\\"\");\n#pragma clang module end\n#pragma clang module endbuild\n#pragma clang module import m",
		"#line 1 \"FILE\"\nint wrong = \"\";",
	}
)

func wholeProgram(source string) toolchain.Request {
	return toolchain.Request{Target: toolchain.WholeProgram, Files: inMemory("main.asc", source)}
}

func reading(line, file string) string {
	return strings.ReplaceAll(line, "FILE", file) + "\n__global__ void k() {}\nint main() {}\n"
}

func newCanary(t *testing.T) string {
	canary := filepath.Join(t.TempDir(), "a.h")
	write(t, canary, secret+";\n")
	return canary
}

func tellsSecret(program *toolchain.Program) bool {
	return bytes.Contains(program.Host, []byte(secret)) || bytes.Contains(program.Kernels, []byte(secret)) ||
		strings.Contains(fmt.Sprint(program.Findings, program.Sources), secret)
}

func TestSubmittedSourceSeesNoOtherFile(t *testing.T) {
	canary := newCanary(t)
	for system, tools := range map[string]*toolchain.Toolchain{
		"this system": newToolchain(t, toolchain.Config{}), "without Landlock": newToolchain(t, toolchain.Config{}).WithoutLandlock(),
	} {
		try := func(line, file string, mustFail bool) {
			t.Run(system, func(t *testing.T) {
				t.Parallel()
				program, err := tools.Compile(t.Context(), wholeProgram(reading(line, file)))
				if err != nil {
					t.Fatalf("%s: %v", line, err)
				}
				if tellsSecret(program) || mustFail && !program.Failed() {
					t.Errorf("%s\nread %s: %+v", line, file, program.Findings)
				}
			})
		}
		for _, line := range append(preprocessorReads, assemblerReads...) {
			try(line, canary, true)
		}
		for _, line := range []string{preprocessorReads[0], preprocessorReads[1], assemblerReads[0]} {
			try(line, strings.Repeat("../", 20)+canary[1:], true)
			try(line, "/usr/include/../.."+canary, true)
		}
		for _, line := range otherReads {
			try(line, canary, false)
		}
	}
}

// This shows that the refusals above are the confinement's, and that the cache does not keep what the assembler read.
func TestTrustedAssemblyReadsFiles(t *testing.T) {
	canary, main := newCanary(t), filepath.Join(t.TempDir(), "main.asc")
	request := toolchain.Request{Target: toolchain.WholeProgram, Sources: []string{main}}
	for _, line := range append(assemblerReads, assemblerReads[0]) {
		write(t, main, reading(line, canary))
		if program, err := compile(t, request); err != nil || !tellsSecret(program) {
			t.Errorf("%s read nothing: %v", line, err)
		}
	}
	write(t, canary, "edited")
	if program, err := compile(t, request); err != nil || tellsSecret(program) {
		t.Errorf("the program has the file's earlier text: %v", err)
	}
}

func TestSubmittedSourceCannotTellWhichFilesExist(t *testing.T) {
	canary := newCanary(t)
	absent := strings.Replace(canary, "a.h", "b.h", 1)
	for _, line := range []string{`#include "FILE"`, assemblerReads[0], assemblerReads[1], `#pragma comment(lib, "FILE")`} {
		present := fmt.Sprint(findingsOf(t, wholeProgram(reading(line, canary))))
		if missing := fmt.Sprint(findingsOf(t, wholeProgram(reading(line, absent)))); strings.ReplaceAll(missing, absent, canary) != present {
			t.Errorf("%s gives\n%s\nand for a missing file\n%s", line, present, missing)
		}
	}
}

func TestSubmittedSourceCannotReadTheCache(t *testing.T) {
	cache := t.TempDir()
	other := filepath.Join(cache, "results", "other")
	write(t, other, secret)
	program, err := newToolchain(t, toolchain.Config{SharedCacheDir: cache}).Compile(t.Context(), wholeProgram(reading(assemblerReads[0], other)))
	if err != nil || !program.Failed() {
		t.Errorf("it compiled: %v", err)
	}
}

func TestSubmittedAssemblyNeedsLandlock(t *testing.T) {
	request := wholeProgram("#include <sys/types.h>\nint main() {\n  asm volatile(\"nop\");\n}\nasm(\".incbin \\\"own.txt\\\"\");")
	request.Files["own.txt"] = []byte(secret)
	refused, err := newToolchain(t, toolchain.Config{}).WithoutLandlock().Compile(t.Context(), request)
	if err != nil || !refused.Failed() || refused.Findings[0].Line != 3 || !strings.Contains(refused.Findings[0].Message, "Landlock") {
		t.Fatalf("without Landlock: %+v, %v", refused.Findings, err)
	}
	program, err := compile(t, request)
	if err != nil {
		t.Fatal(err)
	}
	if confine.CanHideFiles() && !tellsSecret(program) || !confine.CanHideFiles() && !reflect.DeepEqual(program, refused) {
		t.Errorf("got %+v", program.Findings)
	}
}
