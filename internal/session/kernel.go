package session

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/simtbox/simtbox/internal/data/arguments"
	"github.com/simtbox/simtbox/internal/ir"
)

// FindKernel takes a name as C++ writes it, with or without its namespaces, or
// an export's name. The error is a *arguments.Error.
func FindKernel(module *ir.Module, name string) (*ir.Kernel, error) {
	compact := func(text string) string { return strings.ReplaceAll(text, " ", "") }
	for _, matches := range []func(*ir.Kernel) bool{
		func(k *ir.Kernel) bool { return compact(k.Name) == compact(name) },
		func(k *ir.Kernel) bool { return k.Export == name },
		func(k *ir.Kernel) bool { return strings.HasSuffix(compact(k.Name), "::"+compact(name)) },
	} {
		var found []*ir.Kernel
		for _, kernel := range module.Kernels {
			if matches(kernel) {
				found = append(found, kernel)
			}
		}
		if len(found) == 1 {
			return found[0], nil
		} else if len(found) > 1 {
			symbols := listKernels(found, func(k *ir.Kernel) string {
				return k.Export + " for " + arguments.Prototype(module.Description, &k.Kernel)
			})
			return nil, &arguments.Error{Field: "kernel", Message: fmt.Sprintf("%q names several kernels; use %s", name, symbols)}
		}
	}
	known := listKernels(module.Kernels, func(k *ir.Kernel) string { return k.Name })
	return nil, &arguments.Error{Field: "kernel", Message: fmt.Sprintf("there is no kernel %q; the module has %s", name, cmp.Or(known, "none"))}
}

func listKernels(kernels []*ir.Kernel, describe func(*ir.Kernel) string) string {
	const longest = 20
	var names []string
	for _, kernel := range kernels[:min(len(kernels), longest)] {
		names = append(names, describe(kernel))
	}
	if len(kernels) > longest {
		names = append(names, fmt.Sprintf("and %d more", len(kernels)-longest))
	}
	return strings.Join(names, ", ")
}
