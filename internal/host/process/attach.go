package process

import (
	"context"
	"fmt"
	"net"
	"os"
)

// controlDescriptor is where whichever side is the child finds the control socket.
const controlDescriptor = 3

// Parent is a program that has started this process to be its device.
type Parent struct{ control *net.UnixConn }

// FindParent takes over the socket that the program has passed.
func FindParent() (*Parent, error) {
	control, err := socketOf(os.NewFile(controlDescriptor, "the program's socket"))
	if err != nil {
		return nil, fmt.Errorf("only a program built by simtbox cc can start this command: %w", err)
	}
	return &Parent{control}, nil
}

// Serve serves the program until it ends, with the results of Run. Of the
// configuration it uses Device and Check. If the program goes away without a
// word, as when it is killed, Serve cancels the run.
func (p *Parent) Serve(ctx context.Context, cancel func(), config Config) (exitCode *int, err error) {
	s := serve(ctx, p.control, config)
	var end ending
	select {
	case end = <-s.endings:
	case <-ctx.Done():
	}
	if end == (ending{}) {
		cancel()
	}
	if s.close(end.exitCode != nil); end.signal != nil {
		s.device.Report(end.signal.finding(s.runtime))
	}
	return end.exitCode, end.failure
}

// Release lets the program exit, with this status.
func (p *Parent) Release(status int) {
	_, _ = p.control.Write([]byte{byte(status)}) // it may be gone
	_ = p.control.Close()
}
