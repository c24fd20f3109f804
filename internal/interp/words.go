package interp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
)

// Plural writes a count of things.
func Plural(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}

// Who words a lane's thread, such as "thread (232,0,0) of block (3,0,0)".
func (w *Warp) Who(lane int) string {
	return w.execution.Who(w.Block.Index, w.Thread(lane))
}

// Finding starts an error of a lane at the present instruction.
func (w *Warp) Finding(kind report.Kind, lane int, message string) report.Finding {
	return w.execution.Finding(kind, message, w.Site().Stack(), w.Block.Index, w.Thread(lane))
}

func (w *Warp) fail(kind report.Kind, lane int, message string) {
	w.execution.fail(w, w.Finding(kind, lane, message))
}

// raise ends the launch at a fault of some lanes.
func (w *Warp) raise(fault machine.Fault, lanes Mask) {
	finding := w.execution.FaultFinding(fault, w.Site().Stack(), w.Block.Index, w.Thread(lanes.First()))
	finding.Count = lanes.Count()
	w.execution.fail(w, finding)
}

// threadList words some threads of a block, such as "threads 0 to 63 and 96".
func (e *Execution) threadList(threads []int) string {
	const mostRuns = 4
	name := func(thread int) string {
		if e.Threads == int(e.Block[0]) {
			return fmt.Sprint(thread)
		}
		return e.Block.At(uint64(thread)).String()
	}
	if len(threads) == 1 {
		return "thread " + name(threads[0])
	}
	var runs []string
	rest := slices.Sorted(slices.Values(threads))
	for len(rest) > 0 && len(runs) < mostRuns {
		n := 1
		for n < len(rest) && rest[n] == rest[0]+n {
			n++
		}
		runs = append(runs, name(rest[0]))
		if n > 1 {
			runs[len(runs)-1] += " to " + name(rest[n-1])
		}
		rest = rest[n:]
	}
	if len(rest) > 0 {
		runs = append(runs, fmt.Sprintf("%d more", len(rest)))
	}
	last := len(runs) - 1
	if last == 0 {
		return "threads " + runs[0]
	}
	return "threads " + strings.Join(runs[:last], ", ") + " and " + runs[last]
}

// firstHostAddress is above any address that a null pointer with a small offset gives.
const firstHostAddress = 4096

// Stray explains a lane's access that misses its object, or has none.
func (w *Warp) Stray(a *Access, lane int) report.Finding {
	object, address := a.Object(lane), a.Address(lane)
	kind, action := report.OutOfBounds, w.Who(lane)+" "+a.Kind.Verb()
	var message string
	switch onHost := !w.execution.Module.Foreign && !machine.IsDeviceAddress(address); {
	case object == nil && address < firstHostAddress:
		message = fmt.Sprintf("%s address %#x, through a null pointer", action, address)
	case object == nil && onHost:
		kind, message = report.HostPointer, fmt.Sprintf("%s through a host pointer; the device can reach only memory from aclrtMalloc", action)
	case object == nil:
		message = fmt.Sprintf("%s address %#x, which is in no buffer", action, address)
	default:
		offset := object.Offset(w, lane, address)
		action += " " + object.Element(offset, a.Size)
		switch thread, onStack := w.Block.StackOwner(address); {
		case object.Space == Host && object.Start == 0:
			message = fmt.Sprintf("%s, but %s is a null pointer", action, object.Name)
		case object.Space == Host:
			kind = report.HostPointer
			message = fmt.Sprintf("%s, but %s is a host pointer; the device can reach only memory from aclrtMalloc", action, object.Name)
		case object.OfOtherBlock:
			message = fmt.Sprintf("%s %s %s of another block, whose memory is its own", w.Who(lane), a.Kind.Verb(), object.Label())
		case onStack && object.Space == Local && thread != w.Thread(lane) &&
			address.Sub(w.Block.stackOf(thread)+object.Start) < object.Size:
			message = fmt.Sprintf("%s %s %s of thread %s, whose local variables are its own",
				w.Who(lane), a.Kind.Verb(), object.Label(), w.execution.Block.At(uint64(thread)).String())
		default:
			message = action + ", " + object.Beside(offset, a.Size, w.Site().Location().File)
		}
	}
	finding := w.Finding(kind, lane, message)
	if object != nil {
		finding.Notes = object.Notes()
	}
	return finding
}

// Beside words the place of a range that leaves the object, for a finding in a file.
func (o *Object) Beside(offset int64, size uint32, file string) string {
	return distance(o, offset, size) + " " + o.Extent(file)
}

// distance words where a range lies beside an object.
func distance(object *Object, offset int64, size uint32) string {
	switch beyond := offset - int64(object.Size); {
	case offset == -int64(size):
		return "just before"
	case offset < 0:
		return byteCount(uint64(-offset)) + " before"
	case beyond < 0:
		return fmt.Sprintf("and its %d bytes end %s past", size, Plural(int(beyond)+int(size), "byte"))
	case beyond == 0:
		return "just past"
	default:
		return byteCount(uint64(beyond)) + " past"
	}
}

// byteCount words a distance, which a wrong index can make too large to read as a number.
func byteCount(n uint64) string {
	if n >= 1<<30 {
		return "about " + humanize.IBytes(n)
	}
	return Plural(int(n), "byte")
}

// Misaligned explains a lane's access of size bytes that is not aligned as it must be.
func (w *Warp) Misaligned(lane int, object *Object, address machine.Address, size, align uint32) report.Finding {
	what := fmt.Sprintf("address %#x", address)
	if object != nil {
		what = object.Element(object.Offset(w, lane, address), size)
	}
	finding := w.Finding(report.Misaligned, lane, fmt.Sprintf(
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
