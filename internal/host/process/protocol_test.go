package process

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"time"

	"github.com/simtbox/simtbox/internal/confine"
	"github.com/simtbox/simtbox/internal/host/tape"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/toolchain/toolchaintest"
	"github.com/simtbox/simtbox/wasmrt"
)

// script is all that a program sends: its requests, and its answers to orders.
type script []byte

func (s script) numbers(values ...uint64) script {
	s, _ = binary.Append(s[:len(s):len(s)], binary.LittleEndian, values)
	return s
}

func (s script) request(name string, flags uint64, data string, values ...uint64) script {
	s = append(s[:len(s):len(s)], append([]byte(name), make([]byte, nameSize-len(name))...)...)
	const dataAt = 1 << 20
	return append(s.numbers(append(values, make([]uint64, 10-len(values))...)...).numbers(dataAt, uint64(len(data)), flags), data...)
}

func (s script) call(name string, values ...uint64) script { return s.request(name, 0, "", values...) }

// scripted plays a script, and ignores its orders.
type scripted struct{ io.Reader }

func (scripted) Write(data []byte) (int, error) { return len(data), nil }
func (scripted) flush()                         {}

// play serves a script to its end.
func play(t *testing.T, kernels *ir.Module, sent script, seed *uint64) (findings []report.Finding, end ending) {
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
	defer cancel()
	collector := report.NewCollector(nil, nil)
	device, err := wasmrt.New(ctx, wasmrt.Config{Seed: seed, MemoryLimit: 1 << 20, Findings: collector.Add, MaxBlocks: 4})
	if err != nil {
		t.Fatal(err)
	}
	shared, err := newArena(1 << 20)
	if err != nil {
		t.Fatal(err)
	}
	defer shared.close()
	config := Config{Device: device, Kernels: kernels, Check: seed != nil, Tape: tape.New(true), OnWrite: func(string) {}}
	s := newServer(ctx, &Setup{Image: []byte("no executable"), Confined: true}, config, shared)
	// With that, nothing waits for the program's end. Its functions are never done, so the wait for one times out.
	s.stop()
	s.serveChannel(&channel{server: s, stream: scripted{bytes.NewReader(sent)}})
	select {
	case end = <-s.endings:
	default:
	}
	if _, err := s.conclude(end); errors.Join(err, device.Close(false)) != nil {
		t.Fatal(err)
	}
	return collector.Report(nil).Findings, end
}

func loadKernels(t testing.TB) *ir.Module {
	kernels, err := ir.Load(toolchaintest.Program(t, `extern "C" __global__ void k(int* p) { *p = 1; } int main() {}`).Kernels)
	if err != nil {
		t.Fatal(err)
	}
	return kernels
}

const (
	somewhere = 1 << 12
	pinnedAt  = 1 << 44
)

// started has a device, a kernel, a buffer and pinned memory.
var started = script{}.call("aclInit", 1).call("aclrtSetDevice").request("findKernel", 0, "k", 0, 0, somewhere).
	call("aclrtMalloc", somewhere, 64).call("aclrtMallocHost", somewhere, 64).numbers(pinnedAt)

func TestRequestsThatBreakTheProtocolEndTheProgram(t *testing.T) {
	kernels := loadKernels(t)
	withStack := func(name string, depth uint64) script { return started.request(name, depth<<32, "") }
	for name, c := range map[string]struct {
		sent   script
		breaks bool
	}{
		"a launch that is sent ahead":     {started.request("launch", flagUnanswered, "12345678", 1, 1, 1, 1, 1, 1, 1), false},
		"another call that is sent ahead": {started.request("aclrtMallocHost", flagUnanswered, "", somewhere, 64), true},
		"a stack that is too deep":        {withStack("aclFinalize", maxDepth+1), true},
		"a file's name":                   {withStack("aclrtFree", 1).numbers(somewhere, 0, 0, 0), false},
		"a file's name without end":       {withStack("aclrtFree", 1).numbers(somewhere, 0, 1<<62), true},
	} {
		if _, end := play(t, kernels, c.sent, nil); (end.fault != nil) != c.breaks {
			t.Errorf("%s: the ending is %+v", name, end)
		}
	}
}

func TestPinnedMemoryCannotBeMappedTwiceAtOneAddress(t *testing.T) {
	findings, _ := play(t, loadKernels(t), started.call("aclrtMallocHost", somewhere, 64).numbers(pinnedAt).call("aclrtFreeHost", pinnedAt), nil)
	if len(findings) != 1 || findings[0].Kind != report.Limit {
		t.Errorf("%+v", findings)
	}
}

// FuzzProtocol sends anything at all, after a start that gives it something to misuse.
func FuzzProtocol(f *testing.F) {
	kernels := loadKernels(f)
	const buffer = machine.DeviceBase + machine.GuardSize + 512
	for _, seed := range []script{
		script{}.request("launch", flagUnanswered, string(script{}.numbers(buffer)), 1, 1, 1, 1, 1, 1, 1).call("aclrtSynchronizeDevice"),
		script{}.call("aclrtMemcpyAsync", pinnedAt, 64, buffer, 64, 2).call("access", pinnedAt, 4, 1).call("aclrtFreeHost", pinnedAt),
		script{}.call("aclrtMemcpy2d", buffer, 16, somewhere, 16, 8, 2, 1).numbers(1, 2, 3),
		script{}.call("aclrtMemcpy", somewhere, 8, 2*somewhere, 8).numbers(1),
		script{}.call("aclrtMallocHost", somewhere, 9000).numbers(pinnedAt-8).call("aclrtMemset", pinnedAt, 64, 1, 64),
		script{}.call("reading", 5, uint64(tape.Random)).call("reading", 5, 99).call("thread").call("noMemory", 1).call("noThread"),
		script{}.request("wrote", 0, "file").request("refusedPath", 0, "file").request("refusedCall", 0, "system"),
		script{}.request("signal", 2<<32, "", 11, buffer).numbers(somewhere, 2*somewhere, 0, 0, 0),
		script{}.call("aclrtLaunchHostFunc", 0, 1).call("nextCallback", somewhere),
		script{}.call("handOver", buffer).call("noChannel", 12).call("exit", 300),
	} {
		f.Add([]byte(seed), false)
		f.Add([]byte(seed), true)
	}
	f.Fuzz(func(t *testing.T, sent []byte, seeded bool) {
		var seed *uint64
		if seeded {
			seed = new(uint64(1))
		}
		play(t, kernels, append(started.numbers(), sent...), seed)
	})
}

func testRing(t *testing.T) *ring {
	bell, theirs, err := confine.SocketPair()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = bell.Close() })
	_ = theirs.Close() // so no wait lasts
	return newRing(make([]byte, ringMemory), bell, new(atomic.Bool))
}

func TestRingGivesEachByteOnceAcrossItsEnd(t *testing.T) {
	r, random := testRing(t), rand.New(rand.NewPCG(1, 2))
	for sent := uint64(0); sent < 3*ringSize; {
		want := make([]byte, 1+random.IntN(ringSize))
		for i := range want {
			want[i] = byte(random.Uint32())
			r.toDevice[(sent+uint64(i))%ringSize] = want[i]
		}
		sent = r.head.program.written.Add(uint64(len(want)))
		got := make([]byte, len(want))
		if _, err := io.ReadFull(r, got); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("up to byte %d: %v", sent, err)
		}
	}
	if _, err := r.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("after the program's end: %v", err)
	}
}

// FuzzRing gives the program's counts any values between two uses.
func FuzzRing(f *testing.F) {
	f.Add(uint64(5), uint64(0), uint64(3), uint64(9), uint32(100))
	f.Add(uint64(ringSize+1), uint64(0), uint64(0), uint64(1<<63), uint32(ringSize))
	f.Fuzz(func(t *testing.T, written, taken, writtenLater, takenLater uint64, size uint32) {
		r, data := testRing(t), make([]byte, 1+size%(2*ringSize))
		for _, counts := range [][2]uint64{{written, taken}, {writtenLater, takenLater}} {
			r.head.program.written.Store(counts[0])
			r.head.program.taken.Store(counts[1])
			before := r.taken
			if n, _ := r.Read(data); n > 0 && (counts[0]-before > ringSize && !r.closed || r.taken != before+uint64(n)) {
				t.Errorf("it read %d bytes at %d, with the program at %d", n, before, counts[0])
			}
			if n, _ := r.Write(data); n > ringSize {
				t.Errorf("it wrote %d bytes to a program that took none meanwhile", n)
			}
		}
	})
}
