package source

import (
	"bytes"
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
	dosEndOfFile  = "\x1a"
)

// A file that went through two conversions has two carriage returns to a line.
var lineEnds = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n", "\n"+byteOrderMark, "\n")

// Decode gives a file's text as UTF-8 with plain line feeds, however it was saved.
func Decode(saved []byte) string {
	if wide := wideEncoding(saved); wide != nil {
		saved = decodeAs(wide, saved)
	} else if !utf8.Valid(saved) {
		saved = decodeLegacy(bytes.TrimPrefix(saved, []byte(byteOrderMark)))
	}
	return lineEnds.Replace(strings.TrimRight(strings.TrimLeft(string(saved), byteOrderMark), dosEndOfFile+"\x00"))
}

func decodeAs(e encoding.Encoding, data []byte) []byte {
	decoded, _ := e.NewDecoder().Bytes(data) // these decoders replace what they cannot read
	return decoded
}

// wideEncoding recognises UTF-16 and UTF-32 by their mark, or UTF-16 by the zero half of its ASCII characters.
func wideEncoding(data []byte) encoding.Encoding {
	var zeros [2]int
	for i, b := range data {
		if b == 0 {
			zeros[i%2]++
		}
	}
	starts := func(mark string) bool { return bytes.HasPrefix(data, []byte(mark)) }
	mostlyZero := func(half int) bool { return zeros[half] > len(data)/8 && zeros[half] > 4*zeros[1-half] }
	switch {
	case starts("\xff\xfe\x00\x00"), starts("\x00\x00\xfe\xff"):
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case starts("\xff\xfe"), starts("\xfe\xff"), mostlyZero(1):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case mostlyZero(0):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return nil
}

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
// Western text, whose accented letters stand alone or within a word.
func looksChinese(data []byte) bool {
	var pairs, singles int
	for line := range bytes.Lines(data) {
		if utf8.Valid(line) {
			continue
		}
		for i := 0; i < len(line); i++ {
			switch {
			case line[i] < utf8.RuneSelf:
			case i+1 < len(line) && line[i+1] >= utf8.RuneSelf:
				if i > 0 && i+2 < len(line) && isLetter(line[i-1]) && isLetter(line[i+2]) {
					singles++
				} else {
					pairs++
				}
				i++
			default:
				singles++
			}
		}
	}
	return pairs > 0 && pairs >= singles
}
