package lower

import (
	"slices"
	"testing"
)

func TestPassesRunInTheOrderThatTheyNeed(t *testing.T) {
	first, last := map[string]int{}, map[string]int{}
	for i, p := range slices.Backward(passes) {
		first[p.name], last[p.name] = i+1, max(last[p.name], i+1)
	}
	explained := map[string]bool{}
	for _, rule := range order {
		if first[rule.first] == 0 || first[rule.first] >= last[rule.then] {
			t.Errorf("%s must run before %s: %s", rule.first, rule.then, rule.why)
		}
		explained[rule.first], explained[rule.then] = true, true
	}
	for name := range first {
		if !explained[name] {
			t.Errorf("nothing says where the pass %s belongs", name)
		}
	}
	if first["weave"] != first["plan"]+1 {
		t.Error("a pass would change the code that the plan describes")
	}
	if last["simplify"] > first["splats"] {
		t.Error("simplify would fold the lanes that splats has separated")
	}
}
