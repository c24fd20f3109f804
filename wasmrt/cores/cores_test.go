package cores

import (
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/simtbox/simtbox/internal/debuginfo"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/machine/pages"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
	"github.com/simtbox/simtbox/internal/wasm/wasmtest"
)

const (
	windowSize = 64 << 20
	seatSize   = 512 << 10
	// counter is the address of the word that the kernels count in.
	counter = machine.GuardSize
)

// device lends scratch for a fixed number of blocks.
type device struct {
	seats    chan machine.Address
	mu       sync.Mutex
	findings []report.Finding
}

func (d *device) Scratch(uint32) (machine.Address, func(), error) {
	select {
	case seat := <-d.seats:
		return seat, func() { d.seats <- seat }, nil
	default:
		return 0, nil, errors.New("no room")
	}
}

func (*device) Print(_, _ machine.Address, _ uint32) say.Text  { return say.Text{} }
func (*device) Allocation(machine.Address) *machine.Allocation { return nil }

func (d *device) Report(finding report.Finding) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.findings = append(d.findings, finding)
}

// newLaunch has blocks of 4 threads, whose code may use $thread, $block, $grid and $counter.
func newLaunch(t *testing.T, body string, blocks uint32, seats int) *machine.Launch {
	t.Helper()
	module, err := ir.Load(wasmtest.Assemble(t, `(module
		(import "simt" "thread_idx" (func $thread_idx (param i32) (result i32)))
		(import "simt" "block_idx" (func $block_idx (param i32) (result i32)))
		(import "simt" "grid_dim" (func $grid_dim (param i32) (result i32)))
		(memory 1) (table 2 funcref)
		(func (export "k") (param $counter i32) (local $thread i32) (local $block i32) (local $grid i32)
			(local.set $thread (call $thread_idx (i32.const 0)))
			(local.set $block (call $block_idx (i32.const 0)))
			(local.set $grid (call $grid_dim (i32.const 0)))`+body+`))`))
	if err != nil {
		t.Fatal(err)
	}
	mapping, err := pages.Reserve(machine.EngineSize + windowSize)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = pages.Release(mapping) })
	services := &device{seats: make(chan machine.Address, seats)}
	for seat := range seats {
		services.seats <- machine.Address((seat + 1) * seatSize)
	}
	return &machine.Launch{
		Module: &machine.Module{Module: module, Lines: debuginfo.New(module.Binary)}, Kernel: module.Kernels[0],
		Grid: machine.Dim3{blocks, 1, 1}, Block: machine.Dim3{4, 1, 1}, Args: []uint64{counter},
		Memory: &machine.Memory{Mapping: mapping}, Device: services,
	}
}

func counted(launch *machine.Launch) uint32 {
	return binary.LittleEndian.Uint32(launch.Memory.Window().Bytes[counter:])
}

// executor runs a launch on a new pool of three processors.
type executor func(context.Context, *machine.Launch) *report.Finding

func eachExecutor(t *testing.T, test func(*testing.T, executor)) {
	for name, method := range map[string]func(*Pool, context.Context, *machine.Launch, machine.Observer) (*report.Finding, error){
		"compiled": (*Pool).Run, "interpreted": (*Pool).Interpret,
	} {
		t.Run(name, func(t *testing.T) {
			test(t, func(ctx context.Context, launch *machine.Launch) *report.Finding {
				t.Helper()
				pool := New(&Compiler{}, launch.Memory, 3)
				defer pool.Close()
				fault, err := method(pool, ctx, launch, machine.NoObserver{})
				if err != nil {
					t.Fatal(err)
				}
				return fault
			})
		})
	}
}

const addBlock = `(drop (i32.atomic.rmw.add (local.get $counter) (local.get $block)))`

func TestEveryBlockRunsOnceHoweverLittleRoomThereIs(t *testing.T) {
	eachExecutor(t, func(t *testing.T, run executor) {
		const blocks = 1000
		for _, seats := range []int{1, 2, machine.ResidentBlocks} {
			launch := newLaunch(t, addBlock, blocks, seats)
			if fault := run(t.Context(), launch); fault != nil || counted(launch) != 4*blocks*(blocks-1)/2 {
				t.Errorf("with %d seats the sum is %d, and the fault %+v", seats, counted(launch), fault)
			}
		}
		if fault := run(t.Context(), newLaunch(t, addBlock, blocks, 0)); fault == nil || fault.Kind != report.Limit {
			t.Errorf("with no seat the fault is %+v", fault)
		}
	})
}

const waitForAll = `
	(if (i32.eqz (local.get $thread)) (then
		(drop (i32.atomic.rmw.add (local.get $counter) (i32.const 1)))
		(loop $again (br_if $again (i32.lt_u (i32.atomic.load (local.get $counter)) (local.get $grid))))))`

func TestAsManyBlocksAsTheChipHoldsCanWaitForEachOther(t *testing.T) {
	eachExecutor(t, func(t *testing.T, run executor) {
		launch := newLaunch(t, waitForAll, machine.ResidentBlocks, machine.ResidentBlocks)
		if fault := run(t.Context(), launch); fault != nil || counted(launch) != machine.ResidentBlocks {
			t.Errorf("%d blocks came, and the fault is %+v", counted(launch), fault)
		}
	})
}

func TestBothExecutorsWordAFaultAlike(t *testing.T) {
	// Each is 0 in thread 2, and in no lower one.
	const zero = `(i32.sub (i32.const 2) (local.get $thread))`
	const isZero = `(i32.eqz ` + zero + `)`
	for body, want := range map[string]string{
		`(if ` + isZero + ` (then unreachable))`:                                                                                             machine.Unreachable.Action.Say().Message,
		`(i32.store (local.get $counter) (i32.div_u (i32.const 1) ` + zero + `))`:                                                            machine.DivisionByZero.Action.Say().Message,
		`(i32.store (local.get $counter) (i32.div_s (i32.const 0x80000000) (i32.sub (i32.const 1) (i32.shl ` + isZero + ` (i32.const 1)))))`: machine.DivisionOverflow.Action.Say().Message,
		`(i32.store (local.get $counter) (i32.trunc_f32_s (f32.div (f32.const 1) (f32.convert_i32_s ` + zero + `))))`:                        machine.ConversionOverflow.Action.Say().Message,
		`(i32.store (i32.shl ` + isZero + ` (i32.const 30)) (i32.const 1))`:                                                                  "writes address 0x40000000, which is in no buffer",
		`(i32.atomic.store (i32.add (local.get $counter) ` + isZero + `) (i32.const 1))`:                                                     "accesses 4 bytes at address 0x10001",
	} {
		eachExecutor(t, func(t *testing.T, run executor) {
			fault := run(t.Context(), newLaunch(t, `(if (i32.eq (local.get $block) (i32.const 5)) (then `+body+`))`, 20, 3))
			if want := "thread (2,0,0) of block (5,0,0) " + want; fault == nil || !strings.HasPrefix(fault.Message, want) {
				t.Errorf("got %+v, want %q", fault, want)
			}
		})
	}
}

func TestTheEndOfTheContextStopsAnEndlessKernel(t *testing.T) {
	eachExecutor(t, func(t *testing.T, run executor) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if fault := run(ctx, newLaunch(t, `(loop $again (br $again))`, 10, 3)); fault == nil || fault.Kind != report.Timeout {
			t.Errorf("got %+v", fault)
		}
	})
}

type closer struct {
	closed *[]int
	key    int
}

func (c closer) close() { *c.closed = append(*c.closed, c.key) }

func TestTheCacheClosesOnlyWhatNobodyUses(t *testing.T) {
	var kept cache[int, closer]
	var closed []int
	acquire := func(key int) *entry[closer] { return kept.acquire(key, func() closer { return closer{&closed, key} }) }
	inUse := acquire(0)
	for key := range 3 * maxKept {
		kept.release(acquire(key))
	}
	if len(kept.entries) != maxKept || len(closed) != 2*maxKept || slices.Contains(closed, 0) {
		t.Errorf("it keeps %d, and has closed %v", len(kept.entries), closed)
	}
	kept.release(inUse)
	kept.clear()
	if len(closed) != 3*maxKept {
		t.Errorf("%d were closed", len(closed))
	}
}
