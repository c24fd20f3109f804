// Package wasm reads and writes the WebAssembly binary format. Decode checks a
// module's structure; the types within function bodies are checked by package ir.
package wasm

import (
	"fmt"
	"slices"
)

// Type is a value type, as it is encoded.
type Type uint8

// The value types. Void stands for no value.
const (
	Void      Type = 0
	I32       Type = 0x7f
	I64       Type = 0x7e
	F32       Type = 0x7d
	F64       Type = 0x7c
	V128      Type = 0x7b
	FuncRef   Type = 0x70
	ExternRef Type = 0x6f
)

var typeNames = map[Type]string{
	Void: "void", I32: "i32", I64: "i64", F32: "f32", F64: "f64",
	V128: "v128", FuncRef: "funcref", ExternRef: "externref",
}

func (t Type) String() string {
	if name, ok := typeNames[t]; ok {
		return name
	}
	return fmt.Sprintf("type%#x", uint8(t))
}

// Size is the number of bytes of a number or a vector.
func (t Type) Size() uint32 {
	switch t {
	case I32, F32:
		return 4
	case I64, F64:
		return 8
	case V128:
		return 16
	}
	return 0
}

// AllOnes has every bit of a number of the type set.
func (t Type) AllOnes() uint64 { return ^uint64(0) >> (64 - 8*t.Size()) }

// PageSize is the unit of a memory's size.
const PageSize = 64 << 10

// Module is a decoded module. Its byte slices point into the binary.
type Module struct {
	// Sections has every section as it was encoded, in order.
	Sections []Section
	Types    []FuncType
	Imports  []Import
	// Funcs, Tables, Memories and Globals are whole index spaces, with the
	// imported ones first.
	Funcs    []Func
	Tables   []Limits
	Memories []Limits
	Globals  []Global
	Exports  []Export
	// Start is the start function, or nil.
	Start    *uint32
	Elements []Element
	Data     []Segment
}

// SectionID is the kind of a section.
type SectionID uint8

// The kinds of section.
const (
	CustomSection SectionID = iota
	TypeSection
	ImportSection
	FunctionSection
	TableSection
	MemorySection
	GlobalSection
	ExportSection
	StartSection
	ElementSection
	CodeSection
	DataSection
	DataCountSection
)

// Section is a section's content. A custom section's starts after its Name.
type Section struct {
	ID      SectionID
	Name    string
	Content []byte
}

// FuncType is a function's signature.
type FuncType struct{ Params, Results []Type }

// Equal reports whether two signatures are the same.
func (t FuncType) Equal(u FuncType) bool {
	return slices.Equal(t.Params, u.Params) && slices.Equal(t.Results, u.Results)
}

func (t FuncType) String() string { return fmt.Sprintf("%v -> %v", t.Params, t.Results) }

// ExternKind is what an import or an export refers to.
type ExternKind uint8

// The kinds of import and export.
const (
	ExternFunc ExternKind = iota
	ExternTable
	ExternMemory
	ExternGlobal
)

// Import is an import, with its Index in the index space of its kind.
type Import struct {
	Module, Name string
	Kind         ExternKind
	Index        uint32
}

// Export is an export.
type Export struct {
	Name  string
	Kind  ExternKind
	Index uint32
}

// Func is a function. Name comes from the name section, and may be empty.
type Func struct {
	Name      string
	TypeIndex uint32
	Imported  bool
	// Locals leaves out the parameters, and LocalNames starts with them.
	Locals     []LocalRun
	LocalNames map[uint32]string
	// Body is the instructions, which start at Offset in the code section.
	Body   []byte
	Offset uint32
}

// LocalRun is a number of locals of one type.
type LocalRun struct {
	Count uint32
	Type  Type
}

// Instructions reads the body, with offsets that count from the start of the
// code section's content, as DWARF's do.
func (f *Func) Instructions() *Reader { return NewReader(f.Body, f.Offset) }

// Limits are the sizes of a memory in pages, or of a table.
type Limits struct {
	Min, Max             uint64
	HasMax, Shared, Is64 bool
}

// Global is a global variable. Name comes from the name section.
type Global struct {
	Name              string
	Type              Type
	Mutable, Imported bool
	Init              Constant
}

// Constant is a constant expression of one instruction: a number's Bits, or
// the index that GlobalGet or RefFunc takes.
type Constant struct {
	Op   Opcode
	Bits uint64
}

// NoFunc is a null entry of an Element.
const NoFunc = ^uint32(0)

// Element is a segment of a function table. Offset counts only if it is Active.
type Element struct {
	Active bool
	Offset Constant
	Funcs  []uint32
}

// Segment is a data segment. Offset counts only if it is Active.
type Segment struct {
	Active bool
	Offset Constant
	Bytes  []byte
}

// Custom gives the content of the first custom section of that name, or nil.
func (m *Module) Custom(name string) []byte {
	for _, section := range m.Sections {
		if section.ID == CustomSection && section.Name == name {
			return section.Content
		}
	}
	return nil
}
