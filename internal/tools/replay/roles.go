package replay

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/data/dtypes"
	"github.com/simtbox/simtbox/internal/data/values"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/say"
)

// Tensors, registers and masks are structs of the library's, and this file knows how those hold them.

const (
	// firstElements is how many a Set has of a tensor.
	firstElements = 16
	registerBytes = 256
	wordBytes     = 4
)

// shownFields has the ends of the paths of the numbers that make a value: a tensor's
// address and length, or the two words that each lane has of a register.
var shownFields = map[hostabi.Role][]string{
	hostabi.RoleLocalTensor:  {".bufferAddr", ".dataLen"},
	hostabi.RoleGlobalTensor: {".address_", ".bufferSize_"},
	hostabi.RoleRegister:     {".half[0]", ".half[1]"},
	hostabi.RoleMask:         {".half[0]", ".half[1]"},
}

// partsOf gives the numbers that are followed for a member of values.Outline. There are none if it is not shown.
func partsOf(description *hostabi.Description, m values.Member) (parts []values.Member) {
	if m.Type.Role == "" {
		return []values.Member{m}
	}
	for _, part := range values.Members(description, m.Type) {
		if slices.ContainsFunc(shownFields[m.Type.Role], func(end string) bool { return strings.HasSuffix(part.Path, end) }) {
			part.Offset += m.Offset
			parts = append(parts, part)
		}
	}
	if len(parts) != 2 && len(parts) != 4 {
		return nil
	}
	return parts
}

// typeName leaves out the argument that a register has by default.
func typeName(t *hostabi.Type) string {
	return strings.NewReplacer(", AscendC::Reg::RegTraitNumOne", "", "AscendC::Reg::", "", "AscendC::", "").Replace(t.Name)
}

func isTensor(t *hostabi.Type) bool {
	return t.Role == hostabi.RoleLocalTensor || t.Role == hostabi.RoleGlobalTensor
}

// tensorOf gives nil if the variable has no memory yet.
func (all *variables) tensorOf(index int, s *slot, lane int) *view {
	t, address, length := all.types[index], &s.parts[0], &s.parts[1]
	if !address.known().Has(lane) || address.bits[lane] == 0 {
		return nil
	}
	v := &view{name: all.list[index].Name, function: all.list[index].Function, element: all.description.Type(t.Element), start: machine.Address(address.bits[lane])}
	if length.known().Has(lane) {
		v.size = length.bits[lane]
	}
	if t.Role == hostabi.RoleLocalTensor {
		v.size = uint64(uint32(v.size))
	} else if v.element != nil {
		v.size = min(v.size, uint64(machine.DeviceEnd)) * uint64(v.element.Size)
	}
	return v
}

func (r *recorder) describeTensor(set *Set, s *slot) {
	mask := interp.Mask(set.Mask)
	set.Values = texts(mask, func(lane int) string {
		v := r.variables.tensorOf(set.Variable, s, lane)
		if v == nil {
			return "a tensor without memory"
		}
		buffer := r.block.Warps[0].ObjectNear(v.start)
		var o *object
		if buffer != nil && (buffer.Space == interp.Global || buffer.Space == interp.Shared) {
			o = r.objectOfView(nil, buffer, v)
		}
		if o == nil {
			return fmt.Sprintf("a tensor at %#x, which is in no buffer", v.start)
		}
		if lane == mask.First() {
			data, _ := r.execution.Memory.Slice(v.start, min(o.Length, firstElements)*uint64(o.ElementSize))
			set.Object, set.Elements = &o.index, o.format(data)
		}
		text := fmt.Sprintf("%s at %s", say.Count(int(o.Length), "element"), r.whereIs(o, buffer))
		// A length that nothing uses is not computed. The rest of the buffer stands in, which is exact for what a queue hands out.
		if v.size == 0 && (o.Space == Global || s.parts[1].undefined.Has(lane)) {
			text = "up to " + text
		}
		return text
	})
}

// whereIs words the start of a tensor by what it is a view of.
func (r *recorder) whereIs(tensor *object, buffer *interp.Object) string {
	if tensor.Space == Shared {
		return fmt.Sprintf("byte %d of the UB", tensor.Address)
	}
	whole := r.objects.find(nil, buffer, tensor.Address)
	return whole.element(int64(tensor.Address.Sub(whole.Address)))
}

// format gives the whole elements in some bytes.
func (o *Object) format(data []byte) (elements []string) {
	scalar, plain := values.ParseDType(o.DType)
	for element := range slices.Chunk(data, int(o.ElementSize)) {
		switch {
		case len(element) < int(o.ElementSize):
		case plain:
			elements = append(elements, scalar.Format(dtypes.Bits(element)))
		default:
			elements = append(elements, fmt.Sprintf("%#x", element))
		}
	}
	return elements
}

// registerOf joins the words that the lanes have of one register, and tells which of its bytes are known.
func registerOf(halves []part) (data [registerBytes]byte, known [registerBytes]bool) {
	for half := range halves {
		for lane := range halves[half].known().Lanes() {
			at := (half*interp.WarpSize + lane) * wordBytes
			binary.LittleEndian.PutUint32(data[at:], uint32(halves[half].bits[lane]))
			copy(known[at:], []bool{true, true, true, true})
		}
	}
	return data, known
}

// describeRegister shows an element that is no plain number, such as a float8, by its bits.
func (all *variables) describeRegister(set *Set, s *slot) {
	scalar := values.Scalar{Kind: hostabi.KindUnsigned, Size: 1}
	if element := all.description.Type(all.types[set.Variable].Element); element != nil && element.Size >= 1 && element.Size <= 8 {
		scalar = values.ScalarOf(element)
	}
	registers := len(s.parts) / 2
	width := max(int(scalar.Size)/registers, 1)
	bits, missing := make([]uint64, registerBytes/width), make([]bool, registerBytes/width)
	for register := range registers {
		data, known := registerOf(s.parts[2*register:][:2])
		for i := range bits {
			bits[i] |= dtypes.Bits(data[i*width:][:width]) << (8 * width * register)
			missing[i] = missing[i] || slices.Contains(known[i*width:][:width], false)
		}
	}
	for i := range bits {
		if set.Elements = append(set.Elements, scalar.Format(bits[i])); missing[i] {
			set.Elements[i] = Uninitialized
		}
	}
	set.Values = []string{"[" + abridged(set.Elements, len(set.Elements)) + "]"}
}

// describeMask gives an element for each byte of a register. A mask has no type, so its text takes the widest lanes that fit.
func describeMask(set *Set, s *slot) {
	flags, known := registerOf(s.parts[:2])
	width := wordBytes
	for i, flag := range flags {
		if set.Elements = append(set.Elements, fmt.Sprint(flag&1)); !known[i] {
			set.Elements[i] = Uninitialized
		}
		for flag&1 != 0 && i%width != 0 {
			width /= 2
		}
	}
	var runs []string
	for start := 0; start < registerBytes; start += width {
		first := start
		for start < registerBytes && flags[start]&1 != 0 {
			start += width
		}
		if start > first {
			runs = append(runs, indices(int64(first/width), int64(start/width-1)))
		}
	}
	switch {
	case slices.Contains(known[:], false):
		set.Values = []string{Uninitialized}
	case len(runs) == 0:
		set.Values = []string{"no lanes"}
	default:
		set.Values = []string{fmt.Sprintf("lanes %s of %d", abridged(runs, len(runs)), registerBytes/width)}
	}
}

func indices(first, last int64) string {
	if first == last {
		return fmt.Sprint(first)
	}
	return fmt.Sprintf("%d..%d", first, last)
}

// abridged words a list of which the first few, or all, are given.
func abridged(elements []string, length int) string {
	const shown = 8
	switch {
	case len(elements) < length:
		return strings.Join(elements[:min(len(elements), shown)], ", ") + ", ..."
	case length > shown+1:
		return strings.Join(elements[:shown], ", ") + ", ..., " + elements[length-1]
	}
	return strings.Join(elements, ", ")
}
