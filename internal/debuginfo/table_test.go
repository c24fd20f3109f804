package debuginfo_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/debuginfo"
	"github.com/simtbox/simtbox/internal/interp/interptest"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/toolchain/toolchaintest"
	"github.com/simtbox/simtbox/internal/wasm"
	"github.com/simtbox/simtbox/internal/wasm/wasmtest"
)

const source = `#include "simt_api/asc_simt.h"
__aicore__ void put(float* p) {
    *p = 1.5f;
}
__global__ void k(float* p) {
    put(p);
    asc_syncthreads();
}`

// offsetOf finds the first instruction of the module's kernel that pick accepts.
func offsetOf(t *testing.T, module *ir.Module, pick func(*ir.Value) bool) uint32 {
	t.Helper()
	for v := range module.Kernels[0].Func.All {
		if pick(v) {
			return uint32(v.Pos)
		}
	}
	t.Fatal("there is no such instruction")
	return 0
}

func places(table *debuginfo.Table, offset uint32) (all []string) {
	for _, frame := range table.UserFrames(offset) {
		all = append(all, fmt.Sprintf("%s:%d %s", frame.File, frame.Line, frame.Function))
	}
	return all
}

func TestFramesAreTheUsersOwnInnermostFirst(t *testing.T) {
	module := interptest.Load(t, toolchaintest.Kernels(t, source))
	table := debuginfo.New(module.Binary)
	store := offsetOf(t, module, func(v *ir.Value) bool { return v.Op.Info().Class == wasm.Store })
	if got := places(table, store); !slices.Equal(got, []string{"main.asc:3 put", "main.asc:6 k"}) || table.InLibrary(store) || table.MadeUp(store) {
		t.Errorf("the store is at %q", got)
	}
	barrier := offsetOf(t, module, func(v *ir.Value) bool { return v.Calls(hostabi.Barrier) })
	if got := places(table, barrier); !slices.Equal(got, []string{"main.asc:7 k"}) || !table.InLibrary(barrier) {
		t.Errorf("the barrier is at %q", got)
	}
	if got := table.Innermost(1<<30, barrier, store); got.Line != 7 {
		t.Errorf("a stack that starts outside the code is at %+v", got)
	}
}

func TestWithoutLineTablesAPlaceIsAFunctionAndAnOffset(t *testing.T) {
	module := interptest.Load(t, wasmtest.Assemble(t, wasmtest.Sample))
	offset := offsetOf(t, module, func(v *ir.Value) bool { return v.Op == wasm.F32Store })
	if got := debuginfo.New(module.Binary).Innermost(offset); got.Function != "k" || got.Offset != offset || got.File != "" {
		t.Errorf("got %+v", got)
	}
	var none *debuginfo.Table
	if none.UserFrames(offset) != nil || none.MadeUp(offset) {
		t.Error("the nil table knows something")
	}
}

func TestOnlyTheUsersFilesCount(t *testing.T) {
	for file, want := range map[string]bool{
		"main.asc": true, "../lib/k.h": true, "/home/me/usr/include/k.h": true,
		"": false, debuginfo.HeaderDirectory + "/simt_api/asc_simt.h": false,
		"/usr/bin/../include/stdio.h": false, "/opt/llvm/include/c++/v1/vector": false,
	} {
		if got := debuginfo.IsUserFile(file); got != want {
			t.Errorf("%q is the user's: %v", file, got)
		}
	}
}

// FuzzTable overwrites part of a module's DWARF. Any answer will do, but no panic.
func FuzzTable(f *testing.F) {
	binary := toolchaintest.Kernels(f, source)
	sections := []string{".debug_info", ".debug_line", ".debug_abbrev", ".debug_ranges", ".debug_str"}
	for at := range uint16(60) {
		f.Add(uint8(at), at*3, []byte{0xff, byte(at)})
	}
	f.Fuzz(func(t *testing.T, section uint8, at uint16, patch []byte) {
		module, err := wasm.Decode(bytes.Clone(binary))
		if err != nil {
			t.Fatal(err)
		}
		content := module.Custom(sections[int(section)%len(sections)])
		copy(content[int(at)%(len(content)+1):], patch)
		table := debuginfo.New(module)
		for offset := range uint32(100) {
			table.MadeUp(offset)
			if inLibrary := table.InLibrary(offset); !inLibrary && len(table.UserFrames(offset)) == 0 {
				t.Errorf("offset %d is the user's, and has no frame", offset)
			}
		}
	})
}
