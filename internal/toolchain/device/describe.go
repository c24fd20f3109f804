package device

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/wasm"
)

// From WebAssembly's conventions for linking.
const (
	symbolTable = 8

	symbolData    = 1
	symbolSection = 3

	symbolUndefined    = 0x10
	symbolExplicitName = 0x40
)

type encoding int

const (
	notAnAddress encoding = iota
	leb
	littleEndian
)

// relocations lists the kinds that have an addend.
var relocations = map[byte]encoding{
	3: leb, 4: leb, 5: littleEndian, 14: leb, 15: leb, 16: littleEndian,
	8: notAnAddress, 9: notAnAddress, 11: notAnAddress, 17: notAnAddress, 21: notAnAddress, 22: notAnAddress, 23: notAnAddress, 25: notAnAddress,
}

type symbol struct {
	name string
	size uint32
}

// linked is a module that still has its relocations.
type linked struct {
	*Build
	*wasm.Module
	symbols []symbol
	// objectOf gives a symbol's index in Description.Objects.
	objectOf map[uint32]int
}

// Describe is the last step. It takes the module as linked with --emit-relocs,
// and replaces the relocations by the description.
func (b *Build) Describe(binary []byte) ([]byte, error) {
	module, err := wasm.Decode(binary)
	if err != nil {
		return nil, fmt.Errorf("reading the linked kernel module: %w", err)
	}
	l := &linked{Build: b, Module: module, objectOf: map[uint32]int{}}
	if err := l.readSymbols(); err != nil {
		return nil, fmt.Errorf("reading the kernel module's symbols: %w", err)
	}
	b.description.Version = hostabi.DescriptionVersion
	if b.description.CodeReferences, err = l.references("reloc.CODE"); err != nil {
		return nil, err
	}
	if b.description.DataReferences, err = l.references("reloc.DATA"); err != nil {
		return nil, err
	}
	l.addressDataReferences()
	// The table of listHostVisible has done its work, and is no object.
	b.description.DataReferences = slices.DeleteFunc(b.description.DataReferences, func(r hostabi.Reference) bool {
		return !slices.ContainsFunc(b.description.Objects, func(o hostabi.Object) bool { return r.At-o.Address < o.Size })
	})

	const headerSize = 8
	described := wasm.Writer(binary[:headerSize:headerSize])
	for _, section := range module.Sections {
		if section.Name != "linking" && section.Name != "producers" && !strings.HasPrefix(section.Name, "reloc.") {
			described.Section(section)
		}
	}
	description, err := json.Marshal(b.description)
	described.Section(wasm.Section{ID: wasm.CustomSection, Name: hostabi.DescriptionSection, Content: description})
	return described, err
}

func (l *linked) readSymbols() error {
	r := wasm.NewReader(l.Custom("linking"), 0)
	for r.U32(); r.More(); {
		if id, size := r.Byte(), r.U32(); id != symbolTable {
			r.Bytes(size)
			continue
		}
		for range r.Count() {
			var s symbol
			switch kind, flags := r.Byte(), r.U32(); kind {
			case symbolData:
				if s.name = r.Name(); flags&symbolUndefined == 0 {
					r.U32()
					r.U64()
					s.size = uint32(r.U64())
				}
			default:
				if r.U32(); kind != symbolSection && (flags&symbolUndefined == 0 || flags&symbolExplicitName != 0) {
					r.Name()
				}
			}
			l.symbols = append(l.symbols, s)
		}
	}
	return r.Err()
}

// references reads the relocations of a section that stand for addresses. An
// object's own address is what the linker wrote there, less the addend.
func (l *linked) references(name string) (references []hostabi.Reference, err error) {
	if l.Custom(name) == nil {
		return nil, nil
	}
	r := wasm.NewReader(l.Custom(name), 0)
	r.U32()
	content := l.content(map[string]wasm.SectionID{"reloc.CODE": wasm.CodeSection, "reloc.DATA": wasm.DataSection}[name])
	for range r.Count() {
		form, hasAddend := relocations[r.Byte()]
		at, index, addend := r.U32(), r.U32(), int64(0)
		if hasAddend {
			addend = r.S64()
		}
		if form == notAnAddress {
			continue
		}
		if int(index) >= len(l.symbols) || int(at)+4 > len(content) {
			return nil, fmt.Errorf("the kernel module's %s section is malformed", name)
		}
		written := uint64(binary.LittleEndian.Uint32(content[at:]))
		if form == leb {
			written = uint64(wasm.NewReader(content[at:], 0).S64())
		}
		references = append(references, hostabi.Reference{At: at, Object: l.object(index, uint32(written-uint64(addend)))})
	}
	return references, r.Err()
}

func (l *linked) content(id wasm.SectionID) []byte {
	for _, section := range l.Sections {
		if section.ID == id {
			return section.Content
		}
	}
	return nil
}

func (l *linked) object(symbolIndex, address uint32) int {
	if index, known := l.objectOf[symbolIndex]; known {
		return index
	}
	s := l.symbols[symbolIndex]
	object, known := l.objects[strings.TrimPrefix(s.name, ".L")]
	if !known {
		object = hostabi.Object{Name: s.name, Space: hostabi.SpaceConstant, Align: 16}
	}
	if object.Address = address; object.Space != hostabi.SpaceDynamicShared {
		object.Size = s.size
	}
	l.objectOf[symbolIndex] = len(l.description.Objects)
	l.description.Objects = append(l.description.Objects, object)
	return l.objectOf[symbolIndex]
}

// addressDataReferences turns offsets in the data section into addresses.
func (l *linked) addressDataReferences() {
	section := l.content(wasm.DataSection)
	for i, reference := range l.description.DataReferences {
		r := wasm.NewReader(section, 0)
		for segment := range r.Count() {
			for r.U32(); r.More() && r.Instruction().Op != wasm.End; {
			}
			size := r.U32()
			if within := reference.At - r.Offset(); within < size {
				l.description.DataReferences[i].At = uint32(l.Data[segment].Offset.Bits) + within
			}
			r.Bytes(size)
		}
	}
}
