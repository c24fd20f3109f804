package interp

import (
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/machine"
)

const (
	// maxBuffers is how many of ub_buffer's a core can find by their addresses.
	maxBuffers = 256
	// maxViews bounds the objects that a hybrid launch makes. Older ones are made again.
	maxViews = 1 << 14
)

// viewKey names an object that a hybrid launch makes as it runs.
type viewKey struct {
	// of is seen through param, or else from a vector function.
	of    *Object
	param *hostabi.Param
	// site, offset and size are those of a buffer.
	site         *Site
	offset, size uint64
}

func (e *Execution) view(key viewKey, create func() Object) *Object {
	object := e.views[key]
	if object == nil {
		if len(e.views) >= maxViews {
			clear(e.views)
		}
		object = new(create())
		object.otherBlocks, object.tolerant, e.views[key] = nil, nil, object
	}
	return object
}

// coreState is all of the shared window that no kernel can allocate.
func (e *Execution) coreState() *Object {
	return e.view(viewKey{}, func() Object {
		return Object{Name: string(machine.CoreState), Space: Shared, Start: machine.CoreStateOffset, Size: machine.SharedWindowSize - machine.CoreStateOffset, Internal: true}
	})
}

func (c *core) takeBuffer(site *Site, offset, size uint64) *Object {
	e := c.scalar.Execution
	object := e.view(viewKey{site: site, offset: offset, size: size}, func() Object {
		start := machine.Address(e.Kernel.StaticShared).Add(offset)
		return Object{Space: Shared, Start: start, Size: size, Unsized: true, Taken: true, Where: site.Location(), types: e.Module.Description}
	})
	c.buffers = slices.DeleteFunc(c.buffers, func(old *Object) bool {
		return old.Start >= object.Start && old.Start.Add(old.Size) <= object.Start.Add(size)
	})
	if len(c.buffers) == maxBuffers {
		c.buffers = slices.Delete(c.buffers, 0, 1)
	}
	c.buffers = append(c.buffers, object)
	return object
}

// objectAt gives what holds an address, if that is something that only a hybrid kernel has.
func (c *core) objectAt(b *Block, address machine.Address) *Object {
	e, offset := c.scalar.Execution, address-c.scalar.Shared
	if _, onStack := c.scalar.StackOwner(address); onStack && b != c.scalar {
		return b.seenByFunction(e.stack, address)
	}
	if offset >= machine.CoreStateOffset && offset < machine.SharedWindowSize {
		return e.coreState()
	}
	var before *Object
	for _, buffer := range slices.Backward(c.buffers) {
		if offset.Sub(buffer.Start) < buffer.Size {
			return buffer
		}
		if buffer.Start <= offset && (before == nil || buffer.Start > before.Start) {
			before = buffer
		}
	}
	if uint64(offset) < uint64(e.SharedBytes()) || offset >= machine.SharedWindowSize {
		return nil
	}
	return before
}

// seenByFunction gives a variable of scalar code a place that is the same for all threads.
func (b *Block) seenByFunction(object *Object, address machine.Address) *Object {
	scalar := b.Scalar()
	if _, onStack := scalar.StackOwner(address); !onStack || b == scalar || object == nil || object.Space != Local {
		return object
	}
	return b.Execution.view(viewKey{of: object}, func() Object {
		seen := *object
		seen.Space, seen.Start, seen.OfScalar = Shared, scalar.Stacks-scalar.Shared+object.Start, true
		return seen
	})
}

// namedAfter gives a buffer of ub_buffer the name and the type of a user's parameter that points into it.
func (b *Block) namedAfter(param *hostabi.Param, object *Object, address machine.Address) *Object {
	e := b.Execution
	pointer := e.Module.Description.Type(param.Type)
	if object == nil || !object.Taken || !e.IsUsers() || pointer == nil || pointer.Kind != hostabi.KindPointer {
		return object
	}
	shift := address.Sub(b.Shared + object.Start)
	if shift > object.Size {
		return object
	}
	return e.view(viewKey{of: object, param: param, offset: shift}, func() Object {
		named := *object
		named.Name, named.Type, named.Shift = param.Name, e.Module.Description.Type(pointer.Element), shift
		return named
	})
}

func (w *Warp) markTolerant(result, addresses *Register) {
	result.copyFrom(addresses, w.Active)
	tolerant := func(object *Object) *Object {
		if object == nil || object == anyObject {
			// The first lane has the register's start, which is in the buffer if any of it is.
			if near := w.ObjectNear(addresses.Address(w.Active.First())); near != nil && near.Space == Shared {
				return near.tolerantView()
			}
		} else if object.Space == Shared {
			return object.tolerantView()
		}
		return object
	}
	if result.object != mixed {
		result.object = tolerant(result.object)
		return
	}
	for lane := range w.Active.Lanes() {
		result.setObject(lane, tolerant(addresses.objectAt(lane)))
	}
}

func (o *Object) tolerantView() *Object {
	if o.Tolerant {
		return o
	}
	if o.tolerant == nil {
		tolerant := *o
		tolerant.Tolerant, tolerant.otherBlocks, o.tolerant = true, nil, &tolerant
	}
	return o.tolerant
}
