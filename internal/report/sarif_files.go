package report

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf16"
)

// sarifFiles names places in the user's files as code review tools need them.
type sarifFiles struct {
	dir     string
	sources Sources
}

// repository gives the top of the Git checkout that holds a path, or nothing.
func repository(path string) string {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if _, err := os.Stat(filepath.Join(path, ".git")); err == nil {
			return path
		}
	}
	return ""
}

// uri is relative to a repository if it can be, since tests run in a build folder.
func (s *sarifFiles) uri(file string) string {
	uri, whole := url.URL{Path: filepath.Clean(file)}, filepath.Clean(file)
	if filepath.IsAbs(file) {
		uri.Scheme = "file"
	} else if whole = filepath.Join(s.dir, file); s.sources.all(file) == nil {
		// It was compiled in another folder.
		return uri.String()
	}
	for _, root := range []string{repository(s.dir), repository(whole), s.dir} {
		if relative, err := filepath.Rel(root, whole); err == nil && filepath.IsLocal(relative) {
			uri = url.URL{Path: relative}
			break
		}
	}
	return uri.String()
}

func codeUnits(text string) []uint16 { return utf16.Encode([]rune(text)) }

// location takes a place with a line, and the text of that if it is known.
func (s *sarifFiles) location(at Location, source string) object {
	region := object{"startLine": at.Line}
	physical := object{"artifactLocation": object{"uri": s.uri(at.File)}, "region": region}
	location := object{"physicalLocation": physical}
	if at.Function != "" {
		location["logicalLocations"] = []object{{"name": at.Function, "kind": "function"}}
	}
	if start := max(at.Column, 1) - 1; start < len(source) && len(source) <= maxSourceText {
		region["startColumn"], region["snippet"] = 1+len(codeUnits(source[:start])), sarifText(source[start:])
		region["endLine"], region["endColumn"] = at.Line, 1+len(codeUnits(source))
	}
	lines := s.sources.all(at.File)
	if len(lines) > 0 && lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	// The context must be larger than the region, and the file may have changed since the run.
	if first, last := max(at.Line-1, 1), min(at.Line+1, len(lines)); first < last && source != "" && s.sources.line(at) == source {
		if text := strings.Join(lines[first-1:last], "\n"); len(text) <= 3*maxSourceText {
			physical["contextRegion"] = object{"startLine": first, "endLine": last, "snippet": sarifText(text)}
		}
	}
	return location
}

// fingerprint lets an alert follow its line through edits. It is the value that GitHub's upload
// computes, which warns of any other: a hash of what starts there, and which of the lines with that hash it is.
func (s *sarifFiles) fingerprint(at Location, source string) string {
	const window, base, endOfFile = 100, 37, 0xffff
	lines, line := s.sources.all(at.File), at.Line
	if line > len(lines) {
		lines, line = []string{source}, 1
	}
	text := codeUnits(strings.NewReplacer(" ", "", "\t", "").Replace(strings.Join(lines, "\n")))
	text = append(append(text, endOfFile), make([]uint16, window)...)
	var hash uint64
	seen := map[uint64]int{}
	for start := 0; line > 0; start++ {
		if start == 0 || text[start-1] == '\n' {
			hash = 0
			for _, unit := range text[start : start+window] {
				hash = hash*base + uint64(unit)
			}
			seen[hash]++
			line--
		}
	}
	return fmt.Sprintf("%x:%d", hash, seen[hash])
}
