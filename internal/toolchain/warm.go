package toolchain

import (
	"context"
	"fmt"
)

// Warm fills the cache with all that compiling a pure SIMT program needs, and mends what is damaged.
func (t *Toolchain) Warm(ctx context.Context) error {
	dialect, err := t.newDialect(ctx, Options{})
	if err != nil {
		return err
	}
	return parallel(ctx,
		func(ctx context.Context) error { _, err := t.precompiled(ctx, dialect.device); return err },
		func(ctx context.Context) error { _, err := t.precompiled(ctx, dialect.host); return err },
		func(ctx context.Context) error { _, err := t.programObjects(ctx); return err },
		func(ctx context.Context) error { _, err := t.deviceHelpers(ctx); return err },
		func(ctx context.Context) error { _, err := t.Launcher(ctx); return err },
		func(ctx context.Context) error { _, err := t.SystemPaths(ctx); return err },
	)
}

// WarmHybrid adds the precompiled headers of hybrid programs.
func (t *Toolchain) WarmHybrid(ctx context.Context) error {
	dialect, err := t.newDialect(ctx, Options{})
	if err != nil {
		return err
	}
	return parallel(ctx,
		func(ctx context.Context) error { _, err := t.precompiled(ctx, hybrid(dialect.device)); return err },
		func(ctx context.Context) error { _, err := t.precompiled(ctx, hybrid(dialect.host)); return err },
	)
}

// trialProgram needs both passes, the runtime and the system's libraries.
const trialProgram = `#include <iostream>
#include "acl/acl.h"
__global__ void kernel(float* x) { *x = sqrtf(*x); }
int main() { kernel<<<1, 1>>>(nullptr); std::cout << aclrtSynchronizeDevice(); }
`

// Try warms the cache, and then really compiles and links a small program.
func (t *Toolchain) Try(ctx context.Context) error {
	if err := t.Warm(ctx); err != nil {
		return err
	}
	if err := t.WarmHybrid(ctx); err != nil {
		return err
	}
	b, err := t.newBuild(ctx, Request{Target: WholeProgram, Files: map[string][]byte{"trial.asc": []byte(trialProgram)}}, Options{})
	if err != nil {
		return err
	}
	defer b.close()
	program, err := b.program(ctx)
	if err == nil && program.Failed() {
		return fmt.Errorf("a correct program was refused: %s", program.Findings[0].Message)
	}
	return err
}

// Mended counts the damaged parts of the cache that this Toolchain has made again.
func (t *Toolchain) Mended() int { return t.cache.Mended() + t.kits.Mended() }

// CacheDir is the cache's folder.
func (t *Toolchain) CacheDir() string { return t.cache.Dir }
