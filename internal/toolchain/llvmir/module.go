// Package llvmir reads and edits the text form of LLVM IR, as LLVM itself
// prints it: one global, instruction or metadata node to a line.
package llvmir

import (
	"bytes"
	"cmp"
	"strings"
)

// Module is a parsed module. What it does not parse is kept as it was.
type Module struct {
	Globals   []*Global
	Functions []*Function

	before, after []string
	nodes         map[string]*Node
	nodeOrder     []*Node
	nextNode      int
	declared      map[string]bool
	globals       map[string]*Global
	types         map[string]string
}

// Global is a variable. Its Name has the @, and any quotes.
type Global struct{ Name, Definition string }

// Function is a definition, or if it has no Body a declaration.
type Function struct {
	Name, Header string
	// Body has labels, instructions and debug records, without indentation.
	Body []string
}

// Parse accepts any text; what is not IR is passed on for LLVM to reject.
func Parse(text string) *Module {
	m := &Module{nodes: map[string]*Node{}, declared: map[string]bool{}, globals: map[string]*Global{}, types: map[string]string{}}
	var open *Function
	for line := range strings.SplitSeq(text, "\n") {
		line = strings.TrimLeft(line, " ")
		name, rest, _ := Cut(line, " = ")
		switch {
		case line == "" || line[0] == ';':
		case open != nil && line == "}":
			open = nil
		case open != nil:
			open.Body = append(open.Body, line)
		case line[0] == '@':
			m.globals[name] = &Global{name, rest}
			m.Globals = append(m.Globals, m.globals[name])
		case line[0] == '%':
			m.types[name], m.before = strings.TrimPrefix(rest, "type "), append(m.before, line)
		case line[0] == '!':
			m.addNode(name, rest)
		case strings.HasPrefix(line, "define "), strings.HasPrefix(line, "declare "):
			f := &Function{Name: Callee(line), Header: line}
			m.Functions, m.declared[f.Name] = append(m.Functions, f), true
			if strings.HasSuffix(line, "{") {
				open = f
			}
		case strings.HasPrefix(line, "attributes "):
			m.after = append(m.after, line)
		default:
			m.before = append(m.before, line)
		}
	}
	return m
}

// Global finds one of the parsed globals, or gives nil.
func (m *Module) Global(name string) *Global { return m.globals[name] }

// TypeDefinition gives what a named type stands for, and any other type as it is.
func (m *Module) TypeDefinition(t string) string { return cmp.Or(m.types[t], t) }

// Declare adds a function's declaration, unless the module has it.
func (m *Module) Declare(declaration string) {
	if name := Callee(declaration); !m.declared[name] {
		m.Functions, m.declared[name] = append(m.Functions, &Function{Name: name, Header: declaration}), true
	}
}

// Attributes gives the text of a function's attribute group.
func (m *Module) Attributes(f *Function) string {
	for _, word := range Split(f.Header, ' ') {
		for _, line := range m.after {
			if strings.HasPrefix(word, "#") && strings.HasPrefix(line, "attributes "+word+" ") {
				return line
			}
		}
	}
	return ""
}

// Bytes prints the module.
func (m *Module) Bytes() []byte {
	var text bytes.Buffer
	write := func(lines ...string) {
		for _, line := range lines {
			text.WriteString(line)
			text.WriteByte('\n')
		}
	}
	write(m.before...)
	for _, g := range m.Globals {
		write(g.Name + " = " + g.Definition)
	}
	for _, f := range m.Functions {
		if write(f.Header); f.Body != nil {
			write(f.Body...)
			write("}")
		}
	}
	write(m.after...)
	for _, node := range m.nodeOrder {
		write(node.Name + " = " + node.text)
	}
	return text.Bytes()
}

// Params gives each parameter with its type and attributes.
func (f *Function) Params() []string { return Arguments(f.Header) }

// Type is that of a variable, and empty for an alias.
func (g *Global) Type() string {
	words := Split(g.Definition, ' ')
	for i, word := range words[:max(len(words), 1)-1] {
		if word == "global" || word == "constant" {
			return strings.TrimSuffix(words[i+1], ",")
		}
	}
	return ""
}

// Has reports whether a keyword, such as constant or external, is part of the definition.
func (g *Global) Has(keyword string) bool {
	for _, word := range Split(g.Definition, ' ') {
		if word == keyword {
			return true
		}
	}
	return false
}
