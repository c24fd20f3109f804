package wasi

import (
	"cmp"
	"fmt"

	"github.com/tetratelabs/wazero/experimental"

	"github.com/simtbox/simtbox/internal/machine/pages"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/wasm"
)

// sparseStart is the part of memory that a small program touches here and there.
const sparseStart = 16 << 20

// memory is the program's linear memory. It never moves, so streams can copy
// from it while the program runs, and it costs only what is touched.
type memory struct {
	// bytes is the part of the mapping that the program has grown to.
	mapping, bytes []byte
	limit          uint64
	refused        func(more uint64)
	// exhausted tells that a limit finding has been reported.
	exhausted bool
}

func reserveMemory(limit uint64, refused func(more uint64)) (*memory, error) {
	limit = min(cmp.Or(limit, MaxMemory), MaxMemory)
	mapping, err := pages.Reserve(limit)
	if err != nil {
		return nil, fmt.Errorf("reserving addresses for the host's memory: %w", err)
	}
	pages.SetDense(mapping[min(sparseStart, limit):], true)
	return &memory{mapping: mapping, limit: limit, refused: refused}, nil
}

func (m *memory) release() { _ = pages.Release(m.mapping) } // it is a whole mapping

func (m *memory) Allocate(_, _ uint64) experimental.LinearMemory { return m }

func (m *memory) Reallocate(size uint64) []byte {
	if size > m.limit {
		m.refused(size - uint64(len(m.bytes)))
		return nil
	}
	m.bytes = m.mapping[:size:size]
	return m.bytes
}

// Free leaves the mapping to release, since streams may outlast the module.
func (m *memory) Free() {}

// quietly makes an allocation whose caller reports a failure itself.
func (m *memory) quietly(allocate func()) {
	refused := m.refused
	m.refused = func(uint64) {}
	allocate()
	m.refused = refused
}

func (m *memory) shortage(what string) string {
	return fmt.Sprintf("the host's memory has no room for %s: %d of the limit of %d bytes are in use", what, len(m.bytes), m.limit)
}

func (g *guest) memoryRefused(more uint64) {
	g.memory.exhausted = true
	g.report(report.Limit, g.memory.shortage(fmt.Sprintf("%d more bytes", more)), g.stack)
}

// memoryFits reports a program that is over the limit before it starts.
func (g *guest) memoryFits() bool {
	for _, limits := range g.program.source.Memories {
		if size := limits.Min * wasm.PageSize; size > g.memory.limit {
			g.report(report.Limit, g.memory.shortage(fmt.Sprintf("the %d bytes of the program's stack and static data", size)), nil)
			return false
		}
	}
	return true
}
