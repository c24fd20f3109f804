package interp

import (
	"math"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// cyclesPerInstruction turns the machine's clock into the clock import's.
const cyclesPerInstruction = 4

// cycles is real time where other machines run too, since all must agree on it.
func (m *Machine) cycles() uint64 {
	if m.config.Concurrent {
		return uint64(machine.Now())
	}
	return m.clock * cyclesPerInstruction
}

func (w *Warp) callImport(in *instruction, result *Register, args [3]*Register) {
	e, imported := w.execution, in.imported()
	result.reset()
	if isPlace(imported) {
		w.givePlace(imported, result, args[0])
		return
	}
	first := w.Active.First()
	switch imported {
	case hostabi.Barrier:
		// Scalar code is one thread, and has no other to wait for.
		if !w.Block.IsScalar() {
			w.state = atBarrier
		}
	case hostabi.ActiveMask:
		result.fill(uint64(w.Active))
	case hostabi.Ballot:
		w.ballot(result, args[0])
	case hostabi.Shuffle, hostabi.ShuffleUp, hostabi.ShuffleDown, hostabi.ShuffleXor:
		w.shuffle(imported, result, args[0], args[1], args[2])
	case hostabi.Reduce:
		w.reduce(hostabi.CombineOp(args[1].At(first)), result, args[0])
	case hostabi.CacheHint:
		w.Uncached = w.Uncached&^w.Active | args[0].nonzero(w.Active)
	case hostabi.Clock:
		if e.worker != nil {
			e.GiveUp()
		}
		result.fill(e.machine.cycles())
		e.version++
	case hostabi.Print:
		w.print(args)
	case hostabi.Warn:
		w.warn(w.Active, e.LibraryText(args[0].Address(first)))
	case hostabi.AssertFail:
		w.raise(e.FailedAssertion(args[0].Address(first)), w.Active)
	case hostabi.MarkLocal:
		w.markLocal(result, args[0], args[1], args[2])
	case hostabi.Undefined:
		w.giveUndefined(result)
	case hostabi.CacheInvalidate, hostabi.CacheInvalidateAll:
		w.invalidated = w.Block.IsScalar()
	case hostabi.MarkLanes:
		w.hooks.Masked(w, args[0], args[1])
		return
	case hostabi.MarkTolerant:
		w.markTolerant(result, args[0])
	case hostabi.Fail:
		w.fail(machine.FailureKind(uint32(args[0].At(first))), first, e.LibraryText(args[1].Address(first)))
	default:
		if imported.IsScalar() {
			w.callCore(in, result)
		}
	}
	if w.hooks.Called != nil && w.state != faulted {
		e.operands = args
		e.call = Call{imported, in.value, e.operands[:len(in.value.Args)-len(in.arguments)], result}
		if imported.Info().Result == "" {
			e.call.Result = nil
		}
		w.hooks.Called(w, &e.call)
	}
}

func (w *Warp) givePlace(imported hostabi.Import, result, axes *Register) {
	e := w.execution
	switch imported {
	case hostabi.ThreadIdx:
		index := &e.threadIndex[w.Index]
		if axes.form&uniform != 0 {
			result.copyBits(&index[min(axes.lanes[0], 2)])
			return
		}
		for lane, axis := range axes.Bits() {
			result.overwrite()[lane] = index[min(axis, 2)].At(lane)
		}
	case hostabi.BlockIdx:
		giveAxis(result, axes, w.Block.Index)
	case hostabi.BlockDim:
		giveAxis(result, axes, e.Block)
	case hostabi.GridDim:
		giveAxis(result, axes, e.Grid)
	case hostabi.LaneID:
		result.setPattern(Stepping(0, 1), short)
	case hostabi.SharedBase:
		result.object = e.shared[len(e.shared)-1]
		result.fill(uint64(result.object.Address(w, 0)))
	case hostabi.CoreState:
		result.object = e.coreState()
		result.fill(uint64(result.object.Address(w, 0)))
	case hostabi.UBSize:
		result.fill(machine.UBSize(e.Kernel))
	case hostabi.SharedSize:
		result.fill(e.DynShared)
	case hostabi.SharedWindow:
		result.object = anyObject
		result.fill(uint64(w.Block.Shared))
	case hostabi.StackBase:
		result.object = anyObject
		result.setPattern(w.stackBases(0), 0)
	case hostabi.StackSize:
		result.fill(uint64(e.Kernel.StackSize))
	}
}

func giveAxis(result, axes *Register, extent [3]uint32) {
	if axes.form&uniform != 0 {
		result.fill(uint64(extent[min(axes.lanes[0], 2)]))
		return
	}
	for lane, axis := range axes.Bits() {
		result.overwrite()[lane] = uint64(extent[min(axis, 2)])
	}
}

func (w *Warp) ballot(result, predicate *Register) {
	result.fill(uint64(predicate.nonzero(w.Active)))
	if unsettled := predicate.unsettled(w.Active); unsettled != 0 {
		w.taintAll(result, w.computed(predicate.Taint(unsettled.First()), uint64(unsettled)))
	}
}

func (w *Warp) reduce(op hostabi.CombineOp, result, operand *Register) {
	var values [WarpSize]uint32
	for lane, bits := range operand.Bits() {
		values[lane] = uint32(bits)
	}
	result.fill(uint64(hostabi.ReduceLanes(op, values, uint32(w.Active))))
	if undefined := operand.Undefined & w.Active; undefined != 0 {
		w.taintAll(result, w.computed(operand.Taint(undefined.First()), math.MaxUint32))
	}
}

func (w *Warp) taintAll(result *Register, taint Taint) {
	for lane := range w.Active.Lanes() {
		result.SetTaint(lane, taint)
	}
}

func (w *Warp) shuffle(kind hostabi.Import, result, values, operands, widths *Register) {
	w.use(AsLane, operands, w.Active)
	w.use(AsLane, widths, w.Active)
	for lane := range w.Active.Lanes() {
		source := int(hostabi.ShuffleSource(kind, uint32(lane), uint32(operands.At(lane)), uint32(widths.At(lane))))
		if w.Active.Has(source) {
			result.takeLane(lane, values, source)
			continue
		}
		origin := w.Origin(InactiveLane, lane)
		origin.Offset, result.overwrite()[lane] = int64(source), 0
		result.SetTaint(lane, Taint{Bits: math.MaxUint32, Origin: &origin})
	}
}

func (w *Warp) giveUndefined(result *Register) {
	result.fill(0)
	w.taintAll(result, Taint{Bits: math.MaxUint64, Origin: &w.Site().unset})
}

func (w *Warp) markLocal(result, addresses, sizes, variables *Register) {
	e := w.execution
	result.copyBits(addresses)
	lanes := w.Active
	if sizes.form&variables.form&uniform != 0 {
		lanes = w.distinctOnStacks(addresses)
	}
	var last localKey
	var object *Object
	for lane := range lanes.Lanes() {
		key := localKey{uint32(variables.At(lane)), addresses.Address(lane).Sub(w.StackBase(lane)), sizes.At(lane)}
		if stack := uint64(e.Kernel.StackSize); key.start > stack || key.size > stack-key.start {
			w.overflow(lane)
			return
		}
		if object == nil {
			last, object = key, e.local(key)
			result.object = object
		} else if key != last {
			last, object = key, e.local(key)
		}
		result.setObject(lane, object)
	}
}

func (w *Warp) print(args [3]*Register) {
	e := w.execution
	e.version++
	for lane := range w.Active.Lanes() {
		if warning := e.Device.Print(args[0].Address(lane), args[1].Address(lane), uint32(args[2].At(lane))); !warning.IsZero() {
			w.warn(Lane(lane), warning)
		}
	}
}

func (w *Warp) warn(lanes Mask, message say.Text) {
	finding := w.Finding(report.Portability, lanes.First(), message)
	finding.Severity, finding.Count = report.Warning, lanes.Count()
	w.execution.Device.Report(finding)
}
