package cc

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/debuginfo"
)

// dependencies is what the -M flags ask for.
type dependencies struct {
	wanted, withSystem, phony bool
	file                      string
	targets                   []string
}

var makeEscapes = strings.NewReplacer(" ", `\ `, "#", `\#`, "$", "$$")

func (c *commandLine) askForDependencies(name, value string) {
	d := &c.deps
	switch name {
	case "-M", "-MM":
		c.action = max(c.action, listDependencies)
		fallthrough
	case "-MD", "-MMD":
		d.wanted, d.withSystem = true, !strings.HasPrefix(name, "-MM")
	case "-MP":
		d.phony = true
	case "-MF":
		d.file = value
	case "-MT":
		d.targets = append(d.targets, value)
	case "-MQ":
		d.targets = append(d.targets, makeEscapes.Replace(value))
	}
}

// rule writes for make what a target depends on.
func (d dependencies) rule(target, source string, headers []string) string {
	targets := d.targets
	if len(targets) == 0 {
		targets = []string{makeEscapes.Replace(target)}
	}
	headers = slices.DeleteFunc(slices.Clone(headers), func(name string) bool { return !d.withSystem && !debuginfo.IsUserFile(name) })
	rule, phony := strings.Join(targets, " ")+": "+makeEscapes.Replace(source), ""
	for _, header := range headers {
		rule += " \\\n  " + makeEscapes.Replace(header)
		if d.phony {
			phony += makeEscapes.Replace(header) + ":\n"
		}
	}
	return rule + "\n" + phony
}

func withEnding(name, ending string) string {
	return strings.TrimSuffix(name, filepath.Ext(name)) + ending
}
