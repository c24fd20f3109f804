package source

import (
	"io/fs"
	"strings"
	"testing"
)

const cpuTestHead = "#include \"tikicpulib.h\"\ntemplate <int N> __global__ void abs(GM_ADDR x);\nint run() { ICPU_RUN_KF(f, 1); }\n"

// In the wanted text, @ stands for a launch's configuration.
var cpuTestCases = map[string]string{
	"{ ::abs<1, (2 > 1)>(x); if (x) ns::abs(x); }":           "{ ::abs<1, (2 > 1)>@(x); if (x) ns::abs@(x); }",
	"{ y = std::abs(x); return abs(x); abs(x).f(); }":        "",
	"{ abs<1><<<2>>>(x); abs<<<2>>>(x); f(abs<1>, x); }":     "",
	"#ifndef ASSERT\n#define ASSERT(x) x\n#endif\nASSERT(1)": "#ifndef ASSERT$\n#define ASSERT$(x) x\n#endif\nASSERT$(1)",
	"#undef __aicore__\n#ifndef __aicore__\n#endif":          "#undef __aicore__$\n#ifndef __aicore__\n#endif",
	"#define GET_TILING_DATA(t) read(&t)\ninline void read(T* t) {}\nvoid other() {}\nGET_TILING_DATA_MEMBER(t)": "#define GET_TILING_DATA$(t) read(&t)\n" +
		"inline void __attribute__((host, device)) read(T* t) {}\nvoid other() {}\nGET_TILING_DATA_MEMBER(t)",
}

func TestCPUTestsAreRespelled(t *testing.T) {
	for code, want := range cpuTestCases {
		if want = strings.ReplaceAll(want, "@", " <<<::__simtbox::test_blocks>>>"); want == "" {
			want = code
		}
		set := NewSet(func(name string) ([]byte, error) {
			if name != "f" {
				return nil, fs.ErrNotExist
			}
			return []byte(cpuTestHead + code), nil
		}, nil, nil)
		file, _ := set.Add("f")
		set.Respell()
		if got := strings.TrimPrefix(file.Respelled, cpuTestHead); got != want {
			t.Errorf("%s\n got %s\nwant %s", code, got, want)
		}
	}
}
