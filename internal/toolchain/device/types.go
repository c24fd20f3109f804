package device

import (
	"slices"
	"strconv"
	"strings"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/toolchain/llvmir"
)

func tag(t *llvmir.Node) string { return strings.TrimPrefix(t.Field("tag"), "DW_TAG_") }

// unqualified strips const, volatile and restrict.
func unqualified(t *llvmir.Node) *llvmir.Node {
	for slices.Contains([]string{"const_type", "volatile_type", "restrict_type", "atomic_type"}, tag(t)) {
		t = t.Ref("baseType")
	}
	return t
}

// underlying strips typedefs too, and gives an enum's integer.
func underlying(t *llvmir.Node) *llvmir.Node {
	for t = unqualified(t); tag(t) == "typedef" || tag(t) == "enumeration_type" && t.Ref("baseType") != nil; {
		t = unqualified(t.Ref("baseType"))
	}
	return t
}

func sizeOf(t *llvmir.Node) uint32 { return uint32(underlying(t).Int("size") / 8) }

func isReference(t *llvmir.Node) bool { return strings.HasSuffix(tag(t), "reference_type") }

func isStruct(t *llvmir.Node) bool {
	return slices.Contains([]string{"structure_type", "class_type", "union_type"}, tag(t))
}

// isPassedByReference tells a class with a copy constructor or a destructor of its own.
func isPassedByReference(t *llvmir.Node) bool {
	return strings.Contains(t.Field("flags"), "DIFlagTypePassByReference")
}

type member struct {
	node   *llvmir.Node
	offset uint32
}

// members lists a struct's data members, those of its bases and anonymous parts included.
func members(t *llvmir.Node) (all []member) {
	for _, element := range t.Ref("elements").List() {
		if tag(element) != "member" && tag(element) != "inheritance" || strings.Contains(element.Field("flags"), "DIFlagStaticMember") {
			continue
		}
		offset := uint32(element.Int("offset") / 8)
		if inner := underlying(element.Ref("baseType")); element.Field("name") == "" && isStruct(inner) {
			for _, m := range members(inner) {
				all = append(all, member{m.node, offset + m.offset})
			}
		} else {
			all = append(all, member{element, offset})
		}
	}
	return all
}

func (m member) isBitField() bool { return strings.Contains(m.node.Field("flags"), "DIFlagBitField") }

// part is a scalar within a variable.
type part struct {
	scalar string
	offset uint32
}

// scalarsOf lists the scalars of a type that is small enough for registers.
func scalarsOf(t *llvmir.Node) (parts []part) {
	const largest = 256
	var end uint32
	var walk func(t *llvmir.Node, offset uint32)
	walk = func(t *llvmir.Node, offset uint32) {
		t = underlying(t)
		size := sizeOf(t)
		scalar := "i" + strconv.Itoa(int(size)*8)
		switch {
		case offset < end || size == 0:
			return
		case isStruct(t):
			for _, m := range members(t) {
				if !m.isBitField() {
					walk(m.node.Ref("baseType"), offset+m.offset)
				}
			}
			return
		case tag(t) == "array_type":
			for at, step := uint32(0), sizeOf(t.Ref("baseType")); at < size && step > 0; at += step {
				walk(t.Ref("baseType"), offset+at)
			}
			return
		case tag(t) == "pointer_type" || isReference(t):
			scalar = "ptr"
		case t.Field("encoding") == "DW_ATE_float":
			scalar = map[uint32]string{4: "float", 8: "double"}[size]
		}
		if scalarBits[scalar] > 0 {
			parts, end = append(parts, part{scalar, offset}), offset+size
		}
	}
	if sizeOf(t) <= largest {
		walk(t, 0)
	}
	return parts
}

// libraryFloats are structs of the device library that stand for built-in types.
var libraryFloats = map[string]hostabi.TypeKind{"half": hostabi.KindFloat, "bfloat16_t": hostabi.KindBfloat}

var encodings = map[string]hostabi.TypeKind{
	"DW_ATE_boolean": hostabi.KindBool, "DW_ATE_float": hostabi.KindFloat,
	"DW_ATE_signed": hostabi.KindSigned, "DW_ATE_signed_char": hostabi.KindSigned,
}

var roles = map[string]hostabi.Role{
	"LocalTensor": hostabi.RoleLocalTensor, "GlobalTensor": hostabi.RoleGlobalTensor, "RegTensor": hostabi.RoleRegister, "MaskReg": hostabi.RoleMask,
}

// roleOf takes the hybrid library's classes for opaque. Its structs are parameters, which programs fill in.
func roleOf(t *llvmir.Node) hostabi.Role {
	if !isStruct(t) || isUsers(t) || !strings.Contains(declaredAt(t).File, "simtbox/hybrid/") {
		return ""
	}
	name, _, _ := strings.Cut(t.Field("name"), "<")
	if roles[name] == "" && tag(t) == "class_type" {
		return hostabi.RoleOpaque
	}
	return roles[name]
}

// roleAt gives the role of the member that holds a byte of a type, if that has one.
func roleAt(t *llvmir.Node, offset uint32) hostabi.Role {
	t = underlying(t)
	if role := roleOf(t); role != "" {
		return role
	}
	if element := t.Ref("baseType"); tag(t) == "array_type" {
		return roleAt(element, offset%max(sizeOf(element), 1))
	}
	if isStruct(t) {
		for _, m := range members(t) {
			if inner := m.node.Ref("baseType"); offset-m.offset < sizeOf(inner) {
				return roleAt(inner, offset-m.offset)
			}
		}
	}
	return ""
}

func holdsRole(t *llvmir.Node) bool {
	if t = underlying(t); tag(t) == "array_type" {
		return holdsRole(t.Ref("baseType"))
	}
	return roleOf(t) != "" || isStruct(t) && slices.ContainsFunc(members(t), func(m member) bool { return holdsRole(m.node.Ref("baseType")) })
}

func (b *Build) addType(t hostabi.Type) hostabi.TypeID {
	b.description.Types = append(b.description.Types, t)
	return hostabi.TypeID(len(b.description.Types))
}

func (b *Build) describeType(node *llvmir.Node) hostabi.TypeID {
	node = unqualified(node)
	actual := underlying(node)
	if actual == nil || actual.Kind() == "DISubroutineType" {
		return 0
	}
	if id, known := b.types[node]; known {
		return id
	}
	// The id comes first, because a struct may point to itself.
	id := b.addType(hostabi.Type{})
	b.types[node] = id
	t := hostabi.Type{Name: typeName(node), Size: sizeOf(actual), Kind: hostabi.KindUnsigned}
	switch kind, isLibrarys := libraryFloats[actual.Field("name")]; {
	case isLibrarys && !isUsers(actual):
		t.Kind = kind
	case isStruct(actual):
		t.Kind, t.Role = hostabi.KindStruct, roleOf(actual)
		if parameters := actual.Ref("templateParams").List(); t.Role != "" && t.Role != hostabi.RoleOpaque && len(parameters) > 0 {
			t.Element = b.describeType(parameters[0].Ref("type"))
		}
		for _, m := range members(actual) {
			field := hostabi.Field{Name: m.node.Field("name"), Type: b.describeType(m.node.Ref("baseType")), Offset: m.offset}
			if m.isBitField() {
				t.BitFields = append(t.BitFields, hostabi.BitField{Field: field, Shift: uint8(m.node.Int("offset") % 8), Width: uint8(m.node.Int("size"))})
			} else {
				t.Fields = append(t.Fields, field)
			}
		}
	case tag(actual) == "array_type":
		b.describeArray(&t, actual.Ref("baseType"), actual.Ref("elements").List())
	case tag(actual) == "pointer_type" || isReference(actual):
		t.Kind, t.Element = hostabi.KindPointer, b.describeType(actual.Ref("baseType"))
	case encodings[actual.Field("encoding")] != "":
		t.Kind = encodings[actual.Field("encoding")]
	}
	b.description.Types[id-1] = t
	return id
}

func (b *Build) describeArray(t *hostabi.Type, element *llvmir.Node, ranges []*llvmir.Node) {
	t.Kind, t.Element = hostabi.KindArray, b.describeType(element)
	size := sizeOf(element)
	for i, dimension := range slices.Backward(ranges) {
		t.Count = uint32(max(dimension.Int("count"), 0))
		if size *= t.Count; i > 0 {
			t.Element = b.addType(hostabi.Type{
				Name: typeName(element) + extents(ranges[i:]), Kind: hostabi.KindArray, Size: size, Element: t.Element, Count: t.Count,
			})
		}
	}
}

func extents(ranges []*llvmir.Node) (text string) {
	for _, dimension := range ranges {
		text += "[" + strings.TrimPrefix(dimension.Field("count"), "-1") + "]"
	}
	return text
}

func typeName(t *llvmir.Node) string {
	t = unqualified(t)
	switch {
	case t == nil:
		return "void"
	case t.Field("name") != "":
		return t.Field("name")
	case t.Kind() == "DISubroutineType":
		return "function"
	case tag(t) == "pointer_type":
		return typeName(t.Ref("baseType")) + "*"
	case isReference(t):
		return typeName(t.Ref("baseType")) + "&"
	case tag(t) == "array_type":
		return typeName(t.Ref("baseType")) + extents(t.Ref("elements").List())
	}
	return "unnamed " + strings.TrimSuffix(tag(t), "_type")
}

func (b *Build) describeVariables() {
	lastLines := b.lastLines()
	for _, variable := range b.variableOrder {
		function := variable.Ref("scope")
		for function != nil && function.Kind() != "DISubprogram" {
			function = function.Ref("scope")
		}
		where := declaredAt(variable)
		b.description.Variables = append(b.description.Variables, hostabi.Variable{
			Name: variable.Field("name"), Function: function.Field("name"),
			Type: b.describeType(variable.Ref("type")), File: where.File, Line: where.Line, LastLine: lastLines[variable.Ref("scope")],
		})
	}
}
