package wasmrt

import (
	"context"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
)

// execution is a launch in an executor.
type execution interface {
	// run goes on until the launch is finished or should let others have a turn.
	run(ctx context.Context) (outcome progress, fault *report.Finding, err error)
	// deadlock explains a stall that nothing can end.
	deadlock() *report.Finding
	close()
}

type executors struct{}

func (*executors) close() {}

func (d *Device) execute(*machine.Launch) execution { panic("BUG: no executor") }
