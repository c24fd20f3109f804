package cc

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/e2e/e2etest"
)

const configure = `cmake -B build -G Ninja -DCMAKE_PREFIX_PATH="$(simtbox cc --print-cmake-dir)" `

func TestEveryStandardWithoutWarnings(t *testing.T) {
	p := newProjectWith(t, "flags")
	for line, want := range map[string]string{
		"-std=c++11 value.asc": "14", "-std=c++23 value.asc": "23", "-std=gnu++14 hybrid.asc": "17", "-std=gnu++20 hybrid.asc": "20",
	} {
		result := p.try("bisheng -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror '-DVALUE=__cplusplus/100%100' " + line + "; ./a.out")
		if result.Stdout != "host "+want+", device "+want+"\n" || result.Stderr != "" {
			t.Errorf("%s: %v", line, result)
		}
	}
}

func TestFlagsReachTheirSides(t *testing.T) {
	p := newProjectWith(t, "flags")
	p.expect(`mkdir h d; echo '#define VALUE 3' >h/value.h; echo '#define VALUE 4' >d/value.h; echo '#include <value.h>' >forced.h`, "")
	for line, want := range map[string]string{
		"-DVALUE=1 -Xhost-start -UVALUE -DVALUE=2 -Xhost-end":                            "host 2, device 1\n",
		"-include forced.h -Xhost-start -I h -Xhost-end -Xaicore-start -Id -Xaicore-end": "host 3, device 4\n",
	} {
		p.expect("bisheng value.asc "+line+"; ./a.out", want)
	}
}

func TestFlagsOfDistributionsAndProcessors(t *testing.T) {
	p := newProjectWith(t, "flags")
	const hardened = `bisheng -O2 -g -Wall -Werror -pipe -march=native -mtune=native -fshort-enums -Wdate-time -U_FORTIFY_SOURCE -Wp,-D_FORTIFY_SOURCE=2 \
		-D_GLIBCXX_ASSERTIONS -fstack-protector-strong -fstack-clash-protection -Werror=format-security -fno-plt -ftrapv -fno-common -fvisibility=hidden \
		-flto=auto -ffat-lto-objects -grecord-gcc-switches -gsplit-dwarf -fdiagnostics-format=msvc --param ssp-buffer-size=4 -Wa,--noexecstack \
		-fPIE -pie -Wl,-z,relro,-z,now -Wl,--as-needed `
	p.expect(hardened+"'-DVALUE=sizeof(Small)*10+_FORTIFY_SOURCE' value.asc; ./a.out; "+hardened+"intrinsics.asc; ./a.out", "host 12, device 12\n41\n")
}

func TestPreprocessingAndChecking(t *testing.T) {
	p := newProjectWith(t, "flags")
	text := p.try("bisheng -E -P value.asc -DVALUE=__NPU_ARCH__").Stdout
	if host, device, _ := strings.Cut(text, "#pragma simtbox device"); !strings.Contains(host, "*place = __NPU_ARCH__;") || !strings.Contains(device, "*place = 3510;") {
		t.Error(text[max(len(text)-1000, 0):])
	}
	p.expect("echo 'A B' | bisheng -E -P -DA=1 -x c++ -; echo A | bisheng -E -P -DA=2 - -o out.i; cat out.i", "1 B\n2\n")
	p.expect("bisheng -dM -E -x asc /dev/null", "#define __SIMTBOX__ 1")
	p.expect("bisheng -MM value.asc", "value.o: value.asc \\\n  launch.h\n")
	p.expect("bisheng -fsyntax-only -DVALUE=1 value.asc; bisheng -c -x c /dev/null -o /dev/null; ls *.o a.out 2>/dev/null || echo nothing", "nothing")
	if result := p.try("bisheng -fsyntax-only -Xhost-start -DVALUE=1 -Xhost-end value.asc"); result.Status != 120 || !strings.Contains(result.Stderr, "value.asc:9:") {
		t.Error(result)
	}
}

func TestQuestionsOfBuildTools(t *testing.T) {
	p := newProject(t)
	for question, want := range map[string]string{
		"--version": "clang version", "-v 2>&1": "standing in for bisheng", "-dumpmachine": "-linux-", "-print-file-name=libstdc++.so": "/libstdc++.so",
		"-Wl,--version": "GNU",
	} {
		p.expect("bisheng "+question, want)
	}
}

func TestSanitizersAndCoverage(t *testing.T) {
	p := newProjectWith(t, "flags")
	p.expect(`echo 'int other() { return 1; }' >other.cpp; g++ --coverage -c other.cpp; mkdir out
		flags="-g -fsanitize=address,undefined --coverage"; bisheng $flags -c faults.asc -o out/faults.o; bisheng $flags out/faults.o other.o
		./a.out; SIMTBOX_MODE=check ./a.out`, "done\ndone\n")
	counts := p.try(`"$(bisheng -print-prog-name=llvm-cov)" gcov -t out/faults.gcda`).Stdout
	if !regexp.MustCompile(`#####: +12:.*\n.*\n +2: +14:`).MatchString(counts) {
		t.Error(counts)
	}
	for argument, want := range map[string]string{"address": "heap-buffer-overflow", "undefined": "faults.asc:12:63: runtime error: signed integer overflow"} {
		if result := p.try("./a.out " + argument); !strings.Contains(result.Stderr, want) {
			t.Errorf("want %s: %v", want, result)
		}
	}
}

func TestMissingRuntimeIsNamed(t *testing.T) {
	// This is where clang looks for its libraries.
	result := newProject(t).try(`mkdir empty; echo 'int main() {}' >m.c; bisheng -c m.c; CCC_OVERRIDE_OPTIONS='#+-resource-dir=empty' bisheng m.o -fsanitize=address`)
	if result.Status != 120 || !strings.Contains(result.Stderr, "install the package libclang-rt-") || strings.Contains(result.Stderr, "cannot find") {
		t.Error(result)
	}
}

func TestCMakeStandardsAndClangd(t *testing.T) {
	p := newProjectWith(t, "flags")
	p.expect(configure+"-DCMAKE_EXPORT_COMPILE_COMMANDS=ON; simtbox cc --print-clangd-config >.clangd", "")
	var commands []struct{ File, Command string }
	if err := json.Unmarshal([]byte(e2etest.Read(t, p.dir, "build/compile_commands.json")), &commands); err != nil || len(commands) != 4 {
		t.Fatal(commands, err)
	}
	for _, c := range commands {
		want := map[string]string{"value.asc": "-std=gnu++20 --enable-simt", "faults.asc": "-std=c++23", "intrinsics.asc": "-std=gnu++20 --enable-simt"}[filepath.Base(c.File)]
		if got := strings.Join(regexp.MustCompile(`-std=\S*|--enable-simt`).FindAllString(c.Command, -1), " "); got != want {
			t.Errorf("want %q in %s", want, c.Command)
		}
	}
	const check = "clangd-19 --check-locations=false --check="
	p.expect(check+"value.asc; "+check+"hybrid.asc", "")
	if result := p.try("sed -i 's/GetValue(0)/GetValu(0)/' hybrid.asc; " + check + "hybrid.asc"); !strings.Contains(result.Stderr, "did you mean 'GetValue'") {
		t.Error(result)
	}
}

func TestNinjaAndCcacheFollowHeaders(t *testing.T) {
	p := newProject(t)
	const build = `export CCACHE_DIR="$PWD/ccache"; ninja -C build with_static >&2; build/with_static; `
	// Only the device pass reads the first of these lines.
	const edit = `printf '#ifdef __NPU_ARCH__\n#undef FACTOR\n#define FACTOR 4\n#endif\n' >>include/factor.h; `
	p.expect(configure+"-DCMAKE_ASC_COMPILER_LAUNCHER=ccache; "+build+"ninja -C build with_static", "no work to do")
	p.expect("cp include/factor.h first.h; "+edit+build, "4 8 12")
	p.expect("cp first.h include/factor.h; "+build, "3 6 9")
	if stats := p.try("CCACHE_DIR=ccache ccache --print-stats").Stdout; !regexp.MustCompile(`cache_hit\t[1-9]`).MatchString(stats) {
		t.Error(stats)
	}
}

func TestCMakeTakesItForTheCxxCompiler(t *testing.T) {
	p := newProjectWith(t, "flags")
	p.expect(`printf 'cmake_minimum_required(VERSION 3.16)\nproject(p CXX)\nadd_executable(app value.cpp)\n' >CMakeLists.txt; mv value.asc value.cpp
		cmake -B build -G Ninja -DCMAKE_CXX_COMPILER=bisheng -DCMAKE_CXX_FLAGS=-DVALUE=5; ninja -C build; build/app`, "host 5, device 5")
}
