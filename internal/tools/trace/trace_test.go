package trace

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/pipes"
	"github.com/simtbox/simtbox/internal/report"
)

// play tells the observer of a copy, and of a launch whose blocks end one by one on two cores.
func play(observer machine.Observer, blocks uint32) {
	observer.Allocated(&machine.Allocation{Size: 4096})
	upload := &machine.Task{Name: "aclrtMemcpy", Where: report.Location{File: "a.asc", Line: 7}}
	called := machine.Now()
	observer.TaskStarted(upload)
	observer.Transferring(upload, machine.Transfer{Size: 4096, ToDevice: true})
	observer.TaskEnded(upload)
	observer.HostCalled(upload.Name, called, func() report.Location { return upload.Where })

	task := &machine.Task{Name: "scale", Stream: 1}
	launch := &machine.Launch{Kernel: &ir.Kernel{Kernel: hostabi.Kernel{Name: "scale"}}, Grid: machine.Dim3{blocks, 1, 1}}
	observer.TaskStarted(task)
	observer.LaunchStarted(task, launch)
	start := machine.Now()
	for block := range int64(blocks) {
		observer.BlocksRan(launch, int(block%2), uint64(block), 1, start+block*1000, start+block*1000+1500)
	}
	observer.LaunchEnded(task, launch, &report.Launch{})
	observer.TaskEnded(task)
}

func chromeEvents(t *testing.T, recorder *Recorder) []chromeEvent {
	t.Helper()
	var file bytes.Buffer
	if err := recorder.WriteChrome(&file); err != nil {
		t.Fatal(err)
	}
	var parsed struct{ TraceEvents []chromeEvent }
	if err := json.Unmarshal(file.Bytes(), &parsed); err != nil {
		t.Fatal(err)
	}
	return parsed.TraceEvents
}

func TestFileHasCallsStreamsAndCores(t *testing.T) {
	recorder := NewRecorder()
	play(recorder, 3)
	trackNames, trackOf := map[int]any{}, map[string]any{}
	for _, event := range chromeEvents(t, recorder) {
		switch {
		case event.Name == "thread_name":
			trackNames[event.Track] = event.Args["name"]
		case event.Phase == "X":
			trackOf[event.Category+" "+event.Name] = trackNames[event.Track]
		}
		if event.Category == "copy" && (event.Args["bytes"] != 4096.0 || event.Args["source"] != "a.asc:7") {
			t.Errorf("the copy has %v", event.Args)
		}
	}
	for slice, want := range map[string]string{
		"copy aclrtMemcpy": "main", "launch scale": "stream 1",
		"blocks scale: block 0": "core 0", "blocks scale: block 1": "core 1", "blocks scale: block 2": "core 0",
	} {
		if trackOf[slice] != want {
			t.Errorf("%s is on track %v, want %s", slice, trackOf[slice], want)
		}
	}
}

func TestFileIsBoundedAndLosesNoBlock(t *testing.T) {
	const blocks = 2 * maxSpans
	recorder := NewRecorder()
	play(recorder, blocks)
	spans, counted, busyUntil := 0, 0.0, map[int]float64{}
	for _, event := range chromeEvents(t, recorder) {
		if event.Category != "blocks" {
			continue
		}
		if event.Time+1e-6 < busyUntil[event.Track] {
			t.Fatalf("%s overlaps the slice before it", event.Name)
		}
		spans, counted, busyUntil[event.Track] = spans+1, counted+event.Args["count"].(float64), event.Time+*event.Duration
	}
	if spans > maxSpans || counted != blocks {
		t.Errorf("%d spans hold %v blocks", spans, counted)
	}
}

func TestFileCountsWhatItLeavesOut(t *testing.T) {
	recorder := NewRecorder()
	for range maxTasks + 3 {
		recorder.Allocated(&machine.Allocation{Size: 1})
	}
	for range maxTasks + 2 {
		recorder.keep(Task{})
	}
	recorder.tasks, recorder.memory = nil, nil // writing them would only take time
	var file strings.Builder
	if err := recorder.WriteChrome(&file); err != nil || !strings.Contains(file.String(), `"omitted_memory_samples":3,"omitted_pipe_blocks":0,"omitted_tasks":2`) {
		t.Errorf("got %s, %v", &file, err)
	}
}

func TestFileKeepsATaskThatWasCutShort(t *testing.T) {
	recorder := NewRecorder()
	recorder.TaskStarted(&machine.Task{Name: "endless", Stream: 1})
	recorder.Closed(false)
	if events := chromeEvents(t, recorder); events[len(events)-1].Name != "endless" {
		t.Errorf("got %+v", events)
	}
}

func TestStreamNeitherFloodsNorWaits(t *testing.T) {
	const blocks = 65535
	var events []Event
	played := make(chan struct{})
	stream := NewStream(func(event Event) {
		<-played
		events = append(events, event)
	})
	play(stream, blocks)
	close(played)
	stream.Closed(true)

	var spans, tasks, launches int
	var counted, done uint64
	for _, event := range events {
		switch event := event.(type) {
		case Launch:
			launches++
		case Tasks:
			tasks += len(event.Tasks)
		case Blocks:
			if launches == 0 {
				t.Error("blocks came before their launch")
			}
			for _, span := range event.Spans {
				spans, counted = spans+1, counted+span.Count
			}
			done = event.Done
		}
	}
	if spans > 2*spansPerLaunch || counted != blocks || done != blocks || tasks != 2 || launches != 1 {
		t.Errorf("%d spans hold %d blocks; done %d; %d tasks, %d launches", spans, counted, done, tasks, launches)
	}
}

func TestStreamCountsTheBlocksOfLaunchesThatItLeavesOut(t *testing.T) {
	const launches = 3000
	var announced int
	var last Cores
	played := make(chan struct{})
	stream := NewStream(func(event Event) {
		<-played
		switch event := event.(type) {
		case Launch:
			announced++
		case Cores:
			last = event
		}
	})
	for range launches {
		play(stream, 3)
	}
	close(played)
	stream.Closed(true)
	if !slices.Equal(last.Blocks, []uint64{2 * launches, launches}) || !last.Final || last.OmittedLaunches == 0 || announced+last.OmittedLaunches != launches {
		t.Errorf("%d launches are announced, and the totals are %+v", announced, last)
	}
}

func TestLaunchesBeyondTheRoomForPipesAreCounted(t *testing.T) {
	recorder, kept := NewRecorder(), 0
	for range 300 {
		launch := &machine.Launch{Kernel: &ir.Kernel{Kernel: hostabi.Kernel{Hybrid: true}}, Grid: machine.Dim3{1, 1, 1}}
		recorder.LaunchStarted(&machine.Task{}, launch)
		if journal, ok := launch.Journal.(*pipes.Journal); ok {
			journal.Blocks[0].Calls = make([]pipes.Logged, 199)
			kept++
		}
		recorder.LaunchEnded(nil, launch, nil)
	}
	events := chromeEvents(t, recorder)
	if last := events[len(events)-1]; kept != 248 || last.Name != "cut: 52 more launches are not shown" {
		t.Errorf("%d launches are kept, and the last event is %+v", kept, last)
	}
}
