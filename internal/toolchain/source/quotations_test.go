package source

import (
	"strings"
	"testing"
)

// What clang makes of the results is tested in e2e/language.
func TestQuotedArgumentsAreAlsoPassedAsWritten(t *testing.T) {
	short := strings.NewReplacer(quoteMacro, "Q", "__simt_text", "t")
	for code, want := range map[string]string{
		"#define S(a, b) #b, a\nS(1, __gm__ int x;) S(2, y)":   "#define S(t0, a, b)  t0, a\nS(Q(__gm__ int x;), 1, __gm_$ int x;) S(Q(y), 2, y)",
		"#define S(...) #__VA_ARGS__\nS(k<< <1,\n2>> >()) S()": "#define S(t0, ...)  t0\nS(Q(k<< <1, 2>> >()), k<<< 1,\n2>>> ()) S(Q())",
		"assert(k<< <(1,2)>> >(), 3); assert(x);":              "__SIMT_ASSERT(Q(k<< <(1,2)>> >()), k<<< (1,2)>>> (), 3); assert(x);",
		// Nothing that is quoted changes.
		"#define S(a, b) #b, a\nS(__gm__ int x;, 1)": "#define S(a, b) #b, a\nS(__gm_$ int x;, 1)",
		// Other calls might not get the further argument.
		"#define S(a) #a\nS(__gm__ int x;) APPLY(S)":                "#define S(a) #a\nS(__gm_$ int x;) APPLY(S)",
		"#define S1(a) #a\n#define T(n) S##n(0)\nS1(__gm__ int x;)": "#define S1(a) #a\n#define T(n) S##n(0)\nS1(__gm_$ int x;)",
	} {
		if got := short.Replace(respelled(code).Respelled); got != want {
			t.Errorf("%s\n got %s\nwant %s", code, got, want)
		}
	}
}
