package opt_test

import (
	"fmt"
	"testing"

	"github.com/simtbox/simtbox/internal/lower/opt"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/lower/ssa/ssatest"
	"github.com/simtbox/simtbox/internal/wasm"
)

const allStacks = ssatest.StackSize * ssatest.Threads

func TestStackIsPromotedIfEveryOffsetIsKnownAndInside(t *testing.T) {
	for offset, promoted := range map[int64]bool{-8: true, 0: false, -72: false, 1<<32 - 8: false} {
		k := ssatest.Parse(t, wasm.I64, fmt.Sprintf(`entry: top = stack_top i64; p = setting i64 #4096; a = i64.add top %d
			i64.store a p; q = i64.load a; i32.store q 1; return`, offset))
		opt.PlaceStack(k.Unit)
		opt.Simplify(k.Code)
		if promoted {
			k.Has(counts{"i64.store": 0, "i64.load": 0})
			k.Expect(k.All("i32.store")[0].Args[0] == k.Values["p"] && k.Program.StackBytes == 0, "the pointer comes back whole, and needs no memory")
		} else {
			k.Has(counts{"i64.store": 1, "i64.load": 1, "stack_top": 0})
			k.Expect(k.Program.StackBytes == allStacks, "each thread has a stack")
		}
	}
}

// localArray stores to a local array of 16 words.
func localArray(t *testing.T, index, rest string) *ssatest.Kernel {
	return parse(t, "top = stack_top; array = i32.add top -64; index = "+index+"; offset = i32.shl index 2; a = i32.add array offset; i32.store a t;"+rest+"; return")
}

func TestInterleaveNeedsEveryUseOfTheStackToBeAnAccess(t *testing.T) {
	for rest, interleaved := range map[string]int{"": 1, "i32.store p a": 0, "low = i32.and a 3": 0} {
		k := localArray(t, "i32.load p", rest)
		opt.InterleaveStack(k.Unit)
		k.Has(counts{"interleaved": interleaved, "stack_top": 1 - interleaved})
	}
}

func TestSpreadMultipliesOnlyWhatIsInsideTheStack(t *testing.T) {
	k := localArray(t, "i32.and n 15", "")
	opt.InterleaveStack(k.Unit)
	opt.SpreadOffsets(k.Unit)
	k.Has(counts{"interleaved": 0, "select": 0})

	for _, index := range []int64{0, 1, 15, 1 << 20, 1 << 26, -1 << 26} {
		k := parse(t, fmt.Sprintf("offset = interleaved #4 %d; i32.store offset t; return", 4*index))
		opt.SpreadOffsets(k.Unit)
		got, want, slack := ssa.Signed(k.All("i32.store")[0].Args[0]), 64*index, int64(0)
		if index < 0 || index > 15 {
			want, slack = 4*index, 4096
		}
		k.Expect(want <= got && got <= want+slack, fmt.Sprintf("element %d lies at %d, not %d", index, want, got))
	}
}
