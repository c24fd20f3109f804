package lower_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower"
	"github.com/simtbox/simtbox/internal/lower/kernelgen"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/toolchain/toolchaintest"
)

var (
	firstSeed = flag.Int("first", 0, "the seed of the first generated kernel")
	kernels   = flag.Int("kernels", 120, "how many kernels to generate")
	ways      = flag.Int("ways", 2, "1 lowers each kernel in only one of its two ways, by turns")
)

var widths = []int{1, 4, 8, 16}

func load(t testing.TB, source string) *ir.Module {
	t.Helper()
	module, err := ir.Load(toolchaintest.Kernels(t, source))
	if err != nil {
		t.Fatal(err)
	}
	return module
}

// variantsOf gives the usual way to lower a kernel or a rival of that, and one with a forced width
// that may also lack a pass. One of them lacks the launch's constants.
func variantsOf(seed int) []variant {
	forced, passes := variant{width: widths[seed%len(widths)], leapDistance: seed % 7, general: seed%3 != 0}, lower.OptionalPasses()
	if i := seed / len(widths) % (2 * len(passes)); i < len(passes) {
		forced.skip = passes[i : i+1]
	}
	both := []variant{{general: seed%3 == 0}, forced}
	if seed%5 == 0 {
		both[0].rival = widths[seed/5%2]
	}
	if *ways == 1 {
		// The period has no factor in common with those above.
		return both[seed%11%2:][:1]
	}
	return both
}

func TestGeneratedKernelsMatchTheInterpreter(t *testing.T) {
	compareSeeds(t, kernelgen.Generate, *kernels)
}

func TestGeneratedFarAddressesFaultAsInTheInterpreter(t *testing.T) {
	compareSeeds(t, kernelgen.GenerateFar, *kernels/2)
}

func TestGeneratedOperatorsMatchTheInterpreter(t *testing.T) {
	compareSeeds(t, kernelgen.GenerateOperator, *kernels/2)
}

func compareSeeds(t *testing.T, generate func(seed uint64) *kernelgen.Kernel, count int) {
	// Lowering makes much garbage and keeps little. A long run also shares LLVM's start among more kernels.
	usual := debug.SetGCPercent(1600)
	t.Cleanup(func() { debug.SetGCPercent(usual) })
	perFile := min(max(count/16, 20), 100)
	for first := *firstSeed; first < *firstSeed+count; first += perFile {
		t.Run(fmt.Sprint(first), func(t *testing.T) {
			t.Parallel()
			var batch []*kernelgen.Kernel
			for seed := first; seed < min(first+perFile, *firstSeed+count); seed++ {
				batch = append(batch, generate(uint64(seed)))
			}
			r := newRig(t, load(t, kernelgen.File(batch...)))
			for _, kernel := range batch {
				compareGenerated(t, r, kernel)
			}
		})
	}
}

func TestKernelsThatWereHardToLower(t *testing.T) {
	for name, kernel := range map[string]*kernelgen.Kernel{
		"wazero is short of registers before a join":   kernelgen.Generate(191),
		"a uniform branch has a condition in vectors":  kernelgen.Generate(4703),
		"a comparison and its negation outlive a loop": kernelgen.Generate(9199),
		"a row with a mask is woven at two widths":     kernelgen.GenerateOperator(30482),
		"a block goes another way when it is repeated": kernelgen.GenerateFar(24079),
	} {
		t.Run(name, func(t *testing.T) {
			compareGenerated(t, newRig(t, load(t, kernelgen.File(kernel))), kernel)
		})
	}
}

func compareGenerated(t *testing.T, r *rig, kernel *kernelgen.Kernel) {
	data := kernelgen.Input()
	input, output := r.allocate(uint32(len(data))), r.allocate(kernel.OutputSize)
	copy(r.bytes(input, uint32(len(data))), data)
	arguments := kernel.Arguments(input, output)
	if tiling := kernel.Tiling(input, output); tiling != nil {
		address := r.allocate(uint32(len(tiling)))
		copy(r.bytes(address, uint32(len(tiling))), tiling)
		arguments = append(arguments, uint64(address))
	}
	launch := r.launch(kernel.Name, kernel.Grid, kernel.Block, arguments...)
	launch.DynShared = uint64(kernel.DynShared)
	wantFault := r.interpret(launch)
	if wantFault != nil && !kernel.MayFault {
		t.Errorf("seed %d faults in the interpreter: %s", kernel.Seed, wantFault.Message)
		return
	}
	got := r.bytes(output, kernel.OutputSize)
	want := slices.Clone(got)
	for _, v := range variantsOf(int(kernel.Seed)) {
		clear(got)
		if fault, err := r.run(launch, v); errors.Is(err, lower.ErrDeclined) && (launch.Kernel.Unbounded || v.rival != 0) {
			t.Logf("seed %d is left to the interpreter: %v", kernel.Seed, err)
		} else if err != nil || verdict(fault) != verdict(wantFault) && !isUnconfirmed(fault, wantFault) {
			t.Errorf("seed %d, %+v: %s %v, want %s", kernel.Seed, v, verdict(fault), err, verdict(wantFault))
		} else if difference := firstDifference(got, want); fault == nil && difference != "" {
			t.Errorf("seed %d, %+v: %s", kernel.Seed, v, difference)
		}
	}
}

// verdict is what the executors must agree on. Which thread faults first depends on their order.
func verdict(fault *report.Finding) string {
	if fault == nil {
		return "no fault"
	}
	return fmt.Sprintf("%s in line %d", fault.Kind, fault.Line)
}

// isUnconfirmed allows for a block that has changed its own input, so that its repeat could not tell a host pointer from other stray ones.
func isUnconfirmed(got, want *report.Finding) bool {
	return got != nil && want != nil && got.Thread == nil && got.Kind == report.OutOfBounds && want.Kind == report.HostPointer && got.Line == want.Line
}

func firstDifference(got, want []byte) string {
	for at := 0; at+4 <= len(got); at += 4 {
		if !bytes.Equal(got[at:at+4], want[at:at+4]) {
			return fmt.Sprintf("word %d is %#x, want %#x", at/4, binary.LittleEndian.Uint32(got[at:]), binary.LittleEndian.Uint32(want[at:]))
		}
	}
	return ""
}
