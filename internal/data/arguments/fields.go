package arguments

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/data/dtypes"
	"github.com/simtbox/simtbox/internal/data/textfile"
)

// field is a member of a struct by value, which has the bits from first to end.
type field struct {
	name       string
	t          *hostabi.Type
	first, end uint64
	isBitField bool
	// value is nil if none is given.
	value Argument
}

func (f field) overlaps(other field) bool { return f.first < other.end && other.first < f.end }

// fieldsOf puts the bit-fields among the other members, as the source has them.
func (b *binder) fieldsOf(t *hostabi.Type) (fields []field) {
	bitFields := t.BitFields
	takeBitFields := func(before uint64) {
		for ; len(bitFields) > 0 && uint64(bitFields[0].Offset) < before; bitFields = bitFields[1:] {
			f := bitFields[0]
			first := uint64(f.Offset)*8 + uint64(f.Shift)
			fields = append(fields, field{name: f.Name, t: b.Description.Type(f.Type), first: first, end: first + uint64(f.Width), isBitField: true})
		}
	}
	for _, f := range t.Fields {
		takeBitFields(uint64(f.Offset))
		inner, first := b.Description.Type(f.Type), uint64(f.Offset)*8
		fields = append(fields, field{name: f.Name, t: inner, first: first, end: first + uint64(cmp.Or(inner, &hostabi.Type{}).Size)*8})
	}
	takeBitFields(math.MaxUint64)
	return fields
}

// bindStruct needs one of the members that share bits, as those of a union do. A form has them all, so the others may also be zero.
func (b *binder) bindStruct(at place, t *hostabi.Type, bytes []byte, arg Argument) error {
	fields := b.fieldsOf(t)
	if err := giveValues(at, t, fields, arg); err != nil {
		return err
	}
	var given, set []field
	for _, f := range fields {
		if f.value != nil {
			given = append(given, f)
		}
		if f.value != nil && !isZero(f.value) {
			set = append(set, f)
		}
	}
	for _, f := range fields {
		inner := place{at.field + ".fields." + f.name, at.name + "." + f.name}
		rival := slices.IndexFunc(set, func(other field) bool { return other.name != f.name && f.overlaps(other) })
		bind := b.bind
		if f.isBitField {
			bind = b.bitsBinder(f.first%8, f.end-f.first)
		}
		switch {
		case f.value == nil && !slices.ContainsFunc(given, f.overlaps):
			return inner.errorf("no value is given for this field of %s", t.Name)
		case f.value == nil, rival >= 0 && isZero(f.value):
		case rival >= 0:
			return inner.errorf("it shares its bytes with %s, so give only one of them", set[rival].name)
		default:
			if err := bind(inner, f.t, bytes[min(f.first/8, uint64(len(bytes))):], f.value); err != nil {
				return err
			}
		}
	}
	return nil
}

func giveValues(at place, t *hostabi.Type, fields []field, arg Argument) error {
	if list, ok := arg.(List); ok && len(list) == len(fields) {
		for i := range fields {
			fields[i].value = list[i]
		}
		return nil
	}
	var names []string
	for _, f := range fields {
		names = append(names, f.name)
	}
	byName, ok := arg.(Struct)
	if !ok {
		return at.errorf("a %s needs its fields: %s", t.Name, strings.Join(names, ", "))
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		i := slices.Index(names, name)
		if i < 0 {
			return at.errorf("%s has no field %s, only %s", t.Name, textfile.Quote(name), strings.Join(names, ", "))
		} else if slices.Contains(names[i+1:], name) {
			return at.errorf("%s and its bases have several fields %s, so give a list of all in order: %s", t.Name, name, strings.Join(names, ", "))
		}
		fields[i].value = byName[name]
	}
	return nil
}

// isZero tells that an argument sets no bit.
func isZero(arg Argument) bool {
	var parts []Argument
	switch arg := arg.(type) {
	case Number:
		value, err := strconv.ParseFloat(string(arg), 64)
		return err == nil && math.Float64bits(value) == 0
	case Source:
		return false
	case List:
		parts = arg
	case Struct:
		parts = slices.Collect(maps.Values(arg))
	}
	return !slices.ContainsFunc(parts, func(part Argument) bool { return !isZero(part) })
}

// bitsBinder gives a bind for a bit-field.
func (b *binder) bitsBinder(shift, width uint64) func(place, *hostabi.Type, []byte, Argument) error {
	return func(at place, t *hostabi.Type, bytes []byte, arg Argument) error {
		if t == nil || scalarDType(t) == "" || shift+width > uint64(len(bytes))*8 {
			return at.errorf("the module does not describe its type")
		}
		wide, encoded := hostabi.Type{Name: t.Name, Kind: hostabi.KindUnsigned, Size: 8}, make([]byte, 8)
		if t.Kind == hostabi.KindSigned {
			wide.Kind = t.Kind
		}
		if err := b.bind(at, &wide, encoded, arg); err != nil {
			return err
		}
		value, spare := dtypes.Bits(encoded), 64-min(width, 64)
		kept := value << spare >> spare
		if t.Kind == hostabi.KindSigned {
			kept = uint64(int64(value<<spare) >> spare)
		}
		if kept != value {
			return at.errorf("%s does not fit its %d bits of %s", scalarDType(&wide).Format(value), width, t.Name)
		}
		for bit := range width {
			bytes[(shift+bit)/8] |= byte(value>>bit&1) << ((shift + bit) % 8)
		}
		return nil
	}
}
