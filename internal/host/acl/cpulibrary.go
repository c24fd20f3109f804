package acl

import (
	"encoding/binary"
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// testSettings is the variable of that name in simtbox/hybrid/tiling.h.
type testSettings struct{ Given, TilingKey, SystemWorkspace uint64 }

const testSettingsName = "__simt_test_settings"

// cpuLibrary is what a program has told tikicpulib.h.
type cpuLibrary struct {
	settings testSettings
	// mode is a KernelMode, or nil until one is set or missed.
	mode *uint64
}

const vectorMode = 2

func (t *Thread) setKernelMode(a arguments) *failure {
	t.cpuLibrary.mode = new(a[0])
	return nil
}

func (t *Thread) setTilingKey(a arguments) *failure {
	t.cpuLibrary.settings.Given, t.cpuLibrary.settings.TilingKey = 1, a[0]
	return nil
}

func (t *Thread) setSystemWorkspace(a arguments) *failure {
	t.cpuLibrary.settings.SystemWorkspace = a[0]
	return nil
}

func (t *Thread) beginTestLaunch(arguments) *failure {
	switch c := &t.cpuLibrary; {
	case c.mode == nil:
		const message = "ICPU_RUN_KF comes before SetKernelMode, so simtbox runs it in AIV_MODE; the vendor's default is MIX_MODE, with two vector cores for each block"
		t.device.Report(Finding(report.Portability, say.F(message), t.stack()))
		c.mode = new(uint64(vectorMode))
	case *c.mode != vectorMode:
		return unsupported("needs cube cores in any KernelMode but AIV_MODE")
	}
	t.cpuLibrary.settings.Given = 1
	if t.require(needsContext) != nil {
		return t.useDefaultContext()
	}
	return nil
}

func (t *Thread) endTestLaunch(a arguments) *failure {
	t.subject, a[1] = subject{name: "ICPU_RUN_KF"}, ^uint64(0)
	return t.synchronizeStream(t.current.streams[0], a)
}

// passTestSettings tells a module, if its kernels ask.
func (t *Thread) passTestSettings(module *machine.Module) {
	if t.cpuLibrary.settings.Given == 0 {
		return
	}
	bytes, _ := binary.Append(nil, binary.LittleEndian, t.cpuLibrary.settings) // its size is fixed
	isTheVariable := func(o hostabi.Object) bool {
		return o.Name == testSettingsName && o.Space == hostabi.SpaceGlobal && int(o.Size) == len(bytes)
	}
	if i := slices.IndexFunc(module.Description.Objects, isTheVariable); i >= 0 {
		t.device.Write(module.Addresses[i], bytes, t.call())
	}
}
