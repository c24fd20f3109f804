package cores

import (
	"errors"
	"iter"
	"math"
	"slices"
	"time"

	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/pipes"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// dispatcher is the part of a hybrid core that runs vector functions.
type dispatcher struct {
	// call is the latest dispatch, and issuedAt its place in scalar code.
	call     machine.Launch
	issuedAt abi.Site
	// known has, by the function's index, the code that the core has used in this launch.
	known [][]functionVariant
	// stackBytes is the room for the threads' stacks, and releaseStacks gives it back.
	stackBytes    uint64
	releaseStacks func()
	interpreter   *interp.Machine

	// A function that may wait is a coroutine. While it has not ended, suspended
	// continues it and abandon ends it. It calls yield, and leaves its outcome.
	suspended func() (struct{}, bool)
	abandon   func()
	yield     func(struct{}) bool
	outcome   *stop
}

func (h *hybrid) prepareDispatches() {
	h.call = *h.run.Dispatch(machine.Vector, nil, machine.Dim3{})
	h.threads.launch = &h.call
	// Code without stacks uses only the margin before them.
	h.threads.settle(h.scalar.shared, h.scalar.shared+machine.SharedWindowSize+abi.ScratchMargin)
	h.known = make([][]functionVariant, len(h.run.Module.Description.VectorFunctions))
}

func (h *hybrid) release() {
	if h.suspended != nil {
		h.abandon()
	}
	if h.releaseStacks != nil {
		h.releaseStacks()
	}
	h.dispatcher = dispatcher{}
}

// dispatch runs a vector function to its end, or until it seems to wait.
func (h *hybrid) dispatch(work *pipes.Work[abi.Site]) *stop {
	h.call.Kernel, h.call.Block, h.issuedAt = work.Function, work.Block, work.Origin
	h.call.Unpack(work.Packed, h.scalar.shared)
	code, outcome := h.codeFor(work.Index)
	// A function that has only a tile of the Unified Buffer to work on is too short to repay this.
	if code != nil && code.Classes.HaveGlobal() {
		constants, charge := h.run.pool.compiler.specialise(&h.call, code.Classes)
		code, outcome = h.specialCode(code, constants)
		defer func(start time.Time) { charge(time.Since(start)) }(time.Now())
	}
	switch {
	case outcome != nil:
		return outcome
	case code == nil:
		return h.asCoroutine(h.interpret)
	case code.StackBytes > h.stackBytes:
		if err := h.growStacks(code.StackBytes); err != nil {
			return &stop{finding: h.run.AtKernel(report.Limit, report.Error, say.Cause(err))}
		}
	}
	h.threads.code = code
	h.threads.setArguments()
	if code.Waits {
		return h.asCoroutine(h.runThreads)
	}
	outcome = h.runThreads()
	h.pipes.Done(machine.Vector)
	return outcome
}

func (h *hybrid) runThreads() *stop { return h.threads.runFrom(h.index, 1) }

// codeFor gives nil if the latest dispatch is to be interpreted.
func (h *hybrid) codeFor(index uint64) (*loaded, *stop) {
	if i := slices.IndexFunc(h.known[index], h.suits); i >= 0 {
		return h.known[index][i].value, nil
	}
	variant, compiles := h.run.variantFor(h)
	if !compiles {
		return nil, nil
	}
	if !h.run.pool.awaitCode(h.run.ctx, variant.value) {
		return nil, h.timedOut(h.issuedAt)
	}
	if err := h.run.pool.refusal(variant.value); errors.Is(err, ErrDeclined) {
		h.run.noteDeclined(err)
		return nil, nil
	} else if err != nil {
		return nil, &stop{err: err}
	}
	h.known[index] = append(h.known[index], variant)
	return variant.value, nil
}

// specialCode gives the code with the constants in it, or else the general code.
func (h *hybrid) specialCode(general *loaded, constants abi.Constants) (*loaded, *stop) {
	if constants == "" {
		return general, nil
	}
	switch code := h.run.specialFor(&h.call, general.Classes, constants); {
	case !h.run.pool.awaitCode(h.run.ctx, code):
		return nil, h.timedOut(h.issuedAt)
	case errors.Is(code.err, ErrDeclined):
		return general, nil
	case code.err != nil:
		return nil, &stop{err: code.err}
	default:
		return code, nil
	}
}

func (h *hybrid) suits(variant functionVariant) bool {
	return variant.block == h.call.Block && variant.classes.Admit(&h.call, h.scalar.shared)
}

func (h *hybrid) growStacks(size uint64) error {
	address, release, err := h.run.Device.Scratch(uint32(min(size+2*abi.ScratchMargin, math.MaxInt32)))
	if err != nil {
		return err
	}
	if h.releaseStacks != nil {
		h.releaseStacks()
	}
	h.stackBytes, h.releaseStacks = size, release
	h.threads.settle(h.scalar.shared, address+abi.ScratchMargin)
	return nil
}

func (h *hybrid) asCoroutine(run func() *stop) *stop {
	h.suspended, h.abandon = iter.Pull(func(yield func(struct{}) bool) {
		h.yield = yield
		h.outcome = run()
	})
	return h.resume()
}

// resume gives the suspended function a turn.
func (h *hybrid) resume() *stop {
	if _, waits := h.suspended(); waits {
		return nil
	}
	h.suspended, h.worked = nil, true
	h.pipes.Done(machine.Vector)
	return h.outcome
}

// interpret runs the latest dispatch without compiled code.
func (h *hybrid) interpret() *stop {
	r := h.run
	if h.interpreter == nil {
		h.interpreter = interp.New(interp.Config{Concurrent: true})
	}
	execution := h.interpreter.Start(&h.call, nil)
	defer execution.Close()
	execution.Only(r.Grid.Linear(h.index))
	execution.InWindow(h.scalar.shared, h.scalar.calls(h.issuedAt))
	defer r.chargeInterpreting(&h.call, time.Now())
	for !r.stopped.Load() {
		progress, fault := execution.Run(r.ctx)
		if fault != nil {
			return &stop{finding: fault}
		}
		if progress == interp.Finished {
			return nil
		}
		h.explainFunction = execution.Stall
		h.look(&h.functionWatch, execution.OnlyRepeated())
		h.passToken()
		if execution.HasPolled() {
			r.addCore()
			if !h.yield(struct{}{}) {
				break
			}
		}
	}
	return overtaken
}
