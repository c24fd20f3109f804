package toolchain

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"

	"github.com/simtbox/simtbox/internal/toolchain/cache"
)

// nativeDefaults come before the user's flags. Findings in host code need line and unwind tables.
var nativeDefaults = strings.Fields("-std=gnu++17 -O1 -gline-tables-only -fasynchronous-unwind-tables -fno-optimize-sibling-calls -ffp-contract=off")

// askDriver gives the front end's arguments for C++ on this machine, which only clang's driver knows.
func (t *Toolchain) askDriver(ctx context.Context, flags []string) ([]string, error) {
	args := slices.Concat([]string{"--driver-mode=g++", "-###", "-c", "-Qunused-arguments"}, nativeDefaults, flags, []string{"-fPIC", "-x", "c++", os.DevNull})
	key := cache.Key(slices.Concat([]string{t.identity, os.Getenv("SDKROOT")}, args)...)
	answer, known := t.cache.Read(key)
	if !known {
		output, err := runOwn(ctx, "", t.llvm.clang, args...)
		if _, problem, found := strings.Cut(output, "error: "); found {
			problem, _, _ = strings.Cut(problem, "\n")
			return nil, badRequest("flags", "%s", problem)
		} else if err != nil {
			return nil, err
		}
		_, line, _ := strings.Cut(output, `"-cc1"`)
		line, _, _ = strings.Cut(line, "\n")
		answer = []byte(line)
		t.cache.Write(key, answer)
	}
	words, err := shellwords.Parse(string(answer))
	if err != nil || len(words) == 0 {
		return nil, fmt.Errorf("clang's driver gave no command for this machine: %q", answer)
	}
	var kept []string
	for i := 0; i < len(words); i++ {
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

// ErrRefused says that a program of the toolchain refused its input, and printed why.
var ErrRefused = errors.New("the build failed")
