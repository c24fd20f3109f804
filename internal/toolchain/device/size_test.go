package device

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// collapses is the definition of a reducible graph: merging each block into its only predecessor leaves one.
func collapses(successors [][]int) bool {
	preds := map[int]map[int]bool{0: {}}
	for work := []int{0}; len(work) > 0; work = work[1:] {
		for _, next := range successors[work[0]] {
			if preds[next] == nil {
				preds[next], work = map[int]bool{}, append(work, next)
			}
			preds[next][work[0]] = true
		}
	}
	for range successors {
		for block, own := range preds {
			if delete(own, block); block == 0 || len(own) != 1 {
				continue
			}
			delete(preds, block)
			for _, other := range preds {
				for only := range own {
					if other[block] {
						other[only] = true
					}
				}
				delete(other, block)
			}
		}
	}
	return len(preds) == 1
}

func TestOnlyLoopsWithOneEntryCountAsReducible(t *testing.T) {
	random, outcomes := rand.New(rand.NewPCG(1, 1)), map[bool]int{}
	for range 5000 {
		successors := make([][]int, 2+random.IntN(9))
		for block := range successors {
			for range 1 + random.IntN(2) {
				successors[block] = append(successors[block], 1+random.IntN(len(successors)-1))
			}
		}
		want := collapses(successors)
		if outcomes[want]++; isReducible(successors) != want {
			t.Fatalf("%v is reducible: %v", successors, want)
		}
	}
	if min(outcomes[true], outcomes[false]) < 200 {
		t.Errorf("the graphs are too alike: %v", outcomes)
	}
}

func TestSwitchIntoALoopKeepsTheSearchForIt(t *testing.T) {
	for target, searches := range map[string]bool{"%2": true, `%"the end"`: false} {
		b := &Build{}
		b.load([]byte(function("void @f(i32 %n)", "switch i32 %n, label %1 [", "i32 0, label "+target, "]",
			"1: ; preds = %0", "br label %2", "2:", `br i1 true, label %1, label %"the end"`, `"the end":`, "ret void")))
		if options := b.CodeOptions(); (len(options) == 0) != searches {
			t.Errorf("with a case at %s, llc gets %q", target, options)
		}
	}
}

func TestFunctionThatWouldTakeMinutesIsRefused(t *testing.T) {
	for count, refused := range map[int]bool{11_000: false, 12_000: true} {
		var slots, blocks []string
		for i := range count {
			slots, blocks = append(slots, fmt.Sprintf("%%v%d = alloca i32", i)), append(blocks, fmt.Sprintf("br label %%b%d", i), fmt.Sprintf("b%d:", i))
		}
		b := &Build{}
		b.Prepare([]byte(function("void @f()", slices.Concat(slots, blocks, []string{"ret void"})...)))
		if b.TooLarge != refused || refused && !strings.Contains(b.Findings[0].Message, "12000 variables") {
			t.Errorf("%d variables and blocks: %v", count, b.Findings)
		}
	}
}
