package library_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/simtbox/simtbox"
)

const wideTileHead = `#include "simt_api/cooperative_groups.h"
using namespace cooperative_groups;
#define TILE __ubuf__ block_tile_memory<128> scratch; auto tile = tiled_partition<64>(this_thread_block(scratch))
`

func TestMisuseOfAWideTileIsNamedAtItsLine(t *testing.T) {
	cases := []struct {
		body          string
		threads       int
		kind, message string
		onlyChecked   bool
	}{
		{body: "tiled_partition<64>(this_thread_block()).sync()", threads: 64, kind: "api-misuse", message: "needs a block from this_thread_block(scratch)"},
		{body: "block_tile_memory<64> own; this_thread_block(own)", threads: 64, kind: "api-misuse", message: "a thread's own"},
		{body: "TILE", threads: 256, kind: "api-misuse", message: "more threads than its block_tile_memory"},
		{body: "TILE; tile.shfl(1, threadIdx.x ^ 1)", threads: 64, kind: "api-misuse", message: "the same rank"},
		{body: "TILE; tile.shfl(1, threadIdx.x / 32)", threads: 64, kind: "api-misuse", message: "the same rank"},
		{body: "TILE; tile.sync()", threads: 96, kind: "deadlock", message: "must divide"},
		{body: "TILE; if (threadIdx.x != 7) tile.any(1)", threads: 64, kind: "deadlock", message: "only some threads of a warp"},
		{body: "TILE; if (threadIdx.x < 32) tile.sync()", threads: 64, kind: "deadlock", onlyChecked: true},
		{
			body:    "TILE; __ubuf__ int cells[128]; cells[threadIdx.x] = 1; tile.sync(); tile.sync(); out[threadIdx.x] = cells[threadIdx.x ^ 64]",
			threads: 128, kind: "race", onlyChecked: true,
		},
		{body: "TILE; tile.sync(); out[threadIdx.x % 32] = threadIdx.x; tile.sync()", threads: 64, kind: "race", onlyChecked: true},
	}
	source := wideTileHead
	for i, c := range cases {
		source += fmt.Sprintf("__global__ void k%d(int* out) { %s; }\n", i, c.body)
	}
	module := build(t, single(source))
	for i, c := range cases {
		t.Run(c.body, func(t *testing.T) {
			expect := func(t *testing.T, options simtbox.Options) {
				line := strings.Count(wideTileHead, "\n") + 1 + i
				findings := launch(t, module, fmt.Sprint("k", i), 1, c.threads, options, make([]int32, c.threads)).Findings
				if len(findings) == 0 || string(findings[0].Kind) != c.kind || findings[0].Line != line || !strings.Contains(findings[0].Message, c.message) {
					t.Errorf("want %s on line %d that says %q, got %+v", c.kind, line, c.message, findings)
				}
			}
			if c.onlyChecked {
				expect(t, checked)
			} else {
				inBothExecutors(t, expect)
			}
		})
	}
}
