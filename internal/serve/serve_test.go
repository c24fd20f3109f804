package serve

import (
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestPublicNeedsConfinement(t *testing.T) {
	o, everywhere := &serveOptions{address: ":0", public: true, workerOptions: workerOptions{host: "native"}}, &net.TCPAddr{}
	if _, err := o.access(everywhere); err == nil || !strings.Contains(err.Error(), "native host") {
		t.Errorf("without confinement, --public gave %v", err)
	}
	o.host = "sandbox"
	if access, err := o.access(everywhere); err != nil || access.Address.IsLoopback() {
		t.Errorf("with confinement, --public gave %+v, %v", access, err)
	}
}

func TestTokenFileAsWindowsSavesIt(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tokens")
	if err := os.WriteFile(path, []byte("\xff\xfea\x00\r\x00\n\x00#\x00\r\x00b\x00"), 0o600); err != nil {
		t.Fatal(err)
	}
	if tokens, err := readTokens(path); err != nil || !slices.Equal(tokens, []string{"a", "b"}) {
		t.Errorf("got %q, %v", tokens, err)
	}
}
