package acl

import (
	"encoding/binary"
	"errors"
	"maps"
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/wasmrt"
)

func allCalls() []string {
	return slices.Concat(slices.Sorted(maps.Keys(actions)), slices.Sorted(maps.Keys(immediate)))
}

func TestEveryCallOfTheRuntimeIsDefined(t *testing.T) {
	source, err := os.ReadFile("../../toolchain/runtime/acl.cpp")
	if err != nil {
		t.Fatal(err)
	}
	forwarded := regexp.MustCompile(`(?m)^aclError (\w+)\(`).FindAllSubmatch(source, -1)
	for _, match := range forwarded {
		if !slices.Contains(allCalls(), string(match[1])) {
			t.Errorf("%s is missing", match[1])
		}
	}
	if len(forwarded) < 50 {
		t.Errorf("only %d calls were found", len(forwarded))
	}
}

// flatHost is 64 KiB of memory, whose upper half is for pinning.
type flatHost struct {
	memory [1 << 16]byte
	pinned uint64
}

func (h *flatHost) contains(address, size uint64) bool {
	return address < 1<<16 && size <= 1<<16-address
}
func (h *flatHost) Read(address uint64, into []byte)  { copy(into, h.memory[min(address, 1<<16):]) }
func (h *flatHost) Write(address uint64, from []byte) { copy(h.memory[min(address, 1<<16):], from) }
func (*flatHost) Revoke(uint64, []byte)               {}
func (*flatHost) Unpin(uint64, []byte)                {}
func (*flatHost) Print([]byte)                        {}
func (*flatHost) Callback(_, _ uint64) func() bool    { return func() bool { return true } }
func (*flatHost) Overrun(_, _ uint64) (_, _ uint64)   { return 0, 0 }
func (*flatHost) InCallback() bool                    { return false }
func (*flatHost) Stack() []report.Location            { return nil }

func (h *flatHost) Pin(size uint64) (uint64, []byte, error) {
	address := 1<<15 + h.pinned
	if !h.contains(address, size) {
		return 0, nil, errors.New("no room")
	}
	h.pinned += size
	return address, h.memory[address : address+size], nil
}

// FuzzCalls makes any calls with any arguments, as a sandboxed program can.
func FuzzCalls(f *testing.F) {
	names := allCalls()
	for i := range names {
		for value := range byte(16) {
			f.Add([]byte{byte(i), value, 4, 8, value, 3, 1, 1, 0})
		}
	}
	f.Fuzz(func(t *testing.T, script []byte) {
		device, err := wasmrt.New(t.Context(), wasmrt.Config{Seed: new(uint64(1)), MemoryLimit: 1 << 20})
		if err != nil {
			t.Fatal(err)
		}
		host := &flatHost{}
		thread := New(Config{Device: device, Check: true}).NewThread(host)
		call := func(name string, values ...uint64) (Code, uint64) {
			frame := Frame{Data: 8, Size: 2}
			copy(frame.Values[:], values)
			copy(host.memory[8:], "{}")
			return thread.Call(name, frame), binary.LittleEndian.Uint64(host.memory[64:])
		}
		call("aclInit", 1)
		call("aclrtSetDevice", 0)
		_, buffer := call("aclrtMalloc", 64, 100)
		if code, _ := call("aclrtMallocHost", 64, 100); code != success {
			t.Fatalf("aclrtMallocHost gives %d", code)
		}
		values := [16]uint64{0, 1, 2, 3, 64, 100, 1 << 15, 1<<16 - 1, buffer, buffer + 99, buffer - 1, machine.DeviceBase, 1<<32 - 1, 1 << 32, 1 << 63, 1<<64 - 1}
		for step := range slices.Chunk(script, 9) {
			var arguments []uint64
			for _, choice := range step[1:] {
				arguments = append(arguments, values[choice%16])
			}
			call(names[int(step[0])%len(names)], arguments...)
		}
		if err := device.Close(true); err != nil {
			t.Fatal(err)
		}
	})
}
