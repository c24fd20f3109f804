package ir

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/wasm"
)

// Limits on a module, which bound the memory that loading it takes.
const (
	maxValues    = 4 << 20
	maxTableSize = 1 << 16
	maxParams    = 1000
)

var errTooLarge = fmt.Errorf("the module's code is too large: it has more than %d operations", maxValues)

// loader holds what the functions of a module share while they are lifted.
type loader struct {
	*Module
	imports map[uint32]hostabi.Import
	// signatures maps a type's index to that of the first equal type.
	signatures []int
	// references maps the offset of an immediate to its object.
	references map[uint32]int
	// stackPointer is the index of that global, or -1.
	stackPointer int
	memoryPages  uint64
	budget       int32
}

// Load validates a kernel module and lifts its code.
func Load(binary []byte) (*Module, error) {
	decoded, err := wasm.Decode(binary)
	if err != nil {
		return nil, err
	}
	ld := &loader{Module: &Module{Binary: decoded}, budget: maxValues}
	ld.Digest = sync.OnceValue(func() string { return fmt.Sprintf("%x", sha256.Sum256(binary)) })
	for _, step := range []func() error{
		ld.checkMemory, ld.bindImports, ld.readGlobals, ld.declareFuncs, ld.fillTable,
		ld.describe, ld.liftFuncs, ld.findKernels,
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return ld.Module, nil
}

func (ld *loader) bindImports() error {
	ld.imports = map[uint32]hostabi.Import{}
	for _, entry := range ld.Binary.Imports {
		if entry.Kind == wasm.ExternMemory {
			continue
		}
		imported, known := hostabi.LookupImport(entry.Name)
		if !known || entry.Module != hostabi.ImportModule || entry.Kind != wasm.ExternFunc {
			return fmt.Errorf("the module imports %q, which the device does not offer", entry.Module+"."+entry.Name)
		}
		got := ld.Binary.Types[ld.Binary.Funcs[entry.Index].TypeIndex]
		if want := ImportType(imported, ld.Pointer); !got.Equal(want) {
			if !got.Equal(ImportType(imported, wasm.I32)) {
				return fmt.Errorf("the import %s.%s has type %s, but must have %s", entry.Module, entry.Name, got, want)
			}
			ld.ShortAddresses = true
		}
		ld.imports[entry.Index] = imported
	}
	return nil
}

func (ld *loader) checkMemory() error {
	if ld.Binary.Start != nil {
		return errors.New("the module has a start function, which is not supported; link it without --shared-memory")
	}
	if len(ld.Binary.Memories) > 1 {
		return fmt.Errorf("the module has %d memories, but may have only one", len(ld.Binary.Memories))
	}
	ld.Pointer = wasm.I32
	for _, memory := range ld.Binary.Memories {
		ld.memoryPages = memory.Min
		if memory.Is64 {
			ld.Pointer = wasm.I64
		}
	}
	ld.ShortAddresses = ld.Pointer == wasm.I32
	for i, segment := range ld.Binary.Data {
		if segment.Active && segment.Offset.Op != wasm.I32Const && segment.Offset.Op != wasm.I64Const {
			return fmt.Errorf("data segment %d has no constant address", i)
		}
	}
	return nil
}

func (ld *loader) readGlobals() error {
	for i, global := range ld.Binary.Globals {
		if !isNumber(global.Type) || global.Init.Op != wasm.I32Const+Op(wasm.I32-global.Type) {
			return fmt.Errorf("global %d is not a number with a constant of its type", i)
		}
		ld.Globals = append(ld.Globals, global.Init.Bits)
	}
	ld.stackPointer = findStackPointer(ld.Binary, ld.Pointer)
	return nil
}

func resultOf(signature wasm.FuncType) (Type, error) {
	notNumber := func(t Type) bool { return !isNumber(t) }
	switch {
	case len(signature.Results) > 1:
		return wasm.Void, errors.New("several results are not supported")
	case len(signature.Params) > maxParams:
		return wasm.Void, fmt.Errorf("more than %d parameters are not supported", maxParams)
	case slices.ContainsFunc(signature.Params, notNumber) || slices.ContainsFunc(signature.Results, notNumber):
		return wasm.Void, fmt.Errorf("the type %s is not supported", signature)
	case len(signature.Results) == 1:
		return signature.Results[0], nil
	}
	return wasm.Void, nil
}

func (ld *loader) declareFuncs() error {
	firstOfType := map[string]int{}
	for i, signature := range ld.Binary.Types {
		key := signature.String()
		if _, seen := firstOfType[key]; !seen {
			firstOfType[key] = i
		}
		ld.signatures = append(ld.signatures, firstOfType[key])
	}
	for i, source := range ld.Binary.Funcs {
		signature := ld.Binary.Types[source.TypeIndex]
		f := &Func{Name: source.Name, Index: i, Signature: ld.signatures[source.TypeIndex]}
		if f.Name == "" {
			f.Name = fmt.Sprintf("func[%d]", i)
		}
		var err error
		if f.Result, err = resultOf(signature); err != nil {
			return fmt.Errorf("function %q: %w", f.Name, err)
		}
		ld.budget -= int32(len(signature.Params))
		if ld.budget < 0 {
			return errTooLarge
		}
		f.Params = append(slices.Clip(signature.Params), wasm.I32)
		ld.Funcs = append(ld.Funcs, f)
	}
	return nil
}

func (ld *loader) fillTable() error {
	for i, element := range ld.Binary.Elements {
		if !element.Active {
			continue
		}
		if element.Offset.Op != wasm.I32Const && element.Offset.Op != wasm.I64Const {
			return fmt.Errorf("element segment %d has no constant offset", i)
		}
		first := element.Offset.Bits
		end := first + uint64(len(element.Funcs))
		if first > maxTableSize || end > maxTableSize {
			return fmt.Errorf("the module's table has more than %d entries", maxTableSize)
		}
		ld.Table = append(ld.Table, make([]*Func, max(int(end)-len(ld.Table), 0))...)
		for i, index := range element.Funcs {
			if imported, ok := ld.imports[index]; ok && (lastCombineOp[imported] != 0 || imported.IsScalar()) {
				return fmt.Errorf("the import %s cannot be called through a table", imported)
			}
			ld.Table[int(first)+i] = nil
			if index != wasm.NoFunc {
				ld.Table[int(first)+i] = ld.Funcs[index]
			}
		}
	}
	ld.targets = map[uint64][]int{}
	for i, f := range ld.Table {
		if f != nil {
			ld.targets[uint64(f.Signature)] = append(ld.targets[uint64(f.Signature)], i)
		}
	}
	return nil
}

func (ld *loader) liftFuncs() error {
	for i, f := range ld.Funcs {
		if imported, ok := ld.imports[uint32(i)]; ok {
			ld.wrapImport(f, imported)
		} else if err := ld.lift(f, &ld.Binary.Funcs[i]); err != nil {
			return err
		}
	}
	return nil
}

func (ld *loader) wrapImport(f *Func, imported hostabi.Import) {
	body := f.NewBlock(Return, 0)
	for i, t := range f.Params {
		f.Append(body, Param, t, 0).Aux = uint64(i)
	}
	emit := func(op Op, t Type, args ...*Value) *Value { return f.Append(body, op, t, 0, args...) }
	result := ld.callImport(emit, imported, f.Result, slices.Clone(body.Values[:len(f.Params)-1]))
	if f.Result != wasm.Void {
		body.Control = result
	}
	f.Blocks = []*Block{body}
	f.Analyze()
}

// lastCombineOp has the imports whose last operand is a constant operation.
var lastCombineOp = map[hostabi.Import]hostabi.CombineOp{
	hostabi.Reduce: hostabi.MaxF32, hostabi.Atomic: hostabi.MaxBF16x2, hostabi.Atomic64: hostabi.Decrement,
}

func checkCombineOps(f *Func) error {
	for v := range f.All {
		if v.Op != Intrinsic {
			continue
		}
		imported := hostabi.Import(v.Aux)
		if last, takesOne := lastCombineOp[imported]; takesOne {
			if op := v.Args[len(v.Args)-1]; op.Op != Const || op.Aux > uint64(last) {
				return fmt.Errorf("function %q: the op of %s at offset %#x must be a constant up to %d", f.Name, imported, v.Pos, last)
			}
		}
	}
	return nil
}
