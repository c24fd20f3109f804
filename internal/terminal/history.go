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
	indent := 13
	if r.Hybrid {
		title = fmt.Sprintf("block %s in launch %d, %s, with thread %s of its SIMT functions", Index(r.Block), r.Launch, Safe(r.Kernel), Index(h.Thread))
		indent += len("MTE2  ")
	}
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
		margin := s.paint(faint, fmt.Sprintf("%7d", m.Step))
		if r.Hybrid {
			margin += fmt.Sprintf("  %-4s", m.Pipe)
		}
		fmt.Fprintf(&out, "%s  %s%s\n", margin, s.place(report.Location{File: m.File, Line: m.Line}), quoteLine(text))
		for _, event := range m.Events {
			fmt.Fprintf(&out, "%*s%s\n", indent, "", s.paint(cyan, Safe(event)))
		}
		for _, mark := range m.Marks {
			fmt.Fprintf(&out, "%*s%s %s\n", indent, "", s.paint(red, string(mark.Kind)+":"), SafeLines(mark.Message))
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
	e, who := h.Ending, "The thread"
	if h.Recording.Hybrid {
		who = "The block"
	}
	if h.Next != nil {
		return fmt.Sprintf("%s goes on; see more with --from %d.", who, *h.Next)
	} else if e == nil {
		return who + " was still under way when the run ended."
	}
	at := report.Location{File: e.File, Line: e.Line}.Place()
	text := map[replay.Reason]string{
		replay.Finished: who + " finished",
		replay.Left:     who + " left at the condition at " + at,
		replay.Faulted:  who + " ended the launch with a fault at " + at,
		replay.Stopped:  who + " was still under way when the launch ended",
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
	if caller := t.CalledFrom.Location().Place(); caller != "" {
		who += ", called from " + Safe(caller)
	}
	if t.Host == "" {
		who = "thread " + Index(t.ThreadIndex)
		switch {
		case t.Work == replay.SIMTFunction:
			who += fmt.Sprintf(" of %s on pipe %s", Safe(t.Function), t.Pipe)
		case t.Pipe != "":
			who = fmt.Sprintf("%s on pipe %s", Safe(t.Work.Noun(t.Function).Message), t.Pipe)
		}
		who += fmt.Sprintf(" of block %s in launch %d, %s, at step %d", Index(t.Block), t.Launch, Safe(t.Kernel), t.Step)
	}
	return fmt.Sprintf("%s%s = %s was last written by %s\n", s.place(report.Location{File: t.File, Line: t.Line}), Safe(element), t.Value, who)
}
