// Package native serves the ACL calls of a program whose host code was compiled for this machine.
package native

import (
	"context"
	"errors"

	"github.com/simtbox/simtbox/internal/host"
)

// Run runs the program.
func Run(ctx context.Context, config host.Config) (exitCode *int, err error) {
	return nil, errors.ErrUnsupported
}
