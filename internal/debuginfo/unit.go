package debuginfo

import (
	"cmp"
	"debug/dwarf"
	"slices"
	"sort"

	"github.com/simtbox/simtbox/internal/report"
)

// discarded is the lowest address that the linker gives to code it dropped.
const discarded = 0xfffffffe

// span ties the code from low up to high to a value.
type span[T any] struct {
	low, high uint64
	value     T
}

// spans do not overlap, and are sorted before they are searched.
type spans[T any] []span[T]

func (s *spans[T]) add(ranges [][2]uint64, value T) {
	for _, r := range ranges {
		if r[0] < r[1] && r[0] < discarded {
			*s = append(*s, span[T]{r[0], r[1], value})
		}
	}
}

func (s spans[T]) sort() {
	slices.SortFunc(s, func(a, b span[T]) int { return cmp.Compare(a.low, b.low) })
}

// find gives the index of the span that holds the address, or -1.
func (s spans[T]) find(address uint64) int {
	i := sort.Search(len(s), func(i int) bool { return s[i].low > address }) - 1
	if i < 0 || address >= s[i].high {
		return -1
	}
	return i
}

// scope is a function, or one place where a function was inlined.
type scope struct {
	// entry leads to the function's name and declaration.
	entry    dwarf.Offset
	call     report.Location
	children spans[*scope]
}

// unit is one compilation unit, read when an address first falls in it.
type unit struct {
	entry *dwarf.Entry
	read  bool
	files []*dwarf.LineFile
	rows  spans[report.Location]
	root  scope
	// library has the rows with LibraryDiscriminator.
	library spans[struct{}]
}

func (u *unit) load(data *dwarf.Data) {
	if !u.read {
		u.read = true
		u.readLines(data)
		u.readScopes(data)
	}
}

func (u *unit) readLines(data *dwarf.Data) {
	lines, err := data.LineReader(u.entry)
	if err != nil || lines == nil {
		return
	}
	var row dwarf.LineEntry
	previous := dwarf.LineEntry{EndSequence: true}
	for lines.Next(&row) == nil {
		if !previous.EndSequence && previous.File != nil {
			where := report.Location{File: previous.File.Name, Line: previous.Line, Column: previous.Column}
			u.rows.add([][2]uint64{{previous.Address, row.Address}}, where)
			if previous.Discriminator == LibraryDiscriminator {
				u.library.add([][2]uint64{{previous.Address, row.Address}}, struct{}{})
			}
		}
		previous = row
	}
	u.files = lines.Files()
	u.rows.sort()
	u.library.sort()
}

func (u *unit) readScopes(data *dwarf.Data) {
	reader := data.Reader()
	reader.Seek(u.entry.Offset)
	if first, err := reader.Next(); err != nil || first == nil || !first.Children {
		return
	}
	all := []*scope{&u.root}
	for open := []*scope{&u.root}; len(open) > 0; {
		entry, err := reader.Next()
		if err != nil || entry == nil {
			break
		}
		current := open[len(open)-1]
		switch entry.Tag {
		case 0:
			open = open[:len(open)-1]
		case dwarf.TagSubprogram, dwarf.TagInlinedSubroutine:
			parent := current
			if entry.Tag == dwarf.TagSubprogram {
				parent = &u.root
			}
			current = &scope{entry: entry.Offset, call: u.location(entry, dwarf.AttrCallFile, dwarf.AttrCallLine)}
			current.call.Column = number(entry, dwarf.AttrCallColumn)
			ranges, _ := data.Ranges(entry) // a scope with broken ranges holds no code
			parent.children.add(ranges, current)
			all = append(all, current)
		}
		if entry.Children {
			open = append(open, current)
		}
	}
	for _, s := range all {
		s.children.sort()
	}
}

func (u *unit) location(entry *dwarf.Entry, file, line dwarf.Attr) report.Location {
	where := report.Location{Line: number(entry, line)}
	if i := number(entry, file); i >= 0 && i < len(u.files) && u.files[i] != nil {
		where.File = u.files[i].Name
	}
	return where
}

func number(entry *dwarf.Entry, attr dwarf.Attr) int {
	value, _ := entry.Val(attr).(int64)
	return int(value)
}

// scopesAt lists the scopes around an address, innermost first.
func (u *unit) scopesAt(address uint64) []*scope {
	var chain []*scope
	for current := &u.root; ; {
		i := current.children.find(address)
		if i < 0 {
			slices.Reverse(chain)
			return chain
		}
		current = current.children[i].value
		chain = append(chain, current)
	}
}

// lineAt gives the address's own line. Code that the compiler made up has
// none, and borrows the nearest earlier line of the same scope.
func (u *unit) lineAt(address uint64, innermost *scope) (report.Location, bool) {
	const searchedRows = 16
	start := u.rows.find(address)
	for i := start; i >= 0 && i > start-searchedRows; i-- {
		row := u.rows[i]
		if row.value.Line == 0 {
			continue
		}
		if i == start {
			return row.value, true
		}
		if chain := u.scopesAt(row.low); len(chain) > 0 && chain[0] == innermost {
			return row.value, true
		}
	}
	return report.Location{}, false
}

// declaration gives a scope's function and where it is declared, which may
// stand on the entries that the scope's own refers to.
func (u *unit) declaration(data *dwarf.Data, s *scope) report.Location {
	const longestChain = 4
	var found report.Location
	reader, next := data.Reader(), s.entry
	for range longestChain {
		reader.Seek(next)
		entry, err := reader.Next()
		if err != nil || entry == nil {
			break
		}
		where := u.location(entry, dwarf.AttrDeclFile, dwarf.AttrDeclLine)
		name, _ := entry.Val(dwarf.AttrName).(string)
		found.Function = cmp.Or(found.Function, name)
		found.File, found.Line = cmp.Or(found.File, where.File), cmp.Or(found.Line, where.Line)
		var more bool
		next, more = cmp.Or(entry.Val(dwarf.AttrAbstractOrigin), entry.Val(dwarf.AttrSpecification)).(dwarf.Offset)
		if !more {
			break
		}
	}
	return found
}

// frames gives every frame at an address, innermost first.
func (u *unit) frames(data *dwarf.Data, address uint64) []report.Location {
	chain := u.scopesAt(address)
	if len(chain) == 0 {
		if where, ok := u.lineAt(address, nil); ok {
			return []report.Location{where}
		}
		return nil
	}
	where, _ := u.lineAt(address, chain[0])
	frames := make([]report.Location, len(chain))
	for i, s := range chain {
		declared := u.declaration(data, s)
		if where.Line == 0 {
			where = declared
		}
		where.Function = declared.Function
		frames[i], where = where, s.call
	}
	return frames
}
