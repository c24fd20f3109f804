package wasi

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/debuginfo"
	"github.com/simtbox/simtbox/internal/host/acl"
	"github.com/simtbox/simtbox/internal/report"
)

// idleTicks is how long a program runs without an ACL call before the device
// gets turns. It is counted in fuel, so that a seeded run stays repeatable.
const idleTicks = 64

// errStopped unwinds the program, once its outcome is set.
var errStopped = errors.New("the program was stopped")

// guest is a running program. It is the acl.Host of its one thread.
type guest struct {
	Config
	ctx     context.Context
	program *instrumented
	lines   *debuginfo.Table
	runtime *acl.Runtime
	thread  *acl.Thread

	module       api.Module
	memory       *memory
	stackPointer api.MutableGlobal
	globals      [addedGlobals]api.MutableGlobal

	// stack is that of the latest import's call.
	stack   stack
	offsets map[experimental.ProgramCounter]uint32
	// ticks counts from the latest ACL call.
	ticks int
	// race is waiting for a tick to give it its stack.
	race      func([]report.Location) report.Finding
	callbacks callbacks
	outcome   *outcome
	// asking is set during ask.
	asking bool
	// flushing lets a stopped program write out its buffer.
	flushing bool
}

// outcome is how a program ended. It is empty after a fault, which is reported.
type outcome struct {
	exitCode *int
	failure  error
}

func (g *guest) run() (exitCode *int, err error) {
	top := g.stackPointer.Get()
	_, err = g.module.ExportedFunction("_start").Call(context.Background())
	g.end(err)
	g.stopCallbacks()
	if g.outcome.exitCode != nil {
		g.runtime.Finish()
	} else {
		g.flushing = true
		g.stackPointer.Set(top)
		g.globals[fuelGlobal].Set(quantum)
		_, _ = g.module.ExportedFunction(hostabi.HostExportFlush).Call(context.Background()) // its memory may be in ruins
	}
	return g.outcome.exitCode, g.outcome.failure
}

func (g *guest) report(kind report.Kind, message string, s stack, notes ...report.Note) {
	g.Device.Report(acl.Finding(kind, message, g.userFrames(s), notes...))
}

// stop ends the program from within an import.
func (g *guest) stop(finding report.Finding) {
	g.Device.Report(finding)
	g.outcome = &outcome{}
	panic(errStopped)
}

func (g *guest) stopIfEnded() {
	switch {
	case g.flushing:
	case g.outcome != nil:
		panic(errStopped)
	case g.ctx.Err() != nil:
		g.stop(acl.StillRunning(g.Stack()))
	}
}

// invoke calls an export from within an import. If that ends the program, it
// stops when the import is done.
func (g *guest) invoke(name string, params ...uint64) (result uint64) {
	if g.outcome != nil || g.ctx.Err() != nil {
		return 0
	}
	outer := slices.Clone(g.stack)
	results, err := g.module.ExportedFunction(name).Call(context.Background(), params...)
	if err != nil {
		g.end(err)
	}
	if g.stack = outer; len(results) == 0 {
		return 0
	}
	return results[0]
}

// ask calls a function of the C library's on behalf of an ACL call, which may hold the runtime's lock.
func (g *guest) ask(name string, params ...uint64) uint64 {
	g.asking = true
	defer func() { g.asking = false }()
	return g.invoke(name, params...)
}

func (g *guest) call(values []uint64) {
	const longestName = 64
	nameAt, frameAt := uint64(uint32(values[0])), uint64(uint32(values[1]))
	if !g.Contains(nameAt, longestName) || !g.Contains(frameAt, hostabi.HostFrameSize) {
		g.stop(acl.Finding(report.Trap, "an ACL call's arguments are outside the host's memory", g.Stack()))
	}
	name, _, _ := bytes.Cut(g.memory.bytes[nameAt:][:longestName], []byte{0})
	frame := hostabi.DecodeHostFrame(g.memory.bytes[frameAt:])
	switch string(name) {
	case "refuse":
		message := make([]byte, min(frame.Size, 1024))
		if g.Contains(frame.Data, uint64(len(message))) {
			g.Read(frame.Data, message)
		}
		g.stop(acl.Finding(report.Trap, string(message), g.Stack()))
	case "noMemory":
		g.memory.refused(frame.Values[0])
		return
	default:
		if g.asking || g.flushing {
			g.stop(acl.Finding(report.Trap, "the program's own malloc or free makes an ACL call, which the sandbox does not support", g.Stack()))
		}
		values[0] = uint64(g.thread.Call(string(name), frame))
	}
	if g.outcome == nil && g.ctx.Err() != nil && g.Device.Interrupted() {
		// The kernel's own finding says where the time went.
		g.outcome = &outcome{}
	}
	g.stopIfEnded()
	g.ticks = 0
	g.globals[fuelGlobal].Set(quantum)
	g.updateWatch()
}

func (g *guest) tick(values []uint64) {
	values[0] = quantum
	switch g.ticks++; {
	case g.flushing:
		panic(errStopped)
	case g.race != nil:
		g.Device.Report(g.race(g.Stack()))
		g.race = nil
		g.updateWatch()
	case g.InCallback() && g.inUserCode():
		g.pass()
	case !g.InCallback() && g.ticks >= idleTicks && g.Device.WaitsForHost() && g.inUserCode():
		g.pass()
	}
}

func (g *guest) watch(values []uint64) {
	if !g.asking && !g.flushing {
		g.race = g.runtime.Access(uint64(uint32(values[0])), uint64(uint32(values[1])), uint32(values[2]) != 0)
	}
	if values[0] = 0; g.race != nil {
		values[0] = 1
	}
}

func (g *guest) updateWatch() {
	if !g.program.watches {
		return
	}
	set := func(start, size int, span acl.Span) {
		if span.End > 0 {
			span.Start -= widestAccess
		}
		g.globals[start].Set(span.Start)
		g.globals[size].Set(span.End - span.Start)
	}
	loads, stores := g.runtime.Watched()
	set(loadStartGlobal, loadSizeGlobal, loads)
	set(storeStartGlobal, storeSizeGlobal, stores)
}

func (g *guest) Contains(address, size uint64) bool {
	end := uint64(len(g.memory.bytes))
	return address >= nullRange && address <= end && size <= end-address
}

func (g *guest) Read(address uint64, into []byte)  { copy(into, g.memory.mapping[address:]) }
func (g *guest) Write(address uint64, from []byte) { copy(g.memory.mapping[address:], from) }

func (g *guest) Pin(size uint64) (address uint64, bytes []byte, err error) {
	if size <= g.memory.limit {
		g.memory.quietly(func() { address = g.ask(hostabi.HostExportAllocate, size) })
	}
	if !g.Contains(address, size) {
		return 0, nil, errors.New(g.memory.shortage(fmt.Sprintf("%d bytes", size)))
	}
	return address, g.memory.bytes[address : address+size], nil
}

func (g *guest) Unpin(address uint64, _ []byte) { g.ask(hostabi.HostExportFree, address) }

func (g *guest) Print(text []byte) {
	if g.ask(hostabi.HostExportFlush); g.Stdout != nil {
		_, _ = g.Stdout.Write(text) // a closed pipe is no fault of the kernel's
	}
}
