package wasmrt

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
)

func newTestDevice(t *testing.T, config Config) *Device {
	t.Helper()
	d, err := New(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := d.Close(true); err != nil {
			t.Error(err)
		}
	})
	return d
}

func TestBuffersAreZeroAlignedAndApart(t *testing.T) {
	const limit = 4 << 20
	d := newTestDevice(t, Config{MemoryLimit: limit})
	random := rand.New(rand.NewPCG(1, 2))
	var live []*machine.Allocation
	var used uint64
	for range 6000 {
		size := 1 + random.Uint64N(1<<random.UintN(19))
		allocation, err := d.Allocate(size, "", report.Location{})
		if (err == nil) != (used+size <= limit) {
			t.Fatalf("%d bytes with %d in use: %v", size, used, err)
		}
		if err == nil {
			content := d.bytes(allocation.Address, allocation.Size)
			if allocation.Address%bufferAlignment != 0 || bytes.Count(content, []byte{0}) != len(content) {
				t.Fatalf("%+v is misaligned or not zero", allocation)
			}
			// A plain run lets a kernel write past the end.
			copy(d.bytes(allocation.Address, allocation.Size+grain), bytes.Repeat([]byte{1}, len(content)+grain))
			live, used = append(live, allocation), used+size
		}
		if err != nil || random.IntN(5) < 2 {
			i := random.IntN(len(live))
			freed := live[i]
			live, used = slices.Delete(live, i, i+1), used-freed.Size
			if slices.Contains(d.bytes(freed.Address, freed.Size), 0) {
				t.Fatalf("%+v was overwritten", freed)
			}
			d.Free(freed, Call{})
			if buffer, _ := d.Find(freed.Address.Add(freed.Size)); buffer.Allocation != freed || !buffer.Freed {
				t.Fatalf("%+v is forgotten at once", freed)
			}
		}
	}
}

func TestFreedAddressesMakeRoomForTheLargestBuffer(t *testing.T) {
	d := newTestDevice(t, Config{MemoryLimit: WindowMemory})
	for _, size := range []uint64{1 << 20, WindowMemory, 1 << 30, WindowMemory} {
		allocation, err := d.Allocate(size, "", report.Location{})
		if err != nil {
			t.Fatal(err)
		}
		d.Free(allocation, Call{})
	}
	for _, size := range []uint64{WindowMemory + 1, 1 << 32, 1<<64 - 1} {
		if _, err := d.Allocate(size, "", report.Location{}); err == nil {
			t.Errorf("%d bytes fit", size)
		}
	}
}
