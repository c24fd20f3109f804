package wasmrt

import (
	"bytes"
	"cmp"
	"io"
	"sync"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/say"
)

const (
	// printBufferSize is that of the chip. When it is full it is written out
	// early, where the chip would lose text.
	printBufferSize = 2 << 20
	maxPrintString  = 64 << 10
)

// printBuffer holds what kernels print until the host synchronises.
type printBuffer struct {
	mu       sync.Mutex
	text     bytes.Buffer
	overflow io.Writer
}

func (b *printBuffer) add(text []byte) {
	b.mu.Lock()
	b.text.Write(text)
	full := b.text.Len() >= printBufferSize
	b.mu.Unlock()
	if full {
		b.flush()
	}
}

func (b *printBuffer) flush() {
	b.mu.Lock()
	defer b.mu.Unlock()
	_, _ = b.text.WriteTo(b.overflow) // a closed pipe is no fault of the kernel's
	b.text.Reset()
}

// HasOutput reports whether TakeOutput would give anything.
func (d *Device) HasOutput() bool {
	d.output.mu.Lock()
	defer d.output.mu.Unlock()
	return d.output.text.Len() > 0
}

// TakeOutput gives at most limit bytes of what kernels have printed, so that
// the host can put them in their place in its own output.
func (d *Device) TakeOutput(limit int) []byte {
	d.output.mu.Lock()
	defer d.output.mu.Unlock()
	return bytes.Clone(d.output.text.Next(limit))
}

// services is the device as executors see it.
type services struct{ *Device }

func (s services) Scratch(size uint32) (address machine.Address, release func(), err error) {
	return s.heap.scratch(size)
}

func (s services) Allocation(address machine.Address) *machine.Allocation {
	buffer, _ := s.Find(address)
	return buffer.Allocation
}

func (s services) Print(format, arguments machine.Address, count uint32) (warning say.Text) {
	var printer hostabi.Printer
	printer.String = func(address uint64) string {
		text, ok := s.cString(machine.Address(address))
		if !ok {
			text, warning = "(not a device address)", say.F("printf is given a string outside device memory")
		}
		if len(text) > maxPrintString {
			text, warning = text[:maxPrintString], say.F("printf shows only the first %d bytes of a string", maxPrintString)
		}
		return text
	}
	printer.Arguments, _ = s.memory.Slice(arguments, uint64(count)*hostabi.PrintArgumentSize)
	s.output.add(printer.Append(nil, printer.String(uint64(format))))
	return cmp.Or(warning, say.Text{Message: printer.Warning, Chinese: printer.ChineseWarning})
}

func (s services) cString(address machine.Address) (text string, ok bool) {
	if address == 0 && !s.config.Foreign {
		return "(null)", true
	}
	return s.memory.CString(address, maxPrintString+1)
}
