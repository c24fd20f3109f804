package session

import (
	"context"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/report"
)

// ProfileLaunch profiles a launch and leaves its buffers as they were, so that launches
// that share them start from the same inputs. profile.Compare sets the reports side by side.
func ProfileLaunch(ctx context.Context, module *ir.Module, call Call, options Options) (*report.Report, error) {
	l, refusal, err := bindLaunch(module, call, options)
	if l == nil {
		return refusal, err
	}
	options.Mode = ModeProfile
	r, _, err := l.run(ctx, options, false)
	return r, err
}
