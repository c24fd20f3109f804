package acl

import (
	"bytes"
	"os"
	"slices"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
	"github.com/simtbox/simtbox/wasmrt"
)

// A mirror is a buffer of GmAlloc. It has a copy in the host's process, at the same address, which counts between
// launches. So the device's memory stays out of the program's reach, and a checker sees each change.

// mirrorStretch is how much of a mirror is compared at once.
const mirrorStretch = 64 << 10

// pagesOf gives the host's addresses for a mirror.
func pagesOf(mirror *machine.Allocation) (start, end uint64) {
	page := uint64(os.Getpagesize())
	return uint64(mirror.Address), uint64(mirror.Address) + (max(mirror.Size, 1)+page-1)/page*page
}

func (t *Thread) putPages(address uint64, mirror *machine.Allocation) *failure {
	start, end := pagesOf(mirror)
	return t.putWords(address, uint32(start), uint32(start>>32), uint32(end), uint32(end>>32))
}

// allocateMirror takes (result, size).
func (t *Thread) allocateMirror(a arguments) *failure {
	if failed := t.result(a[0]); failed != nil {
		return failed
	}
	mirror, err := t.device.AllocateAligned(a[1], uint64(os.Getpagesize()), "", t.where())
	if err != nil {
		return fail(memoryAllocation, "fails: %v", err).as(report.Limit)
	}
	// The vendor's library gives zeros too, and tests count on them.
	t.device.Copy(wasmrt.Copy{
		Transfer: machine.Transfer{To: mirror.Address, ToDevice: true, Size: mirror.Size}, Rows: 1, Move: func(uint64, []byte, []byte) {},
	}, t.call())
	t.mirrors = append(t.mirrors, mirror)
	t.hasMirrors.Store(true)
	return t.putPages(a[0], mirror)
}

// freeMirror takes (pointer, result).
func (t *Thread) freeMirror(a arguments) *failure {
	buffer, found := t.device.Find(machine.Address(a[0]))
	i := slices.Index(t.mirrors, buffer.Allocation)
	switch {
	case found && buffer.Freed:
		return doubleFree(buffer.Size, buffer.Where, buffer.FreedAt)
	case i < 0:
		return misuse(runtimeParamInvalid, "is given %#x, which GmAlloc did not give", a[0])
	case uint64(buffer.Address) != a[0]:
		return notTheStart(int64(a[0])-int64(buffer.Address), buffer.Where)
	}
	t.checkPastEnd(buffer.Allocation)
	t.mirrors = slices.Delete(t.mirrors, i, i+1)
	t.device.Free(buffer.Allocation, t.call())
	return t.putPages(a[1], buffer.Allocation)
}

// refuseMirror keeps the ACL's calls from the device's copy, which is out of date.
func (t *Thread) refuseMirror(buffer wasmrt.Buffer) *failure {
	if slices.Contains(t.mirrors, buffer.Allocation) {
		return fail(notSupported, "is given memory from GmAlloc, which only the host's own code, kernels and GmFree can use").as(report.Unsupported)
	}
	return nil
}

// checkPastEnd looks at the rest of a mirror's last page. Beyond that, the host faults.
func (t *Thread) checkPastEnd(mirror *machine.Allocation) {
	start, end := pagesOf(mirror)
	rest := make([]byte, end-start-mirror.Size)
	if len(rest) == 0 {
		return
	}
	t.host.Read(start+mirror.Size, rest)
	if i := slices.IndexFunc(rest, func(b byte) bool { return b != 0 }); i >= 0 {
		message := say.F("before this call, the host has written byte %d, past the end of %s", mirror.Size+uint64(i), describe(mirror.Size, mirror.Where))
		t.device.Report(Finding(report.OutOfBounds, message, t.stack(), noteAt("allocated here", mirror.Where)...))
		t.host.Write(start+mirror.Size, make([]byte, len(rest)))
	}
}

// eachDifference compares the two copies of each mirror. Leaving equal stretches alone
// lets a checker remember what kernels stored there, and keeps unused workspaces out of memory.
func (t *Thread) eachDifference(mend func(address machine.Address, hosts, devices []byte)) {
	stage := make([]byte, mirrorStretch)
	for _, mirror := range t.mirrors {
		address := mirror.Address
		for devices := range slices.Chunk(t.device.Peek(mirror), mirrorStretch) {
			hosts := stage[:len(devices)]
			if t.host.Read(uint64(address), hosts); !bytes.Equal(hosts, devices) {
				mend(address, hosts, devices)
			}
			address = address.Add(mirrorStretch)
		}
	}
}

func (t *Thread) uploadMirrors() {
	for _, mirror := range t.mirrors {
		t.checkPastEnd(mirror)
	}
	t.eachDifference(func(address machine.Address, hosts, _ []byte) {
		t.noteSent(hosts)
		t.device.Write(address, hosts, t.call())
	})
}

// downloadMirrors waits for a launch, and shows the host what it wrote.
func (t *Thread) downloadMirrors(s *stream) *failure {
	failed := t.wait(s.Wait, noTimeout, streamSyncTimeout)
	t.eachDifference(func(address machine.Address, _, devices []byte) { t.host.Write(uint64(address), devices) })
	return failed
}

// badMirrorAddress explains a fault of the host's in or beside a buffer of a program that uses GmAlloc.
func badMirrorAddress(address uint64, buffer wasmrt.Buffer) *failure {
	switch {
	case buffer.Freed:
		return useAfterFree("the host code uses", buffer.Size, buffer.Where, buffer.FreedAt)
	case address-uint64(buffer.Address) >= buffer.Size:
		return overrun("the host code accesses", int64(address)-int64(buffer.Address), 1, buffer.Size, buffer.Where)
	}
	return nil
}
