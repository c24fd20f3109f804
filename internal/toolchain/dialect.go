package toolchain

import (
	"context"
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/debuginfo"
)

// dialect is the arguments of clang's front end for the two passes over each file.
type dialect struct {
	host, device []string
	// plain is for ordinary C++.
	plain []string
}

const (
	deviceTriple = "wasm64-unknown-unknown"
	// features is what a kernel module may use beyond WebAssembly 1.0.
	features = "+bulk-memory,+mutable-globals,+nontrapping-fptoint,+sign-ext"
	// ownHeaders is where the embedded headers appear, whichever cache holds them.
	ownHeaders = debuginfo.HeaderDirectory
)

// language makes clang's HIP mode stand for Ascend C. Relocatable code gives
// static kernels of different files different names.
var language = strings.Fields(`-x hip -fdeclspec -fhip-new-launch-api -fgpu-rdc -U__HIP__ -U__HIPCC__ -D__SIMTBOX__
	-fno-finite-loops -fno-delete-null-pointer-checks -relaxed-aliasing -discard-value-names -disable-free -disable-llvm-verifier
	-fno-caret-diagnostics -ferror-limit 20 -fdebug-info-for-profiling`)

// devicePass leaves optimising to opt and to package lower. Without lifetime
// markers, leaving a scope adds no branch that the source does not have.
// Conversions from floats saturate, as the chip's do.
var devicePass = strings.Fields(`-fcuda-is-device -O2 -disable-llvm-passes -disable-lifetime-markers -no-enable-noundef-analysis
	-target-feature +atomics -ffp-contract=off -fno-strict-float-cast-overflow -fno-threadsafe-statics -fvisibility=default
	-debug-info-kind=standalone -dwarf-version=4 -fdebug-compilation-dir=.`)

// hybrid gives a pass's arguments for a hybrid file, which has a precompiled header of its own.
func hybrid(pass []string) []string {
	return append(slices.Clip(atLeast(pass, "17")), "-D__SIMTBOX_HYBRID__")
}

func deviceTarget() []string {
	return append([]string{"-triple", deviceTriple, "-target-cpu", "mvp"}, each("-target-feature", strings.Split(features, ","))...)
}

// The host's arguments that the device pass needs too, to read the same source in the same way and lay out its types alike.
var (
	sharedPairs = strings.Fields("-resource-dir -isysroot -isystem -internal-isystem -internal-externc-isystem -internal-iframework -fbracket-depth -D")
	sharedFlags = strings.Fields(`-std= -fgnuc-version= -fcxx-exceptions -fexceptions -fno-rtti -pthread -fno-signed-char -fblocks -stdlib= -fsized-deallocation
		-fno-sized-deallocation -fshort-enums -fwchar-type= -fno-signed-wchar -fpack-struct= -mms-bitfields -fwrapv -fconstexpr- -ftemplate-depth= -fmacro-prefix-map=
		-fms-extensions -fno-access-control -fchar8_t -fno-char8_t -fno-operator-names -cl-single-precision-constant`)
	auxiliary = map[string]string{"-triple": "-aux-triple", "-target-cpu": "-aux-target-cpu", "-target-feature": "-aux-target-feature"}
)

func (t *Toolchain) newDialect(ctx context.Context, options Options) (dialect, error) {
	forHost, err := t.frontEndArgs(ctx, options.codeFlags(options.HostFlags))
	driver := forHost
	if flags := options.codeFlags(options.DeviceFlags); err == nil && !slices.Equal(flags, options.codeFlags(options.HostFlags)) {
		driver, err = t.frontEndArgs(ctx, flags)
	}
	if err != nil {
		return dialect{}, err
	}
	own := []string{"-internal-isystem", ownHeaders}
	device := append(deviceTarget(), own...)
	for i, word := range driver {
		switch {
		case auxiliary[word] != "":
			device = append(device, auxiliary[word], driver[i+1])
		case slices.Contains(sharedPairs, word):
			device = append(device, word, driver[i+1])
		case startsWithAny(word, sharedFlags...):
			device = append(device, word)
		}
	}
	plain := slices.Concat(own, forHost, []string{"-fno-caret-diagnostics"})
	return dialect{
		plain:  append(slices.Clip(plain), "-x", "c++"),
		host:   atLeast(slices.Concat(plain, language, exactLines, []string{"-aux-triple", deviceTriple}), "14"),
		device: atLeast(slices.Concat(device, language, devicePass, []string{"-D_GNU_SOURCE"}), "14"),
	}, nil
}

// headerFolders lists the folders of clang's and the system's headers. Those in
// /usr/local/include are the machine's owner's, and no part of either.
func (d dialect) headerFolders() (folders []string) {
	for i, word := range d.plain {
		if word == "-internal-isystem" || word == "-internal-externc-isystem" {
			if folder := d.plain[i+1]; folder != ownHeaders && !strings.HasSuffix(folder, "/usr/local/include") {
				folders = append(folders, folder)
			}
		}
	}
	return folders
}

// exactLines keeps each ACL call of the host on its own line, and makes a function that
// ends without its value fault there, instead of running on into the next one.
var exactLines = []string{"-mllvm", "-enable-tail-merge=false", "-mllvm", "-trap-unreachable"}

func each(flag string, values []string) (args []string) {
	for _, value := range values {
		args = append(args, flag, value)
	}
	return args
}
