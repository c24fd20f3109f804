package toolchain

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/toolchain/cache"
	"github.com/simtbox/simtbox/internal/toolchain/source"
)

// EditorFlags make clang's driver read Ascend C as it is written, without the
// token pass. Settings remember them, so the cache never removes their headers.
func (t *Toolchain) EditorFlags(ctx context.Context) ([]string, error) {
	dir, err := t.kits.Part(ctx, "editor-"+cache.Key(headersDigest()), func(dir string) error { return os.CopyFS(dir, embedded) })
	headers := filepath.Join(dir, "include")
	return slices.Concat(strings.Fields("-xhip --cuda-host-only -nogpuinc -nogpulib -fhip-new-launch-api -fdeclspec -U__HIP__ -U__HIPCC__"),
		hybrid([]string{"-D__SIMTBOX__", "-D" + source.MemberMacro}),
		[]string{"-isystem" + headers, "-include" + filepath.Join(headers, "simtbox", "editor.h"), "-Wno-unknown-warning-option"}), err
}
