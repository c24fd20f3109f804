package say

import (
	"io/fs"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var (
	// complaint is a statement in which the device library refuses to compile, ends a launch or warns.
	complaint = regexp.MustCompile(`\b(?:fail|require|require_apart|__simt_warn|__SIMT_NEEDS_CUBE|static_assert|unavailable|__SIMT_REQUIRE|__SIMT_REFUSE)\((?:[^;"]|"(?:[^"\\]|\\.)*")*;|#error .*`)
	literals  = regexp.MustCompile(`(?:"(?:[^"\\]|\\.)*"\s*)+`)
	joint     = regexp.MustCompile(`"\s+"`)
	// definition is a macro's, which has only the frame of a text.
	definition = regexp.MustCompile(`(?m)^#define (?:__SIMT_NEEDS_CUBE|__SIMT_UNSIMULATED)\b(?:.*\\\n)*.*|^\s*//.*`)
)

// phrasesInHeaders gives the file of each text that reaches Library.
func phrasesInHeaders(t *testing.T) map[string]string {
	used, headers := map[string]string{}, os.DirFS("../toolchain/include")
	err := fs.WalkDir(headers, ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		source, err := fs.ReadFile(headers, file)
		for _, statement := range complaint.FindAllString(definition.ReplaceAllString(string(source), ""), -1) {
			for _, literal := range literals.FindAllString(statement, -1) {
				if text, _ := strconv.Unquote(joint.ReplaceAllString(strings.TrimSpace(literal), "")); isWhole(text) {
					used[text] = file
				}
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return used
}

// isWhole is false for a name, and for a part to which a macro adds one.
func isWhole(text string) bool { return strings.Contains(text, " ") && text == strings.TrimSpace(text) }
