package device

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/simtbox/simtbox/internal/toolchain/llvmir"
)

func TestDominanceAgreesWithAWalk(t *testing.T) {
	const count = 6
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		lines := []string{"%slot = alloca i32", "br label %b0"}
		for block := range count {
			lines = append(lines, fmt.Sprintf("b%d:", block), fmt.Sprintf("%%v%d = phi i32 [ 0, %%b%d ]", block, random.IntN(count)), "call void @f()",
				fmt.Sprintf("br i1 %%c, label %%b%d, label %%b%d", random.IntN(count), random.IntN(count)))
		}
		e := (&Build{}).edit(&llvmir.Function{Body: lines}, "")
		at, use := random.IntN(len(lines)), random.IntN(len(lines))
		if e.blocks().dominates(at, []int{use}) == e.reaches(0, map[int]bool{use: true}, map[int]bool{at: true}) {
			t.Fatalf("from %d to %d in %q", at, use, lines)
		}
	}
}
