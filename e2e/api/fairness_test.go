package api_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/e2e/e2etest"
)

// from is another client of a server that trusts loopback as its proxy.
func (c client) from(number int) client {
	return c.with("X-Forwarded-For", fmt.Sprint("203.0.113.", number))
}

// untilRefused repeats a request, and gives the answers before the 429 that names the limit.
func untilRefused(t *testing.T, limit string, most int, request func() answer) (before []answer, refusal answer) {
	t.Helper()
	for refusal = request(); refusal.code != http.StatusTooManyRequests; refusal = request() {
		if before = append(before, refusal); len(before) > most {
			t.Fatalf("%s has not refused %d requests; the last gave %.300s", limit, most, refusal)
		}
	}
	if refusal.Limit != limit || refusal.header.Get("Retry-After") == "" {
		t.Fatalf("want a refusal by %s, got %v", limit, refusal)
	}
	return before, refusal
}

func TestJobBesideAFloodTakesTheNextSlot(t *testing.T) {
	c := serve(t, "--trusted-proxy", "127.0.0.1", "--jobs", "2", "--max-waiting", "16", "--max-client-jobs", "1000", "--max-client-rate", "1000")
	module := c.upload()
	flood, _ := untilRefused(t, "--max-waiting", 16, func() answer { return c.from(1).post("launches?wait=false", spin(module, 0)) })
	c.awaitStatus(flood[0].ID, "running")
	c.awaitStatus(flood[1].ID, "running")
	// The flood's jobs never end, so the other's can run only in the one slot that is freed.
	background := c.from(2).start("launches", fill(module, 2))
	waiting := make(chan answer)
	go func() {
		a, _ := c.from(3).try(http.MethodPost, "launches", fill(module, 3))
		waiting <- a
	}()
	c.awaitMetric(fmt.Sprint("simtbox_jobs_waiting ", len(flood)+2))
	c.cancel(flood[0].ID)
	if first, second := c.awaitStatus(background, "ok"), <-waiting; !filled(first, 2) || !filled(second, 3) {
		t.Errorf("the other clients got %v and %v", first, second)
	}
	c.awaitStatus(flood[2].ID, "running")
	c.awaitStatus(flood[3].ID, "queued")
}

func TestNoClientFillsTheStore(t *testing.T) {
	// The allowances are 400 KiB of shares, 1.6 MiB of modules and 6.4 MiB of the rest.
	c := serve(t, "--public", "--trusted-proxy", "127.0.0.1", "--max-stored", "128MiB", "--max-client-rate", "1000")
	module := c.upload()
	largeModule := assemble(t, strings.Replace(plainModule, "(memory 1)", `(memory 16) (data (i32.const 1024) "`+strings.Repeat("x", 600<<10)+`")`, 1))
	withBuffer := func(buffer object) object { return changed(fill(module, 0), "args", []any{buffer, 0}) }
	for i, test := range []struct {
		what, path string
		content    any
		most       int
	}{
		{"shares", "shares", shareOf(100<<10, 0), 5},
		{"tiny shares", "shares", shareOf(0, 0), 110},
		{"modules", "modules", largeModule, 4},
		{"answers", "launches", withBuffer(object{"dtype": "int32", "length": 1 << 20}), 5},
		{"bodies", "launches", changed(withBuffer(object{"dtype": "int32", "base64": make([]byte, 2<<20)}), "kernel", "absent"), 3},
	} {
		greedy := c.from(i + 1)
		before, refusal := untilRefused(t, "--max-client-stored", test.most, func() answer { return greedy.post(test.path, test.content) })
		if wait, _ := strconv.Atoi(refusal.header.Get("Retry-After")); len(before) < 2 || wait < 2 {
			t.Errorf("%s are refused after %d, for %d seconds", test.what, len(before), wait)
		}
	}
	c.expectShare(c.post("shares", shareOf(100<<10, 1)).ID, shareOf(100<<10, 1))
	c.expect("ok", "launches", fill(c.upload(), 0))
	c.from(1).expect("ok", "launches", fill(module, 0))
}

func TestEveryRequestCountsButLoadingThePageLeavesTheRate(t *testing.T) {
	c := serve(t, "--trusted-proxy", "127.0.0.1", "--origin", "https://course.test", "--max-client-rate", "1")
	files := regexp.MustCompile(`"(assets/[^"]+)"`).FindAllStringSubmatch(string(c.from(9).get("/").body), -1)
	paths := []string{"/"}
	for _, file := range files {
		paths = append(paths, "/"+file[1])
	}
	for _, path := range append(paths, "info", "info", "info") {
		if a := c.from(6).get(path); a.code != http.StatusOK {
			t.Errorf("a visitor got %.200s for %s", a, path)
		}
	}
	for _, request := range []func() answer{
		func() answer { return c.from(1).get(paths[1]) },
		func() answer { return c.from(2).get("/absent") },
		func() answer { return c.from(3).with("Host", "other.test").get("info") },
		func() answer { return c.from(4).with("Origin", "https://other.test").get("info") },
	} {
		untilRefused(t, "--max-client-rate", 200, request)
	}
	_, refusal := untilRefused(t, "--max-client-rate", 200, func() answer { return c.from(5).with("Origin", "https://course.test").get("info") })
	if refusal.header.Get("Access-Control-Allow-Origin") == "" {
		t.Error("a page elsewhere cannot read its refusal")
	}
}

// urllib reads no answer until it has sent the whole request.
func TestEarlyRefusalReachesUrllib(t *testing.T) {
	const script = `
import json, sys, urllib.error, urllib.request
large = b" " * (32 << 20)
for path, body in ("runs", large), ("shares", large), ("runs", iter([large])), ("absent", large):
    try:
        urllib.request.urlopen(f"{sys.argv[1]}/api/v1/{path}", body)
    except urllib.error.HTTPError as refusal:
        print(refusal.code, json.load(refusal).get("limit"))
`
	c := serve(t, "--max-request", "8MiB")
	const want = "413 --max-request\n413 --max-share\n413 --max-request\n404 None\n"
	if got := e2etest.MustSucceed(t, e2etest.Command(t, t.TempDir(), "python3", "-c", script, c.URL)); got != want {
		t.Errorf("urllib got\n%s", got)
	}
}
