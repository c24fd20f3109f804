package interp

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// Who words a lane's thread, such as "thread (232,0,0) of block (3,0,0)".
func (w *Warp) Who(lane int) say.Text {
	return w.execution.Who(w.Block.Index, w.Thread(lane))
}

// Finding starts an error of a lane at the present instruction.
func (w *Warp) Finding(kind report.Kind, lane int, message say.Text) report.Finding {
	return w.execution.Finding(kind, message, w.Site().Stack(), w.Block.Index, w.Thread(lane))
}

func (w *Warp) fail(kind report.Kind, lane int, message say.Text) {
	w.execution.fail(w, w.Finding(kind, lane, message))
}

// raise ends the launch at a fault of some lanes.
func (w *Warp) raise(fault machine.Fault, lanes Mask) {
	finding := w.execution.FaultFinding(fault, w.Site().Stack(), w.Block.Index, w.Thread(lanes.First()))
	finding.Count = lanes.Count()
	w.execution.fail(w, finding)
}

// threadList words some threads of a block, such as "threads 0 to 63 and 96".
func (e *Execution) threadList(threads []int) say.Text {
	const mostRuns = 4
	name := func(thread int) string {
		if e.Threads == int(e.Block[0]) {
			return fmt.Sprint(thread)
		}
		return e.Block.At(uint64(thread)).String()
	}
	if len(threads) == 1 {
		return say.F("thread %s", name(threads[0]))
	}
	var runs []say.Text
	rest := slices.Sorted(slices.Values(threads))
	for len(rest) > 0 && len(runs) < mostRuns {
		n := 1
		for n < len(rest) && rest[n] == rest[0]+n {
			n++
		}
		runs = append(runs, say.Name(name(rest[0])))
		if n > 1 {
			runs[len(runs)-1] = say.F("%s to %s", name(rest[0]), name(rest[n-1]))
		}
		rest = rest[n:]
	}
	if len(rest) > 0 {
		runs = append(runs, say.F("%d more", len(rest)))
	}
	last := len(runs) - 1
	if last == 0 {
		return say.F("threads %s", runs[0])
	}
	return say.F("threads %s and %s", say.Join(runs[:last], ", "), runs[last])
}

// firstHostAddress is above any address that a null pointer with a small offset gives.
const firstHostAddress = 4096

// Stray explains a lane's access that misses its object, or has none.
func (w *Warp) Stray(a *Access, lane int) report.Finding {
	object, address := a.Object(lane), a.Address(lane)
	kind, action := report.OutOfBounds, machine.Does(w.Who(lane), a.Kind.Verb())
	var message say.Text
	switch onHost := !w.execution.Module.Foreign && !machine.IsDeviceAddress(address); {
	case object == nil && address < firstHostAddress:
		message = say.F("%s %s address %#x, through a null pointer", w.Who(lane), a.Kind.Verb(), address)
	case object == nil && onHost:
		kind, message = report.HostPointer, say.F("%s %s through a host pointer; the device can reach only memory from aclrtMalloc", w.Who(lane), a.Kind.Verb())
	case object == nil:
		message = say.F("%s address %#x, which is in no buffer", action, address)
	default:
		offset := object.Offset(w, lane, address)
		action = machine.Does(action, object.Element(offset, a.Size))
		switch thread, onStack := w.Block.StackOwner(address); {
		case object.Space == Host && object.Start == 0:
			message = say.F("%s, but %s is a null pointer", action, object.Name)
		case object.Space == Host:
			kind = report.HostPointer
			message = say.F("%s, but %s is a host pointer; the device can reach only memory from aclrtMalloc", action, object.Name)
		case object.OfOtherBlock:
			message = say.F("%s %s %s of another block, whose memory is its own", w.Who(lane), a.Kind.Verb(), object.Label())
		case onStack && object.Space == Local && thread != w.Thread(lane) &&
			address.Sub(w.Block.stackOf(thread)+object.Start) < object.Size:
			message = say.F("%s %s %s of thread %s, whose local variables are its own",
				w.Who(lane), a.Kind.Verb(), object.Label(), w.execution.Block.At(uint64(thread)).String())
		default:
			message = say.F("%s, %s", action, object.Beside(offset, a.Size, w.Site().Location().File))
		}
	}
	finding := w.Finding(kind, lane, message)
	if object != nil {
		finding.Notes = object.Notes()
	}
	return finding
}

// Beside words the place of a range that leaves the object, for a finding in a file.
func (o *Object) Beside(offset int64, size uint32, file string) say.Text {
	switch beyond, extent := offset-int64(o.Size), o.Extent(file); {
	case offset == -int64(size):
		return say.F("just before %s", extent)
	case offset < 0:
		return say.F("%s before %s", byteCount(uint64(-offset)), extent)
	case beyond < 0:
		return say.F("and its %d bytes end %s past %s", size, say.Count(beyond+int64(size), "byte"), extent)
	case beyond == 0:
		return say.F("just past %s", extent)
	default:
		return say.F("%s past %s", byteCount(uint64(beyond)), extent)
	}
}

// byteCount words a distance, which a wrong index can make too large to read as a number.
func byteCount(n uint64) say.Text {
	if n >= 1<<30 {
		return say.F("about %s", humanize.IBytes(n))
	}
	return say.Count(int(n), "byte")
}

// Misaligned explains a lane's access of size bytes that is not aligned as it must be.
func (w *Warp) Misaligned(lane int, object *Object, address machine.Address, size, align uint32) report.Finding {
	what := say.F("address %#x", address)
	if object != nil {
		what = object.Element(object.Offset(w, lane, address), size)
	}
	finding := w.Finding(report.Misaligned, lane, say.F(
		"%s accesses %d bytes at %s, which must be aligned to %d bytes but is %d past such an address",
		w.Who(lane), size, what, align, uint64(address)%uint64(align)))
	if object != nil {
		finding.Notes = object.Notes()
	}
	return finding
}

// ObjectOf gives what a lane of a pointer aims at, or nil.
func (w *Warp) ObjectOf(pointer *Register, lane int) *Object {
	if object := pointer.objectAt(lane); object != nil && object != anyObject {
		return object
	}
	return w.ObjectNear(pointer.Address(lane))
}
