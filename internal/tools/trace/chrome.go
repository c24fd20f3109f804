package trace

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
)

// Version is the format of the trace file, given in its otherData.
const Version = 1

// The Chrome trace format groups tracks ("threads") into "processes".
const (
	hostGroup = iota + 1
	streamGroup
	coreGroup
	// Each core of the chip has a group for its pipes, from this one on.
	firstPipeGroup
)

var groupNames = map[int]string{hostGroup: "Host", streamGroup: "Streams", coreGroup: "Cores"}

type chromeEvent struct {
	Name     string `json:"name"`
	Category string `json:"cat,omitempty"`
	Phase    string `json:"ph"`
	// Time and Duration are in microseconds.
	Time     float64  `json:"ts"`
	Duration *float64 `json:"dur,omitempty"`
	Group    int      `json:"pid"`
	Track    int      `json:"tid"`
	// ID pairs the two ends of an arrow, and Binding ties its head to the slice around it.
	ID      int            `json:"id,omitempty"`
	Binding string         `json:"bp,omitempty"`
	Args    map[string]any `json:"args,omitempty"`
}

// chromeFile lays slices out on tracks. The format lets the slices of a track
// nest but not overlap, so one that would goes to a further track of the same name.
type chromeFile struct {
	events []chromeEvent
	rows   map[string][]*row
	tracks int
}

type row struct {
	track     int
	busyUntil float64
}

type slice struct {
	group          int
	track          string
	name, category string
	start, end     float64
	args           map[string]any
}

// WriteChrome writes the timeline in the Chrome trace format, which Perfetto opens.
func (r *Recorder) WriteChrome(w io.Writer) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	file := chromeFile{rows: map[string][]*row{}}
	for group := hostGroup; group <= coreGroup; group++ {
		file.name("process_name", group, 0, groupNames[group])
	}
	all := append(r.taskSlices(), r.blockSlices()...)
	slices.SortStableFunc(all, func(a, b slice) int { return cmp.Compare(a.start, b.start) })
	for _, s := range all {
		file.place(s)
	}
	for _, sample := range r.memory {
		file.events = append(file.events, chromeEvent{
			Name: "Device memory", Phase: "C", Time: microseconds(sample.time), Group: hostGroup,
			Args: map[string]any{"bytes": sample.bytes},
		})
	}
	cut := file.addPipes(&r.pipeRecords)
	return json.NewEncoder(w).Encode(map[string]any{
		"traceEvents":     file.events,
		"displayTimeUnit": "ms",
		"otherData": map[string]any{
			"generator": "simtbox", "version": Version, "omitted_tasks": r.omitted, "omitted_memory_samples": r.omittedSamples,
			"omitted_pipe_blocks": r.omittedBlocks, "cut_pipe_blocks": cut,
		},
	})
}

func (r *Recorder) taskSlices() []slice {
	all := make([]slice, len(r.tasks))
	for i, task := range r.tasks {
		s := slice{hostGroup, "main", task.Name, "host", task.Start, task.End, map[string]any{}}
		if task.Stream != 0 {
			s.group, s.track, s.category = streamGroup, fmt.Sprint("stream ", task.Stream), "stream"
		}
		if task.File != "" {
			s.args["source"] = fmt.Sprintf("%s:%d", task.File, task.Line)
		}
		if task.Bytes > 0 {
			s.category, s.args["bytes"] = "copy", task.Bytes
		}
		if task.Launch != nil {
			s.category, s.args["launch"] = "launch", *task.Launch
			if launch := r.launches[*task.Launch]; launch != nil {
				s.args["grid"], s.args["block"] = launch.grid, launch.block
				if launch.omittedBlocks > 0 {
					s.args["omitted_pipe_blocks"] = launch.omittedBlocks
				}
			}
		}
		all[i] = s
	}
	return all
}

func (r *Recorder) blockSlices() []slice {
	var all []slice
	for _, index := range slices.Sorted(maps.Keys(r.launches)) {
		launch := r.launches[index]
		for _, span := range launch.spans {
			name := fmt.Sprintf("%s: block %d", launch.kernel, span.First)
			if span.Count > 1 {
				name = fmt.Sprintf("%s: %d blocks", launch.kernel, span.Count)
			}
			args := map[string]any{"launch": index, "first": span.First, "last": span.Last, "count": span.Count}
			all = append(all, slice{coreGroup, fmt.Sprint("core ", span.Core), name, "blocks", span.Start, span.End, args})
		}
	}
	return all
}

// place takes slices in the order of their starts.
func (f *chromeFile) place(s slice) {
	rows := f.rows[s.track]
	free := slices.IndexFunc(rows, func(r *row) bool { return r.busyUntil <= s.start })
	if free < 0 {
		f.tracks++
		free, rows = len(rows), append(rows, &row{track: f.tracks})
		f.rows[s.track] = rows
		f.name("thread_name", s.group, f.tracks, s.track)
	}
	rows[free].busyUntil = s.end
	duration := microseconds(s.end - s.start)
	f.events = append(f.events, chromeEvent{
		Name: s.name, Category: s.category, Phase: "X", Time: microseconds(s.start), Duration: &duration,
		Group: s.group, Track: rows[free].track, Args: s.args,
	})
}

// microseconds keeps the whole nanoseconds that were measured.
func microseconds(milliseconds float64) float64 { return math.Round(milliseconds*1e6) / 1e3 }

func (f *chromeFile) name(kind string, group, track int, name string) {
	f.events = append(f.events, chromeEvent{Name: kind, Phase: "M", Group: group, Track: track, Args: map[string]any{"name": name}})
}
