package host

import (
	"context"
	"errors"
)

// Run runs the program.
func Run(ctx context.Context, config Config) (exitCode *int, err error) {
	return nil, errors.ErrUnsupported
}
