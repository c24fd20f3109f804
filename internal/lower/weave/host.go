package weave

import (
	"slices"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/lower/plan"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/wasm"
)

// host builds the calls into Go, and the counting of fuel that leads to most of them.
type host struct {
	*cells
	program *abi.Program
	plan    *plan.Plan
}

// chargeFuel takes fuel, and asks the host for more when it has run out.
func (h *host) chargeFuel(kind abi.SiteKind, amount int) {
	fuel := h.With(wasm.I32Sub, h.get(fuelVariable, wasm.I32), int64(min(amount, 1<<30)))
	h.set(fuelVariable, fuel)
	h.Rarely(h.With(wasm.I32LtS, fuel, 0), func() {
		h.set(fuelVariable, h.Op(wasm.I32WrapI64, h.callHost(abi.Site{Kind: kind}, h.I32(-1))))
	})
}

// withFuel keeps the fuel in a variable for a while. Elsewhere it takes no register.
func (h *host) withFuel(do func()) {
	h.set(fuelVariable, h.field(abi.StateFuel))
	do()
	h.StoreState(h.state, abi.StateFuel, h.get(fuelVariable, wasm.I32))
}

// callHost stops at a site. The thread is -1 if the call is not for one.
func (h *host) callHost(site abi.Site, thread *ir.Value, operands ...*ir.Value) *ir.Value {
	site.Pos = h.Pos
	args := append([]*ir.Value{h.state, h.I32(h.program.SiteIndex(site)), thread}, operands...)
	for len(args) < abi.CallParams {
		args = append(args, h.I32(0))
	}
	return h.Value(ssa.OpHost, wasm.I64, 0, args...)
}

func (h *host) callPipes(imported hostabi.Import, operands []*ir.Value) {
	list := func() { h.listCall(imported, operands) }
	if imported == hostabi.AwaitMemory {
		// It precedes each element that scalar code takes from a tensor, and mostly there is no work to wait for.
		h.Rarely(h.LoadState(wasm.I32, h.state, abi.StateBusy), list)
	} else {
		list()
	}
}

// listCall also goes into Go, if the call cannot be put off.
func (h *host) listCall(imported hostabi.Import, operands []*ir.Value) {
	listed := h.LoadState(wasm.I32, h.state, abi.StateListed)
	entry, end := h.Add(h.state, listed), h.With(wasm.I32Add, listed, abi.CallSize)
	site := h.program.SiteIndex(abi.Site{Kind: abi.Import, Import: imported, Pos: h.Pos})
	for i, operand := range slices.Backward(append([]*ir.Value{h.I32(site)}, operands...)) {
		if operand.Type == wasm.I32 {
			operand = h.Op(wasm.I64ExtendI32U, operand)
		}
		h.StoreState(entry, abi.StateCalls+8*i, operand)
	}
	h.StoreState(h.state, abi.StateListed, end)
	handOver := func() { h.callHost(abi.Site{Kind: abi.Listed}, h.I32(-1)) }
	if onlyOrdersPipes(imported, operands) {
		h.Rarely(h.With(wasm.I32GeU, end, abi.MaxListed*abi.CallSize), handOver)
	} else {
		handOver()
	}
}

// onlyOrdersPipes reports whether scalar code can go on as if it had made a call that is only listed.
func onlyOrdersPipes(imported hostabi.Import, operands []*ir.Value) bool {
	isOther := func(pipe *ir.Value) bool {
		return pipe.Op == ir.Const && pipe.Aux > uint64(machine.Scalar) && pipe.Aux < uint64(machine.Pipes)
	}
	switch imported {
	case hostabi.SetFlag, hostabi.Unlock:
		return true
	case hostabi.WaitFlag:
		return isOther(operands[1])
	case hostabi.Lock, hostabi.PipeBarrier:
		return isOther(operands[0])
	}
	return false
}

func (h *host) trap() { h.stop(abi.Site{Kind: abi.Trap, Op: wasm.Unreachable}) }

// stop names the first active lane.
func (h *host) stop(site abi.Site) {
	h.callHost(site, h.Add(h.firstThread, h.Op(wasm.I32Ctz, h.mask)))
}

// chargeRound charges one round of a loop, in which the given number of groups take part.
func (h *host) chargeRound(loop *ir.Loop, groups int) {
	const waitingCharge = 20_000
	h.Pos = loop.Last.Pos
	if amount := ssa.SizeOf(ssa.BlocksOf(h.plan.Thread, loop)) * groups; h.plan.Waits[loop] {
		h.chargeFuel(abi.Wait, amount+waitingCharge)
	} else {
		h.chargeFuel(abi.Refuel, amount)
	}
}
