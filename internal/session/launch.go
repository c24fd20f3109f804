package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/simtbox/simtbox/internal/data/arguments"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
	"github.com/simtbox/simtbox/wasmrt"
)

// Call is one launch of a kernel, with no host code.
type Call struct {
	Kernel string
	Grid   machine.Dim3
	// Block is all zeros if none was given, as for a hybrid kernel.
	Block     machine.Dim3
	DynShared uint64
	// NoBlock tells a block that was left out from one of no threads.
	NoBlock bool
	Args    []arguments.Argument
}

// Launch runs one kernel on a fresh device, and gives its buffers as they are
// afterwards. A mistake in the call is a *arguments.Error.
func Launch(ctx context.Context, module *ir.Module, call Call, options Options) (*report.Report, []*arguments.Buffer, error) {
	kernel, err := FindKernel(module, call.Kernel)
	if err != nil {
		return nil, nil, err
	}
	if call.Block, err = blockOf(kernel, call); err != nil {
		return nil, nil, err
	}
	room := wasmrt.MemoryLimit(options.DeviceMemory)
	short := module.ShortAddresses && room > wasmrt.WindowMemory
	if short {
		room = wasmrt.WindowMemory
	}
	target := arguments.Target{Description: module.Description, Kernel: &kernel.Kernel, Foreign: module.Foreign, Room: room}
	bound, err := arguments.Bind(target, call.Args)
	if _, tooLarge := errors.AsType[*arguments.TooLargeError](err); tooLarge {
		message := fmt.Sprintf("%v, whose limit is %d bytes", err, room)
		if short {
			message = fmt.Sprintf("%v: %v", err, wasmrt.ErrShortAddresses)
		}
		return report.New(report.Finding{Kind: report.Limit, Severity: report.Error, Text: say.English(message)}), nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	s, err := start(ctx, options, module.Foreign)
	if err != nil {
		return nil, nil, err
	}
	launch := machine.Launch{Kernel: kernel, Grid: call.Grid, Block: call.Block, DynShared: call.DynShared, Params: bound.Params}
	allocations, err := s.upload(module, &launch, bound)
	if err != nil {
		s.noRoom(err)
		r, err := s.finish(nil, false, nil)
		return r, nil, err
	}
	stream := s.device.NewStream()
	// Whatever keeps the launch from starting or ending has been reported.
	started := stream.Launch(launch, report.Location{}) == nil
	completed := started && stream.Wait(wasmrt.Forever) == nil
	// After a wait that was cut short, the checker would take a free for a race.
	if completed {
		for i, allocation := range allocations {
			s.device.Read(allocation.Address, bound.Buffers[i].Data, wasmrt.Call{Name: "read " + allocation.Name})
			s.device.Free(allocation, wasmrt.Call{Name: "free " + allocation.Name})
		}
	}
	r, err := s.finish(nil, completed, nil)
	if started && !completed {
		return r, nil, err // the inputs must not pass for results
	}
	return r, bound.Buffers, err
}

func blockOf(kernel *ir.Kernel, call Call) (machine.Dim3, error) {
	given := call.Block
	switch isGiven := given != (machine.Dim3{}); {
	case kernel.Hybrid && isGiven:
		return given, &arguments.Error{Field: "block", Message: fmt.Sprintf(
			"%s is a hybrid kernel, which starts its own threads with asc_vf_call; give it a grid and no block", kernel.Name)}
	case kernel.Hybrid:
		return machine.Dim3{1, 1, 1}, nil
	case call.NoBlock:
		return given, &arguments.Error{Field: "block", Message: fmt.Sprintf("%s is a pure SIMT kernel, which needs a block of threads as well as a grid", kernel.Name)}
	}
	return given, nil
}

// upload puts the module and the buffers on the device.
func (s *session) upload(module *ir.Module, launch *machine.Launch, bound *arguments.Bound) ([]*machine.Allocation, error) {
	var err error
	if launch.Module, err = s.device.Load(module); err != nil {
		return nil, err
	}
	allocations := make([]*machine.Allocation, len(bound.Buffers))
	for i, buffer := range bound.Buffers {
		if allocations[i], err = s.device.Allocate(uint64(len(buffer.Data)), nameInFindings(buffer), report.Location{}); err != nil {
			return nil, fmt.Errorf("buffer %s: %w", buffer.Name, err)
		}
		s.device.Write(allocations[i].Address, buffer.Data, wasmrt.Call{Name: "write " + buffer.Name})
		if err := bound.Place(i, uint64(allocations[i].Address)); err != nil {
			return nil, err
		}
	}
	return allocations, nil
}

// nameInFindings spares a message from speaking of "byte 8 of 0".
func nameInFindings(buffer *arguments.Buffer) string {
	if _, err := strconv.Atoi(buffer.Name); err == nil {
		return "arg" + buffer.Name
	}
	return buffer.Name
}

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
