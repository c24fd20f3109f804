package hostabi

// Probe tells the checker of something that the source means and WebAssembly loses.
// The first operand of the probe imports is an index into Description.Probes.
type Probe struct {
	Kind ProbeKind `json:"kind"`
	// Name is that of the variable, parameter or function, if it has one.
	Name string `json:"name,omitempty"`
	// Size is the number of an array's elements, or of an access's or a float's bytes.
	Size uint32 `json:"size,omitempty"`
	// Function tells the probes of one function's parameters from those of others.
	Function int  `json:"function,omitempty"`
	Restrict bool `json:"restrict,omitempty"`
	// Float is the format of a library function's operand or result.
	Float TypeKind `json:"float,omitempty"`
}

// ProbeKind says what a probe's two other operands are. Those of an unknown kind are ignored.
type ProbeKind string

// The kinds of probe.
const (
	// These have the operands of an operation on signed integers, or of any shift.
	ProbeAdd      ProbeKind = "add"
	ProbeSubtract ProbeKind = "subtract"
	ProbeMultiply ProbeKind = "multiply"
	ProbeShift    ProbeKind = "shift"

	// These have the subscript of an array that is part of a larger object.
	ProbeRow    ProbeKind = "row"
	ProbeMember ProbeKind = "member"

	// These have the address of a local variable whose life begins or ends.
	ProbeDeclare  ProbeKind = "declare"
	ProbeScopeEnd ProbeKind = "scope-end"
	ProbeReturn   ProbeKind = "return"

	// In a function with a __restrict__ parameter, these have each pointer that it is
	// given, and then each address that it derives from one and uses.
	ProbeParameter ProbeKind = "parameter"
	ProbeRead      ProbeKind = "read"
	ProbeWrite     ProbeKind = "write"

	// These have the bits of each operand, and then of the result, of a library function that can make a NaN.
	ProbeOperand ProbeKind = "operand"
	ProbeResult  ProbeKind = "result"
)

// IsProbe reports whether the import is one of the two that take a Probe.
func (i Import) IsProbe() bool { return i == Probe32 || i == Probe64 }
