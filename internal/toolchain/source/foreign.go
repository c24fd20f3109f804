package source

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

const (
	firstFullWidth, lastFullWidth = '！', '～'
	fullWidthDistance             = firstFullWidth - '!'
)

var lookalikes = map[rune]string{
	'“': `"`, '”': `"`, '‘': "'", '’': "'", '。': ".", '、': ",", '【': "[", '】': "]", '《': "<", '》': ">",
	'〈': "<", '〉': ">", '「': "{", '」': "}", '—': "-", '–': "-", '−': "-", '×': "*", '÷': "/", '…': "...",
	'≤': "<=", '≥': ">=", '≠': "!=", '\u037e': ";",
}

func isFullWidth(r rune) bool { return firstFullWidth <= r && r <= lastFullWidth }

// ForeignCharacter finds the first character in a line's code that an input
// method or a word processor put there, and says what to type in its place.
func (f *File) ForeignCharacter(line int) (message say.Text, where report.Location, found bool) {
	for _, t := range f.tokensOn(line) {
		if t.kind != foreign {
			continue
		}
		r, _ := utf8.DecodeRuneInString(t.text)
		plain, resembles := lookalikes[r]
		if isFullWidth(r) {
			plain, resembles = string(r-fullWidthDistance), true
		}
		switch {
		case resembles && strings.ContainsFunc(plain, isNamePart):
			message = say.F("%s (%U) is a full-width character; type the ASCII %s in its place", t.text, r, plain)
		case resembles:
			message = say.F("%s (%U) is full-width or typographic punctuation; type the ASCII %s in its place", t.text, r, plain)
		case !unicode.IsGraphic(r):
			message = say.F("there is an invisible character (%U) here; delete it", r)
		default:
			message = say.F("%s (%U) can stand only in a comment or a string", t.text, r)
		}
		return message, f.locate(t), true
	}
	return say.Text{}, report.Location{}, false
}
