package diagnose

import (
	"strings"

	"github.com/simtbox/simtbox/internal/debuginfo"
	"github.com/simtbox/simtbox/internal/lazy"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// ConstantFlags leave only the warnings of undefined operations on constants, which clang folds before any probe sees them.
var ConstantFlags = []string{"-Wno-everything", "-Wshift-count-overflow", "-Wshift-count-negative", "-Winteger-overflow"}

var undefinedConstant = lazy.Pattern(`^(shift count [^\[]*?|overflow in expression[^\[]*?) *(\[-W.*)?$`)

// NameUndefinedConstants gives those warnings their kind, and keeps no other. It is told the text of each file.
func NameUndefinedConstants(parsed []report.Finding, textOf func(file string) string) (kept []report.Finding) {
	for _, f := range parsed {
		if match := undefinedConstant().FindStringSubmatch(f.Message); f.Severity == report.Error {
			kept = append(kept, f)
		} else if match != nil && debuginfo.IsUserFile(f.File) && !assignsShift(textOf(f.File), f.Location) {
			f.Kind, f.Text = report.Undefined, say.F("an operation on constants is undefined: %s", match[1])
			kept = append(kept, f)
		}
	}
	return kept
}

// assignsShift finds <<= and >>=, which a probe judges. clang forgets that they widen a narrow variable first.
func assignsShift(text string, at report.Location) bool {
	lines := strings.Split(text, "\n")
	if at.Line < 1 || at.Line > len(lines) || at.Column < 1 || at.Column > len(lines[at.Line-1]) {
		return false
	}
	operator := lines[at.Line-1][at.Column-1:]
	return strings.HasPrefix(operator, "<<=") || strings.HasPrefix(operator, ">>=")
}
