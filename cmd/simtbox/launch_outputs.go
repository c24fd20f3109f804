package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/data/arguments"
	"github.com/simtbox/simtbox/internal/data/formats"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/terminal"
)

// bufferFiles are the --out flags of a launch.
type bufferFiles []bufferFile

type bufferFile struct {
	destination
	buffer string
	format formats.Format
}

func (all *bufferFiles) add(text string) error {
	name, path, ok := strings.Cut(text, "=")
	if !ok || name == "" {
		return errors.New("want a buffer's name and a file, such as z=z.npy")
	}
	ending := path
	if path == standardOutput {
		ending = ".csv"
	}
	format, err := formats.OfFile(ending)
	*all = append(*all, bufferFile{destination{"--out", path}, name, format})
	return err
}

func (all bufferFiles) destinations() (destinations []destination) {
	for _, file := range all {
		destinations = append(destinations, file.destination)
	}
	return destinations
}

// resolve checks that each names a buffer, and spells it as the results will.
func (all bufferFiles) resolve(kernel *ir.Kernel, args []arguments.Argument) error {
	names := arguments.Names(&kernel.Kernel, args)
	for i, file := range all {
		if index, ok := arguments.FindParam(&kernel.Kernel, file.buffer); ok {
			all[i].buffer = kernel.Params[index].Name
		}
		if !slices.Contains(names, all[i].buffer) {
			return usagef("--out: %q is not a buffer; this launch has %s", file.buffer, listOrNone(names))
		}
	}
	return nil
}

func listOrNone(names []string) string {
	if len(names) == 0 {
		return "none"
	}
	return strings.Join(names, ", ")
}

// save shows each buffer in a line, and writes those that were asked for.
func (all bufferFiles) save(results []*arguments.Buffer) error {
	var failures []error
	for _, buffer := range results {
		fmt.Fprintln(os.Stderr, terminal.Safe(buffer.Preview()))
		for _, file := range all {
			if file.buffer == buffer.Name {
				failures = append(failures, file.writeBytes(file.format.Write(&buffer.Array)))
			}
		}
	}
	return errors.Join(failures...)
}
