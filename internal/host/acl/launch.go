package acl

import (
	"encoding/binary"
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// maxModule bounds a kernel module that a program carries.
const maxModule = 1 << 30

type kernel struct {
	*ir.Kernel
	module *machine.Module
}

// modulePlace is a module's address in the host. A library that is loaded after
// another has gone can have the same, but not after the same number of unloads.
type modulePlace struct{ address, unloads uint64 }

// findKernel takes a symbol as its data, and (module, size, result, unloads). It stores
// the kernel's number and how many parameters it has.
func (t *Thread) findKernel(a arguments) *failure {
	t.subject = subject{isLaunch: true}
	symbol, failed := t.data()
	if failed != nil {
		return failed
	}
	module, failed := t.module(modulePlace{a[0], a[3]}, a[1])
	if failed != nil {
		return failed
	}
	i := slices.IndexFunc(module.Kernels, func(k *ir.Kernel) bool { return k.Export == string(symbol) })
	if i < 0 {
		return fail(runtimeParamInvalid, "names the kernel %s, which was not compiled for the device", symbol).as(report.InvalidLaunch)
	}
	found := module.Kernels[i]
	number := slices.IndexFunc(t.kernels, func(k kernel) bool { return k.Kernel == found }) + 1
	if number == 0 {
		t.kernels = append(t.kernels, kernel{found, module})
		number = len(t.kernels)
	}
	return t.put(a[2], 8, uint64(number)|uint64(len(found.Params))<<32)
}

// module loads a module on its first use. The run's own, if it has one, stands for all.
func (t *Thread) module(place modulePlace, size uint64) (*machine.Module, *failure) {
	if t.config.Kernels != nil {
		place = modulePlace{}
	}
	if loaded, ok := t.modules[place]; ok {
		return loaded, nil
	}
	module, failed := t.decodeModule(place.address, size)
	if failed != nil {
		return nil, failed.as(report.InvalidLaunch)
	}
	loaded, err := t.device.Load(module)
	if err != nil {
		return nil, fail(memoryAllocation, "fails: %v", err).as(report.Limit)
	}
	t.modules[place] = loaded
	return loaded, nil
}

func (t *Thread) decodeModule(address, size uint64) (*ir.Module, *failure) {
	if t.config.Kernels != nil {
		return t.config.Kernels, nil
	}
	if size == 0 || size > maxModule {
		return nil, fail(runtimeParamInvalid, "finds no device code in the program")
	}
	encoded, failed := t.read("the device code", address, size)
	if failed != nil {
		return nil, failed
	}
	module, err := ir.Load(encoded)
	if err == nil && module.Foreign {
		err = say.Error("simtbox did not compile it")
	}
	if err != nil {
		return nil, fail(runtimeParamInvalid, "cannot load the program's device code: %v", err)
	}
	return module, nil
}

func (t *Thread) kernel(number uint64) (*kernel, *failure) {
	if number-1 >= uint64(len(t.kernels)) {
		t.subject = subject{isLaunch: true}
		return nil, fail(runtimeParamInvalid, "names a function that is not a kernel").as(report.InvalidLaunch)
	}
	return &t.kernels[number-1], nil
}

// symbol gives the mangled name of a kernel.
func (t *Thread) symbol(name string) string {
	if i := slices.IndexFunc(t.kernels, func(k kernel) bool { return k.Name == name }); i >= 0 {
		return t.kernels[i].Export
	}
	return name
}

// parameterSizes takes (kernel, result).
func (t *Thread) parameterSizes(a arguments) *failure {
	k, failed := t.kernel(a[0])
	if failed != nil {
		return failed
	}
	var sizes []byte
	for _, param := range k.Params {
		sizes = binary.LittleEndian.AppendUint32(sizes, param.Size)
	}
	return t.putBytes(a[1], sizes)
}

// launch takes the packed arguments as its data, and (kernel, grid, block, shared, stream).
func (t *Thread) launch(a arguments) *failure {
	k, failed := t.kernel(a[0])
	if failed != nil {
		return failed
	}
	t.subject = subject{k.Name, true}
	s, params, failed := t.launchOperands(k, a[8])
	if failed != nil {
		if failed.kind == report.APIMisuse {
			failed.kind = report.InvalidLaunch
		}
		return failed
	}
	dim3 := func(first int) machine.Dim3 {
		return machine.Dim3{uint32(a[first]), uint32(a[first+1]), uint32(a[first+2])}
	}
	launch := machine.Launch{
		Module: k.module, Kernel: k.Kernel, Grid: dim3(1), Block: dim3(4), DynShared: a[7],
		Params: params, MayBeUnset: t.config.Check, ChipStack: t.inEffect[simtStack], ChipDivergenceStack: t.inEffect[divergenceStack],
	}
	t.passTestSettings(k.module)
	if len(t.mirrors) > 0 {
		t.uploadMirrors()
	}
	t.compareLaunch(k, a, params)
	var err error
	if t.unlocked(func() { err = s.Launch(launch, t.where()) }); err != nil {
		return fail(runtimeParamInvalid, "fails: %v", err)
	}
	if len(t.mirrors) > 0 {
		return t.downloadMirrors(s)
	}
	return nil
}

// compareLaunch leaves out structs, whose padding holds anything.
func (t *Thread) compareLaunch(k *kernel, a arguments, params [][]byte) {
	if !t.config.Tape.Compares() {
		return
	}
	shape, _ := binary.Append(nil, binary.LittleEndian, a[:9]) // its size is fixed
	t.noteSent(shape)
	for i, param := range k.Params {
		if param.Pass == hostabi.PassValue || param.Pass == hostabi.PassSigned {
			t.noteSent(params[i])
		}
	}
	t.config.Tape.Compare(t.sent.Load())
}

func (t *Thread) launchOperands(k *kernel, streamHandle uint64) (*stream, [][]byte, *failure) {
	if failed := t.require(needsContext); failed != nil {
		return nil, nil, failed
	}
	s, failed := t.openStream(streamHandle)
	if failed != nil {
		return nil, nil, failed
	}
	packed, failed := t.data()
	if failed != nil {
		return nil, nil, failed
	}
	params := make([][]byte, len(k.Params))
	for i, param := range k.Params {
		if uint64(len(packed)) < uint64(param.Size) {
			return nil, nil, misuse(invalidParam, "is given no argument for %s", param.Name)
		}
		params[i], packed = packed[:param.Size], packed[param.Size:]
	}
	return s, params, nil
}
