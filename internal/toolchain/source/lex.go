package source

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type kind uint8

const (
	boundary   kind = iota // the start or end of a directive, or either end of the file
	identifier             // or keyword
	number
	literal // a string, a character or a header's name
	punctuation
	foreign // a character outside ASCII that cannot be part of a name
)

type token struct {
	kind  kind
	text  string
	start int
	// directive is the name of the directive that the token stands in, if any.
	directive string
	// partner is the index of the matching bracket, or 0.
	partner int
}

func (t token) end() int { return t.start + len(t.text) }

// tokens starts and ends with a boundary, and at gives one beyond its ends.
type tokens []token

func (ts tokens) at(i int) token {
	if i < 0 || i >= len(ts) {
		return token{}
	}
	return ts[i]
}

// are reports whether the tokens from i on have the given texts.
func (ts tokens) are(i int, texts ...string) bool {
	for k, text := range texts {
		if ts.at(i+k).text != text {
			return false
		}
	}
	return true
}

type lexer struct {
	text   string
	at     int
	tokens tokens
	// open holds the brackets that await their partner; outer, those outside the current directive.
	open, outer []int
	inDirective bool
	directive   string
}

// lex splits text into preprocessing tokens, leaving out comments. Operators
// come as single characters, but for those that could be mistaken for their parts.
func lex(text string) tokens {
	l := &lexer{text: text, tokens: make(tokens, 1, len(text)/5+2)}
	for lineStart := true; l.at < len(text); {
		rest := text[l.at:]
		if rest[0] == '\n' {
			l.endDirective()
			l.at++
			lineStart = true
			continue
		}
		if n := blankLength(rest); n > 0 {
			l.at += n
			continue
		}
		if lineStart && rest[0] == '#' {
			l.inDirective, l.outer, l.open = true, l.open, nil
			l.add(boundary, 1)
		} else {
			l.add(l.measure(rest))
		}
		lineStart = false
	}
	l.endDirective()
	l.add(boundary, 0)
	return l.tokens
}

func (l *lexer) endDirective() {
	if l.inDirective {
		l.inDirective, l.directive, l.open = false, "", l.outer
		l.add(boundary, 0)
	}
}

func (l *lexer) add(k kind, length int) {
	t, index := token{kind: k, text: l.text[l.at : l.at+length], start: l.at}, len(l.tokens)
	if l.inDirective && l.directive == "" && k != boundary {
		l.directive = t.text
	}
	t.directive = l.directive
	switch last := len(l.open) - 1; t.text {
	case "(", "[", "{":
		l.open = append(l.open, index)
	case ")", "]", "}":
		if last >= 0 {
			t.partner, l.tokens[l.open[last]].partner = l.open[last], index
			l.open = l.open[:last]
		}
	}
	l.tokens = append(l.tokens, t)
	l.at += length
}

func (l *lexer) measure(rest string) (kind, int) {
	first, size := utf8.DecodeRuneInString(rest)
	switch {
	case (first == '<' || first == '"') && l.expectsHeader():
		closers := map[rune]string{'<': ">\n", '"': "\"\n"}[first]
		if end := 1 + strings.IndexAny(rest[1:], closers); end > 0 && rest[end] != '\n' {
			return literal, end + 1
		}
	case first == '"' || first == '\'':
		return literal, quotedLength(rest)
	case isDigit(rest[0]) || first == '.' && len(rest) > 1 && isDigit(rest[1]):
		return number, numberLength(rest)
	case isNamePart(first):
		n := len(rest) - len(strings.TrimLeftFunc(rest, isNamePart))
		if raw := rawStringLength(rest[:n], rest[n:]); raw > 0 {
			return literal, n + raw
		}
		return identifier, n
	case first >= utf8.RuneSelf:
		return foreign, size
	}
	for _, operator := range []string{"::", "->", "##", "...", "++", "--", "=="} {
		if strings.HasPrefix(rest, operator) {
			return punctuation, len(operator)
		}
	}
	return punctuation, 1
}

func (l *lexer) expectsHeader() bool { return namesHeader(l.tokens, len(l.tokens)) }

// namesHeader reports whether token i stands where a header's name belongs.
func namesHeader(ts tokens, i int) bool {
	switch ts.at(i - 1).text {
	case "include", "include_next", "import":
		return ts.at(i-2).kind == boundary && ts.at(i-2).text == "#"
	}
	return ts.are(i-2, "__has_include", "(")
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func isLetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }

func isNamePart(r rune) bool {
	if r < utf8.RuneSelf {
		return r == '_' || r == '$' || isLetter(byte(r)) || isDigit(byte(r))
	}
	return (unicode.IsLetter(r) || unicode.IsMark(r)) && !isFullWidth(r)
}

// blankLength measures white space other than a line's end, a spliced line or a comment.
func blankLength(rest string) int {
	switch {
	case strings.HasPrefix(rest, "/*"):
		if end := strings.Index(rest[2:], "*/"); end >= 0 {
			return end + 4
		}
		return len(rest)
	case strings.HasPrefix(rest, "//"):
		n := 2
		for n < len(rest) && rest[n] != '\n' {
			n += max(spliceLength(rest[n:]), 1)
		}
		return n
	}
	if r, size := utf8.DecodeRuneInString(rest); unicode.IsSpace(r) {
		return size
	}
	return spliceLength(rest)
}

func spliceLength(rest string) int {
	if rest[0] == '\\' {
		if after := strings.TrimLeft(rest[1:], " \t"); strings.HasPrefix(after, "\n") {
			return len(rest) - len(after) + 1
		}
	}
	return 0
}

// quotedLength ends an unclosed literal with its line.
func quotedLength(rest string) int {
	for n := 1; n < len(rest); n++ {
		switch rest[n] {
		case rest[0]:
			return n + 1
		case '\n':
			return n
		case '\\':
			n++
		}
	}
	return len(rest)
}

func rawStringLength(prefix, rest string) int {
	const longestDelimiter = 16
	switch prefix {
	case "R", "LR", "uR", "UR", "u8R":
	default:
		return 0
	}
	open := strings.IndexByte(rest[:min(len(rest), longestDelimiter+2)], '(')
	if open < 1 || rest[0] != '"' {
		return 0
	}
	closer := ")" + rest[1:open] + `"`
	if end := strings.Index(rest[open:], closer); end >= 0 {
		return open + end + len(closer)
	}
	return len(rest)
}

func numberLength(rest string) int {
	continues := func(n int) bool { return n < len(rest) && rest[n] < utf8.RuneSelf && isNamePart(rune(rest[n])) }
	n := 1
	for ; n < len(rest); n++ {
		isSign := (rest[n] == '+' || rest[n] == '-') && strings.IndexByte("eEpP", rest[n-1]) >= 0
		if !continues(n) && rest[n] != '.' && !isSign && (rest[n] != '\'' || !continues(n+1)) {
			break
		}
	}
	return n
}
