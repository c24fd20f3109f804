package device

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/lazy"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/toolchain/llvmir"
)

// Clang gives a variable of its own no debug information, but its name tells what it is for.
var (
	initialiserName = lazy.Pattern(`^__const\.[^.]+\.([^.]+)`)
	constantCopy    = lazy.Pattern(`\.const(\.\d+)?$`)
)

// listHostVisible adds a table of the __gm__ variables, and gives its name. Describe learns of objects by the
// references to them, and the host may use a variable that no kernel does.
func (b *Build) listHostVisible() []string {
	if len(b.hostVisible) == 0 {
		return nil
	}
	table := &llvmir.Global{Name: "@simtbox.gm", Definition: fmt.Sprintf("internal global [%d x ptr] [ptr %s]", len(b.hostVisible), strings.Join(b.hostVisible, ", ptr "))}
	b.module.Globals = append(b.module.Globals, table)
	return []string{table.Name}
}

// localSymbolPrefix starts the mangled name of whatever is declared within a function.
const localSymbolPrefix = "_ZZ"

func (b *Build) describeObjects() {
	b.objects = map[string]hostabi.Object{}
	for _, g := range b.module.Globals {
		symbol := llvmir.Unquote(g.Name)
		variable := b.module.Node(llvmir.Attachment(g.Definition, "!dbg")).Ref("var")
		where := declaredAt(variable)
		object := hostabi.Object{
			Name: variable.Field("name"), Space: hostabi.SpaceGlobal, Align: uint32(max(llvmir.Number(g.Definition, "align"), 1)),
			Type: b.describeType(variable.Ref("type")), File: where.File, Line: where.Line,
		}
		if object.Name == "" {
			object.Name = nameOfSymbol(symbol)
		}
		if slices.Contains(b.hostVisible, g.Name) {
			object.Symbol = symbol
		}
		switch {
		case b.shared[g.Name] == hostabi.SpaceShared:
			object.Space, object.InFunction = hostabi.SpaceShared, strings.HasPrefix(symbol, localSymbolPrefix)
		case b.shared[g.Name] == hostabi.SpaceDynamicShared:
			object.Space, object.Type = hostabi.SpaceDynamicShared, b.describeUnsized(initialiser(g))
			g.Definition = fmt.Sprintf("internal global i8 0, align %d", object.Align)
		case g.Has("constant"):
			object.Space = hostabi.SpaceConstant
		}
		b.objects[symbol] = object
	}
}

// describeUnsized makes a type for an extern array, which has no debug information.
func (b *Build) describeUnsized(array string) hostabi.TypeID {
	element, known := map[string]hostabi.Type{
		"[0 x float]":  {Name: "float", Kind: hostabi.KindFloat, Size: 4},
		"[0 x double]": {Name: "double", Kind: hostabi.KindFloat, Size: 8},
		"[0 x i8]":     {Name: "uint8_t", Kind: hostabi.KindUnsigned, Size: 1},
		"[0 x i16]":    {Name: "int16_t", Kind: hostabi.KindSigned, Size: 2},
		"[0 x i32]":    {Name: "int", Kind: hostabi.KindSigned, Size: 4},
		"[0 x i64]":    {Name: "int64_t", Kind: hostabi.KindSigned, Size: 8},
	}[array]
	if !known {
		return 0
	}
	return b.addType(hostabi.Type{Name: element.Name + "[]", Kind: hostabi.KindArray, Element: b.addType(element)})
}

func nameOfSymbol(symbol string) string {
	if match := initialiserName().FindStringSubmatch(symbol); match != nil {
		return fmt.Sprintf(string(machine.InitialiserOf), match[1])
	}
	if strings.HasPrefix(symbol, ".str") || strings.HasPrefix(symbol, "__PRETTY_FUNCTION__") || strings.HasPrefix(symbol, "__func__") {
		return string(machine.StringLiteral)
	}
	name := demangle.Filter(constantCopy().ReplaceAllString(symbol, ""))
	return name[strings.LastIndex(name, ":")+1:]
}
