package session

import (
	"cmp"
	"fmt"
	"os"

	"github.com/simtbox/simtbox/internal/confine"
)

// Host says whether host code is confined.
type Host string

// The hosts. The empty Host is HostSandbox.
const (
	HostSandbox Host = "sandbox"
	HostNative  Host = "native"
)

// HostVariable names the variable of the environment that sets the default host.
const HostVariable = "SIMTBOX_HOST"

// ChooseHost checks the name of a host. Without one the environment decides.
func ChooseHost(name string) (Host, error) {
	switch host := Host(cmp.Or(name, os.Getenv(HostVariable), string(HostSandbox))); {
	case host == HostSandbox, host == HostNative:
		return host, nil
	case name == "":
		return "", fmt.Errorf("%s: %q is not a host; use sandbox or native", HostVariable, host)
	}
	return "", fmt.Errorf("%q is not a host; use sandbox or native", name)
}

// Check says why this system cannot be that host, if it cannot.
func (h Host) Check() error {
	if h == HostNative {
		return nil
	}
	if err := confine.Available(); err != nil {
		return cannotConfine(fmt.Errorf("%w: %w", confine.ErrUnavailable, err))
	}
	return nil
}

func cannotConfine(err error) error {
	return fmt.Errorf("%w\nFor programs that you trust, --host native (or %s=native) runs host code unconfined", err, HostVariable)
}
