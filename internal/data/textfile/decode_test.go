package textfile

import (
	"bytes"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

func TestDecode(t *testing.T) {
	// In GBK the first of these ends in a backslash, and the last is valid UTF-8.
	const chinese, western = "// 计算向量的和，昞\nputs(\"结果正确\");\n// 为\n", "// größer\nputs(\"café\\n\");\n"
	encode := func(e encoding.Encoding, text string) string {
		saved, err := e.NewEncoder().String(text)
		if err != nil {
			t.Fatal(err)
		}
		return saved
	}
	windows := strings.ReplaceAll(chinese, "\n", "\r\n")
	for name, c := range map[string][2]string{
		"UTF-8":             {chinese, chinese},
		"mark and CRLF":     {"\ufeff" + windows + "\x1a", chinese},
		"CR":                {strings.ReplaceAll(chinese, "\n", "\r"), chinese},
		"joined files":      {"\ufeff" + chinese + "\ufeff" + chinese, chinese + chinese},
		"UTF-16":            {encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), windows), chinese},
		"UTF-16BE":          {encode(unicode.UTF16(unicode.BigEndian, unicode.UseBOM), windows), chinese},
		"UTF-16 unmarked":   {encode(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), chinese), chinese},
		"UTF-32":            {encode(utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), chinese), chinese},
		"UTF-32BE unmarked": {encode(utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM), chinese), chinese},
		"UTF-32LE unmarked": {encode(utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), western), western},
		"UTF-16BE unmarked": {encode(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), western), western},
		"not text":          {"\x00asm\x01\x00\x00\x00\x01\x04\x01`", "\x00asm\x01\x00\x00\x00\x01\x04\x01`"},
		"two conversions":   {"a\r\r\nb\r\r\n", "a\nb\n"},
		"a stray zero":      {"int a;\x00 int b; // and some more\n", "int a;\x00 int b; // and some more\n"},
		"GBK":               {encode(simplifiedchinese.GBK, windows), chinese},
		"GBK and UTF-8":     {encode(simplifiedchinese.GBK, chinese) + "// 第二段\n", chinese + "// 第二段\n"},
		"Windows-1252":      {encode(charmap.Windows1252, western), western},
	} {
		if got := Decode([]byte(c[0])); got != c[1] {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{"\ufeffa\r\n", "\xff\xfea\x00", "a\x00\x00\x00", "\xba\xba\xd7\xd6", "caf\xe9"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, saved []byte) {
		text := Decode(saved)
		isPlain := utf8.Valid(saved) && !bytes.ContainsAny(saved, "\r"+padding+byteOrderMark)
		if !utf8.ValidString(text) || strings.Contains(text, "\r") || isPlain && text != string(saved) {
			t.Errorf("%q became %q", saved, text)
		}
	})
}
