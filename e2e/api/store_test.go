package api_test

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/internal/tools/replay"

	"github.com/simtbox/simtbox/e2e/e2etest"
)

func shareOf(size int, mark any) string {
	return fmt.Sprintf(`{"files":{"主.asc":"<script>"},"seed":18446744073709551615,"mark":"%v","notes":"%s"}`, mark, strings.Repeat("x", size))
}

func (c client) expectShare(id, want string) {
	c.t.Helper()
	if a := c.get("shares/" + id); a.code != http.StatusOK || string(a.body) != want {
		c.t.Errorf("the share is %.200s", a)
	}
}

func TestShareSurvivesAKillStraightAfterItsAnswer(t *testing.T) {
	data, shares := t.TempDir(), map[string]string{}
	for i, size := range []int{0, 2 << 20, 10, 0} {
		c := serve(t, "--data", data)
		for id, share := range shares {
			c.expectShare(id, share)
		}
		shares[c.post("shares", shareOf(size, i)).ID] = shareOf(size, i)
		c.Kill()
	}
}

func TestFullStoreRefusesSharesAndLosesNone(t *testing.T) {
	data, shares := t.TempDir(), map[string]string{}
	c := serve(t, "--data", data, "--max-stored", "8MiB")
	var id string
	for i := 0; ; i++ {
		a := c.post("shares", shareOf(600<<10, i))
		if a.code == http.StatusInsufficientStorage && a.Limit == "--max-stored" && i > 0 {
			break
		} else if a.code != http.StatusOK || i > 20 {
			t.Fatalf("share %d gave %v", i, a)
		}
		id, shares[a.ID] = a.ID, shareOf(600<<10, i)
	}
	module := c.upload()
	for range 4 { // Results make room for each other, never at the cost of shares.
		c.expect("ok", "launches", changed(fill(module, 0), "args", []any{object{"dtype": "int32", "length": 600 << 10}, 0}))
	}
	huge := c.expect("limit", "launches", changed(fill(module, 0), "args", []any{object{"dtype": "int32", "length": 2 << 20}, 0}))
	if !strings.Contains(string(huge.body), "--max-stored") {
		t.Errorf("a result larger than the store gave %v", huge)
	}

	if a := c.do(http.MethodDelete, "shares/"+id, nil); a.code != http.StatusForbidden {
		t.Errorf("a client deleted a share: %v", a)
	}
	operator := c.with("Authorization", "Bearer "+strings.TrimSpace(e2etest.Read(t, data, "operator-token")))
	if a := operator.do(http.MethodDelete, "shares/"+id, nil); a.code != http.StatusNoContent || c.get("shares/"+id).code != http.StatusNotFound {
		t.Errorf("the operator cannot delete a share: %v", a)
	}
	delete(shares, id)
	shares[c.post("shares", shareOf(600<<10, "new")).ID] = shareOf(600<<10, "new")

	c.Stop()
	c = serve(t, "--data", data, "--max-stored", "1MiB")
	for id, share := range shares {
		c.expectShare(id, share)
	}
}

func TestResultsAndModulesExpire(t *testing.T) {
	c := serve(t, "--keep-results", "8s", "--keep-modules", "8s")
	share, module := c.post("shares", shareOf(0, 0)).ID, c.upload()
	run := c.expect("ok", "launches", fill(module, 0)).ID
	eventually(t, "the result to expire", func() bool { return c.get("runs/"+run).code == http.StatusNotFound })
	eventually(t, "the module to expire", func() bool { return c.post("launches", fill(module, 0)).Field == "module" })
	c.expectShare(share, shareOf(0, 0))
}

// The folder was written by a server with the same flags, which was sent
// shareOf(0, 1), plainModule, and fill(module, 7) with a seed.
func TestDataFolderOfFormat1Opens(t *testing.T) {
	data := t.TempDir()
	if err := os.CopyFS(data, os.DirFS("testdata/data-1")); err != nil {
		t.Fatal(err)
	}
	c := serve(t, "--data", data, "--keep-modules", "876000h", "--keep-results", "876000h")
	c.expectShare("x4lrdnbxhrgahajf6jiyptncmr", shareOf(0, 1))
	if a := c.post("launches", fill("pfpxdlgznuaaysrvkigtwdyp6l", 4)); !filled(a, 4) {
		t.Errorf("the stored module gave %v", a)
	}
	const run = "runs/mkvga737l5muwdjcd3xpfdq5tu"
	if a := c.get(run); !filled(a, 7) {
		t.Errorf("the stored result is %v", a)
	}
	if a := c.get(run + "/trace"); !strings.Contains(string(a.body), `"fill"`) {
		t.Errorf("the stored trace is %v", a)
	}
	if recording := decodeAnswer[replay.Recording](t, c.post(run+"/replay", object{})); len(recording.Steps) == 0 {
		t.Errorf("the stored launch replays as %+v", recording)
	}
}
