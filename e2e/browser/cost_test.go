package browser

import (
	"fmt"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/e2e/e2etest"
	"github.com/simtbox/simtbox/internal/tools/profile"
)

func TestProfileSplitsTheCostIntoItsTerms(t *testing.T) {
	p := playground(t)
	p.openExample("14_transpose_tiled.asc")
	p.perform("profile", "ok")
	p.await("#cost-terms summary", "% starting the launch, ", "% passes over shared memory")
	p.editExample("14_transpose_tiled.asc", "tile[32][32]", "tile[32][34]")
	p.perform("profile", "ok")
	p.await("#total-cost .change")
	p.click("#cost-terms summary")
	p.await("#cost-terms tbody", "starting the launch 2,000", "starting its blocks 100", "passes over shared memory 96 was 816")
	p.inspectEveryLook("cost-terms")

	p.fill(editor, program("", "1, 40"))
	p.perform("profile", "ok")
	p.await("#profile .callout", "a block of 40 threads leaves 24 lanes")
	p.click("#language")
	p.await(`#profile .callout[lang="zh"]`, "40", "24")

	labels := e2etest.Read(t, e2etest.Root(), "frontend/src/profile/CostTerms.tsx")
	for _, term := range profile.Terms() {
		if !strings.Contains(labels, fmt.Sprintf("%s: [%q", term.Name, term.Label)) {
			t.Errorf("the page does not call %s %q", term.Name, term.Label)
		}
	}
}
