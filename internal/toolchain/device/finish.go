package device

import (
	"slices"
	"strconv"
	"strings"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/toolchain/llvmir"
)

// Finish is the second step. It takes the IR after inlining and promotion.
func (b *Build) Finish(ir []byte) []byte {
	b.load(ir)
	b.restoreColumns()
	b.describeKernels()
	b.describeVectorFunctions()
	b.doScalarEffectsOnce()
	b.describeObjects()
	missing := b.missingSymbols()
	for _, f := range slices.Clone(b.module.Functions) {
		if f.Body == nil {
			continue
		}
		e := b.edit(f, "finished.")
		e.refuseUnsupported(missing)
		e.refuseStackArguments()
		if kernel := b.kernels[f.Name]; kernel != nil && kernel.Hybrid || b.vectorFunctions[f.Name] != nil {
			e.endIdleLoops()
		}
		e.markStackObjects()
		e.markValues()
		e.dropNeedlessProbes()
		e.replaceMarkers()
		e.save()
		cutLongBlocks(f)
		keepRegistersApart(f)
	}
	b.describeVariables()
	b.keepOnlyLines()
	return b.module.Bytes()
}

func (b *Build) restoreColumns() {
	if b.Column == nil {
		return
	}
	for _, location := range b.module.Nodes("DILocation") {
		read := location.Int("column")
		if column := b.Column(declaredAt(location.Ref("scope")).File, location.Int("line"), read); column != read {
			location.Set("column", strconv.Itoa(column))
		}
	}
}

// keepOnlyLines drops the DWARF that the description replaces.
func (b *Build) keepOnlyLines() {
	for _, unit := range b.module.Nodes("DICompileUnit") {
		unit.Set("emissionKind", "LineTablesOnly")
		// Without this, a function that nothing was inlined into has no name.
		unit.Set("debugInfoForProfiling", "true")
		for _, field := range []string{"enums", "retainedTypes", "globals", "imports"} {
			unit.Set(field, "")
		}
	}
}

func (e *body) replaceMarkers() {
	for i, in := range e.code {
		c := e.before(i, in.Location())
		switch {
		case isRecord(in), in.Callee == pinMarker:
		case strings.HasPrefix(in.Callee, divisorMarker):
			if llvmir.Value(in.Operand(0)) == "0" {
				lane := c.call(hostabi.LaneID)
				zero := c.value("udiv i32 %s, %d", lane, hostabi.WarpSize)
				c.emit("store volatile i32 %s, ptr null", c.value("udiv i32 %s, %s", lane, zero))
			}
		case in.Callee == accessMarker:
			bundles := llvmir.Split(llvmir.Inside(in.Text, '['), ',')
			operand := func(k int) string { _, value := typed(llvmir.Inside(bundles[k], '(')); return value }
			switch {
			case len(bundles) < 2 || !strings.HasPrefix(bundles[0], `"noundef"`):
			case len(bundles) == 2:
				c.call(hostabi.Probe64, operand(1), c.toBits("ptr", e.current(operand(0))), 0)
			case !e.isLocal(operand(0)) && !strings.HasPrefix(operand(0), "@__const."):
				c.call(hostabi.MarkAccess, c.address(operand(0)), operand(1), operand(2))
			}
		default:
			continue
		}
		e.remove(i)
	}
}
