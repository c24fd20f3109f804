package replay

import (
	"math"
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
)

const (
	// maxTensors is how many variables of scalar code can lend their names to memory.
	maxTensors = 256
	// maxViews bounds the objects that are made for steps outside the window.
	maxViews = 4096
)

// view is memory as a hybrid kernel's source names it: by a tensor, or by a pointer that a function takes.
type view struct {
	name, function string
	element        *hostabi.Type
	start          machine.Address
	// size is 0 if the view reaches to the end of its buffer.
	size uint64
}

func (v *view) end() machine.Address {
	if v.size == 0 {
		return math.MaxUint64
	}
	return v.start.Add(v.size)
}

func pointersOf(function *interp.Block) (views []*view) {
	e := function.Execution
	types, args := e.Module.Description, e.Args
	for _, param := range e.Kernel.Params {
		if param.Pass == hostabi.PassNothing {
			continue
		}
		if t := types.Type(param.Type); t != nil && t.Kind == hostabi.KindPointer {
			views = append(views, &view{name: param.Name, function: e.Kernel.Name, element: types.Type(t.Element), start: machine.Address(args[0])})
		}
		args = args[1:]
	}
	return views
}

// noteTensor puts a variable's new value first in the list. It is nil for a tensor without memory.
func (c *core) noteTensor(variable Variable, v *view) {
	tensors := make([]*view, 0, len(c.tensors)+1)
	if v != nil {
		tensors = append(tensors, v)
	}
	for _, old := range c.tensors {
		if (old.name != variable.Name || old.function != variable.Function) && len(tensors) < maxTensors {
			tensors = append(tensors, old)
		}
	}
	c.tensors = tensors
}

// viewOf gives the view by which the open step knows the start of a range in a buffer, or nil.
func (r *recorder) viewOf(buffer *interp.Object, start, end machine.Address) *view {
	base := buffer.Start
	if buffer.Space == interp.Shared {
		base += r.block.Shared
	}
	holds := func(v *view) bool { return v.start >= base && v.start <= start && start < v.end() }
	at, tensors := r.open.at, r.core.tensors
	var best *view
	if c := r.open.call; c != nil {
		at, tensors = c.at, c.tensors
		for _, v := range c.pointers {
			if holds(v) && (best == nil || v.start > best.start) {
				best = v
			}
		}
	}
	// A buffer with a name of its own keeps that in the user's own accesses.
	if best != nil || buffer.Name != "" && r.open.warp != nil && (r.open.call != nil || !r.places.of(r.open.warp).library) {
		return best
	}
	highest := 0
	for _, v := range tensors {
		if !holds(v) || v.function != at.function && !slices.Contains(at.callers, v.function) {
			continue
		}
		rank := 1
		for i, merit := range [...]bool{v.start == start && r.open.call != nil, v.function == at.function, end <= v.end()} {
			if merit {
				rank += 1 << i
			}
		}
		if rank > highest {
			best, highest = v, rank
		}
	}
	return best
}

// objectOf gives the object by which the open step knows the start of a range. The access may be nil.
func (r *recorder) objectOf(a *interp.Access, source *interp.Object, start, end machine.Address) *object {
	if r.core == nil || source == nil || source.Space == interp.Local || source.Space == interp.Host || source.OfOtherBlock {
		return r.objects.find(a, source, start)
	}
	if v := r.viewOf(source, start, end); v != nil {
		if o := r.objectOfView(a, source, v); o != nil {
			return o
		}
	}
	return r.objects.find(a, source, start)
}

// objectOfView gives nil if the view does not start in the buffer, or if there are too many.
func (r *recorder) objectOfView(a *interp.Access, buffer *interp.Object, v *view) *object {
	seen := *buffer
	if seen.Start = v.start; buffer.Space == interp.Shared {
		seen.Start -= r.block.Shared
	}
	into := seen.Start.Sub(buffer.Start)
	if into >= buffer.Size || buffer.Types() == nil && v.element != nil && v.element.Kind == hostabi.KindArray {
		return nil
	}
	seen.Name, seen.Type, seen.Unsized, seen.Shift, seen.Size = v.name, v.element, true, 0, min(buffer.Size-into, v.end().Sub(v.start))
	key := objectKey{space: seen.Space, start: seen.Start, size: seen.Size, view: *v}
	if r.objects.byKey[key] == nil {
		if r.open.kept != nil {
			r.values += valuesOfWork
		} else if len(r.objects.all) >= maxViews && !r.opensWindow {
			return nil
		}
		// The buffer has the contents, and answers to its own name too.
		if !buffer.Taken {
			r.objects.find(nil, buffer, v.start)
		}
		r.objects.add(key, &seen, a).Function = v.function
	}
	return r.objects.byKey[key]
}
