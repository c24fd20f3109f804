package acl

import (
	"cmp"
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/machine"
)

type part struct {
	name        string
	vectorCores uint64
}

// parts starts with the simulated one.
var parts = []part{{"Ascend950PR_9589", machine.Cores}, {"Ascend950PR_9579", 56}, {"Ascend950PR_9599", 72}}

const (
	l2Size = 128 << 20
	// totalMemoryAttribute has the simulator's limit, since programs size their buffers by it.
	totalMemoryAttribute = 301
)

// attributes are by aclrtDevAttr.
var attributes = map[uint32]uint64{
	1: 8, 101: parts[0].vectorCores / 2, 102: parts[0].vectorCores / 2,
	201: parts[0].vectorCores, 202: hostabi.WarpSize, 203: machine.MaxThreads, 204: machine.MaxShared,
	205: machine.DefaultMaxBlocks, 206: machine.DefaultMaxBlocks, 207: machine.DefaultMaxBlocks, 208: machine.DefaultMaxBlocks,
	209: machine.MaxThreads, 210: machine.MaxThreads, 211: machine.MaxThreads, 212: machine.MaxThreads,
	302: l2Size, 601: 3510,
	// The one device is the first of its board, server and pod, on a PCIe card, and not virtual.
	401: 0, 402: 0, 403: 0, 404: 0, 405: 0, 406: 0, 407: 0, 408: 0, 409: 3, 501: 0,
}

// coreMemories are by CoreMemType.
var coreMemories = []uint64{64 << 10, 64 << 10, 256 << 10, 512 << 10, l2Size, machine.UsableBuffer, 128 << 30, 4 << 10, 4 << 10}

func (t *Thread) getVersion(a arguments) *failure {
	return cmp.Or(t.put(a[0], 4, 1), t.put(a[1], 4, 17), t.put(a[2], 4, 0))
}

func (t *Thread) getSocName(a arguments) *failure { return t.putString(a[0], a[1], parts[0].name) }

func (t *Thread) getDeviceInfo(a arguments) *failure {
	if failed := checkDevice(a[0]); failed != nil {
		return failed.coded(runtimeParamInvalid)
	}
	value, known := attributes[uint32(a[1])]
	if a[1] == totalMemoryAttribute {
		_, value = t.device.Usage()
	} else if !known {
		return misuse(runtimeParamInvalid, "is given %d, which is no ACL_DEV_ATTR_ value", int32(a[1]))
	}
	return t.put(a[2], 8, value)
}

// capabilities has the attribute for each aclDeviceInfo.
var capabilities = []uint32{101, 201, 302}

func (t *Thread) getCapability(a arguments) *failure {
	if failed := checkDevice(a[0]); failed != nil {
		return failed.coded(invalidParam)
	}
	if a[1] >= uint64(len(capabilities)) {
		return misuse(invalidParam, "is given %d, which is no ACL_DEVICE_INFO_ value", int32(a[1]))
	}
	return t.put(a[2], 8, attributes[capabilities[a[1]]])
}

func (t *Thread) choosePart(arguments) *failure {
	name, failed := t.data()
	if failed != nil || t.part != nil {
		return failed
	}
	i := slices.IndexFunc(parts, func(p part) bool { return len(name) == 0 || p.name == string(name) })
	if i < 0 {
		return misuse(invalidParam, "is given the part %q; simtbox knows %s, %s and %s", name, parts[1].name, parts[0].name, parts[2].name)
	}
	t.part = &parts[i]
	return nil
}

func (t *Thread) getVectorCores(a arguments) *failure {
	return t.put(a[0], 4, cmp.Or(t.part, &parts[0]).vectorCores)
}

func (t *Thread) getCoreMemory(a arguments) *failure {
	if a[0] >= uint64(len(coreMemories)) {
		return misuse(invalidParam, "is given %d, which is no CoreMemType", int32(a[0]))
	}
	return t.put(a[1], 8, coreMemories[a[0]])
}
