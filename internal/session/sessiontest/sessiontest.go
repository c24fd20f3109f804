// Package sessiontest makes small programs that the tests of tools can repeat.
package sessiontest

import (
	"context"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/toolchain"
	"github.com/simtbox/simtbox/internal/toolchain/toolchaintest"
)

const support = `#include <chrono>
#include <cstdio>
#include <random>
#include "acl/acl.h"
#include "simt_api/asc_simt.h"
static aclrtStream stream = [] { aclrtStream s; aclInit(nullptr); aclrtSetDevice(0); aclrtCreateStream(&s); return s; }();
template <class T> T* zeros(size_t n) { void* p; aclrtMalloc(&p, n * sizeof(T), ACL_MEM_MALLOC_HUGE_FIRST); aclrtMemset(p, n * sizeof(T), 0, n * sizeof(T)); return (T*)p; }
template <class T> T fetch(T* p) { T v; aclrtSynchronizeStream(stream); aclrtMemcpy(&v, sizeof v, p, sizeof v, ACL_MEMCPY_DEVICE_TO_HOST); return v; }
`

// Subject compiles source that may use stream, zeros<T>(count) and fetch(pointer).
// Source that starts with a line feed keeps the numbers of its lines.
func Subject(t testing.TB, source string, options session.Options) session.Subject {
	t.Helper()
	return Of(toolchaintest.Compile(t, toolchain.Request{Target: toolchain.WholeProgram, Files: map[string][]byte{
		"support.h": []byte(support),
		"main.asc":  []byte(`#include "support.h"` + "\n" + strings.TrimPrefix(source, "\n")),
	}}), options)
}

// Of repeats a compiled program.
func Of(program *toolchain.Program, options session.Options) session.Subject {
	return session.Subject{Options: options.WithSourcesOf(program), Run: func(ctx context.Context, options session.Options) (*report.Report, error) {
		return session.Run(ctx, program, options)
	}}
}
