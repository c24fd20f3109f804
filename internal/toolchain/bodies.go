package toolchain

import (
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
	"github.com/simtbox/simtbox/internal/toolchain/device"
	"github.com/simtbox/simtbox/internal/toolchain/source"
)

// deviceBodies says whether the host pass reads the bodies of device functions. The vendor's compiler does not, but here that
// pass gives the warnings, so they are hidden only from one that has failed.
type deviceBodies int

const (
	deviceBodiesShown deviceBodies = iota
	deviceBodiesHidden
	// A macro has made one of the hidden functions the host's too.
	deviceBodiesNeeded
)

// reconsiderBodies reports whether the passes should be run again, after errors that only the host pass has found.
func (b *build) reconsiderBodies() bool {
	host := b.diagnosticsOf("host")
	isMissed := func(d report.Finding) bool { return strings.Contains(d.Message, source.DeviceOnly) }
	switch {
	case b.bodies == deviceBodiesShown && b.files.FaultsDeviceBody(host) && !hasError(b.diagnosticsOf("device")):
		b.bodies = deviceBodiesHidden
	case b.bodies == deviceBodiesHidden && slices.ContainsFunc(host, isMissed):
		b.bodies = deviceBodiesNeeded
	default:
		return false
	}
	return true
}

// lacking names what simtbox lacks, if an error of the device pass is due to that and should not end the build. A whole program
// is refused at once, but an object is part of a library, whose other operators may be all that a test runs.
func (b *build) lacking(message string) say.Text {
	switch isHybridObject := b.options.salt != "" && b.isHybrid(b.sources[0]); {
	case isHybridObject && message == string(device.NoAssembly):
		return say.F("inline assembly")
	case b.included[ownHeaders+"/"+source.TensorAPIHeader]:
		return say.F("the tensor API")
	case isHybridObject:
		return source.Unsimulated(message)
	}
	return say.Text{}
}

// assemblyErrors come after the device pass, which accepts inline assembly.
func (b *build) assemblyErrors() []report.Finding {
	return slices.DeleteFunc(slices.Clone(b.findings), func(f report.Finding) bool { return f.Message != string(device.NoAssembly) })
}
