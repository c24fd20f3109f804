package say

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/simtbox/simtbox/internal/lazy"
)

//go:embed zh.json
var catalogueJSON []byte

// catalogue is read when the first text is made, so a run with nothing to say does not pay for it.
var catalogue = sync.OnceValue(func() (entries map[string]string) {
	if err := json.Unmarshal(catalogueJSON, &entries); err != nil {
		panic("BUG: zh.json: " + err.Error())
	}
	return entries
})

func translation(english string) string {
	if chinese, known := catalogue()[english]; known || needsTranslation(english) {
		return chinese
	}
	return english
}

// needsTranslation is false for a format such as "%s[%d]", without words, spaces or the punctuation of a sentence.
func needsTranslation(format string) bool {
	return slices.ContainsFunc(parsedOnce(format), func(p piece) bool {
		return p.arg < 0 && strings.ContainsFunc(p.text, func(r rune) bool { return unicode.IsLetter(r) || strings.ContainsRune(" ,;:", r) })
	})
}

var verb = lazy.Pattern(`%([-+#0]*\d*(?:\.\d+)?)(?:\[(\d+)\])?([a-zA-Z%])`)

// piece is literal text, or with arg >= 0 a verb such as "%#x" and the index of its argument.
type piece struct {
	text string
	arg  int
}

func pieces(format string) (all []piece) {
	end, next := 0, 0
	for _, at := range verb().FindAllStringSubmatchIndex(format, -1) {
		all, end = append(all, piece{format[end:at[0]], -1}), at[1]
		flags, letter := format[at[2]:at[3]], format[at[6]:at[7]]
		if letter == "%" {
			all = append(all, piece{"%", -1})
			continue
		}
		if at[4] >= 0 {
			number, _ := strconv.Atoi(format[at[4]:at[5]]) // the pattern admits only digits
			next = number - 1
		}
		all = append(all, piece{"%" + flags + letter, next})
		next++
	}
	return append(all, piece{format[end:], -1})
}

// parsed holds the pieces of each format that was used, since a fault in a loop is worded again and again.
var parsed sync.Map

func parsedOnce(format string) []piece {
	known, ok := parsed.Load(format)
	if !ok {
		known, _ = parsed.LoadOrStore(format, pieces(format))
	}
	return known.([]piece)
}

// fillChinese puts a space where Chinese meets Latin letters or digits at the
// edge of an argument. A translation cannot, since it does not know which will come.
func fillChinese(format string, args []any) string {
	var out strings.Builder
	for _, p := range parsedOnce(format) {
		if p.arg >= 0 && p.arg < len(args) {
			p.text = fmt.Sprintf(p.text, args[p.arg])
		}
		last, _ := utf8.DecodeLastRuneInString(out.String())
		first, _ := utf8.DecodeRuneInString(p.text)
		if unicode.Is(unicode.Han, last) && isLatin(first) || isLatin(last) && unicode.Is(unicode.Han, first) {
			out.WriteByte(' ')
		}
		out.WriteString(p.text)
	}
	return out.String()
}

func isLatin(r rune) bool { return r > ' ' && r < unicode.MaxASCII }
