package api

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/simtbox/simtbox/internal/serve/queue"
)

// Limits on the small parts of a request, which end up in paths and command lines.
const (
	maxNameLength  = 200
	maxDefines     = 256
	maxDefinesSize = 64 << 10
	maxInputs      = 1024
)

var compiledSuffixes = []string{".asc", ".cpp", ".cc", ".cu"}

// readSource reads "files" and "defines".
func (s *Server) readSource(f *fields) queue.Source {
	source := queue.Source{Files: s.readFiles(f), Defines: readDefines(f)}
	compiled := func(name string) bool { return slices.Contains(compiledSuffixes, path.Ext(name)) }
	if !slices.ContainsFunc(slices.Collect(maps.Keys(source.Files)), compiled) {
		f.fail("files", "nothing to compile: no name ends in %s", strings.Join(compiledSuffixes, ", "))
	}
	return source
}

func (s *Server) readFiles(f *fields) (files map[string]string) {
	const description = `an object with each file's text, such as {"main.asc": "..."}`
	if !f.read("files", &files, description) || len(files) == 0 {
		f.fail("files", "must be %s", description)
	}
	var size queue.Size
	for _, text := range files {
		size += queue.Size(len(text))
	}
	overLimit := func(flag, format string, args ...any) {
		problem := queue.OverLimit(http.StatusRequestEntityTooLarge, flag, "files: "+format, args...)
		problem.Field = "files"
		f.refuse(problem)
	}
	if len(files) > s.Limits.Files {
		overLimit("--max-files", "there are %d, and the limit is %d files", len(files), s.Limits.Files)
	} else if size > s.Limits.Source {
		overLimit("--max-source", "the source has %d bytes, and the limit is %v", size, s.Limits.Source)
	}
	return checkNames(f, "files", files, false)
}

// checkNames makes sure that the files can be written within one folder. It
// drops a leading "./" from their names.
func checkNames[T any](f *fields, field string, files map[string]T, folders bool) map[string]T {
	if f.err != nil {
		return nil
	}
	checked := make(map[string]T, len(files))
	for _, given := range slices.Sorted(maps.Keys(files)) {
		name := strings.TrimPrefix(given, "./")
		bare := name
		if folders {
			bare = strings.TrimSuffix(name, "/")
		}
		_, repeated := checked[name]
		switch {
		case !fs.ValidPath(bare) || bare == "." || strings.Contains(name, `\`):
			f.fail(field, "the name %s must be a relative path with forward slashes, and without \"..\"", quote(given))
		case strings.ContainsFunc(name, unicode.IsControl) || !folders && strings.ContainsAny(name[:1], "-@"):
			f.fail(field, "the name %s has a control character, or could be taken for a flag", quote(given))
		case len(name) > maxNameLength:
			f.fail(field, "the name %s is longer than %d bytes", quote(given), maxNameLength)
		case repeated:
			f.fail(field, "%s is given twice", quote(name))
		}
		if f.err != nil {
			return nil
		}
		checked[name] = files[given]
	}
	for name := range checked {
		for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
			if _, isFile := checked[folder]; isFile {
				f.fail(field, "%s is both a file and a folder", quote(folder))
			}
		}
	}
	return checked
}

func readDefines(f *fields) (defines []string) {
	var values map[string]json.RawMessage
	if f.read("defines", &values, `an object such as {"N": "4"}`) && (len(values) > maxDefines || len(f.members["defines"]) > maxDefinesSize) {
		f.fail("defines", "the limit is %d macros, of %v in all", maxDefines, queue.Size(maxDefinesSize))
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		var value string
		if number := new(json.Number); json.Unmarshal(values[name], &value) != nil {
			if json.Unmarshal(values[name], number) != nil {
				f.fail("defines", "the value of %s must be a string or a number", quote(name))
			}
			value = number.String()
		}
		if !isIdentifier(name) {
			f.fail("defines", "%s is not the name of a macro", quote(name))
		} else if strings.ContainsFunc(value, func(r rune) bool { return unicode.IsControl(r) && r != '\t' }) || strings.HasSuffix(value, `\`) {
			f.fail("defines", "the value of %s must be a single line", name)
		}
		defines = append(defines, name+"="+value)
	}
	return defines
}

func isIdentifier(name string) bool {
	for i, r := range name {
		if r >= unicode.MaxASCII || r != '_' && !unicode.IsLetter(r) && (i == 0 || !unicode.IsDigit(r)) {
			return false
		}
	}
	return name != ""
}

func readInputs(f *fields) map[string][]byte {
	var encoded map[string]string
	if !f.read("inputs", &encoded, "an object with each file's content in base64") {
		return nil
	} else if len(encoded) > maxInputs {
		f.fail("inputs", "there are %d, and the limit is %d files", len(encoded), maxInputs)
	}
	inputs := map[string][]byte{}
	for name, text := range checkNames(f, "inputs", encoded, true) {
		var err error
		field := fmt.Sprintf("inputs[%q]", name)
		if inputs[name], err = base64.StdEncoding.DecodeString(text); err != nil {
			f.fail(field, "%v", err)
		} else if text != "" && strings.HasSuffix(name, "/") {
			f.fail(field, "a folder has no content")
		}
	}
	return inputs
}
