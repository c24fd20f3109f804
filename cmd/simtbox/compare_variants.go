package main

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/session"
)

// choices are the parts of compare's command line that can be given once for each variant.
type choices struct {
	files, kernels         []string
	grids, blocks, threads []machine.Dim3
	ubufs                  []uint64
}

// variant is one launch of a comparison.
type variant struct {
	session.Call
	file                 string
	defines, assignments []string
	// label has what sets it apart, beyond its kernel and shape.
	label string
}

func (c *choices) addFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.Var(each(&c.grids, "X[,Y,Z]", dimensions(1)), "grid", "the number of blocks")
	flags.Var(each(&c.threads, "X[,Y,Z]", dimensions(1)), "threads", "in place of --grid: as many blocks as hold this many threads")
	flags.Var(each(&c.blocks, "X[,Y,Z]", dimensions(1)), "block", "the number of threads in a block; not for a hybrid kernel")
	flags.Var(each(&c.ubufs, "BYTES", parseCount), "ubuf", "dynamic shared memory for each block")
}

func (c *choices) variants(args, defines []string) ([]variant, error) {
	var assignments []string
	for i, arg := range args {
		switch {
		case i > 0 && isAssignment(arg):
			assignments = append(assignments, arg)
		case i == 0 || isSource(arg) || filepath.Ext(arg) == ".wasm":
			c.files = append(c.files, arg)
		default:
			c.kernels = append(c.kernels, arg)
		}
	}
	switch {
	case c.kernels == nil:
		return nil, usagef("compare needs a file and the name of a kernel, or else saved reports")
	case (c.grids == nil) == (c.threads == nil):
		return nil, usagef("compare needs either --grid or --threads")
	case c.threads != nil && c.blocks == nil:
		return nil, usagef("--threads needs --block")
	}
	macros, params := byName(defines), byName(assignments)
	count, err := c.count(append(macros, params...))
	if err != nil {
		return nil, err
	}
	variants := make([]variant, count)
	for i := range variants {
		v := variant{file: pick(c.files, i), Call: session.Call{
			Kernel: pick(c.kernels, i), Grid: pick(c.grids, i), Block: pick(c.blocks, i), NoBlock: c.blocks == nil, DynShared: pick(c.ubufs, i),
		}}
		if c.threads != nil {
			for axis, threads := range pick(c.threads, i) {
				extent := uint64(max(v.Block[axis], 1))
				v.Grid[axis] = uint32((uint64(threads) + extent - 1) / extent)
			}
		}
		var own []string
		take := func(groups [][]string) (picked []string) {
			for _, group := range groups {
				if picked = append(picked, pick(group, i)); len(group) > 1 {
					own = append(own, group[i])
				}
			}
			return picked
		}
		take([][]string{c.files})
		v.defines, v.assignments = take(macros), take(params)
		v.label = strings.Join(own, " ")
		variants[i] = v
	}
	return variants, nil
}

// count gives the number of variants, on which all that is given several times must agree.
func (c *choices) count(named [][]string) (int, error) {
	names := []string{"a file", "a kernel", "--grid", "--threads", "--block", "--ubuf"}
	counts := []int{len(c.files), len(c.kernels), len(c.grids), len(c.threads), len(c.blocks), len(c.ubufs)}
	for _, group := range named {
		names, counts = append(names, nameOf(group[0])), append(counts, len(group))
	}
	most := slices.Max(counts)
	if most == 1 {
		return 0, usagef("there is nothing to compare; give a second kernel, --block, or value of a parameter")
	}
	if i := slices.IndexFunc(counts, func(n int) bool { return n > 1 && n < most }); i >= 0 {
		return 0, usagef("%s is given %d times and %s %d times; give each once, or once for each variant", names[slices.Index(counts, most)], most, names[i], counts[i])
	}
	return most, nil
}

// byName groups NAME=VALUE by NAME, in the order of the first of each.
func byName(assignments []string) (groups [][]string) {
	for _, assignment := range assignments {
		i := slices.IndexFunc(groups, func(group []string) bool { return nameOf(group[0]) == nameOf(assignment) })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], assignment)
	}
	return groups
}

func nameOf(assignment string) string {
	name, _, _ := strings.Cut(assignment, "=")
	return name
}

// pick gives a variant's own value, or the one for all, or zero.
func pick[T any](values []T, variant int) (value T) {
	if len(values) > 0 {
		value = values[min(variant, len(values)-1)]
	}
	return value
}
