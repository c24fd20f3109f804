package replay_test

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/internal/data/arguments"
	"github.com/simtbox/simtbox/internal/data/dtypes"
	"github.com/simtbox/simtbox/internal/data/values"
	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/session/sessiontest"
	"github.com/simtbox/simtbox/internal/toolchain/toolchaintest"
	"github.com/simtbox/simtbox/internal/tools/replay"
)

const cases = "../../../e2e/cases/ok"

func caseOf(t testing.TB, name string) session.Subject {
	t.Helper()
	source, err := os.ReadFile(filepath.Join(cases, name))
	if err != nil {
		t.Fatal(err)
	}
	return sessiontest.Of(toolchaintest.Program(t, string(source)), session.Options{Dir: t.TempDir()})
}

// written gives what a recording's steps leave in each object, by offset.
func written(r *replay.Recording) map[int]map[int64]string {
	all := map[int]map[int64]string{}
	for _, step := range r.Steps {
		for _, a := range step.Accesses {
			if all[a.Object] == nil {
				all[a.Object] = map[int64]string{}
			}
			for i, offset := range a.Offsets {
				if a.Op != replay.Read {
					all[a.Object][offset] = a.Values[min(i, len(a.Values)-1)]
				}
			}
		}
	}
	return all
}

// ending is memory as a block leaves it, in a run that does not step.
type ending struct {
	machine.NoObserver
	launch  int
	block   machine.Dim3
	buffers []*machine.Allocation
	shared  []byte
	global  map[machine.Address][]byte
	// overtaken is set if another block ran between this one's start and end.
	overtaken bool
}

func (e *ending) Allocated(a *machine.Allocation) { e.buffers = append(e.buffers, a) }

func (e *ending) Watch(x *interp.Execution) interp.Hooks {
	copyOf := func(address machine.Address, size uint64) []byte {
		data, _ := x.Memory.Slice(address, size)
		return bytes.Clone(data)
	}
	return interp.Hooks{BlockEnded: func(b *interp.Block) {
		if x.Index == e.launch && b.Index == e.block {
			e.shared, e.global = copyOf(b.Shared, uint64(x.SharedBytes())), map[machine.Address][]byte{}
			for _, buffer := range e.buffers {
				e.global[buffer.Address] = copyOf(buffer.Address, buffer.Size)
			}
		}
	}, BlockStarted: func(b *interp.Block) {
		e.overtaken = e.overtaken || x.Index == e.launch && b.Core > 0
	}}
}

func (e *ending) at(o replay.Object, offset int64) []byte {
	address := o.Address.Add(uint64(offset))
	if o.Space == replay.Shared {
		return e.shared[address:]
	}
	for start, data := range e.global {
		if address.Sub(start) < uint64(len(data)) {
			return data[address-start:]
		}
	}
	return nil
}

func TestLastStepAgreesWithAPlainSeededRun(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(cases, "*.asc"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for i, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			subject := caseOf(t, filepath.Base(file))
			subject.Options.Seed = new(uint64(i % 3))
			rerun, result, err := subject.Record(t.Context())
			if err != nil || result.Status != report.StatusOK {
				t.Fatalf("%v: %+v", err, result)
			}
			if len(result.Launches) == 0 {
				return // the case is about host code
			}
			last := len(result.Launches) - 1
			grid := machine.Dim3(result.Launches[last].Grid)
			for _, end := range []*ending{{}, {launch: last, block: grid.At(grid.Count() - 1)}} {
				if _, err := rerun(t.Context(), []interp.Tool{end}, nil); err != nil {
					t.Fatal(err)
				}
				compareEnd(t, rerun, end)
			}
		})
	}
}

// compareEnd applies every window's steps, and compares each element with the plain run's.
func compareEnd(t *testing.T, rerun replay.Rerun, end *ending) {
	request := replay.Request{Launch: end.launch, Block: end.block, Limit: replay.MaxWindow}
	r := record(t, rerun, request)
	objects, state := r.Objects, map[int]map[int64]string{}
	// What other blocks write meanwhile is not among this one's steps.
	othersWrite := func(o replay.Object) bool { return end.overtaken && o.Space == replay.Global }
	for i, o := range objects {
		state[i] = map[int64]string{}
		for index, value := range o.Initial {
			if !othersWrite(o) {
				state[i][int64(index)*int64(o.ElementSize)] = value
			}
		}
	}
	for ; len(r.Steps) > 0; r = record(t, rerun, request) {
		for i := range r.Steps {
			r.Steps[i].Accesses = slices.DeleteFunc(r.Steps[i].Accesses, func(a replay.Access) bool {
				return a.Op == replay.Atomic && othersWrite(objects[a.Object])
			})
		}
		for i, elements := range written(r) {
			maps.Copy(state[i], elements)
		}
		request.From += len(r.Steps)
	}
	var exited, compared int
	for _, warp := range r.Start {
		exited += interp.Mask(warp.Exited).Count()
	}
	for i, o := range objects {
		scalar, plain := values.ParseDType(o.DType)
		if !plain || o.Space == replay.Local {
			continue
		}
		for offset, got := range state[i] {
			if want := scalar.Format(dtypes.Bits(end.at(o, offset))); got != want {
				t.Fatalf("launch %d, block %v: %s has %s at byte %d, and the plain run %s", end.launch, end.block, o.Name, got, offset, want)
			}
			compared++
		}
	}
	if threads := machine.Dim3(r.BlockDim).Count(); exited != int(threads) || r.More {
		t.Errorf("%d of %d threads have ended", exited, threads)
	}
	t.Logf("launch %d: %d steps, %d elements compared", end.launch, r.Total, compared)
}

func TestEachBugsFindingLeadsToItsLine(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(cases, "../bug/*.asc"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, file := range files {
		name := filepath.Base(file)
		if strings.Contains(name, "_calls_") || name == "endless_loop.asc" {
			continue // they do not compile, or do not end
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			subject := caseOf(t, "../bug/"+name)
			subject.Options.Mode = session.ModeCheck
			rerun, result, err := subject.Record(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			for _, finding := range result.Findings {
				if finding.Block == nil {
					continue
				}
				r := record(t, rerun, replay.Request{Finding: &finding, Limit: 8})
				if r.Focus == nil || r.Steps[*r.Focus-r.First].Line != finding.Line {
					t.Fatalf("%s at line %d has the focus %v among %+v", finding.Kind, finding.Line, r.Focus, r.Marks)
				}
				if finding.Kind == report.Race && !slices.ContainsFunc(r.Marks, func(m replay.Mark) bool { return m.Other != nil && m.Other.Line == finding.Notes[0].Line }) {
					t.Errorf("the race at line %d has no other side: %+v", finding.Line, r.Marks)
				}
			}
		})
	}
}

func TestModuleWithoutSourceHasSteps(t *testing.T) {
	wat := filepath.Join(t.TempDir(), "k.wat")
	err := os.WriteFile(wat, []byte(`(module (import "simt" "thread_idx" (func $t (param i32) (result i32))) (memory 1)
		(func (export "fill") (param $out i32)
			(f32.store (i32.add (local.get $out) (i32.shl (call $t (i32.const 0)) (i32.const 2))) (f32.const 1.5))))`), 0o600)
	binary, assembling := exec.Command("wat2wasm", wat, "--output=-").Output()
	module, loading := ir.Load(binary)
	if err := errors.Join(err, assembling, loading); err != nil {
		t.Fatal(err)
	}
	call := session.Call{Kernel: "fill", Grid: machine.Dim3{1, 1, 1}, Block: machine.Dim3{2, 1, 1}, Args: []arguments.Argument{arguments.Zeros(dtypes.Float32, 2)}}
	subject := session.Subject{Run: func(ctx context.Context, options session.Options) (*report.Report, error) {
		result, _, err := session.Launch(ctx, module, call, options)
		return result, err
	}}
	r := record(t, subject.Rerun(), replay.Request{})
	if got := written(r)[0]; len(r.Steps) != 1 || r.Steps[0].Function != "fill" || !maps.Equal(got, map[int64]string{0: "1.5", 4: "1.5"}) {
		t.Errorf("got %+v", r)
	}
}

// BenchmarkFocus is the time from a compiled program to a window of one of its blocks.
func BenchmarkFocus(b *testing.B) {
	for _, name := range []string{"vec_add.asc", "matmul_ragged_tiles.asc"} {
		subject := caseOf(b, name)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := subject.Replay(b.Context(), replay.Request{Block: [3]uint32{1}}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
