package replay_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/session/sessiontest"
	"github.com/simtbox/simtbox/internal/tools/replay"
)

func TestMapHasThePartsOfTheBufferAndWhatEachCallTouches(t *testing.T) {
	subject := sessiontest.Subject(t, `
#include "kernel_operator.h"
using namespace AscendC;
__simt_vf__ void spread(__ubuf__ float* from, __ubuf__ float* to) { to[2 * threadIdx.x] = from[threadIdx.x]; }
__global__ __vector__ void k(__gm__ float* x) {
    __ubuf__ float table[16];
    GlobalTensor<float> all;
    all.SetGlobalBuffer(x, 64);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> queue;
    pipe.InitBuffer(queue, 2, 100);
    for (int round = 0; round < 2; ++round) {
        LocalTensor<float> tile = queue.AllocTensor<float>();
        DataCopy(tile, all, 16);
        queue.EnQue(tile);
        LocalTensor<float> ready = queue.DeQue<float>();
        asc_vf_call<spread>(dim3(2), (__ubuf__ float*)ready.GetPhyAddr(), table);
        queue.FreeTensor(ready);
    }
}
int main() { k<<<2, 512, stream>>>(zeros<float>(64)); aclrtSynchronizeStream(stream); }`, session.Options{})
	const want = `usable 221184, reserved 253952 of 262144
static [table] 0+64, line 6
dynamic [] 64+512, line 0
buffer [tile ready] 64+128, line 11
buffer [tile ready] 192+128, line 11
MTE2 [{write 64 64 false}]
V [{read 64 8 false} {write 0 4 false} {write 8 4 false}]
MTE2 [{write 192 64 false}]
V [{read 192 8 false} {write 0 4 false} {write 8 4 false}]`
	for seed := range uint64(3) {
		r := record(t, seeded(t, subject, seed), replay.Request{Block: [3]uint32{1}, Footprints: true})
		got := []string{fmt.Sprintf("usable %d, reserved %d of %d", r.UB.Usable, r.UB.Reserved, r.UB.Size)}
		for _, part := range r.UB.Parts {
			got = append(got, fmt.Sprintf("%s %v %d+%d, line %d", part.Kind, part.Names, part.Start, part.Size, part.Line))
		}
		for _, f := range r.UB.Footprints {
			if len(f.Touches) > 0 {
				got = append(got, fmt.Sprint(f.Pipe, " ", f.Touches))
			}
			if !f.Ended || r.Steps[f.Steps[0]].Call != f.Call || r.Steps[f.Steps[1]].Call != f.Call || len(r.Steps[f.Issued].Issues) == 0 {
				t.Errorf("seed %d: call %d is issued at step %d, and has the steps %v", seed, f.Call, f.Issued, f.Steps)
			}
		}
		if got := strings.Join(got, "\n"); got != want {
			t.Errorf("seed %d:\n%s", seed, got)
		}
	}
}
