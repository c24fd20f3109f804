package replay

import (
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/pipes"
	"github.com/simtbox/simtbox/internal/tools/extent"
)

const (
	maxParts       = 256
	maxPartTensors = 4
	// maxFootprints is the most calls that a trace has of one block.
	maxFootprints = 25_000
)

// UBMap is how a block of a hybrid kernel divides its Unified Buffer. All places are bytes from its start.
type UBMap struct {
	// The kernel may use the bytes up to Usable. The data cache of its SIMT functions has those up to Reserved, and the system the rest.
	Usable   uint64 `json:"usable"`
	Reserved uint64 `json:"reserved"`
	Size     uint64 `json:"size"`
	// Parts may overlap. Truncated tells that the block has more.
	Parts     []UBPart `json:"parts"`
	Truncated bool     `json:"truncated,omitempty"`
	// Footprints are in the order of issue, if the Request asks for them.
	Footprints []*Footprint `json:"footprints,omitempty"`
}

// UBPart is a static array, the launch's dynamic size, or a buffer that scalar code has taken.
type UBPart struct {
	Kind  string `json:"kind"`
	Start uint64 `json:"start"`
	Size  uint64 `json:"size"`
	// Names has that of an array, or those of the first tensors that have pointed into a buffer.
	Names []string `json:"names,omitempty"`
	File  string   `json:"file,omitempty"`
	Line  int      `json:"line,omitempty"`
	// Taken is the step that first takes a buffer.
	Taken int `json:"taken,omitempty"`
}

// Footprint is when a call of scalar code is done, and what it touches in the Unified Buffer.
type Footprint struct {
	Call   uint64 `json:"call"`
	Pipe   string `json:"pipe"`
	Issued int    `json:"issued"`
	// Steps are its first and its last, once it has started.
	Steps   *[2]int   `json:"steps,omitempty"`
	Ended   bool      `json:"ended,omitempty"`
	Touches []UBRange `json:"touches,omitempty"`

	bytes [3]extent.Set
}

// UBRange is a run of bytes, of which only some are touched if it is Sparse.
type UBRange struct {
	Op     Op     `json:"op"`
	Start  uint64 `json:"start"`
	Size   uint64 `json:"size"`
	Sparse bool   `json:"sparse,omitempty"`
}

// mapper is the tool that makes the UBMap of a recorder's block. It must come after the recorder.
type mapper struct {
	focus      *recorder
	footprints bool

	made    *UBMap
	queued  map[uint64]*Footprint
	running [machine.Pipes]*Footprint
	// named are the tensors that have given their names.
	named []*view
}

// Watch implements interp.Tool.
func (m *mapper) Watch(e *interp.Execution) interp.Hooks {
	if e.Index != m.focus.launch || !e.Kernel.Hybrid {
		return interp.Hooks{}
	}
	hooks := interp.Hooks{BlockStarted: m.blockStarted, Called: m.called, Accessed: func(w *interp.Warp, _ *interp.Access) { m.nameBuffers(w) }}
	if m.footprints {
		hooks.Piped, hooks.Accessing = m.piped, m.accessing
	}
	return hooks
}

func (m *mapper) step() int { return max(m.focus.recording.Total-1, 0) }

func (m *mapper) blockStarted(b *interp.Block) {
	if b != m.focus.block {
		return
	}
	m.queued = map[uint64]*Footprint{}
	m.made = &UBMap{Usable: machine.UBSize(b.Execution.Kernel), Reserved: machine.UsableBuffer, Size: machine.SharedWindowSize, Parts: []UBPart{}}
	for _, o := range b.Execution.SharedObjects() {
		if o.Unsized {
			m.add("dynamic", o)
		} else {
			m.add("static", o)
		}
	}
}

func (m *mapper) add(kind string, o *interp.Object) {
	part := UBPart{Kind: kind, Start: uint64(o.Start), Size: o.Size, File: o.Where.File, Line: o.Where.Line, Taken: m.step()}
	if o.Name != "" {
		part.Names = []string{o.Name}
	}
	same := func(old UBPart) bool {
		return o.Taken && old.Start == part.Start && old.Size == part.Size && old.File == part.File && old.Line == part.Line
	}
	switch {
	case o.Size == 0 || slices.ContainsFunc(m.made.Parts, same):
	case len(m.made.Parts) == maxParts:
		m.made.Truncated = true
	default:
		m.made.Parts = append(m.made.Parts, part)
	}
}

func (m *mapper) called(w *interp.Warp, call *interp.Call) {
	if w.Block == m.focus.block && call.Import == hostabi.UBBuffer {
		m.add("buffer", call.Result.Object())
	}
	m.nameBuffers(w)
}

// nameBuffers gives each new tensor's name to the latest buffer that holds its start.
func (m *mapper) nameBuffers(w *interp.Warp) {
	if w.Block != m.focus.block {
		return
	}
	for _, tensor := range m.focus.core.tensors {
		if slices.Contains(m.named, tensor) {
			break
		}
		for i := len(m.made.Parts) - 1; i >= 0; i-- {
			if part := &m.made.Parts[i]; part.Kind == "buffer" && tensor.start.Sub(w.Block.Shared.Add(part.Start)) < part.Size {
				if len(part.Names) < maxPartTensors && !slices.Contains(part.Names, tensor.name) {
					part.Names = append(part.Names, tensor.name)
				}
				break
			}
		}
	}
	m.named = m.focus.core.tensors
}

func (m *mapper) piped(scalar *interp.Block, stage pipes.Stage, work *interp.PipeWork) {
	if scalar != m.focus.block {
		return
	}
	f := m.queued[work.Order]
	switch {
	case stage == pipes.Issued && len(m.made.Footprints) < maxFootprints && m.focus.core.queued[work.Order] != nil:
		f = &Footprint{Call: work.Order, Pipe: work.Pipe.String(), Issued: m.step()}
		m.queued[f.Call], m.made.Footprints = f, append(m.made.Footprints, f)
	case f == nil:
	case stage == pipes.Started:
		f.Steps, m.running[work.Pipe] = &[2]int{m.step(), m.step()}, f
	default:
		if f.Steps == nil {
			f.Steps = &[2]int{m.step()}
		}
		f.Ended, m.running[work.Pipe] = true, nil
		delete(m.queued, f.Call)
		f.close(m.step())
	}
}

var footprintOps = []Op{Read, Write, Atomic}

func (m *mapper) accessing(w *interp.Warp, a *interp.Access) {
	e := w.Block.Execution
	if e.Of == nil || !m.focus.follows(w) || m.running[e.Pipe] == nil {
		return
	}
	bytes := &m.running[e.Pipe].bytes[slices.Index(footprintOps, opOf(a.Kind))]
	for _, part := range a.Parts {
		end := machine.Address(machine.UsableBuffer)
		if o := part.Object; o != nil && o.Tolerant && o.Space == interp.Shared && a.Kind == interp.Load {
			// A register is loaded whole, even where its buffer ends.
			end = min(end, o.Start.Add(o.Size))
		}
		for lane := range part.Mask.Lanes() {
			if start := a.Address(lane) - m.focus.block.Shared; start < end {
				bytes.Add(extent.Range{Start: start, End: min(start.Add(uint64(a.Size)), end)})
			}
		}
	}
}

func (f *Footprint) close(lastStep int) {
	f.Steps[1] = lastStep
	for i, op := range footprintOps {
		for _, run := range f.bytes[i].Ranges(maxSpans) {
			f.Touches = append(f.Touches, UBRange{op, uint64(run.Start), run.End.Sub(run.Start), f.bytes[i].Sparse})
		}
		f.bytes[i] = extent.Set{}
	}
}

// finish gives nil for a pure kernel.
func (m *mapper) finish() *UBMap {
	for _, f := range m.running {
		if f != nil {
			f.close(m.step())
		}
	}
	return m.made
}
