package source

import (
	"strings"
	"testing"

	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// reconcile complains of every question mark of a line until nothing changes.
func reconcile(line string) string {
	set := NewSet(func(string) ([]byte, error) { return []byte(line), nil }, nil, nil)
	file, _ := set.Add("a.asc") // reading cannot fail
	set.Respell()
	for {
		var diagnostics []report.Finding
		for i, c := range file.Respelled {
			if c == '?' {
				diagnostics = append(diagnostics, report.Finding{
					Text:     say.English("conditional expression is ambiguous; 'half' can be converted to 'int' and vice versa"),
					Location: report.Location{File: "a.asc", Line: 1, Column: i + 1},
				})
			}
		}
		if !set.ReconcileArms(diagnostics) {
			return strings.ReplaceAll(file.Respelled, " __SIMT_ARMS", "")
		}
	}
}

func TestReconcileArms(t *testing.T) {
	for line, want := range map[string]string{
		"f(1, c ? g(x, y) : 0, 2);":  "f(1, c ?(( g(x, y) ), ( 0)), 2);",
		"#define R(x) x > 0?x:n::z":  "#define R(x) x > 0?((x), (n::z))",
		"a ? b ? 1 : 2 : c ? 3 : 4;": "a ?(( b ?(( 1 ), ( 2)) ), ( c ?(( 3 ), ( 4))));",
		"a ?: b;":                    "a ?: b;",
		"a ? b;":                     "a ? b;",
		"a ? b :":                    "a ? b :",
	} {
		if got := reconcile(line); got != want {
			t.Errorf("%s became\n%s, want\n%s", line, got, want)
		}
	}
}

func FuzzReconcileArms(f *testing.F) {
	f.Add("a ? b ? (1) : 2 : c[0] ? 3L : 4;")
	f.Fuzz(func(t *testing.T, line string) {
		surplus := func(text string) int { return strings.Count(text, "(") - strings.Count(text, ")") }
		if got := reconcile(line); surplus(got) != surplus(respelled(line).Respelled) {
			t.Errorf("%q became %q", line, got)
		}
	})
}
