package source

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// originals maps each twin to the name that the user wrote.
var originals = func() map[string]string {
	names := map[string]string{longType: "long"}
	for _, set := range []map[string]bool{widened, widenedCalls, widenedMembers, widenedInStd, setOf("long sizeof " + gm)} {
		for name := range set {
			names[twin(name)] = name
		}
	}
	return names
}()

// Restore gives a message or a name with the user's own words in place of their twins.
func Restore(text string) string {
	if !strings.Contains(text, "$") {
		return text
	}
	data := []byte(text + "\x00")
	RestoreStrings(data)
	return string(data[:len(text)])
}

// RestoreStrings does the same to the C strings among a module's data, where
// macros such as assert have quoted the source.
func RestoreStrings(data []byte) {
	stringEnd := -1
	for at := 0; ; at++ {
		next := bytes.IndexByte(data[at:], '$')
		if next < 0 {
			return
		}
		at += next
		start := at
		for start > 0 && data[start-1] < utf8.RuneSelf && data[start-1] != '$' && isNamePart(rune(data[start-1])) {
			start--
		}
		original, isTwin := originals[string(data[start:at+1])]
		if !isTwin {
			continue
		}
		for stringEnd = max(stringEnd, at); stringEnd < len(data) && isText(data[stringEnd]); {
			stringEnd++
		}
		if stringEnd < len(data) && data[stringEnd] == 0 {
			copy(data[start:], original)
		}
	}
}

func isText(b byte) bool { return b >= ' ' || b == '\n' || b == '\t' || b == '\x1b' }
