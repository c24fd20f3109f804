package cores

import (
	"slices"
	"time"

	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/say"
)

// A kernel may work out a function's number of threads anew for each call. So
// beyond the first few shapes, one is compiled only when interpreting it has
// taken about as long as that would.
const (
	eagerVariants = 8
	compilingTime = 5 * time.Millisecond
)

// functionCode is what a run has of one vector function.
type functionCode struct {
	variants    []functionVariant
	special     map[variant]*entry[*loaded]
	interpreted map[machine.Dim3]time.Duration
}

type functionVariant struct {
	*entry[*loaded]
	block   machine.Dim3
	classes abi.Classes
}

// variantFor gives the code for a core's latest dispatch, which may not be
// ready yet. It reports false if that is not worth compiling.
func (r *run) variantFor(h *hybrid) (_ functionVariant, compiles bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	call := &h.call
	code := r.functions[call.Kernel]
	if code == nil {
		code = &functionCode{special: map[variant]*entry[*loaded]{}, interpreted: map[machine.Dim3]time.Duration{}}
		r.functions[call.Kernel] = code
	}
	if i := slices.IndexFunc(code.variants, h.suits); i >= 0 {
		return code.variants[i], true
	}
	if len(code.variants) >= eagerVariants && code.interpreted[call.Block] < compilingTime {
		return functionVariant{}, false
	}
	// An argument whose class has changed once is likely to change again.
	classes := abi.Classify(call, h.scalar.shared)
	for _, earlier := range code.variants {
		if earlier.block == call.Block {
			classes = classes.Join(earlier.classes)
		}
	}
	variant := functionVariant{r.pool.load(call, variantOf(call, classes, "")), call.Block, classes}
	code.variants = append(code.variants, variant)
	return variant, true
}

// specialFor gives the code for a dispatch whose general code the run has already. It may not be ready yet.
func (r *run) specialFor(call *machine.Launch, classes abi.Classes, constants abi.Constants) *loaded {
	r.mu.Lock()
	defer r.mu.Unlock()
	special, wanted := r.functions[call.Kernel].special, variantOf(call, classes, constants)
	if special[wanted] == nil {
		special[wanted] = r.pool.load(call, wanted)
	}
	return special[wanted].value
}

func (r *run) chargeInterpreting(call *machine.Launch, since time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.functions[call.Kernel].interpreted[call.Block] += time.Since(since)
}

func (r *run) noteDeclined(why error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.declined = why
}

// releaseFunctions follows the end of all the run's cores.
func (r *run) releaseFunctions() {
	if r.declined != nil {
		r.WhyInterpreted = say.F("in a vector function, %s", say.Cause(r.declined))
	}
	for _, code := range r.functions {
		for _, variant := range code.variants {
			r.pool.loaded.release(variant.entry)
		}
		for _, held := range code.special {
			r.pool.loaded.release(held)
		}
	}
}
