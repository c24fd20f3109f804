package trace

import (
	"fmt"
	"path"
	"slices"

	"github.com/simtbox/simtbox/internal/machine"
)

const syncCategory = "sync"

// pipeRows is their order from the top, which is the way that data takes. The row of blocks comes first.
var pipeRows = []machine.Pipe{machine.Scalar, machine.CopyIn, machine.Vector, machine.CopyOut}

// pipeWriter adds the groups in logical time. Blocks are dealt to the chip's cores in turn, and launches follow each other.
type pipeWriter struct {
	*chromeFile
	// cores has the first track of each that has been named.
	cores  []int
	arrows int
}

// addPipes gives the number of blocks that are cut short.
func (f *chromeFile) addPipes(records *pipeRecords) (cut int) {
	w := pipeWriter{chromeFile: f}
	var start float64
	for _, j := range records.journals {
		free := slices.Repeat([]float64{start}, machine.Cores)
		for first := 0; first < len(j.Blocks); first += machine.Cores {
			logs := j.Blocks[first:min(first+machine.Cores, len(j.Blocks))]
			var blocks []*timeline
			for core, log := range logs {
				blocks = append(blocks, newTimeline(log.Calls, free[core]))
			}
			layOut(blocks)
			for core, t := range blocks {
				if logs[core].Began {
					free[core] = w.addBlock(j.launch, first+core, t, free[core], logs[core].Cut)
				}
				if logs[core].Cut {
					cut++
				}
			}
		}
		start = slices.Max(free)
		if omitted := j.launch.Grid.Count() - uint64(len(j.Blocks)); omitted > 0 {
			w.add(0, 0, fmt.Sprintf("cut: %d more blocks are not shown", omitted), "cut", start, start+stepTime, nil)
			start += stepTime
		}
		start += stepTime
	}
	if records.omittedLaunches > 0 {
		w.add(0, 0, fmt.Sprintf("cut: %d more launches are not shown", records.omittedLaunches), "cut", start, start+stepTime, nil)
	}
	return cut
}

// addBlock gives the block's end.
func (w *pipeWriter) addBlock(launch *machine.Launch, block int, t *timeline, start float64, cut bool) float64 {
	core := block % machine.Cores
	if !cut {
		t.placeStuck()
	}
	for _, call := range t.placed {
		w.addCall(launch, core, call)
	}
	end := t.end() + issueTime
	w.add(core, 0, fmt.Sprintf("%s: block %d", launch.Kernel.Name, block), "block", start, end, map[string]any{"launch": launch.Index, "block": block, "cut": cut})
	if cut {
		w.add(core, 0, "cut: the block's later calls are not shown", "cut", end, end+stepTime, nil)
		end += stepTime
	}
	return end
}

func (w *pipeWriter) addCore() {
	core := len(w.cores)
	w.cores = append(w.cores, w.tracks+1)
	w.name("process_name", firstPipeGroup+core, 0, fmt.Sprintf("Pipes of core %d, in logical time", core))
	w.sort("process_sort_index", firstPipeGroup+core, 0, firstPipeGroup+core)
	for row := range 1 + len(pipeRows) {
		name := "blocks"
		if row > 0 {
			name = pipeRows[row-1].String()
		}
		w.tracks++
		w.name("thread_name", firstPipeGroup+core, w.tracks, name)
		w.sort("thread_sort_index", firstPipeGroup+core, w.tracks, row)
	}
}

func (w *pipeWriter) sort(kind string, group, track, index int) {
	w.events = append(w.events, chromeEvent{Name: kind, Phase: "M", Group: group, Track: track, Args: map[string]any{"sort_index": index}})
}

// add leaves a gap after the slice, or chrome://tracing would give it the arrows of the next.
func (w *pipeWriter) add(core, row int, name, category string, start, end float64, args map[string]any) {
	for len(w.cores) <= core {
		w.addCore()
	}
	w.events = append(w.events, chromeEvent{
		Name: name, Category: category, Phase: "X", Time: start, Duration: new(end - start - 1), Group: firstPipeGroup + core, Track: w.cores[core] + row, Args: args,
	})
}

func rowOf(call *placed) int { return 1 + slices.Index(pipeRows, call.Pipe) }

func (w *pipeWriter) addCall(launch *machine.Launch, core int, call *placed) {
	at, category := &call.Origin, syncCategory
	name, args := describe(&call.Call)
	args["call"], args["issued"] = call.Order, at.issued
	if call.Occupies() {
		category = "work"
	}
	if at.releaser != nil {
		args["after_call"] = at.releaser.Order
	}
	if at.start > at.ready {
		args["waited_steps"] = (at.start - at.ready) / stepTime
	}
	if at.stuck {
		name, args["stuck"] = "still waiting: "+name, true
	}
	var stack []uint32
	for _, pos := range at.logged.Origin {
		stack = append(stack, uint32(pos))
	}
	if place := launch.Module.Lines.Innermost(stack...); place.Line > 0 {
		args["source"] = fmt.Sprintf("%s:%d", place.File, place.Line)
		name += fmt.Sprintf(" (%s:%d)", path.Base(place.File), place.Line)
	}
	w.add(core, rowOf(call), name, category, at.start, at.end, args)
	if at.releaser != nil {
		w.arrows++
		w.addArrowEnd(core, at.releaser, "s", "")
		w.addArrowEnd(core, call, "f", "e")
	}
}

// addArrowEnd has its slice's start and category, by which Chromium's DevTools pair the two.
func (w *pipeWriter) addArrowEnd(core int, call *placed, phase, binding string) {
	w.events = append(w.events, chromeEvent{
		Name: "order", Category: syncCategory, Phase: phase, ID: w.arrows, Binding: binding,
		Time: call.Origin.start, Group: firstPipeGroup + core, Track: w.cores[core] + rowOf(call),
	})
}
