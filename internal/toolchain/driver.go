package toolchain

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"

	"github.com/simtbox/simtbox/internal/lazy"
)

// hostDefaults come before the user's flags. Findings in host code need line and unwind tables.
var hostDefaults = strings.Fields("-std=gnu++17 -O1 -gline-tables-only -fasynchronous-unwind-tables -fno-optimize-sibling-calls -ffp-contract=off")

// askDriver gives the last command that clang would run for a C++ compiler's
// arguments. Only its driver knows where this machine keeps its headers and libraries.
func (t *Toolchain) askDriver(ctx context.Context, args []string) ([]string, error) {
	args = append([]string{"--driver-mode=g++", "-###", "-Qunused-arguments"}, args...)
	// The answer is kept, so it must depend on no other variable.
	environment := []string{"PATH=/usr/bin:/bin"}
	if sdk := os.Getenv("SDKROOT"); sdk != "" {
		environment = append(environment, "SDKROOT="+sdk)
	}
	ask := func(string) ([]string, error) {
		cmd := command(ctx, "", t.llvm.clang, args...)
		cmd.Env = slices.Concat(toolEnvironment, environment, []string{"LD_LIBRARY_PATH=" + os.Getenv("LD_LIBRARY_PATH")})
		output, err := execute(ctx, cmd, cmd.Run)
		if _, problem, found := strings.Cut(output, "error: "); found {
			problem, _, _ = strings.Cut(problem, "\n")
			return nil, badRequest("flags", "%s", problem)
		} else if err != nil {
			return nil, err
		}
		output = strings.TrimSpace(output)
		words, err := shellwords.Parse(output[strings.LastIndex(output, "\n")+1:])
		if err != nil || !slices.Contains(words, os.DevNull) {
			return nil, fmt.Errorf("clang's driver gave no command for this machine: %q", output)
		}
		return words, nil
	}
	// Machines with different processors may share a cache.
	if slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, "=native") }) {
		return ask("")
	}
	return t.remembered(ctx, "driver", slices.Concat(environment, args), ask)
}

// frontEndArgs gives the arguments of clang -cc1 for C++ on this machine, without an action or files.
func (t *Toolchain) frontEndArgs(ctx context.Context, flags []string) ([]string, error) {
	words, err := t.askDriver(ctx, slices.Concat([]string{"-c"}, hostDefaults, flags, []string{"-fPIC", "-x", "c++", os.DevNull}))
	if err != nil {
		return nil, err
	}
	var kept []string
	for i := slices.Index(words, "-cc1") + 1; i < len(words); i++ {
		switch word := words[i]; {
		case word == "-o", word == "-x", word == "-main-file-name", word == "-ferror-limit", word == "-dumpdir":
			i++
		case word == "-emit-obj", word == os.DevNull, strings.Contains(word, "-compilation-dir="), word == "-clear-ast-before-backend":
		default:
			kept = append(kept, word)
		}
	}
	return append(kept, "-fdebug-compilation-dir=."), nil
}

// Driver runs clang as the system's C or C++ compiler, and gives what it
// printed. If clang refuses its input, the error is ErrRefused.
func (t *Toolchain) Driver(ctx context.Context, args ...string) (string, error) {
	output, err := runOwn(ctx, "", t.llvm.clang, args...)
	if _, failed := errors.AsType[*failedError](err); failed {
		err = ErrRefused
	}
	return output, err
}

var missingRuntime = lazy.Pattern(`(?:cannot (?:find|open)|no such file).*libclang_rt\.([a-z]+)`)

// explainMissingRuntime replaces a linker's complaint about a library of clang's, which comes in a package of its own.
func (t *Toolchain) explainMissingRuntime(printed string) string {
	match := missingRuntime().FindStringSubmatch(printed)
	if match == nil {
		return printed
	}
	return fmt.Sprintf("simtbox: sanitizers and coverage need clang's runtime libraries, and the LLVM in %s lacks libclang_rt.%s; "+
		"install the package libclang-rt-%d-dev (Debian, Ubuntu) or compiler-rt (Fedora, openEuler, conda-forge)", t.llvm.root, match[1], t.llvm.version)
}

// ErrRefused says that a program of the toolchain refused its input, and printed why.
var ErrRefused = errors.New("the build failed")
