package api_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/simtbox/simtbox/e2e/e2etest"
)

func TestUnsafeOrWrongFlagsAreRefused(t *testing.T) {
	dir := e2etest.Folder(t, map[string]string{"empty": "# none\n", "newer/format": "simtbox data 2\n"})
	serve(t, "--data", filepath.Join(dir, "busy"))
	for flags, want := range map[string]string{
		"--addr 0.0.0.0:0":      "--token-file to admit",
		"--addr :0":             "--token-file to admit",
		"--token-file empty":    "has no token",
		"--token-file absent":   "no such file",
		"--origin example.test": "is not an origin",
		"--trusted-proxy nginx": "neither an address nor a range",
		"--max-run-time 0":      "above zero",
		"--max-output lots":     "such as 512MiB",
		"--jobs 0":              "--jobs",
		"--nats-ca empty":       "need --nats",
		"--data newer":          `the format "simtbox data 2"`,
		"--data busy":           "another server is using",
	} {
		result := e2etest.Run(t, dir, append([]string{"serve", "--addr", "127.0.0.1:0", "--data", "data"}, strings.Fields(flags)...)...)
		if result.Status != 125 || !strings.Contains(result.Stderr, want) {
			t.Errorf("%s: want %q, got %v", flags, want, result)
		}
	}
	if result := e2etest.Run(t, dir, "worker"); result.Status != 125 || !strings.Contains(result.Stderr, "--nats") {
		t.Errorf("a worker without a queue: %v", result)
	}
}

func TestHostAndOriginAreChecked(t *testing.T) {
	c := serve(t, "--origin", "https://Course.test:443/")
	for _, test := range []struct {
		header, value string
		want          int
	}{
		{"Host", "localhost:1234", http.StatusOK},
		{"Host", "[::1]:1234", http.StatusOK},
		{"Host", "course.test", http.StatusOK},
		{"Host", "other.test", http.StatusForbidden},
		{"Host", "localhost.other.test", http.StatusForbidden},
		{"Host", "192.0.2.1", http.StatusForbidden},
		{"Origin", c.URL, http.StatusOK},
		{"Origin", "https://course.test", http.StatusOK},
		{"Origin", "http://course.test", http.StatusForbidden},
		{"Origin", "https://other.test", http.StatusForbidden},
		{"Origin", "http://127.0.0.1:1", http.StatusForbidden},
		{"Origin", "null", http.StatusForbidden},
	} {
		from := c.with(test.header, test.value)
		for _, a := range []answer{from.get("/"), from.post("shares", object{"files": source("")})} {
			if a.code != test.want {
				t.Errorf("%s: %s gave %v", test.header, test.value, a)
			}
		}
	}
	id := c.start("launches", fill(c.upload(), 0))
	if a := c.with("Origin", "https://other.test").with("Upgrade", "websocket").get("runs/" + id + "/events"); a.code != http.StatusForbidden {
		t.Errorf("a foreign websocket gave %v", a)
	}
	preflight := c.with("Origin", "https://course.test").do(http.MethodOptions, "runs", nil)
	if preflight.code != http.StatusNoContent || preflight.header.Get("Access-Control-Allow-Origin") != "https://course.test" {
		t.Errorf("the preflight gave %v, %v", preflight, preflight.header)
	}
}

func TestPageHasAStrictPolicyAndItsFiles(t *testing.T) {
	c := serve(t)
	page := c.get("/")
	policy := page.header.Get("Content-Security-Policy")
	if !strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") || policy == c.get("/").header.Get("Content-Security-Policy") {
		t.Errorf("the policy is %s", policy)
	}
	if nonce := regexp.MustCompile(`nonce-(\w+)`).FindStringSubmatch(policy); nonce == nil || !strings.Contains(string(page.body), nonce[1]) {
		t.Errorf("the page lacks the nonce of %s", policy)
	}
	files := regexp.MustCompile(`"(assets/[^"]+)"`).FindAllStringSubmatch(string(page.body), -1)
	for _, file := range files {
		a := c.with("Accept-Encoding", "gzip").get("/" + file[1])
		if a.code != http.StatusOK || a.header.Get("Content-Encoding") != "gzip" || !strings.Contains(a.header.Get("Cache-Control"), "immutable") {
			t.Errorf("%s gave %d, %v", file[1], a.code, a.header)
		}
	}
	if len(files) == 0 {
		t.Errorf("the page loads nothing: %v", page)
	}
}

func TestTokens(t *testing.T) {
	dir := e2etest.Folder(t, map[string]string{"tokens": "# the class\r\nfirst-secret\r\n\r\nsecond;secret\r\n"})
	c := serve(t, "--token-file", filepath.Join(dir, "tokens"))
	for _, stranger := range []client{c, c.with("Authorization", "Bearer "), c.with("Authorization", "Bearer # the class"), c.with("Cookie", "simtbox_token=first")} {
		for _, a := range []answer{stranger.get("/"), stranger.get("/metrics"), stranger.post("runs", object{}), stranger.get("shares/x"), stranger.get("runs/x/events")} {
			if a.code != http.StatusUnauthorized {
				t.Errorf("with %v: %v", stranger.header, a)
			}
		}
	}
	if a := c.get("/healthz"); a.code != http.StatusOK {
		t.Errorf("a probe needs no token, but got %v", a)
	}
	c.with("Authorization", "Bearer first-secret").upload()

	form := c.with("Content-Type", "application/x-www-form-urlencoded")
	if a := form.post("/", "token=wrong"); a.code != http.StatusUnauthorized || a.header.Get("Set-Cookie") != "" {
		t.Errorf("a wrong token gave %v", a)
	}
	for _, a := range []answer{form.post("/?s=kept", "token=second%3Bsecret"), c.get("/?token=first-secret&s=kept")} {
		cookie, err := http.ParseSetCookie(a.header.Get("Set-Cookie"))
		if err != nil || !cookie.HttpOnly || a.header.Get("Location") != "./?s=kept" {
			t.Fatalf("signing in gave %v, %v", a, a.header)
		}
		browser := c.with("Cookie", cookie.Name+"="+cookie.Value)
		if browser.get("/").code != http.StatusOK || browser.get("info").code != http.StatusOK {
			t.Errorf("the cookie %v does not admit", cookie)
		}
	}
	if strings.Contains(c.Log(), "secret") {
		t.Error("a token is in the log")
	}
}

func TestRateLimit(t *testing.T) {
	tokens := filepath.Join(e2etest.Folder(t, map[string]string{"tokens": "secret"}), "tokens")
	for _, test := range []struct {
		flags []string
		// Whether one client is refused, and whether it is when it claims many addresses.
		limited, despiteClaims bool
	}{
		{nil, false, false},
		{[]string{"--public"}, true, true},
		{[]string{"--token-file", tokens}, true, true},
		{[]string{"--trusted-proxy", "192.0.2.0/24"}, true, true},
		{[]string{"--trusted-proxy", "127.0.0.1"}, true, false},
	} {
		c := serve(t, append(test.flags, "--max-client-rate", "1")...).with("Authorization", "Bearer secret")
		refused := func(forwarded string) bool {
			for i := range 100 {
				a := c.with("X-Forwarded-For", fmt.Sprintf(forwarded, i)).get("info")
				if a.code == http.StatusTooManyRequests {
					return a.Limit == "--max-client-rate" && a.header.Get("Retry-After") != ""
				}
			}
			return false
		}
		// Only the last address is the proxy's word, and a network of IPv6 is one client.
		if refused("203.0.113.%d, 198.51.100.1") != test.limited || refused("2001:db8::%d") != test.limited || refused("203.0.113.%d") != test.despiteClaims {
			t.Errorf("with %v, the wrong clients are limited", test.flags)
		}
		if a := c.get("/healthz"); a.code != http.StatusOK {
			t.Errorf("a probe got %v", a)
		}
		c.Stop()
	}
}

func TestClientHasFewJobsAtOnce(t *testing.T) {
	c := serve(t, "--trusted-proxy", "127.0.0.1", "--max-client-jobs", "1")
	module := c.upload()
	id := c.start("launches", spin(module, 0))
	if a := c.post("launches", fill(module, 0)); a.code != http.StatusTooManyRequests || a.Limit != "--max-client-jobs" {
		t.Errorf("a second job gave %v", a)
	}
	c.with("X-Forwarded-For", "203.0.113.1").expect("ok", "launches", fill(module, 0))
	c.cancel(id)
	eventually(t, "room for a job", func() bool { return filled(c.post("launches", fill(module, 0)), 0) })
}

func TestClientHasFewConnectionsAtOnce(t *testing.T) {
	c := serve(t, "--trusted-proxy", "203.0.113.1", "--max-client-jobs", "1")
	var open []net.Conn
	connects := func() bool {
		conn, err := net.Dial("tcp", strings.TrimPrefix(c.URL, "http://"))
		if err != nil {
			t.Fatal(err)
		}
		open = append(open, conn)
		t.Cleanup(func() { conn.Close() })
		_, _ = io.WriteString(conn, "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
		_, err = conn.Read(make([]byte, 1))
		return err == nil
	}
	for connects() {
		if len(open) > 16 {
			t.Fatal("a 17th connection is served")
		}
	}
	if len(open) < 14 {
		t.Fatalf("connection %d is refused", len(open))
	}
	open[0].Close()
	eventually(t, "room for a connection", connects)
}

func TestSlowClientsAreDropped(t *testing.T) {
	c := serve(t, "--client-timeout", "1s")
	const headers = "POST /api/v1/runs HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100000\r\n"
	for sent, want := range map[string]string{"": "", headers: "", headers + "\r\n{": "--client-timeout"} {
		conn, err := net.Dial("tcp", strings.TrimPrefix(c.URL, "http://"))
		if err != nil {
			t.Fatal(err)
		}
		_, _ = io.WriteString(conn, sent)
		_ = conn.SetReadDeadline(time.Now().Add(e2etest.Patience))
		if got, err := io.ReadAll(conn); err != nil || !strings.Contains(string(got), want) {
			t.Errorf("after %q: %q, %v", sent, got, err)
		}
		conn.Close()
	}
	// The time that a job takes is not the client's.
	c.expect("limit", "launches", spin(c.upload(), 2*time.Second))
}
