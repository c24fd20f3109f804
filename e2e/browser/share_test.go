package browser

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/simtbox/simtbox/e2e/e2etest"
)

func TestShareLinkRestoresSourceSettingsSeedAndStep(t *testing.T) {
	author := playground(t)
	author.editExample("01_vec_add.asc", "x[i] + y[i];", "x[i] + y[i] * SCALE;")
	author.click("#tab-settings")
	author.fill("#defines", "SCALE=1")
	author.fill("#seed", "7")
	author.perform("run", "ok")
	author.click(`#grid [data-cell="2"]`)
	author.await("#block", "Block 2")
	author.click(`.warps [data-cell="70"]`)
	author.click("#step-through")
	author.click("#step-last")
	author.click("#step-back")
	author.await("#warp", "Warp 2", "Block 2", "Thread 70")
	author.click("#share")
	author.await("#handout textarea", "?share=")

	reader := open(t, author.text("#handout textarea"))
	for _, selector := range []string{"#step-number", "#warp", "#variables", stepLine} {
		reader.await(selector, author.text(selector))
	}
	reader.await(editor, "y[i] * SCALE;")
	reader.click("#tab-settings")
	reader.await("#defines, #seed", "SCALE=1 7")
}

func openShareFixture(t *testing.T, name string) *page {
	t.Helper()
	server := serve(t)
	fixture := e2etest.Read(t, e2etest.Root(), "frontend/src/state/testdata", name)
	response, err := http.Post(server.URL+"/api/v1/shares", "application/json", strings.NewReader(fixture))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	var share struct{ ID string }
	if err := json.NewDecoder(response.Body).Decode(&share); err != nil {
		t.Fatal(err)
	}
	return open(t, server.URL+"/?share="+share.ID)
}

func TestShareOfFormat1StillOpens(t *testing.T) {
	openShareFixture(t, "share-v1.json").await("#warp", "Thread 2", "out[2] ← 21")
}

func TestFilesOfFormat1StillOpen(t *testing.T) {
	p := openShareFixture(t, "share-v1-files.json")
	p.await("#results tbody", "111 222")

	// An edit makes it a draft, which is kept in the same format.
	p.fill("#launch-block", "1")
	p.do(chromedp.Reload())
	p.await("#arg-table-note", "2 elements")
	p.perform("run", "ok")
	p.await("#results tbody", "111 0")
}

func TestUnknownShareLinkSaysSo(t *testing.T) {
	p := open(t, serve(t).URL+"/?share=cut-short")
	p.tolerated = "404"
	p.await("#notice", "does not have that share link")
	p.await(editor, "vec_add")
	p.click("#language")
	p.await("#notice", "没有这个分享链接")
}
