package toolchain

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/simtbox/simtbox/internal/lazy"
)

var (
	definePattern = lazy.Pattern(`^[A-Za-z_]\w*(\([\w, .]*\))?(=[^\x00\n\r]*)?$`)
	// kernelPattern allows types and integers as template arguments, and nothing that could end the expression.
	kernelPattern = lazy.Pattern(`^[\pL_][\pL\w:]*<[\pL\w:<>, *&+-]*>$`)
)

const maxNameLength = 255

// IsSource reports whether a file is compiled by default, and not only included.
func IsSource(name string) bool {
	return slices.Contains([]string{".asc", ".cpp", ".cc", ".cu"}, strings.ToLower(path.Ext(name)))
}

func badRequest(field, format string, args ...any) error {
	return &RequestError{field, fmt.Sprintf(format, args...)}
}

// validate checks the request, and fills in its default Sources.
func (r *Request) validate() error {
	for _, define := range r.Defines {
		if !definePattern().MatchString(define) || strings.HasSuffix(strings.TrimRight(define, " \t"), `\`) {
			return badRequest("defines", "%q is not a define; write NAME or NAME=VALUE, on one line", define)
		}
	}
	for _, name := range r.Instantiate {
		if strings.Contains(name, "<") && !kernelPattern().MatchString(name) {
			return badRequest("kernel", "%q is not the name of a kernel, such as scale<float>", name)
		}
	}
	if r.Files != nil {
		if err := r.validateFiles(); err != nil {
			return err
		}
	}
	if len(r.Sources) == 0 {
		return badRequest("files", "there is nothing to compile: no file's name ends in .asc, .cpp, .cc or .cu")
	}
	return nil
}

func (r *Request) validateFiles() error {
	names := slices.Sorted(maps.Keys(r.Files))
	for _, name := range names {
		odd := func(c rune) bool { return unicode.IsControl(c) || strings.ContainsRune(`\"<>`, c) }
		if !fs.ValidPath(name) || name == "." || len(name) > maxNameLength || strings.ContainsFunc(name, odd) {
			return badRequest("files", "%q is not a file's name within the program's folder", name)
		}
		for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
			if _, clash := r.Files[folder]; clash {
				return badRequest("files", "%q is both a file and the folder of %q", folder, name)
			}
		}
	}
	for _, folder := range r.IncludeDirs {
		if !fs.ValidPath(path.Clean(folder)) {
			return badRequest("files", "the include folder %q is outside the program's folder", folder)
		}
	}
	if len(r.Sources) == 0 {
		r.Sources = slices.DeleteFunc(names, func(name string) bool { return !IsSource(name) })
	}
	return nil
}
