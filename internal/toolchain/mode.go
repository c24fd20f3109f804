package toolchain

import (
	"slices"

	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
	"github.com/simtbox/simtbox/internal/toolchain/source"
)

func (b *build) hybridMarks(file *source.File) []source.Word {
	files := file.Reach()
	for _, name := range slices.Concat(b.options.Includes, b.late) {
		files = append(files, b.files.File(name).Reach()...)
	}
	return b.files.HybridMarks(files)
}

// isHybrid tells a file of scalar kernels and vector functions from one of pure SIMT kernels.
func (b *build) isHybrid(file *source.File) bool {
	if b.options.Pure {
		return false
	}
	marks := b.hybridMarks(file)
	return len(marks) > 0 && (!b.doubtsHybrid || file.IsSureOf(marks))
}

// mayBePure reports whether a file is taken for hybrid by what a false #if may hide.
func (b *build) mayBePure(file *source.File) bool {
	return b.isHybrid(file) && !file.IsSureOf(b.hybridMarks(file))
}

// wrongMode explains the errors of a hybrid file that was compiled as a pure one.
func (b *build) wrongMode() []report.Finding {
	marks := b.hybridMarks(b.sources[0])
	if !b.sources[0].IsSureOf(marks) {
		return nil
	}
	return []report.Finding{{
		Kind: report.CompileError, Severity: report.Error, Location: marks[0].Location,
		Text: say.F("%s belongs to hybrid programs, which are compiled without --enable-simt", marks[0]),
	}}
}
