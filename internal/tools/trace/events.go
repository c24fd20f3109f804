// Package trace follows a run in time: as a file for Perfetto, and as a stream
// of events for a live view.
package trace

import "github.com/simtbox/simtbox/internal/report"

// Event is a Launch, a Blocks, a Cores or a Tasks. In JSON each has its kind as "type".
// Times are in milliseconds since the Stream was made.
type Event interface{ Kind() string }

// The kinds of event.
const (
	LaunchEvent = "launch"
	BlocksEvent = "blocks"
	CoresEvent  = "cores"
	TasksEvent  = "tasks"
)

// Launch tells that a launch has started.
type Launch struct {
	Type   string `json:"type"`
	Launch int    `json:"launch"`
	report.Shape
	Stream int     `json:"stream"`
	Start  float64 `json:"start"`
}

// Blocks has the blocks of a launch that ended since its last Blocks.
type Blocks struct {
	Type   string `json:"type"`
	Launch int    `json:"launch"`
	// Done counts the launch's finished blocks, out of Total.
	Done  uint64 `json:"done"`
	Total uint64 `json:"total"`
	Spans []Span `json:"spans"`
}

// Span is Count blocks that one core ran, with linear indices from First to
// Last. A span that sums up many has fewer blocks than that range.
type Span struct {
	Core  int     `json:"core"`
	First uint64  `json:"first"`
	Last  uint64  `json:"last"`
	Count uint64  `json:"count"`
	Start float64 `json:"start"`
	End   float64 `json:"end"`
}

// Cores has the run's totals so far, whatever other events have been left out.
type Cores struct {
	Type string `json:"type"`
	// Blocks counts those that each core has run.
	Blocks []uint64 `json:"blocks"`
	// OmittedLaunches came too fast to have events of their own.
	OmittedLaunches int `json:"omitted_launches,omitempty"`
	// Final tells that the run has ended.
	Final bool `json:"final,omitempty"`
}

// Tasks has the host calls, copies and launches that have ended.
type Tasks struct {
	Type  string `json:"type"`
	Tasks []Task `json:"tasks"`
	// Omitted counts the tasks that came too fast to be listed.
	Omitted int `json:"omitted,omitempty"`
}

// Task is work in a stream, or a call of the host, whose Stream is 0.
type Task struct {
	Name   string  `json:"name"`
	Stream int     `json:"stream"`
	Start  float64 `json:"start"`
	End    float64 `json:"end"`
	Launch *int    `json:"launch,omitempty"`
	Bytes  uint64  `json:"bytes,omitempty"`
	File   string  `json:"file,omitempty"`
	Line   int     `json:"line,omitempty"`
}

// Kind is LaunchEvent.
func (Launch) Kind() string { return LaunchEvent }

// Kind is BlocksEvent.
func (Blocks) Kind() string { return BlocksEvent }

// Kind is CoresEvent.
func (Cores) Kind() string { return CoresEvent }

// Kind is TasksEvent.
func (Tasks) Kind() string { return TasksEvent }
