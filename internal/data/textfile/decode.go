// Package textfile turns the text files that users give into UTF-8, however they were saved.
package textfile

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

const (
	byteOrderMark = "\ufeff"
	// padding is what DOS and some editors leave at the end of a file.
	padding = "\x1a\x00"
)

// A file that went through two conversions has two carriage returns to a line,
// and files that were joined have a mark each.
var lineEnds = strings.NewReplacer("\r\r\n", "\n", "\r\n"+byteOrderMark, "\n", "\r\n", "\n", "\r", "\n", "\n"+byteOrderMark, "\n")

// Read decodes the file at path.
func Read(path string) (string, error) {
	saved, err := os.ReadFile(path)
	return Decode(saved), err
}

// Decode gives a file's text as UTF-8 with plain line feeds.
func Decode(saved []byte) string { return lineEnds.Replace(string(ToUTF8(saved))) }

// ToUTF8 reads UTF-8, UTF-16, UTF-32, GBK or Windows-1252, and leaves line ends
// alone. It does not copy what is UTF-8 already.
func ToUTF8(saved []byte) []byte {
	if wide := wideEncoding(saved); wide != nil {
		saved = decodeAs(wide, saved)
	} else if !utf8.Valid(saved) {
		saved = decodeLegacy(bytes.TrimPrefix(saved, []byte(byteOrderMark)))
	}
	return bytes.TrimRight(bytes.TrimLeft(saved, byteOrderMark), padding)
}

// Quote shows a user's text in a message, at a bounded length.
func Quote(text string) string {
	const longest = 40
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "..."
	}
	return fmt.Sprintf("%q", text)
}

func decodeAs(e encoding.Encoding, data []byte) []byte {
	decoded, _ := e.NewDecoder().Bytes(data) // these decoders replace what they cannot read
	return decoded
}

// UTF-32 comes first, since its mark and its ASCII also pass for UTF-16.
var wideEncodings = []encoding.Encoding{
	utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM),
	unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
}

// wideEncoding takes the encoding in which the file starts with a mark, or else
// the one in which its start has the most ASCII, if that is more than chance.
func wideEncoding(data []byte) (best encoding.Encoding) {
	const sampleSize, chance = 4096, 16
	sample := data[:min(len(data), sampleSize)]
	if utf8.Valid(sample) && !hasZero(sample) {
		return nil
	}
	most := len(sample) / chance
	for _, candidate := range wideEncodings {
		text, ascii := decodeAs(candidate, sample), 0
		if bytes.HasPrefix(text, []byte(byteOrderMark)) {
			return candidate
		}
		for _, b := range text {
			if b == '\n' || ' ' <= b && b <= '~' {
				ascii++
			}
		}
		if ascii > most && !hasZero(text) {
			best, most = candidate, ascii
		}
	}
	return best
}

func hasZero(text []byte) bool { return bytes.IndexByte(bytes.TrimRight(text, padding), 0) >= 0 }

// decodeLegacy reads GBK or Western text. It goes line by line, because files
// that several editors have saved mix such lines with UTF-8 ones.
func decodeLegacy(data []byte) []byte {
	var legacy encoding.Encoding = charmap.Windows1252
	if looksChinese(data) {
		legacy = simplifiedchinese.GB18030
	}
	var text []byte
	for line := range bytes.Lines(data) {
		// Two bytes of GBK are often valid UTF-8 by chance, but longer sequences are not.
		hasLongSequence := bytes.ContainsFunc(line, func(r rune) bool { return utf8.RuneLen(r) > 2 })
		if !utf8.Valid(line) || legacy != charmap.Windows1252 && !hasLongSequence {
			line = decodeAs(legacy, line)
		}
		text = append(text, line...)
	}
	return text
}

// looksChinese tells GBK, whose common characters are two high bytes, from
// Western text, whose accented letters stand alone or within a word. Trying GBK
// first would not do: it takes the é\ of "café\n" for one character.
func looksChinese(data []byte) bool {
	isLetter := func(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }
	var pairs, singles int
	for line := range bytes.Lines(data) {
		if utf8.Valid(line) {
			continue
		}
		for i := 0; i < len(line); i++ {
			switch {
			case line[i] < utf8.RuneSelf:
			case i+1 == len(line) || line[i+1] < utf8.RuneSelf:
				singles++
			case i > 0 && i+2 < len(line) && isLetter(line[i-1]) && isLetter(line[i+2]):
				singles, i = singles+1, i+1
			default:
				pairs, i = pairs+1, i+1
			}
		}
	}
	return pairs > 0 && pairs >= singles
}
