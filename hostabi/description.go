package hostabi

// DescriptionSection names the custom section that holds a Description as JSON.
// Modules from other compilers have none.
const DescriptionSection = "simtbox"

// DescriptionVersion is the format that this release writes. Version 3 has no probes, version 2 no
// hybrid kernels, and in version 1 the imports of a 64-bit module take their addresses as i32.
const DescriptionVersion = 4

// Description keeps what compiling to WebAssembly loses. Source lines are in
// the module's DWARF sections.
type Description struct {
	Version int      `json:"version"`
	Kernels []Kernel `json:"kernels"`
	// VectorFunctions are what hybrid kernels queue. The first operand of
	// vf_call is an index into them.
	VectorFunctions []Kernel   `json:"vector_functions,omitempty"`
	Objects         []Object   `json:"objects,omitempty"`
	Variables       []Variable `json:"variables,omitempty"`
	Types           []Type     `json:"types,omitempty"`
	Probes          []Probe    `json:"probes,omitempty"`
	// CodeReferences are the instructions whose constant or static offset is
	// an object's address plus an addend. At is the offset of that immediate
	// in the code section.
	CodeReferences []Reference `json:"code_references,omitempty"`
	// DataReferences are the pointers in initialised data. At is the pointer's
	// own address as linked.
	DataReferences []Reference `json:"data_references,omitempty"`
}

// Kernel is a function that can be launched.
type Kernel struct {
	// Name is as C++ writes it, such as "scale<float>"; Export is its symbol.
	Name   string  `json:"name"`
	Export string  `json:"export"`
	Params []Param `json:"params"`
	// MaxThreads is the declared launch bound, or 0 for the default.
	MaxThreads uint32 `json:"max_threads,omitempty"`
	File       string `json:"file,omitempty"`
	Line       int    `json:"line,omitempty"`
	// Hybrid marks scalar code, which runs as one thread in each block.
	Hybrid bool `json:"hybrid,omitempty"`
	// SIMD marks a vector function on registers, whose source knows no threads.
	SIMD bool `json:"simd,omitempty"`
	// Unsupported names what the kernel needs and simtbox lacks, such as "a
	// cube core". Such a kernel has no code.
	Unsupported string `json:"unsupported,omitempty"`
}

// Param is a kernel parameter as the source has it.
type Param struct {
	Name string  `json:"name"`
	Type TypeID  `json:"type"`
	Size uint32  `json:"size"`
	Pass Passing `json:"pass"`
	// Restrict marks a pointer that is declared __restrict__.
	Restrict bool `json:"restrict,omitempty"`
}

// Passing says how a parameter's bytes become a WebAssembly argument.
type Passing string

// The ways to pass a parameter.
const (
	PassValue   Passing = "value"   // zero-extended
	PassSigned  Passing = "signed"  // sign-extended
	PassAddress Passing = "address" // the address of a copy that all threads share and none writes
	PassNothing Passing = "nothing" // an empty struct has no argument
)

// Object is a variable with static storage, or a literal.
type Object struct {
	Name string `json:"name"`
	// Symbol is the name by which host code asks for a __gm__ variable.
	Symbol string `json:"symbol,omitempty"`
	Space  Space  `json:"space"`
	// Address is where the linker put it. The device moves it on loading.
	Address uint32 `json:"address"`
	Size    uint32 `json:"size"`
	Align   uint32 `json:"align"`
	Type    TypeID `json:"type,omitempty"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	// InFunction is set for a shared array that is declared within a function.
	InFunction bool `json:"in_function,omitempty"`
}

// Space says where an Object lives.
type Space string

// The spaces of static objects.
const (
	SpaceConstant      Space = "constant"
	SpaceGlobal        Space = "global"
	SpaceShared        Space = "shared"
	SpaceDynamicShared Space = "dynamic-shared" // every such object starts at shared_base
)

// Reference ties a place in the module to an index into Description.Objects.
type Reference struct {
	At     uint32 `json:"at"`
	Object int    `json:"object"`
}

// Variable is a local variable or parameter. The mark_local and mark_variable
// imports name it by its index in Description.Variables.
type Variable struct {
	Name     string `json:"name"`
	Function string `json:"function"`
	Type     TypeID `json:"type,omitempty"`
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
	// LastLine is the last of its scope that has code, or 0 if that is not known.
	LastLine int `json:"last_line,omitempty"`
}

// TypeID is one more than an index into Description.Types; 0 is void or unknown.
type TypeID int

// Type is a C++ type, without its qualifiers.
type Type struct {
	// Name is as the source writes it.
	Name string   `json:"name"`
	Kind TypeKind `json:"kind"`
	Size uint32   `json:"size"`
	// Element is what a pointer points to or an array holds Count of.
	Element TypeID  `json:"element,omitempty"`
	Count   uint32  `json:"count,omitempty"`
	Fields  []Field `json:"fields,omitempty"`
	// BitFields are the members of a struct that Fields leaves out.
	BitFields []BitField `json:"bits,omitempty"`
	// Role is set for a struct of the hybrid library whose fields mean nothing to a
	// user. A tensor and a register have an Element.
	Role Role `json:"role,omitempty"`
}

// Role says what a struct of the library stands for.
type Role string

// The roles. An opaque struct, such as a queue, has nothing to show.
const (
	RoleLocalTensor  Role = "local-tensor"
	RoleGlobalTensor Role = "global-tensor"
	RoleRegister     Role = "register"
	RoleMask         Role = "mask"
	RoleOpaque       Role = "opaque"
)

// MarkedSizeShift is where the last operand of mark_variable has the number of
// bytes that are marked, above their offset. The number may be 0 for unknown.
const MarkedSizeShift = 24

// TypeKind says how to read a value's bytes.
type TypeKind string

// The kinds of type. A half is a KindFloat of size 2, and an enum is its integer.
const (
	KindBool     TypeKind = "bool"
	KindSigned   TypeKind = "int"
	KindUnsigned TypeKind = "uint"
	KindFloat    TypeKind = "float"
	KindBfloat   TypeKind = "bfloat"
	KindPointer  TypeKind = "pointer"
	KindArray    TypeKind = "array"
	KindStruct   TypeKind = "struct"
)

// Field is a member of a struct.
type Field struct {
	Name   string `json:"name"`
	Type   TypeID `json:"type"`
	Offset uint32 `json:"offset"`
}

// BitField is a member of Width bits, from bit Shift of the byte at Offset on.
type BitField struct {
	Field
	Shift uint8 `json:"shift"`
	Width uint8 `json:"width"`
}

// Type looks up a type, and gives nil for void or an unknown one.
func (d *Description) Type(id TypeID) *Type {
	if id <= 0 || int(id) > len(d.Types) {
		return nil
	}
	return &d.Types[id-1]
}
