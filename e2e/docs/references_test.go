package docs

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/e2e/e2etest"
	"github.com/simtbox/simtbox/hostabi"
)

func matches(pattern, text string) (groups []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		groups = append(groups, match[1])
	}
	return groups
}

func manualPage(t *testing.T, name string) string {
	return e2etest.Read(t, e2etest.Root(), "docs", name)
}

func TestLinks(t *testing.T) {
	eachPage(t, func(t *testing.T, p page) {
		for _, link := range e2etest.RelativeLinks(e2etest.Read(t, p.path)) {
			file, anchor, _ := strings.Cut(link, "#")
			path := filepath.Join(filepath.Dir(p.path), file)
			if file == "" {
				path = p.path
			}
			if _, err := os.Stat(path); err != nil {
				t.Errorf("the link to %s leads nowhere", link)
			} else if anchor != "" && !slices.Contains(anchors(e2etest.Read(t, path)), anchor) {
				t.Errorf("%s has no such heading", link)
			}
		}
	})
}

func anchors(text string) (anchors []string) {
	for _, heading := range matches(`(?m)^#+ (.*)$`, text) {
		words := regexp.MustCompile(`[^\pL\d _-]`).ReplaceAllString(strings.ToLower(heading), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

func TestReadmeListsEveryPage(t *testing.T) {
	readme := e2etest.Read(t, e2etest.Root(), "README.md")
	eachPage(t, func(t *testing.T, p page) {
		if name := filepath.Base(p.path); name != "README.md" && !strings.Contains(readme, name+")") {
			t.Errorf("README.md has no link to %s", name)
		}
	})
}

func flagsOf(t *testing.T, command string) []string {
	result := e2etest.Run(t, "", command, "--help")
	if result.Status != 0 {
		t.Errorf("simtbox %s --help: %v", command, result)
	}
	return matches(`(?m)^ +(?:-\w, )?(--[a-z-]+)`, result.Stdout)
}

// Commands that install or serve are not run from the pages, but they must exist.
func TestCommandsThatAreNotRun(t *testing.T) {
	targets := matches(`(?m)^([a-z0-9-]+):`, e2etest.Read(t, e2etest.Root(), "Makefile"))
	eachPage(t, func(t *testing.T, p page) {
		for _, target := range matches("(?m)(?:^|`)make ([a-z0-9-]+)(?:$|`| +#| [A-Z]+=)", p.text) {
			if !slices.Contains(targets, target) {
				t.Errorf("there is no `make %s`", target)
			}
		}
		for _, b := range p.blocks() {
			for _, line := range matches(`(?m)^(?:bin/)?simtbox ([a-z][^#|\n]*)`, strings.ReplaceAll(b.text, "\\\n", "")) {
				if command, _, _ := strings.Cut(line, " "); b.language == "sh" && command != "cc" {
					flags := flagsOf(t, command)
					for _, flag := range matches(` (--[a-z-]+)`, line) {
						if !slices.Contains(flags, flag) {
							t.Errorf("simtbox %s has no flag %s", command, flag)
						}
					}
				}
			}
		}
	})
}

func TestEveryCommandAndFlagIsDocumented(t *testing.T) {
	reference := manualPage(t, "commands.md")
	var manual strings.Builder
	pages, _ := filepath.Glob(filepath.Join(e2etest.Root(), "docs", "*.md"))
	for _, path := range pages {
		manual.WriteString(e2etest.Read(t, path))
	}
	documented := matches(`(--[a-z-]+)`, manual.String())
	commands := matches(`(?m)^  ([a-z]+)  +[A-Z]`, e2etest.Run(t, "", "--help").Stdout)
	if len(commands) < 10 {
		t.Fatalf("--help lists only %v", commands)
	}
	for _, command := range commands {
		if !strings.Contains(reference, "`simtbox "+command) {
			t.Errorf("commands.md lacks simtbox %s", command)
		}
		for _, flag := range flagsOf(t, command) {
			if !slices.Contains(documented, flag) {
				t.Errorf("no page has %s of simtbox %s", flag, command)
			}
		}
	}
}

func TestEveryKernelImportIsDocumented(t *testing.T) {
	text := manualPage(t, "kernel-modules.md")
	typeNames := strings.NewReplacer("i", "i32 ", "l", "i64 ", "f", "f32 ", "d", "f64 ", "p", "ptr ")
	for _, info := range hostabi.Imports() {
		var params []string
		for i, name := range strings.Fields(strings.ReplaceAll(info.Operands, ",", "")) {
			params = append(params, typeNames.Replace(info.Params[i:i+1])+name)
		}
		signature := info.Name + "(" + strings.Join(params, ", ") + ")"
		if info.Result != "" {
			signature += " -> " + strings.TrimSpace(typeNames.Replace(info.Result))
		}
		if !strings.Contains(text, "`"+signature+"`") {
			t.Errorf("kernel-modules.md lacks | `%s` | %s |", signature, info.Meaning)
		}
	}
}
