package terminal

import (
	"fmt"
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/tools/replay"
)

// History shows a thread's steps, each with its source line and what it did there.
func (s Style) History(h *replay.History, sources func(file string) ([]byte, error)) string {
	var out strings.Builder
	r := h.Recording
	title := fmt.Sprintf("thread %s of block %s in launch %d, %s", Index(h.Thread), Index(r.Block), r.Launch, Safe(r.Kernel))
	fmt.Fprintf(&out, "%s\n", s.paint(bold, title))
	lines := map[string][]string{}
	for _, m := range h.Moments {
		if lines[m.File] == nil {
			source, _ := sources(m.File) // without it, the function's name must do
			lines[m.File] = slices.AppendSeq([]string{}, strings.Lines(string(source)))
		}
		text := m.Function
		if m.Line >= 1 && m.Line <= len(lines[m.File]) {
			text = strings.TrimRight(lines[m.File][m.Line-1], "\r\n")
		}
		fmt.Fprintf(&out, "%s  %s%s\n", s.paint(faint, fmt.Sprintf("%7d", m.Step)), s.place(report.Location{File: m.File, Line: m.Line}), quoteLine(text))
		for _, event := range m.Events {
			fmt.Fprintf(&out, "%13s%s\n", "", s.paint(cyan, Safe(event)))
		}
		for _, mark := range m.Marks {
			fmt.Fprintf(&out, "%13s%s %s\n", "", s.paint(red, string(mark.Kind)+":"), SafeLines(mark.Message))
		}
	}
	return out.String() + s.paint(bold, Safe(ending(h))) + "\n"
}

// Unrepeatable is the line for a run that cannot be replayed faithfully, or nothing without a reason.
func (s Style) Unrepeatable(reason string) string {
	if reason == "" {
		return ""
	}
	return fmt.Sprintf("simtbox: %s this run cannot be replayed faithfully: %s\n", s.paint(bold, "note:"), Safe(reason))
}

func ending(h *replay.History) string {
	e := h.Ending
	if h.Next != nil {
		return fmt.Sprintf("The thread goes on; see more with --from %d.", *h.Next)
	} else if e == nil {
		return "The thread was still under way when the run ended."
	}
	at := report.Location{File: e.File, Line: e.Line}.Place()
	text := map[replay.Reason]string{
		replay.Finished: "The thread finished",
		replay.Left:     "The thread left at the condition at " + at,
		replay.Faulted:  "The thread ended the launch with a fault at " + at,
		replay.Stopped:  "The thread was still under way when the launch ended",
	}[e.Reason]
	if e.Idle && (e.Reason == replay.Left || e.Reason == replay.Finished) {
		text += ", without touching memory"
	}
	return text + "."
}

// Writer says what last wrote an element.
func (s Style) Writer(element string, t *replay.Touch) string {
	if t == nil {
		return fmt.Sprintf("Nothing has written %s.\n", Safe(element))
	}
	who := Safe(t.Host) + " on the host"
	if t.Pipe != "" {
		who = fmt.Sprintf("pipe %s of block %s in launch %d, %s", Safe(t.Pipe), Index(t.Block), t.Launch, Safe(t.Kernel))
	} else if t.Host == "" {
		who = fmt.Sprintf("thread %s of block %s in launch %d, %s, at step %d", Index(t.ThreadIndex), Index(t.Block), t.Launch, Safe(t.Kernel), t.Step)
	}
	return fmt.Sprintf("%s%s = %s was last written by %s\n", s.place(report.Location{File: t.File, Line: t.Line}), Safe(element), t.Value, who)
}
