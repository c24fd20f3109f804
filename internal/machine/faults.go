package machine

import (
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// Fault is a way for a thread to end its launch, in the words of both executors.
type Fault struct {
	Kind report.Kind
	// Action is what the thread does. Its name goes before that.
	Action say.Sayer
}

// The faults. Of an access, the interpreter says more than this.
var (
	Unreachable        = Fault{report.Trap, say.Phrase("traps: it calls __trap, or comes to code that must not be reached")}
	DivisionByZero     = Fault{report.Trap, say.Phrase("divides an integer by zero")}
	DivisionOverflow   = Fault{report.Trap, say.Phrase("divides the most negative integer by -1, which overflows")}
	ConversionOverflow = Fault{report.Trap, say.Phrase("converts a number that is out of the integer's range")}
	BadCall            = Fault{report.Trap, say.Phrase("calls through a pointer that is null, or is no function of this type")}
	OutsideMemory      = Fault{report.OutOfBounds, say.Phrase("accesses an address outside device memory, such as a null or host pointer")}
	CallsTooDeep       = Fault{report.StackOverflow, tooDeep{}}
	MisalignedAtomic   = Fault{report.Misaligned, say.Phrase("makes an atomic or volatile access that is not aligned to its size")}
)

type tooDeep struct{}

func (tooDeep) Say() say.Text {
	return say.F("overflows its stack, with calls nested %d deep", ir.MaxCallDepth)
}

// FullStack is the fault of a frame that does not fit.
func (l *Launch) FullStack() Fault {
	return Fault{report.StackOverflow, say.F("overflows its stack of %d bytes", l.Kernel.StackSize)}
}

// FailedAssertion is the fault of the assert_fail import, whose text is at an address.
func (l *Launch) FailedAssertion(text Address) Fault {
	return Fault{report.Assert, say.F("fails the assertion `%s`", l.Text(text))}
}

// Text reads a C string for a finding to quote, or nothing at an address outside device memory.
func (l *Launch) Text(address Address) string {
	const longest = 4096
	text, _ := l.Memory.CString(address, longest+1)
	if len(text) > longest {
		return text[:longest] + "..."
	}
	return text
}

// Does makes a sentence of a subject and what it does.
func Does(who, action say.Sayer) say.Text { return say.F("%s %s", who, action) }

// LibraryText reads what the device library says of a fault or a warning.
func (l *Launch) LibraryText(address Address) say.Text {
	return say.Library(l.Text(address),
		"%s needs a cube core, and simtbox simulates vector cores only", "this function uses %s, which simtbox does not simulate")
}

// NoneCanStart words why a wait for a block that has not started never ends.
func NoneCanStart(resident int, others uint64) say.Text {
	return say.F("all %d blocks that the chip holds at once wait, so the other %d can never start", resident, others)
}

// Who words a thread, such as "thread (232,0,0) of block (3,0,0)", or the part
// of a hybrid kernel that has none. The thread is as for Finding.
func (l *Launch) Who(block Dim3, thread int) say.Text {
	switch {
	case l.Of != nil && !l.HasThreads():
		return say.F("%s of block %v", KindOfWork(l.Pipe, nil).Noun(""), block)
	case l.Kernel.Hybrid:
		return say.F("the scalar code of block %v", block)
	case thread < 0:
		return say.F("a thread of block %v", block)
	}
	return say.F("thread %v of block %v", l.Block.At(uint64(thread)), block)
}

// Finding starts a finding in the launch. The stack is innermost first, and
// the thread is a linear index, or negative if it is not known.
func (l *Launch) Finding(kind report.Kind, message say.Text, stack []ir.Pos, block Dim3, thread int) report.Finding {
	finding := report.Finding{
		Kind: kind, Severity: report.Error, Text: message, Count: 1,
		Kernel: l.Whole().Kernel.Name, Launch: new(l.Whole().Index), Block: (*[3]uint32)(&block), Test: l.Test,
	}
	if l.Whole().Kernel.Hybrid {
		finding.Pipe = l.Pipe.String()
	}
	if thread >= 0 && l.HasThreads() {
		index := [3]uint32(l.Block.At(uint64(thread)))
		finding.Thread = &index
	}
	for _, pos := range stack {
		finding.Stack = append(finding.Stack, l.Module.Lines.UserFrames(uint32(pos))...)
	}
	if len(finding.Stack) > 0 {
		finding.Location = finding.Stack[0]
	}
	return finding
}

// FaultFinding is Finding for a fault.
func (l *Launch) FaultFinding(fault Fault, stack []ir.Pos, block Dim3, thread int) report.Finding {
	return l.Finding(fault.Kind, Does(l.Who(block, thread), fault.Action), stack, block, thread)
}

// Declaration is the place of the launch's kernel.
func (l *Launch) Declaration() report.Location {
	return report.Location{File: l.Kernel.File, Line: l.Kernel.Line}
}

// AtKernel starts a finding of the launch as a whole.
func (l *Launch) AtKernel(kind report.Kind, severity report.Severity, message say.Text) *report.Finding {
	l = l.Whole()
	return &report.Finding{Kind: kind, Severity: severity, Text: message, Count: 1, Kernel: l.Kernel.Name, Launch: new(l.Index), Location: l.Declaration(), Test: l.Test}
}

// FewerResidents warns that memory, for the given reason, holds fewer blocks at once than the chip.
func (l *Launch) FewerResidents(why error) report.Finding {
	return *l.AtKernel(report.Limit, report.Warning, say.F("fewer blocks than on the chip can wait for each other: %s", say.Cause(why)))
}

// StillRunning is the message of a timeout.
func (l *Launch) StillRunning() say.Text {
	return say.F("kernel %s was still running here", l.Whole().Kernel.Name)
}

// DivergentBarrier starts the message for a barrier that only some threads of a block come to.
func (l *Launch) DivergentBarrier(arrived int, block Dim3) say.Text {
	return say.F("only %d of the %d threads of block %v reach this barrier", arrived, l.Block.Count(), block)
}
