package source

import (
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/lazy"
)

// MemberMacro must be defined for respelled text. simtbox/hybrid/shapes.h gives it its purpose.
const MemberMacro = "__SIMT_MEMBER(name)=name"

// dataTypeMacro matches the DT_ names of simtbox/hybrid/tiling.h.
var dataTypeMacro = lazy.Pattern(`^DT_(FLOAT(16|8_E5M2|8_E4M3FN|8_E8M0|4_E2M1|4_E1M2)?|INT(2|4|8|16|32|64)|UINT(1|8|16|32|64)|DOUBLE|BOOL|COMPLEX(32|64|128)|BF16|HIFLOAT8)$`)

func (f *File) includesTiling() bool {
	return slices.ContainsFunc(f.foreignHeaders, func(header Word) bool {
		return strings.Contains(header.Text, "tiling") || strings.HasPrefix(header.Text, "graph/")
	})
}

// shieldDataTypes keeps the macro DT_FLOAT from spoiling a name such as ge::DT_FLOAT.
func (f *File) shieldDataTypes() {
	ts := f.tokens
	for i, t := range ts {
		if t.kind == identifier && ts.at(i-1).text == "::" && dataTypeMacro().MatchString(t.text) {
			f.insert(t.start, "__SIMT_MEMBER(")
			f.insert(t.end(), ")")
		}
	}
}
