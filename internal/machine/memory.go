package machine

// The layout of addresses. Host pointers are below DeviceBase, so a pointer on
// the wrong side can be told from its value.
const (
	DeviceBase = 1 << 31
	// EngineSize is the part of the mapping that lies before the device's
	// bytes. Lowered code keeps its own state there. A kernel's access has it
	// as a static offset, and so cannot reach it.
	EngineSize = 1 << 30
	// GuardSize is left unallocated at each end of device memory, so that a
	// vector access with one valid lane stays within the mapping.
	GuardSize = 64 << 10
)

// Memory is the device's address space: one mapping, committed as it is touched.
type Memory struct {
	// Base is the address of the device's first byte: DeviceBase, or 0 under a
	// foreign module.
	Base uint32
	// Mapping is EngineSize bytes and then the device's, at most 2 GiB. Its
	// length is a multiple of 64 KiB.
	Mapping []byte
}

// Bytes is the device's memory from Base on.
func (m *Memory) Bytes() []byte { return m.Mapping[EngineSize:] }

// Slice gives a range of device memory, or false if it is not all inside.
func (m *Memory) Slice(address uint32, size uint64) ([]byte, bool) {
	bytes, start := m.Bytes(), uint64(address-m.Base)
	if size > uint64(len(bytes)) || start > uint64(len(bytes))-size {
		return nil, false
	}
	return bytes[start : start+size], true
}
