package source

import (
	"path"
	"slices"
	"strings"
)

// Set is the files of one program.
type Set struct {
	// Files is in the order of discovery.
	Files []*File
	// Computed is set if a macro names a header, which only the preprocessor can then find.
	Computed bool

	read        func(name string) ([]byte, error)
	includeDirs []string
	// byName is nil for a name that was tried and could not be read.
	byName  map[string]*File
	defines []*File
}

// NewSet starts a program whose files come from read. Defines are NAME or NAME=VALUE.
func NewSet(read func(name string) ([]byte, error), includeDirs, defines []string) *Set {
	s := &Set{read: read, includeDirs: includeDirs, byName: map[string]*File{}}
	for _, define := range defines {
		name, value, hasValue := strings.Cut(define, "=")
		if !hasValue {
			value = "1"
		}
		s.defines = append(s.defines, newFile("", []byte("#define "+name+" "+value)))
	}
	return s
}

// File finds a file by any spelling of its name, or gives nil.
func (s *Set) File(name string) *File { return s.byName[path.Clean(name)] }

// Add reads a file and, whatever conditions they stand under, the headers that
// it names. A header that is not found is left for clang to find or miss.
func (s *Set) Add(name string) (*File, error) {
	known := len(s.Files)
	added, err := s.open(name)
	for ; known < len(s.Files); known++ {
		file := s.Files[known]
		for i, t := range file.tokens {
			switch {
			case !namesHeader(file.tokens, i):
			case t.kind == literal && len(t.text) > 2:
				s.include(file, t)
			default:
				s.Computed = true
			}
		}
	}
	return added, err
}

func (s *Set) open(name string) (*File, error) {
	if file := s.File(name); file != nil {
		return file, nil
	}
	saved, err := s.read(name)
	if err != nil {
		return nil, err
	}
	file := newFile(path.Clean(name), saved)
	s.byName[file.Name], s.Files = file, append(s.Files, file)
	return file, nil
}

func (s *Set) include(from *File, header token) {
	// Programs written on Windows may separate folders by backslashes.
	spelled := strings.ReplaceAll(strings.ReplaceAll(header.text, `\\`, "/"), `\`, "/")
	defer func() {
		if spelled != header.text {
			from.replace(header, spelled)
		}
	}()
	name, folders := spelled[1:len(spelled)-1], s.includeDirs
	if tensorAPIFamily().MatchString(name) {
		spelled, folders = "<"+TensorAPIHeader+">", nil
	} else if path.IsAbs(name) {
		folders = []string{"/"}
	} else if spelled[0] == '"' {
		folders = append([]string{path.Dir(from.Name)}, folders...)
	}
	for _, folder := range folders {
		if file, err := s.open(path.Join(folder, name)); err == nil && file != from {
			from.Includes = append(from.Includes, file)
			if header.directive != "include_next" {
				return
			}
		}
	}
	if whole := wholeOf(name); whole != "" {
		spelled = "<" + whole + ">"
	}
	from.foreignHeaders = append(from.foreignHeaders, Word{name, from.locate(header)})
}

func (s *Set) all() []*File { return slices.Concat(s.defines, s.Files) }

// Respell fills in each file's Respelled and Remarks, once all are added.
func (s *Set) Respell() {
	aliases, hasTiling := map[string]alias{}, slices.ContainsFunc(s.Files, (*File).includesTiling)
	for _, file := range s.all() {
		file.collectAliases(aliases)
	}
	for _, file := range s.all() {
		file.placeVariables(aliases)
		file.joinChevrons()
		file.respellHybrid()
		if hasTiling {
			file.shieldDataTypes()
		}
	}
	s.respellCPUTests()
	s.finishEdits()
}

// Defines gives the defines as they are respelled.
func (s *Set) Defines() (defines []string) {
	for _, file := range s.defines {
		definition := strings.TrimPrefix(file.Respelled, "#define ")
		end := strings.IndexAny(definition, " (")
		if definition[end] == '(' {
			end = strings.IndexByte(definition, ')') + 1
		}
		defines = append(defines, definition[:end]+"="+definition[end+1:])
	}
	return defines
}
