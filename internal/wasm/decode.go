package wasm

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
)

// Header starts every module: the magic number and the version.
const Header = "\x00asm\x01\x00\x00\x00"

// maxLocals is the limit that web engines agree on.
const maxLocals = 50000

// tagSection declares exceptions.
const tagSection SectionID = 13

var sectionOrder = []SectionID{
	TypeSection, ImportSection, FunctionSection, TableSection, MemorySection, GlobalSection,
	ExportSection, StartSection, ElementSection, DataCountSection, CodeSection, DataSection,
}

// Decode reads a module. Every index outside the function bodies is in range.
func Decode(binary []byte) (*Module, error) {
	if !bytes.HasPrefix(binary, []byte(Header)) {
		return nil, errors.New("not a WebAssembly module: it does not start with \\0asm and version 1")
	}
	d := decoder{Module: &Module{}, Reader: NewReader(binary[len(Header):], uint32(len(Header)))}
	for allowed := sectionOrder; d.More(); {
		id := SectionID(d.Byte())
		if id == tagSection {
			d.Fail("exception handling is not supported")
		} else if id != CustomSection {
			place := slices.Index(allowed, id)
			if place < 0 {
				d.Fail("unknown, repeated or misplaced section %d", id)
			}
			allowed = allowed[place+1:]
		}
		content := decoder{d.Module, d.sized()}
		content.section(id)
		d.finish(content.Reader)
	}
	if slices.ContainsFunc(d.Funcs, func(f Func) bool { return !f.Imported && f.Body == nil }) {
		d.Fail("a function has no body")
	}
	if d.err != nil {
		return nil, fmt.Errorf("malformed WebAssembly module: %w", d.err)
	}
	decoder{d.Module, NewReader(d.Custom("name"), 0)}.names()
	return d.Module, nil
}

type decoder struct {
	*Module
	*Reader
}

func (d decoder) section(id SectionID) {
	section := Section{ID: id}
	if id == CustomSection {
		section.Name = d.Name()
	}
	section.Content = d.data[d.at:]
	d.Sections = append(d.Sections, section)
	switch id {
	case TypeSection:
		d.Types = list(d.Reader, d.funcType)
	case ImportSection:
		d.Imports = list(d.Reader, d.importEntry)
	case FunctionSection:
		d.Funcs = append(d.Funcs, list(d.Reader, d.function)...)
	case TableSection:
		d.Tables = append(d.Tables, list(d.Reader, d.table)...)
	case MemorySection:
		d.Memories = append(d.Memories, list(d.Reader, d.limits)...)
	case GlobalSection:
		d.Globals = append(d.Globals, list(d.Reader, d.global)...)
	case ExportSection:
		d.exports()
	case StartSection:
		start := d.index(len(d.Funcs), "function")
		d.Start = &start
	case ElementSection:
		d.Elements = list(d.Reader, d.element)
	case CodeSection:
		d.code()
	case DataSection:
		d.Data = list(d.Reader, d.segment)
	default:
		d.Rest()
	}
}

func (d decoder) index(count int, what string) uint32 {
	index := d.U32()
	if uint64(index) >= uint64(count) {
		d.Fail("there is no %s %d", what, index)
	}
	return index
}

func (d decoder) funcType() FuncType {
	if form := d.Byte(); form != funcTypeForm {
		d.Fail("unknown form of type %#x", form)
	}
	return FuncType{Params: list(d.Reader, d.Type), Results: list(d.Reader, d.Type)}
}

func (d decoder) importEntry() Import {
	entry := Import{Module: d.Name(), Name: d.Name(), Kind: ExternKind(d.Byte())}
	entry.Index = uint32(d.spaceSize(entry.Kind))
	switch entry.Kind {
	case ExternFunc:
		d.Funcs = append(d.Funcs, Func{Name: entry.Name, TypeIndex: d.function().TypeIndex, Imported: true})
	case ExternTable:
		d.Tables = append(d.Tables, d.table())
	case ExternMemory:
		d.Memories = append(d.Memories, d.limits())
	case ExternGlobal:
		d.Globals = append(d.Globals, Global{Name: entry.Name, Type: d.Type(), Mutable: d.Byte() != 0, Imported: true})
	}
	return entry
}

func (d decoder) spaceSize(kind ExternKind) int {
	sizes := [...]int{len(d.Funcs), len(d.Tables), len(d.Memories), len(d.Globals)}
	if int(kind) >= len(sizes) {
		d.Fail("unknown kind of import or export %d", kind)
		return 0
	}
	return sizes[kind]
}

func (d decoder) function() Func { return Func{TypeIndex: d.index(len(d.Types), "type")} }

func (d decoder) table() Limits {
	d.Type()
	return d.limits()
}

func (d decoder) limits() Limits {
	flags := d.Byte()
	if flags > 7 {
		d.Fail("unknown flags of limits %#x", flags)
	}
	limits := Limits{Min: d.U64(), HasMax: flags&1 != 0, Shared: flags&2 != 0, Is64: flags&4 != 0}
	if limits.HasMax {
		limits.Max = d.U64()
	}
	return limits
}

func (d decoder) global() Global {
	return Global{Type: d.Type(), Mutable: d.Byte() != 0, Init: d.constant()}
}

func (d decoder) constant() Constant {
	in := d.Instruction()
	constant := Constant{Op: in.Op, Bits: in.Bits}
	switch in.Op {
	case GlobalGet, RefFunc:
		constant.Bits = uint64(in.Index)
	case I32Const, I64Const, F32Const, F64Const, RefNull:
	default:
		d.Fail("%s is not a constant", in.Op)
	}
	if d.Instruction().Op != End {
		d.Fail("constants of several instructions are not supported")
	}
	return constant
}

func (d decoder) exports() {
	seen := map[string]bool{}
	d.Exports = list(d.Reader, func() Export {
		export := Export{Name: d.Name(), Kind: ExternKind(d.Byte())}
		if seen[export.Name] {
			d.Fail("two exports are named %.100q", export.Name)
		}
		seen[export.Name] = true
		export.Index = d.index(d.spaceSize(export.Kind), "exported item")
		return export
	})
}

func (d decoder) element() Element {
	const passive, explicitTable, expressions = 1, 2, 4
	flags := d.U32()
	if flags > 7 {
		d.Fail("unknown form of element segment %d", flags)
	}
	element := Element{Active: flags&passive == 0}
	if element.Active {
		if flags&explicitTable != 0 && d.U32() != 0 {
			d.Fail("a second table is not supported")
		}
		element.Offset = d.constant()
	}
	if flags&(passive|explicitTable) != 0 {
		d.Byte()
	}
	element.Funcs = list(d.Reader, func() uint32 {
		if flags&expressions == 0 {
			return d.index(len(d.Funcs), "function")
		}
		entry := d.constant()
		if entry.Op == RefFunc && entry.Bits < uint64(len(d.Funcs)) {
			return uint32(entry.Bits)
		} else if entry.Op != RefNull {
			d.Fail("an entry of a table is neither a function nor null")
		}
		return NoFunc
	})
	return element
}

func (d decoder) segment() Segment {
	const passive, explicitMemory = 1, 2
	flags := d.U32()
	if flags > explicitMemory || flags == explicitMemory && d.U32() != 0 {
		d.Fail("unknown form of data segment, or a second memory")
	}
	segment := Segment{Active: flags != passive}
	if segment.Active {
		segment.Offset = d.constant()
	}
	segment.Bytes = d.Bytes(d.U32())
	return segment
}

func (d decoder) code() {
	sectionStart := d.Offset()
	defined := d.Funcs
	for len(defined) > 0 && defined[0].Imported {
		defined = defined[1:]
	}
	if d.Count() != len(defined) {
		d.Fail("the numbers of functions and of bodies differ")
	}
	for i := range defined {
		body, total := d.sized(), uint64(0)
		defined[i].Locals = list(body, func() LocalRun {
			run := LocalRun{Count: body.U32(), Type: body.Type()}
			total += uint64(run.Count)
			if total > maxLocals {
				body.Fail("more than %d locals", maxLocals)
			}
			return run
		})
		defined[i].Offset = body.Offset() - sectionStart
		defined[i].Body = body.Rest()
		d.finish(body)
	}
}

// names reads the name section, in which a fault is no reason to refuse a module.
func (d decoder) names() {
	const functions, locals, globals = 1, 2, 7
	for d.More() {
		switch id, part := d.Byte(), d.sized(); id {
		case functions:
			for index, name := range part.nameMap(len(d.Funcs)) {
				d.Funcs[index].Name = name
			}
		case globals:
			for index, name := range part.nameMap(len(d.Globals)) {
				d.Globals[index].Name = name
			}
		case locals:
			for n := part.Count(); n > 0; n-- {
				if index, names := uint64(part.U32()), part.nameMap(maxLocals); index < uint64(len(d.Funcs)) {
					d.Funcs[index].LocalNames = names
				}
			}
		}
	}
}

func (r *Reader) nameMap(limit int) map[uint32]string {
	names := map[uint32]string{}
	for n := r.Count(); n > 0; n-- {
		if index, name := r.U32(), r.Name(); r.err == nil && uint64(index) < uint64(limit) {
			names[index] = name
		}
	}
	return names
}
