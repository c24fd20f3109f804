package acl

import (
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// handles numbers contexts, streams, events and notifies together. No number is used
// twice, so a stale handle or one of another kind is recognised.
type handles struct{ last uint64 }

// rememberedEnds is how many destroyed objects a table can say the line of.
const rememberedEnds = 4096

// table holds the live objects of one kind.
type table[T any] struct {
	handles *handles
	noun    say.Phrase
	live    map[uint64]T
	ended   map[uint64]report.Location
}

func newTable[T any](handles *handles, noun say.Phrase) table[T] {
	return table[T]{handles, noun, map[uint64]T{}, map[uint64]report.Location{}}
}

func (t *table[T]) add(object T) uint64 {
	t.handles.last++
	t.live[t.handles.last] = object
	return t.handles.last
}

func (t *table[T]) remove(handle uint64, where report.Location) {
	if len(t.ended) >= rememberedEnds {
		clear(t.ended)
	}
	delete(t.live, handle)
	t.ended[handle] = where
}

func (t *table[T]) destroy(handle uint64, where func() report.Location) *failure {
	_, failed := t.find(handle)
	if failed == nil {
		t.remove(handle, where())
	}
	return failed
}

// putID takes (handle, result). A handle is its own number.
func putID[T any](t *Thread, objects *table[T], a arguments) *failure {
	if _, failed := objects.find(a[0]); failed != nil {
		return failed
	}
	return t.put(a[1], 4, a[0])
}

func (t *table[T]) find(handle uint64) (T, *failure) {
	object, live := t.live[handle]
	if live {
		return object, nil
	}
	if where, ended := t.ended[handle]; ended {
		return object, misuse(invalidHandle, "is given a destroyed %s", t.noun).note("it was destroyed here", where)
	}
	if handle == 0 {
		return object, misuse(invalidParam, "is given a null %s", t.noun)
	}
	return object, misuse(invalidHandle, "is given a handle that is no live %s", t.noun)
}
