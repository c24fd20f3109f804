package kernelgen_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"flag"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/internal/host/process"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/kernelgen"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/toolchain/toolchaintest"
	"github.com/simtbox/simtbox/wasmrt"
)

var (
	firstSeed = flag.Uint64("first", 0, "the seed of the first kernel")
	batches   = flag.Uint64("batches", 2, "how many files of kernels to try")
)

const batchSize = 20

func TestSameSeedSameKernel(t *testing.T) {
	if source := kernelgen.Generate(5).Source; source != kernelgen.Generate(5).Source || source == kernelgen.Generate(6).Source {
		t.Error("a kernel does not follow from its seed")
	}
}

func TestKernelsAreCleanAndDoNotDependOnTheSchedule(t *testing.T) {
	for batch := range *batches {
		var kernels []*kernelgen.Kernel
		for i := range uint64(batchSize) {
			generate := kernelgen.Generate
			if i%4 == 3 {
				generate = kernelgen.GenerateOperator
			}
			kernels = append(kernels, generate(*firstSeed+batch*batchSize+i))
		}
		module, err := ir.Load(toolchaintest.Kernels(t, kernelgen.File(kernels...)))
		if err != nil {
			t.Fatal(err)
		}
		for _, kernel := range kernels {
			first, findings := run(t, module, kernel, session.Options{Mode: session.ModeCheck})
			for _, finding := range findings {
				// Doubles and shuffles from inactive lanes would not do on the chip, but executors must agree on them.
				if finding.Kind != report.Portability && !strings.Contains(finding.Message, "which is not active") {
					t.Errorf("%s: line %d: %s [%s] %v", kernel.Name, finding.Line, finding.Message, finding.Kind, finding.Notes)
				}
			}
			if other, _ := run(t, module, kernel, session.Options{Seed: new(kernel.Seed + 1)}); !bytes.Equal(first, other) {
				t.Errorf("%s depends on the schedule", kernel.Name)
			}
		}
	}
}

func run(t *testing.T, module *ir.Module, k *kernelgen.Kernel, options session.Options) (output []byte, findings []report.Finding) {
	t.Helper()
	output = make([]byte, k.OutputSize)
	result, err := session.Drive(t.Context(), func(_ context.Context, config process.Config) (process.Outcome, error) {
		device := config.Device
		var addresses []machine.Address
		for _, data := range [][]byte{kernelgen.Input(), output} {
			buffer, err := device.Allocate(uint64(len(data)), "", report.Location{})
			if err != nil {
				return process.Outcome{}, err
			}
			defer device.Free(buffer, wasmrt.Call{})
			device.Write(buffer.Address, data, wasmrt.Call{})
			addresses = append(addresses, buffer.Address)
		}
		launch := machine.Launch{Grid: k.Grid, Block: k.Block, DynShared: uint64(k.DynShared)}
		for _, bits := range k.Arguments(uint32(addresses[0]), uint32(addresses[1])) {
			launch.Params = append(launch.Params, binary.LittleEndian.AppendUint32(nil, uint32(bits)))
		}
		if tiling := k.Tiling(uint32(addresses[0]), uint32(addresses[1])); tiling != nil {
			launch.Params = append(launch.Params, tiling)
		}
		var notFound, notLoaded error
		launch.Kernel, notFound = session.FindKernel(module, k.Name)
		launch.Module, notLoaded = device.Load(module)
		if err := errors.Join(notFound, notLoaded); err != nil {
			return process.Outcome{}, err
		}
		stream := device.NewStream()
		err := errors.Join(stream.Launch(launch, report.Location{}), stream.Wait(wasmrt.Forever))
		device.Read(addresses[1], output, wasmrt.Call{})
		return process.Outcome{ExitCode: new(0)}, err
	}, options)
	if err != nil {
		t.Fatalf("%s: %v", k.Name, err)
	}
	return output, result.Findings
}
