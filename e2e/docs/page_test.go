// Package docs holds the manual to the product: it runs the commands in the
// pages, and checks their links and flags. docs/release.md has the conventions.
package docs

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/e2e/e2etest"
)

type page struct{ path, text string }

func eachPage(t *testing.T, test func(*testing.T, page)) {
	readmes, _ := filepath.Glob(filepath.Join(e2etest.Root(), "*.md"))
	manual, _ := filepath.Glob(filepath.Join(e2etest.Root(), "docs", "*.md"))
	if len(readmes) == 0 || len(manual) == 0 {
		t.Fatal("found no pages")
	}
	for _, path := range append(readmes, manual...) {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".md"), func(t *testing.T) {
			t.Parallel()
			test(t, page{path, e2etest.Read(t, path)})
		})
	}
}

// block is fenced code. One with a file is an input of later commands.
type block struct{ language, file, text string }

var fenced = regexp.MustCompile("(?ms)^```(\\w*)(?: file=(\\S+))?\n(.*?)^```$")

func (p page) blocks() (blocks []block) {
	for _, match := range fenced.FindAllStringSubmatch(p.text, -1) {
		blocks = append(blocks, block{match[1], match[2], match[3]})
	}
	return blocks
}

// step is a command of a console block, and the output that is shown for it.
type step struct {
	command string
	output  []string
}

var hereDocument = regexp.MustCompile(`[^<]<<-? ?'?([A-Z]+)\b`)

func (b block) steps() (steps []step) {
	var terminator string
	for line := range strings.SplitSeq(strings.TrimSuffix(b.text, "\n"), "\n") {
		last := len(steps) - 1
		switch command, isCommand := strings.CutPrefix(line, "$ "); {
		case terminator != "":
			steps[last].command += "\n" + line
			if line == terminator {
				terminator = ""
			}
			continue
		case last >= 0 && strings.HasSuffix(steps[last].command, `\`):
			steps[last].command += "\n" + line
		case isCommand || last < 0:
			steps = append(steps, step{command: command})
		default:
			steps[last].output = append(steps[last].output, line)
			continue
		}
		if match := hereDocument.FindStringSubmatch(line); match != nil {
			terminator = match[1]
		}
	}
	return steps
}
