package machine

import (
	"bytes"
	"runtime"
	"sync/atomic"

	"github.com/simtbox/simtbox/internal/say"
)

// Address is what a kernel's pointer holds. It may lie anywhere, on the device or not.
type Address uint64

// Add gives the address n bytes later.
func (a Address) Add(n uint64) Address { return a + Address(n) }

// Sub gives the bytes from start to the address. If the address is the lower,
// that is a huge number, so one comparison tests both ends of a range.
func (a Address) Sub(start Address) uint64 { return uint64(a - start) }

// The layout of addresses. No host pointer lies between DeviceBase and
// DeviceEnd, so a pointer on the wrong side can be told from its value.
const (
	DeviceBase = 1 << 31
	// DeviceEnd is below 341 GiB, where Linux on arm64 puts a program if addresses have 39 bits.
	DeviceEnd = 320 << 30
	// WindowSize is the start of device memory that compiled code can reach. It
	// holds all shared memory, stacks and module data, and the buffers that fit.
	WindowSize = 2 << 30
	// FarBase is where the other buffers lie. No 32-bit index into an array of
	// numbers or vectors leads from the window to there.
	FarBase = 144 << 30
	// EngineSize is the part of the mapping that lies before the window.
	// Lowered code keeps its own state there. A kernel's access has it as a
	// static offset, and so cannot reach it.
	EngineSize = 1 << 30
	// GuardSize is left unallocated at each end of the window, so that a vector
	// access with one valid lane stays within the mapping.
	GuardSize = 64 << 10
)

// IsDeviceAddress tells a device pointer from a host pointer by its value alone.
func IsDeviceAddress(address Address) bool {
	// macOS puts a program and its stack right after the window.
	if runtime.GOOS == "darwin" && address >= DeviceBase+WindowSize && address < FarBase {
		return false
	}
	return address >= DeviceBase && address < DeviceEnd
}

// Region is a mapped range of device addresses.
type Region struct {
	Base  Address
	Bytes []byte
}

// Slice gives a range of the region, or false if it is not all inside.
func (r Region) Slice(address Address, size uint64) ([]byte, bool) {
	start, length := address.Sub(r.Base), uint64(len(r.Bytes))
	if size > length || start > length-size {
		return nil, false
	}
	return r.Bytes[start : start+size], true
}

// Memory is the device's address space. It is committed as it is touched.
type Memory struct {
	// Base is the address of the window's first byte: DeviceBase, or 0 under a
	// foreign module.
	Base Address
	// Mapping is EngineSize bytes and then the window, of at most WindowSize.
	// Its length is a multiple of 64 KiB.
	Mapping []byte

	// Own hides a part of the window, in a view that WithOwn has made.
	Own Region

	far atomic.Pointer[[]byte]
}

// WithOwn gives a view of the memory in which one range has other bytes.
func (m *Memory) WithOwn(own Region) *Memory {
	view := &Memory{Base: m.Base, Mapping: m.Mapping, Own: own}
	view.far.Store(m.far.Load())
	return view
}

// Window is the memory from Base on.
func (m *Memory) Window() Region { return Region{m.Base, m.Mapping[EngineSize:]} }

// Far is the memory from FarBase on, which is empty until a buffer needs it.
func (m *Memory) Far() Region {
	if mapping := m.far.Load(); mapping != nil {
		return Region{FarBase, *mapping}
	}
	return Region{Base: FarBase}
}

// SetFar gives Far its bytes. Kernels may be running meanwhile.
func (m *Memory) SetFar(mapping []byte) { m.far.Store(&mapping) }

// RegionOf gives the only region that could hold an address.
func (m *Memory) RegionOf(address Address) Region {
	if address >= FarBase {
		return m.Far()
	}
	if address.Sub(m.Own.Base) < uint64(len(m.Own.Bytes)) {
		return m.Own
	}
	return m.Window()
}

// Slice gives a range of device memory, or false if it is not all inside.
func (m *Memory) Slice(address Address, size uint64) ([]byte, bool) {
	return m.RegionOf(address).Slice(address, size)
}

// CString reads at most limit bytes of a C string, or gives false for an address outside device memory.
func (m *Memory) CString(address Address, limit uint64) (string, bool) {
	region := m.RegionOf(address)
	start, length := address.Sub(region.Base), uint64(len(region.Bytes))
	if start >= length {
		return "", false
	}
	text, _, _ := bytes.Cut(region.Bytes[start:min(start+limit, length)], []byte{0})
	return string(text), true
}

// The names of objects that have none in the source.
const (
	// ModuleMemory is the linear memory of a module from another compiler.
	ModuleMemory  say.Phrase = "the module's memory"
	CoreState     say.Phrase = "the core's state"
	StringLiteral say.Phrase = "a string literal"
	InitialiserOf say.Phrase = "the initialiser of %s"
)

// ObjectName translates those names, and leaves the user's as they are.
func ObjectName(name string) say.Text {
	if text := say.Library(name, InitialiserOf); text.Chinese != "" {
		return text
	}
	return say.Name(name)
}
