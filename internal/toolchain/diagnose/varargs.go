package diagnose

import (
	"github.com/simtbox/simtbox/internal/lazy"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// VarargsFlags make clang mention each object that goes through an ellipsis.
var VarargsFlags = []string{"-Wclass-varargs", "-Wno-error=class-varargs"}

var classThroughEllipsis = lazy.Pattern(`^passing object of class type (?:.*'(?:const )?(half|bfloat16_t|float8_e\dm\d_t|hifloat8_t)'\)? through variadic)?`)

// RefuseNarrowVarargs makes an error of a narrow float that goes through an ellipsis: it is a
// class here, so it would not arrive as the double that the callee reads. Other classes may pass,
// and other warnings are kept only on request.
func RefuseNarrowVarargs(parsed []report.Finding, keepWarnings bool) (kept []report.Finding) {
	for _, f := range parsed {
		switch match := classThroughEllipsis().FindStringSubmatch(f.Message); {
		case match != nil && match[1] != "":
			f.Severity, f.Text = report.Error, say.F("a %s cannot be passed through '...' here; cast it to float", match[1])
			kept = append(kept, f)
		case f.Severity == report.Error || keepWarnings && match == nil:
			kept = append(kept, f)
		}
	}
	return kept
}
