package toolchain

import (
	"context"
	"errors"
)

func (t *Toolchain) nativeDialect(context.Context, []string) (dialect, error) {
	return dialect{}, errors.ErrUnsupported
}

func (b *build) nativeHost(context.Context) ([]byte, error) { return nil, errors.ErrUnsupported }
