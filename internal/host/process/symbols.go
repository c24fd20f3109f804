package process

import (
	"debug/elf"
	"math"
	"sync"

	"github.com/simtbox/simtbox/internal/debuginfo"
	"github.com/simtbox/simtbox/internal/report"
)

// place is where some code is: in which executable or library, and in which
// function if that is exported.
type place struct {
	file, function string
	offset         uint64
}

// symbols maps the program's addresses to its source.
type symbols struct {
	// places is by address, and tables by file.
	places, tables sync.Map
}

func (s *symbols) place(address uint64, locate func(uint64) place) place {
	known, ok := s.places.Load(address)
	if !ok {
		known = locate(address)
		s.places.Store(address, known)
	}
	return known.(place)
}

// userFrames stops where the stack leaves the first file that has the user's
// code. What called that, such as Python, can have far more to read.
func (s *symbols) userFrames(stack []uint64, locate func(uint64) place) (frames []report.Location) {
	var previous string
	for _, address := range stack {
		p := s.place(address, locate)
		if len(frames) > 0 && p.file != previous {
			break
		}
		if previous = p.file; p.offset <= math.MaxUint32 {
			frames = append(frames, s.table(p.file).UserFrames(uint32(p.offset))...)
		}
	}
	return frames
}

func (s *symbols) table(file string) *debuginfo.Table {
	known, ok := s.tables.Load(file)
	if !ok {
		known = readTable(file)
		s.tables.Store(file, known)
	}
	return known.(*debuginfo.Table)
}

// readTable gives nil for a file without line tables.
func readTable(path string) *debuginfo.Table {
	file, err := elf.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	data, err := file.DWARF()
	if err != nil {
		return nil
	}
	return debuginfo.FromDWARF(data)
}
