package machine

import (
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/say"
)

// WorkKind says what touches memory on a pipe of a hybrid kernel.
type WorkKind string

// The kinds. A function is the user's; the library's are each a VectorOperation.
const (
	ScalarCode      WorkKind = ""
	CopyWork        WorkKind = "copy"
	VectorOperation WorkKind = "operation"
	SIMTFunction    WorkKind = "simt"
	SIMDFunction    WorkKind = "simd"
)

// KindOfWork tells what runs on a pipe. The function is nil for a copy or a fill.
func KindOfWork(pipe Pipe, function *ir.Kernel) WorkKind {
	switch {
	case pipe == Scalar:
		return ScalarCode
	case pipe != Vector:
		return CopyWork
	case function == nil || function.File == "":
		return VectorOperation
	case function.SIMD:
		return SIMDFunction
	}
	return SIMTFunction
}

// WorkKind tells what a dispatch is. A pure kernel counts as ScalarCode.
func (l *Launch) WorkKind() WorkKind {
	if l.Of == nil {
		return ScalarCode
	}
	return KindOfWork(l.Pipe, l.Kernel)
}

// IsFunction tells the work that has a name and lines of the user's.
func (k WorkKind) IsFunction() bool { return k == SIMTFunction || k == SIMDFunction }

// Noun words the work. The name is a function's.
func (k WorkKind) Noun(name string) say.Text {
	switch k {
	case ScalarCode:
		return say.F("scalar code")
	case CopyWork:
		return say.F("a copy")
	case VectorOperation:
		return say.F("a vector operation")
	default:
		return say.Name(name)
	}
}
