// Package terminal shows findings and progress to a person, or to a log.
package terminal

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"
	"golang.org/x/text/width"

	"github.com/simtbox/simtbox/internal/say"
)

// Style gives text its language, and colour or none.
type Style struct {
	Colour bool
	say.Language
}

// StyleFor uses colour on a terminal, unless NO_COLOR is set, and the language of the locale.
func StyleFor(w io.Writer) Style {
	return Style{Colour: columns(w) > 0 && os.Getenv("NO_COLOR") == "", Language: say.Locale()}
}

// columns is the width of a terminal that knows escape sequences, and otherwise 0.
func columns(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" {
		return 0
	}
	if count, _, err := term.GetSize(int(file.Fd())); err == nil && count > 0 {
		return count
	}
	return 80
}

// Select Graphic Rendition parameters.
const (
	bold   = "1"
	faint  = "2"
	red    = "1;31"
	green  = "1;32"
	yellow = "1;33"
	cyan   = "1;36"
)

func (s Style) paint(rendition, text string) string {
	if !s.Colour || text == "" {
		return text
	}
	return "\x1b[" + rendition + "m" + text + "\x1b[0m"
}

// painted is paint for a part of a sentence.
func (s Style) painted(rendition string, text say.Text) say.Text {
	return say.Name(s.paint(rendition, s.Of(text)))
}

// Safe spells out the characters that a terminal would obey, so that users' text stays text.
func Safe(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '\t':
			out.WriteString("    ")
		case unicode.IsControl(r):
			fmt.Fprintf(&out, `\x%02x`, r)
		case unicode.Is(unicode.Bidi_Control, r):
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// SafeLines is Safe for text of several lines, of which it indents all but the first.
func SafeLines(text string) string {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	for i, line := range lines {
		lines[i] = Safe(line)
	}
	return strings.Join(lines, "\n  ")
}

// cells is the number of columns that text takes.
func cells(text string) int {
	count := 0
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			count += 2
		default:
			count++
		}
	}
	return count
}

// padded fills text up to a number of columns.
func padded(text string, columns int) string {
	return text + strings.Repeat(" ", max(columns-cells(text), 0))
}
