package acl

import (
	"path"
	"slices"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// Finding makes a finding at the innermost line of a host's stack.
func Finding(kind report.Kind, message say.Text, stack []report.Location, notes ...report.Note) report.Finding {
	finding := report.Finding{Kind: kind, Severity: report.Error, Text: message, Location: innermost(stack), Stack: stack, Notes: notes}
	if kind == report.APIMisuse || kind == report.Leak || kind == report.Portability {
		finding.Severity = report.Warning
	}
	return finding
}

func innermost(stack []report.Location) report.Location {
	if len(stack) == 0 {
		return report.Location{}
	}
	where := stack[0]
	if i := slices.IndexFunc(stack, func(frame report.Location) bool { return !isHeader(frame.File) }); i > 0 {
		where.CalledFrom = report.Caller{File: stack[i].File, Line: stack[i].Line}
	}
	return where
}

func isHeader(file string) bool {
	return slices.Contains([]string{".h", ".hh", ".hpp", ".hxx", ".cuh", ".inl", ".inc"}, path.Ext(file))
}

// noteAt gives no note for a place that is not known.
func noteAt(message say.Phrase, where report.Location) []report.Note {
	if where.File == "" {
		return nil
	}
	return []report.Note{{Text: message.Say(), Location: where}}
}

// StillRunning is the finding of host code that the end of the run has stopped.
func StillRunning(stack []report.Location) report.Finding {
	return Finding(report.Timeout, say.F("the host code was still running here"), stack)
}

// StackOverflow blames the line that the stack has most often, if there is a recursion.
func StackOverflow(stack []report.Location) report.Finding {
	const shown = 8
	counts, commonest := map[report.Location]int{}, report.Location{}
	for _, frame := range stack {
		if counts[frame]++; counts[frame] > counts[commonest] {
			commonest = frame
		}
	}
	message := say.F("the host's stack overflows; put large arrays in a std::vector")
	if counts[commonest] > 2 {
		message = say.F("the host's stack overflows in a recursion that is too deep, or endless")
		stack = stack[slices.Index(stack, commonest):]
	}
	return Finding(report.StackOverflow, message, stack[:min(len(stack), shown)])
}

// nullRange is the addresses that count as a null pointer's.
const nullRange = 4096

// BadAddress explains a load or store of the host's at an address that it does not have.
func (r *Runtime) BadAddress(address uint64, stack []report.Location) report.Finding {
	if address < nullRange {
		return Finding(report.Trap, say.F("the host code uses a null or wild pointer"), stack)
	}
	if IsDeviceAddress(address) {
		if buffer, found := r.device.Find(machine.Address(address)); found {
			if bad := badMirrorAddress(address, buffer); bad != nil && r.hasMirrors.Load() {
				return Finding(bad.kind, bad.message, stack, bad.notes...)
			}
			message := say.F("the host code dereferences a device pointer into %s; copy them with aclrtMemcpy",
				describe(buffer.Size, buffer.Where))
			return Finding(report.DevicePointer, message, stack, noteAt("allocated here", buffer.Where)...)
		}
	}
	// The fault may have come within a call.
	if r.mu.TryLock() {
		defer r.mu.Unlock()
		if freed := within(r.pinned.freed, address); freed != nil {
			use := useAfterFree("the host code uses", freed.size(), freed.allocatedAt, freed.freedAt)
			return Finding(use.kind, use.message, stack, use.notes...)
		}
	}
	return Finding(report.Trap, say.F("the host code accesses %#x, where it has no memory", address), stack)
}
