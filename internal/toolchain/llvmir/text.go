package llvmir

import (
	"strconv"
	"strings"
)

// index finds separator outside quotes and brackets, or gives -1.
func index(text, separator string) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		if depth == 0 && text[i] == separator[0] && strings.HasPrefix(text[i:], separator) {
			return i
		}
		switch text[i] {
		case '"':
			i += 1 + strings.IndexByte(text[i+1:], '"')
		case '(', '[', '{', '<':
			depth++
		case ')', ']', '}', '>':
			depth--
		}
	}
	return -1
}

// Cut is strings.Cut for a separator outside quotes and brackets.
func Cut(text, separator string) (before, after string, found bool) {
	if i := index(text, separator); i >= 0 {
		return text[:i], text[i+len(separator):], true
	}
	return text, "", false
}

// Split cuts at each separator outside quotes and brackets, and trims the parts.
func Split(text string, separator byte) (parts []string) {
	for more := text != ""; more; {
		var part string
		part, text, more = Cut(text, string(separator))
		parts = append(parts, strings.TrimSpace(part))
	}
	return parts
}

// Inside gives what stands between the first bracket of the given kind and its partner.
func Inside(text string, opener byte) string {
	_, rest, _ := Cut(text, string(opener))
	inside, _, _ := Cut(rest, map[byte]string{'(': ")", '[': "]", '{': "}"}[opener])
	return inside
}

// Callee gives the function that a line calls by name, declares or defines.
func Callee(line string) string {
	_, rest, found := Cut(line, "@")
	if name, _, called := Cut(rest, "("); found && called {
		return "@" + name
	}
	return ""
}

// Arguments lists the arguments of a call by name, or the parameters of a function.
func Arguments(line string) []string {
	_, rest, _ := Cut(line, "@")
	return Split(Inside(rest, '('), ',')
}

// Value gives the last word of an operand such as "ptr align 4 %5".
func Value(operand string) string {
	return operand[strings.LastIndexByte(operand, ' ')+1:]
}

// Type gives the first word of an operand.
func Type(operand string) string {
	first, _, _ := Cut(operand, " ")
	return first
}

// Number gives the integer after a word, as in "align 16", or 0.
func Number(text, word string) int64 {
	_, rest, _ := Cut(text, word+" ")
	digits, _, _ := strings.Cut(rest, " ")
	n, _ := strconv.ParseInt(strings.TrimSuffix(digits, ","), 10, 64)
	return n
}

// Attachment gives the metadata node of a kind, such as !dbg, on an instruction, a global or a function.
func Attachment(line, kind string) string {
	at := strings.LastIndex(line, kind+" !")
	if at < 0 {
		return ""
	}
	node := line[at+len(kind)+1:]
	if end := strings.IndexAny(node, ", "); end >= 0 {
		return node[:end]
	}
	return node
}

// Unquote gives the bytes of a string, or of a name without its @.
func Unquote(text string) string {
	text = strings.TrimPrefix(text, "@")
	if !strings.HasPrefix(text, `"`) {
		return text
	}
	var plain []byte
	for i := 1; i < len(text) && text[i] != '"'; i++ {
		b := text[i]
		if b == '\\' {
			if code, err := strconv.ParseUint(text[i+1:min(i+3, len(text))], 16, 8); err == nil {
				b, i = byte(code), i+1
			}
			i++
		}
		plain = append(plain, b)
	}
	return string(plain)
}

// ReplaceLocals passes each %name of a line through replace.
func ReplaceLocals(line string, replace func(name string) string) string {
	var changed []byte
	done := 0
	for i := 0; i < len(line); i++ {
		switch line[i] {
		case '"':
			i += 1 + strings.IndexByte(line[i+1:], '"')
		case '%':
			end := i + 1
			for end < len(line) && !strings.ContainsRune(` ,()[]{}<>"`, rune(line[end])) {
				end++
			}
			if name := replace(line[i:end]); name != line[i:end] {
				changed, done = append(append(changed, line[done:i]...), name...), end
			}
			i = end - 1
		}
	}
	if changed == nil {
		return line
	}
	return string(changed) + line[done:]
}

// Instruction is a line of a function's body.
type Instruction struct {
	Text string
	// Result is the value that it defines, if any. Op is its opcode, a debug
	// record's kind such as #dbg_value, or "label".
	Result, Op string
	// Operands are the parts between commas after the opcode and its flags,
	// or the arguments of a call or a record.
	Operands []string
	// Callee is the function that a call names.
	Callee string
}

var flags = map[string]bool{
	"tail": true, "notail": true, "musttail": true, "volatile": true, "atomic": true,
	"inbounds": true, "nuw": true, "nusw": true, "nsw": true, "exact": true,
}

// ParseInstruction splits a line of a function's body.
func ParseInstruction(line string) Instruction {
	in, rest := Instruction{Text: line}, line
	if first := Type(line); strings.HasSuffix(first, ":") {
		in.Result, in.Op = "%"+strings.TrimSuffix(first, ":"), "label"
		return in
	}
	if strings.HasPrefix(line, "#dbg_") {
		in.Op, _, _ = strings.Cut(line, "(")
		in.Operands = Split(Inside(line, '('), ',')
		return in
	}
	if strings.HasPrefix(line, "%") {
		in.Result, rest, _ = strings.Cut(line, " = ")
	}
	for rest != "" {
		word, after, _ := strings.Cut(rest, " ")
		if !flags[word] && in.Op != "" {
			break
		} else if !flags[word] {
			in.Op = word
		}
		rest = after
	}
	if in.Op == "call" {
		in.Callee, in.Operands = Callee(rest), Arguments(rest)
	} else {
		in.Operands = Split(rest, ',')
	}
	return in
}

// Operand gives an operand, or nothing if there are fewer.
func (in Instruction) Operand(i int) string {
	if i < 0 || i >= len(in.Operands) {
		return ""
	}
	return in.Operands[i]
}

// Location is the instruction's DILocation, if it has one.
func (in Instruction) Location() string {
	if strings.HasPrefix(in.Op, "#") {
		return in.Operand(len(in.Operands) - 1)
	}
	return Attachment(in.Text, "!dbg")
}

// Uses lists the local values, labels and types that the instruction names.
func (in Instruction) Uses() (names []string) {
	ReplaceLocals(in.Text, func(name string) string {
		if name != in.Result {
			names = append(names, name)
		}
		return name
	})
	return names
}
