package bridge

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/dustin/go-humanize"

	"github.com/simtbox/simtbox/internal/data/arguments"
	"github.com/simtbox/simtbox/internal/machine/pages"
	"github.com/simtbox/simtbox/wasmrt"
)

// movableSize is where moving pages gets cheaper than copying them.
const movableSize = 64 << 10

func newStorage(size uint64) (*arguments.Storage, error) {
	if size < movableSize {
		return &arguments.Storage{Data: make([]byte, size)}, nil
	}
	if limit := wasmrt.MemoryLimit(0); size > limit {
		return nil, refuse(noMemory, "%s do not fit in the device's %s", humanize.IBytes(size), humanize.IBytes(limit))
	}
	movable, err := pages.NewMovable(int(size))
	if err != nil {
		return nil, refuse(noMemory, "the system refuses %s for a buffer: %v", humanize.IBytes(size), err)
	}
	return &arguments.Storage{Data: movable.Bytes, Pages: movable}, nil
}

func release(storage *arguments.Storage) {
	if storage != nil && storage.Pages != nil {
		_ = storage.Pages.Release() // it fails only for what is no mapping
	}
}

// buffer stays between launches, each of whose devices borrows it. Its users take turns.
type buffer struct {
	sync.Mutex
	// storage is nil once it is freed.
	storage *arguments.Storage
}

type buffers struct {
	mu   sync.Mutex
	byID map[int]*buffer
	made int
}

func (all *buffers) allocate(size uint64) (id int, err error) {
	storage, err := newStorage(size)
	if err != nil {
		return 0, err
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	all.made++
	all.byID[all.made] = &buffer{storage: storage}
	return all.made, nil
}

func (all *buffers) free(ids []int) {
	for _, id := range ids {
		all.mu.Lock()
		b := all.byID[id]
		delete(all.byID, id)
		all.mu.Unlock()
		if b != nil {
			// A launch that the client has abandoned may still hold it.
			b.Lock()
			release(b.storage)
			b.storage = nil
			b.Unlock()
		}
	}
}

var errNoBuffer = errors.New("there is no such buffer")

// hold gives the use of buffers until done is called. All take them in one order, so none waits for ever.
func (all *buffers) hold(ids ...int) (held map[int]*arguments.Storage, done func(), err error) {
	var locked []*buffer
	done = func() {
		for _, b := range locked {
			b.Unlock()
		}
	}
	held = map[int]*arguments.Storage{}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		all.mu.Lock()
		b := all.byID[id]
		all.mu.Unlock()
		if b != nil {
			b.Lock()
			locked, held[id] = append(locked, b), b.storage
		}
		if held[id] == nil {
			done()
			return nil, nil, errNoBuffer
		}
	}
	return held, done, nil
}

// transfer answers a Write or a Read.
func (c *connection) transfer(r *request) error {
	id := *cmp.Or(r.Write, r.Read)
	held, done, err := c.buffers.hold(id)
	if err != nil {
		return err
	}
	defer done()
	if r.Write == nil {
		return c.send(reply{Changed: []int{0}}, held[id].Data)
	}
	if _, err := io.ReadFull(c.in, held[id].Data); err != nil {
		return err
	}
	return c.send(reply{})
}
