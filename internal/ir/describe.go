package ir

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/wasm"
)

// maxTypeDepth bounds the recursion of code that walks a type's members.
const maxTypeDepth = 100

func (ld *loader) describe() error {
	section := ld.Binary.Custom(hostabi.DescriptionSection)
	if section == nil {
		ld.Foreign, ld.Description = true, describeExports(ld.Binary)
		return nil
	}
	ld.Description = &hostabi.Description{}
	err := json.Unmarshal(section, ld.Description)
	if version := ld.Description.Version; version > hostabi.DescriptionVersion {
		return fmt.Errorf("the module has format version %d, which needs a newer simtbox", version)
	}
	if err == nil {
		err = checkDescription(ld.Description)
	}
	if err != nil {
		return fmt.Errorf("malformed %q section: %w", hostabi.DescriptionSection, err)
	}
	ld.references = map[uint32]int{}
	for _, reference := range ld.Description.CodeReferences {
		ld.references[reference.At] = reference.Object
	}
	return nil
}

// describeExports describes a module from another compiler.
func describeExports(m *wasm.Module) *hostabi.Description {
	description := &hostabi.Description{Version: hostabi.DescriptionVersion}
	numbers := []Type{wasm.I32, wasm.I64, wasm.F32, wasm.F64}
	for i, t := range numbers {
		kind := []hostabi.TypeKind{hostabi.KindSigned, hostabi.KindFloat}[i/2]
		description.Types = append(description.Types, hostabi.Type{Name: t.String(), Kind: kind, Size: t.Size()})
	}
	for _, export := range m.Exports {
		if export.Kind != wasm.ExternFunc || strings.HasPrefix(export.Name, "_") || len(description.Kernels) > maxKernels {
			continue
		}
		source := m.Funcs[export.Index]
		signature := m.Types[source.TypeIndex]
		if len(signature.Results) > 0 {
			continue
		}
		kernel := hostabi.Kernel{Name: export.Name, Export: export.Name, Params: []hostabi.Param{}}
		for i, t := range signature.Params {
			name := source.LocalNames[uint32(i)]
			if name == "" {
				name = strconv.Itoa(i)
			}
			id := hostabi.TypeID(slices.Index(numbers, t) + 1)
			kernel.Params = append(kernel.Params, hostabi.Param{Name: name, Type: id, Size: t.Size(), Pass: hostabi.PassValue})
		}
		description.Kernels = append(description.Kernels, kernel)
	}
	return description
}

func checkDescription(d *hostabi.Description) error {
	if d.Version < 1 {
		return errors.New("it has no version")
	}
	spaces := []hostabi.Space{hostabi.SpaceConstant, hostabi.SpaceGlobal, hostabi.SpaceShared, hostabi.SpaceDynamicShared}
	for _, object := range d.Objects {
		if !slices.Contains(spaces, object.Space) || bits.OnesCount32(object.Align) > 1 {
			return fmt.Errorf("object %q has a bad space or alignment", object.Name)
		}
	}
	for _, reference := range slices.Concat(d.CodeReferences, d.DataReferences) {
		if reference.Object < 0 || reference.Object >= len(d.Objects) {
			return fmt.Errorf("there is no object %d", reference.Object)
		}
	}
	for _, kernel := range slices.Concat(d.Kernels, d.VectorFunctions) {
		if i := slices.IndexFunc(kernel.Params, isBadParam); i >= 0 {
			return fmt.Errorf("parameter %q of kernel %q has a bad size or way of passing", kernel.Params[i].Name, kernel.Name)
		}
	}
	heights := make([]int, len(d.Types)+1)
	for i, t := range d.Types {
		if typeHeight(d, hostabi.TypeID(i+1), heights, 0) > maxTypeDepth {
			return fmt.Errorf("type %q holds itself, or is nested more than %d deep", t.Name, maxTypeDepth)
		}
	}
	return nil
}

func isBadParam(p hostabi.Param) bool {
	if p.Pass == hostabi.PassValue || p.Pass == hostabi.PassSigned {
		return p.Size < 1 || p.Size > 8
	}
	return p.Pass != hostabi.PassAddress && p.Pass != hostabi.PassNothing
}

// typeHeight is how deep a type's members nest; heights remembers it by id.
func typeHeight(d *hostabi.Description, id hostabi.TypeID, heights []int, depth int) int {
	t := d.Type(id)
	switch {
	case t == nil || t.Kind == hostabi.KindPointer:
		return 0
	case depth > maxTypeDepth:
		return depth
	case heights[id] == 0:
		heights[id] = maxTypeDepth + 1
		below := typeHeight(d, t.Element, heights, depth+1)
		for _, field := range t.Fields {
			below = max(below, typeHeight(d, field.Type, heights, depth+1))
		}
		heights[id] = below + 1
	}
	return heights[id]
}
