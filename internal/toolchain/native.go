package toolchain

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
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

// The host's arguments that the device pass needs too, to read the same headers in the same way.
var (
	sharedPairs = strings.Fields("-resource-dir -isysroot -internal-isystem -internal-externc-isystem -internal-iframework -D")
	sharedFlags = strings.Fields("-std= -fgnuc-version= -fcxx-exceptions -fexceptions -fno-rtti -pthread -fno-signed-char -fblocks -stdlib= -fsized-deallocation -fno-sized-deallocation")
	auxiliary   = map[string]string{"-triple": "-aux-triple", "-target-cpu": "-aux-target-cpu", "-target-feature": "-aux-target-feature"}
)

func (t *Toolchain) nativeDialect(ctx context.Context, flags []string) (dialect, error) {
	driver, err := t.askDriver(ctx, flags)
	if err != nil {
		return dialect{}, err
	}
	own := []string{"-internal-isystem", ownHeaders}
	device := slices.Concat([]string{"-triple", nativeTriple, "-target-cpu", "mvp"}, each("-target-feature", strings.Split(features, ",")), own)
	for i, word := range driver {
		switch {
		case auxiliary[word] != "":
			device = append(device, auxiliary[word], driver[i+1])
		case slices.Contains(sharedPairs, word):
			device = append(device, word, driver[i+1])
		case slices.ContainsFunc(sharedFlags, func(flag string) bool { return strings.HasPrefix(word, flag) }):
			device = append(device, word)
		}
	}
	plain := slices.Concat(own, driver, []string{"-fno-caret-diagnostics"})
	return dialect{
		plain:  append(slices.Clip(plain), "-x", "c++"),
		host:   slices.Concat(plain, language, separateCalls, []string{"-aux-triple", nativeTriple}),
		device: slices.Concat(device, language, devicePass, []string{"-D_GNU_SOURCE"}),
	}, nil
}

// nativeObjects gives the ACL runtime for this machine. Programs with it start
// the given simtbox, unless that is empty or their environment names another.
func (t *Toolchain) nativeObjects(ctx context.Context, simtbox string) ([]string, error) {
	driver, err := t.askDriver(ctx, []string{"-g0", "-fno-exceptions"})
	if err != nil {
		return nil, err
	}
	args := append([]string{"-internal-isystem", ownHeaders}, driver...)
	if simtbox != "" {
		args = append(args, "-DSIMTBOX_PATH="+strconv.Quote(simtbox))
	}
	return t.ownObjects(ctx, runtimeDigest(), args, "runtime/acl.cpp", "runtime/launch.cpp", "runtime/native*.cpp")
}

// runtimeLinkFlags is what the native runtime needs of the linker.
func runtimeLinkFlags() []string {
	if runtime.GOOS == "darwin" {
		return nil
	}
	// Libraries that the program loads later share its connection to the device.
	return []string{"-pthread", "-ldl", "-Wl,--export-dynamic-symbol=__simtbox_link"}
}

func (b *build) nativeHost(ctx context.Context) ([]byte, error) {
	objects, err := b.hostObjects(ctx)
	if err != nil {
		return nil, err
	}
	own, err := b.nativeObjects(ctx, "")
	if err != nil {
		return nil, err
	}
	args := slices.Concat([]string{"--driver-mode=g++", "-o", "host"}, objects, own, runtimeLinkFlags())
	if lld := first(filepath.Join(b.llvm.root, "bin", "ld.lld")); lld != "" && runtime.GOOS == "linux" {
		args = append(args, "--ld-path="+lld)
	}
	if _, err := b.run(ctx, b.scratch, b.llvm.clang, args...); err != nil {
		return nil, b.linkErrors(err)
	}
	return os.ReadFile(b.path("host"))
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
