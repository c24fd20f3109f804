package llvmir

import (
	"slices"
	"strconv"
	"strings"
)

// Node is a metadata node. The nil Node has no fields.
type Node struct {
	Name   string
	module *Module
	text   string
	fields map[string]string
}

func (m *Module) addNode(name, text string) *Node {
	node := &Node{Name: name, module: m, text: text}
	m.nodes[name], m.nodeOrder = node, append(m.nodeOrder, node)
	if number, err := strconv.Atoi(strings.TrimPrefix(name, "!")); err == nil {
		m.nextNode = max(m.nextNode, number+1)
	}
	return node
}

// Node looks a node up by a name such as !12, and gives nil if there is none.
func (m *Module) Node(name string) *Node { return m.nodes[name] }

// Nodes lists the nodes of one kind, such as DILocation.
func (m *Module) Nodes(kind string) []*Node {
	return slices.DeleteFunc(slices.Clone(m.nodeOrder), func(n *Node) bool { return n.Kind() != kind })
}

// NewNode adds a node with the next number.
func (m *Module) NewNode(text string) *Node { return m.addNode("!"+strconv.Itoa(m.nextNode), text) }

// AddList adds named metadata, which keeps its nodes through LLVM's passes.
func (m *Module) AddList(name string, nodes []*Node) {
	names := make([]string, len(nodes))
	for i, node := range nodes {
		names[i] = node.Name
	}
	m.addNode(name, "!{"+strings.Join(names, ", ")+"}")
}

// Kind is the node's class, such as DIBasicType.
func (n *Node) Kind() string {
	if n == nil {
		return ""
	}
	kind, _, _ := strings.Cut(strings.TrimPrefix(n.text, "distinct "), "(")
	return strings.TrimPrefix(kind, "!")
}

// Field gives a field's text, without quotes.
func (n *Node) Field(name string) string {
	if n == nil {
		return ""
	}
	if n.fields == nil {
		n.fields = map[string]string{}
		for _, field := range Split(Inside(n.text, '('), ',') {
			key, value, _ := strings.Cut(field, ": ")
			n.fields[key] = value
		}
	}
	return Unquote(n.fields[name])
}

// Int gives a field that is a number, or 0.
func (n *Node) Int(name string) int {
	number, _ := strconv.Atoi(n.Field(name))
	return number
}

// Ref gives the node that a field names, or nil.
func (n *Node) Ref(name string) *Node {
	if n == nil {
		return nil
	}
	return n.module.Node(n.Field(name))
}

// List gives the members of a tuple; null is a nil member.
func (n *Node) List() (members []*Node) {
	if n != nil {
		for _, name := range Split(Inside(n.text, '{'), ',') {
			members = append(members, n.module.Node(name))
		}
	}
	return members
}

// With gives the node's text with a field changed, or removed if value is empty.
func (n *Node) With(name, value string) string {
	head, _, _ := strings.Cut(n.text, "(")
	fields := slices.DeleteFunc(Split(Inside(n.text, '('), ','), func(field string) bool { return strings.HasPrefix(field, name+": ") })
	if value != "" {
		fields = append(fields, name+": "+value)
	}
	return head + "(" + strings.Join(fields, ", ") + ")"
}

// Set changes or removes a field.
func (n *Node) Set(name, value string) { n.text, n.fields = n.With(name, value), nil }
