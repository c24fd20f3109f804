package process

import (
	"bytes"
	"debug/elf"
	"io"
	"maps"
	"math"
	"os"
	"sync"

	"github.com/simtbox/simtbox/internal/debuginfo"
	"github.com/simtbox/simtbox/internal/report"
)

// How many places and files are remembered. A program can make up any number.
const maxPlaces, maxFiles = 1 << 16, 1 << 10

// place is where some code is: in which library, and in which function if that
// is exported. The executable of a program that simtbox has started has no name.
type place struct {
	file, function string
	offset         uint64
}

// symbols maps the program's addresses to its source.
type symbols struct {
	setup *Setup

	mu     sync.Mutex
	places map[uint64]place
	tables map[string]*debuginfo.Table
}

func newSymbols(setup *Setup) symbols {
	return symbols{setup: setup, places: map[uint64]place{}, tables: map[string]*debuginfo.Table{}}
}

// forget keeps only the lines of an executable that simtbox has started, which cannot change.
func (s *symbols) forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.places)
	maps.DeleteFunc(s.tables, func(file string, _ *debuginfo.Table) bool { return file != "" })
}

// place holds no lock while it asks, since the thread may never answer.
func (s *symbols) place(address uint64, locate func(uint64) (place, bool)) (p place, ok bool) {
	s.mu.Lock()
	p, ok = s.places[address]
	s.mu.Unlock()
	if ok {
		return p, true
	}
	if p, ok = locate(address); ok {
		s.mu.Lock()
		defer s.mu.Unlock()
		if len(s.places) < maxPlaces {
			s.places[address] = p
		}
	}
	return p, ok
}

// userFrames reads no further file once it has found the user's code. What
// called that, such as Python, can have far more to read.
func (s *symbols) userFrames(stack []uint64, locate func(uint64) (place, bool)) (frames []report.Location) {
	var users string
	for _, address := range stack {
		p, ok := s.place(address, locate)
		if ok && p.offset <= math.MaxUint32 && (len(frames) == 0 || p.file == users || p.file == "") {
			users, frames = p.file, append(frames, s.table(p.file).UserFrames(uint32(p.offset))...)
		}
	}
	return frames
}

func (s *symbols) table(file string) *debuginfo.Table {
	s.mu.Lock()
	defer s.mu.Unlock()
	table, known := s.tables[file]
	if !known && len(s.tables) < maxFiles {
		table = s.read(file)
		s.tables[file] = table
	}
	return table
}

func (s *symbols) read(path string) *debuginfo.Table {
	switch {
	case path == "" && s.setup.Image != nil:
		return readTable(bytes.NewReader(s.setup.Image))
	case path == "":
		path = s.setup.Path
	case s.setup.Image != nil, !s.setup.mayRead(path):
		// All of a whole program's own code is in its image.
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	return readTable(file)
}

// readTable gives nil for a file without line tables.
func readTable(image io.ReaderAt) (table *debuginfo.Table) {
	// The program chooses these bytes, and neither package is hardened against that.
	defer func() { _ = recover() }()
	file, err := elf.NewFile(image)
	if err != nil {
		return nil
	}
	data, err := file.DWARF()
	if err != nil {
		return nil
	}
	return debuginfo.FromDWARF(data)
}
