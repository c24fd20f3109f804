package diagnose

import (
	"github.com/simtbox/simtbox/internal/debuginfo"
	"github.com/simtbox/simtbox/internal/lazy"
	"github.com/simtbox/simtbox/internal/report"
)

// ConstantFlags leave only the warnings of undefined operations on constants, which clang folds before any probe sees them.
var ConstantFlags = []string{"-Wno-everything", "-Wshift-count-overflow", "-Wshift-count-negative", "-Winteger-overflow"}

var undefinedConstant = lazy.Pattern(`^(shift count [^\[]*?|overflow in expression[^\[]*?) *(\[-W.*)?$`)

// NameUndefinedConstants gives those warnings their kind, and keeps no other.
func NameUndefinedConstants(parsed []report.Finding) (kept []report.Finding) {
	for _, f := range parsed {
		if match := undefinedConstant().FindStringSubmatch(f.Message); f.Severity == report.Error {
			kept = append(kept, f)
		} else if match != nil && debuginfo.IsUserFile(f.File) {
			f.Kind, f.Message = report.Undefined, "an operation on constants is undefined: "+match[1]
			kept = append(kept, f)
		}
	}
	return kept
}
