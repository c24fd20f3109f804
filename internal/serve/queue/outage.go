package queue

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const retryInterval = time.Second / 4

// errOutage marks every failure of JetStream that is not a verdict on the
// request. A cluster that is choosing a leader has many ways to fail.
var errOutage = errors.New("JetStream is not available")

func outage(err error) error { return fmt.Errorf("%w: %w", errOutage, err) }

func isOutage(err error) bool { return errors.Is(err, errOutage) }

// outlast calls f until it meets no outage, or ctx has ended.
func outlast(ctx context.Context, f func() error) error {
	for {
		if err := f(); !isOutage(err) || sleep(ctx, retryInterval) != nil {
			return err
		}
	}
}

func sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
	return ctx.Err()
}
