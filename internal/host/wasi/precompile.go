package wasi

import (
	"context"
	"fmt"
)

// Precompile puts a program's machine code in its CacheDir, as Run would, but
// runs none of it. Of the config it uses only Program, Check and CacheDir.
func Precompile(ctx context.Context, config Config) error {
	program, err := instrument(config.Program, config.Check)
	if err != nil {
		return err
	}
	_, _, closeEngine, err := compile(ctx, program.binary, config.CacheDir)
	if err != nil {
		return fmt.Errorf("compiling the host module: %w", err)
	}
	closeEngine()
	return nil
}
