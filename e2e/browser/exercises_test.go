package browser

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/simtbox/simtbox/e2e/e2etest"
)

func exerciseIs(state string) string { return `#exercise[data-state="` + state + `"]` }

func TestExerciseIsJudgedAndStaysSolved(t *testing.T) {
	const file, racy = "exercises/count_even.asc", "== 0) {\n        *count += 1;"
	p := playground(t)
	p.openExample(file)
	p.await(exerciseIs("open"), "count_even(const int* in, int* count)", "blocks of 64 threads")
	p.perform("check", "fault")
	p.await(exerciseIs("refused"), "With 256 values: Race")
	p.inspectEverywhere("exercise-finding")
	p.click("#refusal .place")
	p.await(cursorLine, "*count += 1")

	p.editExample(file, racy, "!= 0) {\n        asc_atomic_add(count, 1);")
	p.await(exerciseIs("open"))
	p.click("#do-check")
	p.await(exerciseIs("refused"), "With 256 values: count[0] is", "should be")
	p.click("#language")
	p.await("#refusal", "输入 256 个值时：count[0] 是")
	p.click("#language")

	p.fill(editor, "#include <cstdio>\nint main() { std::puts(\"PASS\"); }")
	p.perform("check", "ok")
	p.await(exerciseIs("refused"), "no kernel named count_even")

	p.editExample(file, racy, "== 0) {\n        asc_atomic_add(count, 1);")
	p.perform("check", "ok")
	p.await(exerciseIs("solved"))
	p.perform("run", "ok")
	p.await(exerciseIs("solved"))
	p.do(chromedp.Reload())
	p.await(exerciseIs("solved"), "Solved")
	p.inspectEverywhere("exercise-solved")

	p.click("#tab-settings")
	p.fill("#defines", "N=1")
	p.await(exerciseIs("open"))
	p.openExample(file)
	p.await(exerciseIs("open"))

	p.openExample("exercises/last_tile.asc")
	p.perform("check", "fault")
	p.await(exerciseIs("refused"), "With 301 values: Out of bounds")
	p.inspectEverywhere("exercise-hybrid")
}

func TestExercisesOfFormat1GetNoFalseVerdict(t *testing.T) {
	var sources map[string]string
	p := playground(t)
	p.must(json.Unmarshal([]byte(e2etest.Read(t, e2etest.Root(), "frontend/src/exercises/testdata/exercises-v1.json")), &sources))
	share := func(file, source string) {
		id := eval[string](p, `async (program) => {
			const headers = { "Content-Type": "application/json" };
			return (await (await fetch("api/v1/shares", { method: "POST", headers, body: JSON.stringify(program) })).json()).id;
		}`, map[string]any{
			"version": 1, "example": file, "view": map[string]string{"mode": "check"},
			"files": map[string]string{file: source, "host.h": e2etest.Read(t, e2etest.Root(), "kernels", "host.h")},
		})
		p.do(chromedp.Navigate(eval[string](p, `() => location.origin`) + "/?share=" + id))
	}
	const rotate, squares = "exercises/rotate.asc", "exercises/early_copy.asc"
	share(rotate, strings.Replace(sources[rotate], "values[t] = ", "asc_syncthreads(); values[t] = ", 1))
	p.await(exerciseIs("solved"))

	share(squares, sources[squares])
	p.awaitReport("fault")
	p.await(editor, "out[i] = i * i;")
	p.inspectEverywhere("exercise-earlier")
	p.click(exerciseIs("earlier") + " button")
	p.await(exerciseIs("open"), "square_all")
}
