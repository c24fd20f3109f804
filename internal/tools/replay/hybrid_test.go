package replay_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/session/sessiontest"
	"github.com/simtbox/simtbox/internal/tools/replay"
)

// styles has every kind of work, in a class as operators are written.
const styles = `
#include "kernel_operator.h"
using namespace AscendC;
__simt_vf__ void number(__ubuf__ float* cells) {
    float own[2];
    own[threadIdx.x % 2] = threadIdx.x;
    cells[threadIdx.x] += own[threadIdx.x % 2];
}
__simd_vf__ void halve(__ubuf__ float* data, uint32_t left) {
    Reg::RegTensor<float> value;
    Reg::MaskReg live = Reg::UpdateMask<float>(left);
    Reg::LoadAlign(value, data);
    Reg::Muls(value, value, 0.5f, live);
    Reg::StoreAlign(data, value, live);
}
struct Operator {
    __aicore__ void Init(GM_ADDR x) {
        all.SetGlobalBuffer((__gm__ float*)x + 64 * GetBlockIdx(), 64);
        pipe.InitBuffer(queue, 1, 256);
    }
    __aicore__ void Run() {
        LocalTensor<float> tile = queue.AllocTensor<float>();
        DataCopy(tile, all, 64);
        queue.EnQue(tile);
        tile = queue.DeQue<float>();
        Adds(tile, tile, 2.0f, 48);
        asc_vf_call<number>(dim3(40), (__ubuf__ float*)tile.GetPhyAddr());
        asc_vf_call<halve>((__ubuf__ float*)tile.GetPhyAddr(), 3);
        PipeBarrier<PIPE_ALL>();
        tile.SetValue(63, tile.GetValue(1));
        DataCopy(all, tile, 64);
    }
    TPipe pipe;
    TQue<TPosition::VECIN, 1> queue;
    GlobalTensor<float> all;
};
__global__ __vector__ void k(GM_ADDR x) {
    Operator op;
    op.Init(x);
    op.Run();
}
int main() { k<<<2, 0, stream>>>(zeros<uint8_t>(512)); aclrtSynchronizeStream(stream); }`

func seeded(t *testing.T, subject session.Subject, seed uint64) replay.Rerun {
	t.Helper()
	subject.Options.Seed = &seed
	return subject.Rerun()
}

func TestHistoryGoesFromScalarCodeIntoFunctionsAndBack(t *testing.T) {
	history, err := sessiontest.Subject(t, styles, session.Options{}).Rerun().History(t.Context(), replay.Request{Block: [3]uint32{1}}, machine.Dim3{35})
	if err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	for _, m := range history.Moments {
		if events := slices.DeleteFunc(m.Events, func(event string) bool { return strings.Contains(event, "= 0x") }); len(events) > 0 {
			fmt.Fprintf(&got, "\n%s %d: %s", m.Pipe, m.Line, strings.Join(events, "; "))
		}
	}
	const want = `
S 16: op.all = a tensor without memory
S 18: op.all = 64 elements at x[256]: 0, 0, 0, 0, 0, 0, 0, 0, ...
S 22: tile = 64 elements at byte 0 of the UB: 0, 0, 0, 0, 0, 0, 0, 0, ...
S 23: queues on MTE2: a copy
MTE2 23: reads op.all[0..63]; writes tile[0..63] = 0, 0, 0, 0, 0, 0, 0, 0, ..., 0
S 24: queues on MTE2: the setting of an implicit flag of MTE2_V
MTE2 24: sets an implicit flag of MTE2_V
S 25: queues on V: a wait for an implicit flag of MTE2_V
V 25: has waited for an implicit flag of MTE2_V
S 25: tile = 64 elements at byte 0 of the UB: 0, 0, 0, 0, 0, 0, 0, 0, ...
S 26: queues on V: a vector operation
V 26: reads tile[0..47]; writes tile[0..47] = 2, 2, 2, 2, 2, 2, 2, 2, ..., 2
S 27: queues on V: number
V 27: starts number with 40 threads
V 6: writes own[1] = 35
V 7: reads cells[35] = 2; reads own[1] = 35; writes cells[35] = 37
S 28: queues on V: halve
V 28: starts halve
V 9: left = 3
V 11: left = ?; live = lanes 0..2 of 64
V 12: reads data[0..63]; value = [2, 3, 4, 5, 6, 7, 8, 9, ..., 0]
V 13: value = [1, 1.5, 2, 0, 0, 0, 0, 0, ..., 0]
V 14: writes data[0..2] = 1, 1.5, 2
S 29: queues on S: a wait for all pipes
S 29: has waited for all pipes
S 30: reads tile[1] = 1.5; writes tile[63] = 1.5
S 31: queues on MTE3: a copy
MTE3 31: reads tile[0..63]; writes op.all[0..63] = 1, 1.5, 2, 5, 6, 7, 8, 9, ..., 1.5
S 16: queues on S: a wait for all pipes
S 16: has waited for all pipes`
	if got.String() != want || history.Ending.Reason != replay.Finished {
		t.Errorf("got%s\nwant%s\nending %+v", &got, want, history.Ending)
	}
}

// result is what the tile holds in the end.
func result() (elements []string) {
	for i := range 64 {
		var value float32
		switch {
		case i < 3:
			value = float32(2+i) / 2
		case i < 40:
			value = float32(2 + i)
		case i < 48:
			value = 2
		case i == 63:
			value = 1.5
		}
		elements = append(elements, fmt.Sprint(value))
	}
	return elements
}

func TestEveryWindowOfAHybridKernelGivesTheSameState(t *testing.T) {
	subject := sessiontest.Subject(t, styles, session.Options{})
	variables := [][2]string{{"Run", "tile"}, {"k", "op.all"}, {"halve", "value"}, {"halve", "live"}}
	for seed := range uint64(4) {
		rerun := seeded(t, subject, seed)
		whole := record(t, rerun, replay.Request{})
		end := whole.StateAfter(whole.Total)
		leaving := slices.IndexFunc(whole.Steps, func(s replay.Step) bool { return s.Line == 31 })
		tile := whole.StateAfter(leaving).Elements("Run", "tile")
		if !slices.Equal(tile, result()) || end.Elements("Run", "tile") != nil || !slices.Equal(end.Elements("k", "op.all"), result()) {
			t.Errorf("seed %d: the tensors end as %v and %v", seed, tile, end.Elements("k", "op.all"))
		}
		if lanes := end.Elements("halve", "value"); len(lanes) != 64 || !slices.Equal(lanes[:4], []string{"1", "1.5", "2", "0"}) {
			t.Errorf("seed %d: the register ends as %v", seed, lanes)
		}
		for _, v := range whole.Variables {
			if strings.Contains(v.Name, "__") || strings.Contains(v.Name, "address_") || strings.HasPrefix(v.Name, "op.") && v.Name != "op.all" {
				t.Errorf("%+v is the library's", v)
			}
		}
		queued := map[uint64]bool{}
		for number, step := range whole.Steps {
			if number%4 == int(seed) {
				window := record(t, rerun, replay.Request{From: number, Limit: 1})
				if got := window.Steps[0]; window.Total != whole.Total || got.Line != step.Line || got.Call != step.Call || len(window.Queued) != len(queued) {
					t.Fatalf("seed %d: step %d is %+v after %+v, not %+v after %v", seed, number, got, window.Queued, step, queued)
				}
				for _, v := range variables {
					got, want := window.StateAfter(number).Elements(v[0], v[1]), whole.StateAfter(number).Elements(v[0], v[1])
					if !slices.Equal(got, want) && (v[0] != "halve" || step.Function == "halve") {
						t.Errorf("seed %d: after step %d, %s is %v, not %v", seed, number, v[1], got, want)
					}
				}
			}
			for _, work := range step.Issues {
				queued[work.Call] = true
			}
			for _, call := range step.Completes {
				delete(queued, call)
			}
		}
	}
}

func TestLastWriterInAHybridKernelIsAnyKindOfWork(t *testing.T) {
	subject := sessiontest.Subject(t, styles, session.Options{})
	for _, seed := range []uint64{0, 2} {
		rerun := seeded(t, subject, seed)
		whole := record(t, rerun, replay.Request{})
		for element, want := range map[string]string{
			"tile[1]": "V simd 14 0 1.5", "tile[35]": "V simt 7 35 37", "tile[45]": "V operation 26 0 2", "tile[50]": "MTE2 copy 23 0 0",
			"tile[63]": "S  30 0 1.5", "all[35]": "MTE3 copy 31 0 37", "op.all[1]": "MTE3 copy 31 0 1.5", "own[1]": "V simt 6 35 35",
		} {
			step := whole.Total
			if element == "own[1]" {
				step = slices.IndexFunc(whole.Steps, func(s replay.Step) bool { return s.Line == 7 && s.Warp == 1 })
			}
			question, err := whole.WriterOf(element, step, whole.ThreadAt(step, machine.Dim3{35}))
			if err != nil {
				t.Fatal(err)
			}
			w, err := rerun.LastWriter(t.Context(), question)
			if err != nil || w == nil {
				t.Fatalf("%s has no writer: %v", element, err)
			}
			if got := fmt.Sprintf("%s %s %d %d %s", w.Pipe, w.Work, w.Line, w.Thread, w.Value); got != want || whole.Steps[w.Step].Line != w.Line || whole.Steps[w.Step].Pipe != w.Pipe {
				t.Errorf("seed %d: %s has the writer %+v, not %s", seed, element, w, want)
			}
		}
	}
}

func TestSeekFindsTheStepOfAPipe(t *testing.T) {
	rerun := seeded(t, sessiontest.Subject(t, styles, session.Options{}), 1)
	r := record(t, rerun, replay.Request{Limit: 1, Seek: &replay.Seek{Line: 23, Pipe: "MTE2"}})
	if r.Focus == nil {
		t.Fatal("nothing is found")
	}
	if work := r.Steps[0].Work; work == nil || work.Kind != replay.Copy || work.Issued >= *r.Focus-1 {
		t.Errorf("the delayed copy is %+v at step %d", work, *r.Focus)
	}
	if _, err := rerun.Record(t.Context(), replay.Request{Seek: &replay.Seek{Pipe: "MTE1"}}); err == nil {
		t.Error("a pipe that does not exist is sought")
	}
}

func TestEndlessHybridKernelGivesABoundedRecording(t *testing.T) {
	rerun := sessiontest.Subject(t, `
#include "kernel_operator.h"
using namespace AscendC;
__global__ __vector__ void k(float* x) {
    GlobalTensor<float> all;
    all.SetGlobalBuffer(x);
    LocalTensor<float> tile(TPosition::VECCALC, 0, 1 << 15);
    for (int i = 0; i < 64; i++) DataCopy(tile, all, 1 << 15);
    for (uint32_t i = 0;; i++) {
        GlobalTensor<float> rest = all[i % 30000];
        tile.SetValue(0, rest.GetValue(0));
    }
}
int main() { k<<<1, 0, stream>>>(zeros<float>(1 << 15)); aclrtSynchronizeStream(stream); }`, session.Options{Timeout: time.Minute}).Rerun()
	r := record(t, rerun, replay.Request{})
	if encoded, _ := json.Marshal(r); !r.More || len(encoded) > 16<<20 || len(r.Steps) < 16 || len(r.Objects) > 8192 {
		t.Errorf("%d bytes for %d steps and %d objects; more is %v", len(encoded), len(r.Steps), len(r.Objects), r.More)
	}
}

func TestRecordingOfVersion1OpensWhole(t *testing.T) {
	stored, err := os.ReadFile("testdata/recording-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	var r replay.Recording
	var before, after any
	err = errors.Join(json.Unmarshal(stored, &r), json.Unmarshal(stored, &before))
	again, _ := json.Marshal(r)
	if err = errors.Join(err, json.Unmarshal(again, &after)); err != nil || !reflect.DeepEqual(before, after) {
		t.Errorf("it comes back as %s: %v", again, err)
	}
	if twice, _ := r.StateAfter(r.Total).Value(3, "k", "twice"); twice != "6" {
		t.Errorf("thread 3 has twice = %q", twice)
	}
}

func TestARaceBetweenPipesHasBothSidesInEitherOrder(t *testing.T) {
	subject, orders := caseOf(t, "../hybrid-bug/vf_starts_before_copy_in.asc"), map[bool]bool{}
	subject.Options.Mode = session.ModeCheck
	for seed := range uint64(6) {
		subject.Options.Seed = &seed
		rerun, result, err := subject.Record(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		r := record(t, rerun, replay.Request{Finding: &result.Findings[0]})
		m := r.Marks[slices.IndexFunc(r.Marks, func(m replay.Mark) bool { return m.Kind == report.Race })]
		if m.Own == nil || m.Other == nil || m.Own.Op != replay.Read || m.Own.Function != "mirror" || m.Own.Step != m.Step || m.Other.Op != replay.Write || m.Other.Work != replay.Copy {
			t.Fatalf("seed %d: the sides are %+v and %+v", seed, m.Own, m.Other)
		}
		orders[m.Own.Step < m.Other.Step] = true
	}
	if len(orders) != 2 {
		t.Errorf("the seeds give only one order: %v", orders)
	}
}
