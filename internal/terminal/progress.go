package terminal

import (
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

const (
	progressDelay    = 500 * time.Millisecond
	progressInterval = 100 * time.Millisecond
	eraseLine        = "\r\x1b[K"
)

// Progress keeps one line on a terminal up to date during long launches.
type Progress struct {
	machine.NoObserver
	current atomic.Pointer[running]
	stop    func()

	mu       sync.Mutex
	screen   io.Writer
	columns  int
	language say.Language
	shown    bool
	// midLine tells that the program's output has left the cursor within a line.
	midLine bool
}

type running struct {
	launch *machine.Launch
	since  time.Time
	blocks atomic.Uint64
}

// NewProgress gives nil unless screen is a terminal. Call Stop after the run.
func NewProgress(screen io.Writer) *Progress {
	p := &Progress{screen: screen, columns: columns(screen), language: say.Locale()}
	if p.columns == 0 {
		return nil
	}
	stopping, stopped := make(chan struct{}), make(chan struct{})
	p.stop = sync.OnceFunc(func() { close(stopping); <-stopped })
	go func() {
		defer close(stopped)
		ticker := time.NewTicker(progressInterval)
		defer ticker.Stop()
		for {
			select {
			case now := <-ticker.C:
				p.show(p.current.Load().line(now, p.language))
			case <-stopping:
				p.show("")
				return
			}
		}
	}()
	return p
}

// Stop removes the line, and tells whether the program's output has left the cursor within one.
func (p *Progress) Stop() (midLine bool) {
	p.stop()
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.midLine
}

// LaunchStarted makes the launch the one that is shown.
func (p *Progress) LaunchStarted(_ *machine.Task, launch *machine.Launch) {
	p.current.Store(&running{launch: launch, since: time.Now()})
}

// BlocksRan counts finished blocks.
func (p *Progress) BlocksRan(launch *machine.Launch, _ int, _, count uint64, _, _ int64) {
	if r := p.current.Load(); r != nil && r.launch == launch {
		r.blocks.Add(count)
	}
}

// LaunchEnded stops showing the launch.
func (p *Progress) LaunchEnded(_ *machine.Task, launch *machine.Launch, _ *report.Launch) {
	if r := p.current.Load(); r != nil && r.launch == launch {
		p.current.CompareAndSwap(r, nil)
	}
}

func (r *running) line(now time.Time, language say.Language) string {
	if r == nil || now.Sub(r.since) < progressDelay {
		return ""
	}
	const barCells = 20
	total := r.launch.Grid.Count()
	done := min(r.blocks.Load(), total)
	filled := int(float64(done) / float64(total) * barCells)
	return language.F("[%s%s] %d/%d blocks, %.1fs, %s", strings.Repeat("=", filled), strings.Repeat(" ", barCells-filled),
		done, total, now.Sub(r.since).Seconds(), Safe(r.launch.Kernel.Name))
}

func (p *Progress) show(line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if line == "" || p.midLine {
		p.erase()
		return
	}
	// A line that wrapped could not be erased.
	runes := []rune(line)
	runes = runes[:min(len(runes), p.columns)]
	for cells(string(runes)) >= p.columns {
		runes = runes[:len(runes)-1]
	}
	_, _ = io.WriteString(p.screen, eraseLine+string(runes))
	p.shown = true
}

func (p *Progress) erase() {
	if p.shown {
		_, _ = io.WriteString(p.screen, eraseLine)
		p.shown = false
	}
}

// Share wraps a writer that may go to the same screen, so that its output never meets the line.
func (p *Progress) Share(w io.Writer) io.Writer {
	if columns(w) == 0 {
		return w
	}
	return sharedScreen{p, w}
}

type sharedScreen struct {
	progress *Progress
	w        io.Writer
}

func (s sharedScreen) Write(data []byte) (int, error) {
	p := s.progress
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
	if len(data) > 0 {
		p.midLine = data[len(data)-1] != '\n'
	}
	return s.w.Write(data)
}
