package serve

import (
	"errors"
	"net"
	"strings"
	"testing"
)

func TestPublicNeedsConfinement(t *testing.T) {
	o, everywhere := &serveOptions{address: ":0", public: true}, &net.TCPAddr{}
	if _, err := o.access(everywhere, errors.New("there is no Landlock")); err == nil || !strings.Contains(err.Error(), "no Landlock") {
		t.Errorf("without confinement, --public gave %v", err)
	}
	if access, err := o.access(everywhere, nil); err != nil || access.Address.IsLoopback() {
		t.Errorf("with confinement, --public gave %+v, %v", access, err)
	}
}
