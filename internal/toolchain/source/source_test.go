package source

import (
	"io/fs"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// In the wanted text, _ at the place of a __ubuf__ stands for its blanks.
var spaceCases = map[string]string{
	"__ubuf__ float tile[32];":                              "",
	"__ubuf__ int flag, other;":                             "",
	"extern __ubuf__ __align__(16) float dyn[];":            "",
	"__ubuf__ Pair<int*, A<B*>> pairs[2 * N];":              "",
	"__ubuf__ struct { int* p; } s;":                        "",
	"float* __ubuf__ table[4];":                             "",
	"#define DECLARE(name) __ubuf__ float name[32]":         "",
	"#ifdef __ubuf__\n#endif":                               "",
	`puts("__ubuf__ float* p"); // __ubuf__ int* q;`:        "",
	"R\"x(\n)\" __ubuf__ int* p;)x\"":                       "",
	"__ubuf__ float* p = tile;":                             "_ float* p = tile;",
	"float __ubuf__ *p, &r = *p;":                           "float _ *p, &r = *p;",
	"__ubuf__ float (*rows)[32] = tile;":                    "_ float (*rows)[32] = tile;",
	"__ubuf__ float* sides[2] = {a, b};":                    "_ float* sides[2] = {a, b};",
	"__ubuf__ float* p = f<A, B, C>(x);":                    "_ float* p = f<A, B, C>(x);",
	"p = (__ubuf__ half*)cast<__ubuf__ T, U>(q);":           "p = (_ half*)cast<_ T, U>(q);",
	"void f(__ubuf__ float a[], int n) {}":                  "void f(_ float a[], int n) {}",
	"__ubuf__ float* f() { return 0; } int g;":              "_ float* f() { return 0; } int g;",
	"__ubuf__ float a[4], *p = f<A, B>(a), b;":              "_ float a[4] __ubuf__, *p = f<A, B>(a), b __ubuf__;",
	"#define UB __ubuf__\nUB int a[2]; UB int* p;":          "#define UB __ubuf__\nUB int a[2];    int* p;",
	"#define UBF __ubuf__ float\nUBF a[2]; UBF* p;":         "#define UBF __ubuf__ float\nUBF a[2]; float* p;",
	"typedef __ubuf__ int T; T a[2]; T* p; void f(T x) {}":  "typedef _ int T; __ubuf__ T a[2]; T* p; void f(T x) {}",
	"using T = __ubuf__ int; T a; int b = sizeof(T), c[1];": "using T = _ int; __ubuf__ T a; int b = sizeof(T), c[1];",

	"__global__ void k(__gm__ float* a, __gm__ int b[]) {}": "",
	"#define GM_ADDR __gm__ uint8_t*":                       "",
	"__gm__ int counter = 0;":                               "__gm_$ int counter = 0;",
	"extern __gm__ int table[];":                            "extern __gm_$ int table[];",
	"#define GM __gm__\nGM int n; GM int* p;":               "#define GM __gm__\n__gm_$ GM int n; GM int* p;",

	"k<< <a, f(b) >> >(x);":                          "k<<< a, f(b) >>> (x);",
	"k< < <1, 2> > > (x);":                           "k<<<  1, 2>>>   (x);",
	"friend S& operator<< <T>(S&, V<V<V<T> > >(x));": "",
}

func respelled(code string) *File {
	file := newFile("", []byte(code))
	(&Set{Files: []*File{file}}).Respell()
	return file
}

func TestSpacesAndChevrons(t *testing.T) {
	blanks := strings.NewReplacer("__", "__", " _ ", " "+strings.Repeat(" ", 8)+" ", "(_ ", "("+strings.Repeat(" ", 9), "<_ ", "<"+strings.Repeat(" ", 9))
	for code, want := range spaceCases {
		if want = blanks.Replace(" " + want)[1:]; want == "" {
			want = code
		}
		if got := respelled(code).Respelled; got != want {
			t.Errorf("%s\n got %s\nwant %s", code, got, want)
		}
	}
}

func TestColumnsAreTheUsers(t *testing.T) {
	file := respelled("int a;\n__ubuf__ int t[2], *p, u; here;\n")
	line := strings.Split(file.Respelled, "\n")[1]
	for word, want := range map[string]int{"int": 10, "*p": 20, "u ": 24, "here": 27} {
		if got := file.Column(2, strings.Index(line, word)+1); got != want {
			t.Errorf("%s is at column %d, want %d", word, got, want)
		}
	}
}

func TestHeadersAreFoundAsClangFindsThem(t *testing.T) {
	files := map[string]string{
		"src/main.asc": "#include \"a.h\"\n#include <b.h>\n# include \"sub\\c.h\"\n#if __has_include(\"d.h\")\n#endif\n// #include \"no.h\"\n#include <vector>",
		"src/a.h":      `#include "main.asc"`, "inc/a.h": "", "src/b.h": "", "inc/b.h": "", "src/sub/c.h": "", "inc/d.h": "", "src/no.h": "",
	}
	set := NewSet(func(name string) ([]byte, error) {
		if text, ok := files[name]; ok {
			return []byte(text), nil
		}
		return nil, fs.ErrNotExist
	}, []string{"inc"}, nil)
	main, err := set.Add("src/main.asc")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, file := range main.Reach() {
		got = append(got, file.Name)
	}
	if want := []string{"src/main.asc", "src/a.h", "inc/b.h", "src/sub/c.h", "inc/d.h"}; !slices.Equal(got, want) || set.Computed {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzTokenPass(f *testing.F) {
	for code := range spaceCases {
		f.Add([]byte(code))
	}
	f.Add([]byte("#define S(a, ...) #a #__VA_ARGS__\nS(__gm__ int x;, assert((__ubuf__ int*)R\"(\n)\"))"))
	for code := range cpuTestCases {
		f.Add([]byte(cpuTestHead + code))
	}
	f.Add([]byte("\xff\xfe#\x00i\x00"))
	f.Add([]byte("#include \"a\\b\"\nint a；\xd6\xd0 \\\n/* \xce\xc4"))
	f.Add([]byte("__aicore__ S() : a{1} {\n#if A\nf(R\"(\n)\");\n#endif\n}"))
	f.Fuzz(func(t *testing.T, saved []byte) {
		set := NewSet(func(name string) ([]byte, error) {
			if name != "f" {
				return nil, fs.ErrNotExist
			}
			return saved, nil
		}, nil, nil)
		file, _ := set.Add("f")
		set.Respell()
		if !utf8.ValidString(file.Text) || !utf8.ValidString(file.Respelled) {
			t.Fatalf("not UTF-8: %q", file.Respelled)
		}
		if outline := file.WithoutDeviceBodies().Respelled; strings.Count(outline, "\n") != strings.Count(file.Text, "\n") {
			t.Fatalf("the lines have changed without the bodies: %q", outline)
		}
		before, after := strings.Split(file.Text, "\n"), strings.Split(file.Respelled, "\n")
		if len(before) != len(after) {
			t.Fatalf("%d lines became %d", len(before), len(after))
		}
		for i, line := range after {
			file.ForeignCharacter(i + 1)
			if column := file.Column(i+1, len(line)+1); column < 1 || column > len(before[i])+1 {
				t.Fatalf("line %d ends at column %d, and had %d bytes", i+1, column, len(before[i]))
			}
		}
	})
}
