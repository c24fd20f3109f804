package browser

import "testing"

func TestFindingsChangeLanguageWithoutARun(t *testing.T) {
	p := playground(t)
	p.fill(editor, program(`__ubuf__ int sum;
if (threadIdx.x == 0) sum = 0;
asc_syncthreads();
if (threadIdx.x % 32 == 0) sum += 1;`, "1, 64"))
	p.perform("check", "fault")
	p.click("#tab-findings")
	p.await("#findings", "reads sum, which thread")
	p.click(`[data-kind="race"] .remark-title`)
	p.await(".side.read", "sum += 1")
	p.await(".side.write", "sum += 1")

	p.click("#language")
	for _, view := range []string{`#findings [lang="zh"]`, "#editor .remark", "#studied"} {
		p.await(view, "读取 sum，而线程", "在第 7 行写入它，两者之间没有屏障")
	}
	p.await("#findings .note", "在此处写入 sum")
	p.click("#language")
	p.await("#editor .remark", "reads sum, which thread")
	p.inspectEverywhere("race-of-one-line")

	p.perform("profile", "ok")
	p.await("#profile-detail", "branches split the warp")
	p.click("#language")
	p.await("#profile-detail", "次使线程束产生分歧")

	p.fill(editor, program("/* 未定义的名字 */ int x = missing + 1;", "1, 1"))
	p.perform("run", "compile-error")
	p.awaitText("#editor .cm-lintRange-error", "missing")
	p.await(`#editor .remark`, "use of undeclared identifier")
}
