package source

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/lazy"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// unsimulated are the vendor's operations that our headers do not declare.
var unsimulated = strings.Fields(`AdjustSoftMaxRes AntiQuantize AscendAntiQuant AscendDequant AscendQuant BatchNorm BilinearInterpolation BitwiseAnd BitwiseNot
	BitwiseOr BitwiseXor BroadCast Broadcast Clamp ClampMax ClampMin CumSum DeepNorm Dequantize Digamma DropOut FasterGelu FasterGeluV2 Fmod
	FusedMulsCast GeGLU Gelu GetBroadcastTilingInfo GetHcclContext GetSaturationFlag GetSaturationStrategy GetScalarCacheMode
	GroupNorm Hccl LayerNorm LayerNormGrad LayerNormGradBeta LogSoftMax LogicalAnd LogicalAnds LogicalNot LogicalOr LogicalOrs
	LogicalXor Mean MrgSort4 Normalize Pad Pattern Power ProposalConcat ProposalExtract Quantize ReGlu ReduceAll ReduceAny ReduceMean
	ReduceProd ReduceXorSum RmsNorm RpSort16 SetSaturationFlag SetSaturationStrategy SetScalarCacheMode Sigmoid Silu
	SimpleSoftMax SinCos SoftMax SoftmaxFlash SoftmaxFlashV2 SoftmaxFlashV3 SoftmaxGrad SoftmaxGradFront SwiGLU Swish TransData UnPad
	WelfordFinalize WelfordUpdate`)

var (
	// An operation's settings have its name with one of these endings.
	undeclaredName = lazy.Pattern(`(?:undeclared identifier|no (?:member|template|type) named|unknown type name) '(\w+?)(Config|Algo|Params?|Para|Tiling|ShapeInfo)?'`)
	// ownRefusal is how the static assertions of our headers say that a form is not simulated.
	ownRefusal = lazy.Pattern(`^static assertion failed.*(: simtbox | simulated)`)
)

// Unsimulated names the operation of the vendor's that an error is about, or gives "".
func Unsimulated(message string) say.Text {
	if match := undeclaredName().FindStringSubmatch(message); match != nil && slices.Contains(unsimulated, match[1]) {
		return say.Name(match[1])
	}
	if ownRefusal().MatchString(message) {
		return say.F("a form of an operation")
	}
	return say.Text{}
}

// Refuse makes each device function fail when it is reached, if one of its errors is about something that lacking names.
// So the other operators of a library can be built and tested. It reports whether there was such a function.
func (s *Set) Refuse(diagnostics []report.Finding, lacking func(message string) say.Text) bool {
	type cause struct {
		what    say.Text
		message string
	}
	// An edit moves the columns after it, so all are found first.
	refused := map[*File]map[int]cause{}
	for _, d := range diagnostics {
		f, brace := s.bodyOf(d)
		if what := lacking(d.Message); f != nil && !what.IsZero() && !f.refused[brace] {
			if refused[f] == nil {
				refused[f] = map[int]cause{}
			}
			f.refused[brace], refused[f][brace] = true, cause{what, d.Message}
		}
	}
	for f, causes := range refused {
		for _, brace := range slices.Sorted(maps.Keys(causes)) {
			c := causes[brace]
			f.remark(f.tokens[brace], report.Unsupported, report.Warning,
				say.F("this function uses %s, which is not simulated, so a launch that reaches it fails (%s)", c.what, c.message))
			// The macro is in simtbox/hybrid/positions.h.
			f.replaceBodies([]int{brace}, fmt.Sprintf("__SIMT_UNSIMULATED(%q);", c.what.Message))
		}
	}
	return len(refused) > 0
}
