// Package bridge is the other end of the Python package, which starts `simtbox bridge` once and leaves all work to it.
//
// Standard input is a Unix socket, and its end is the process's. Each message on it brings the two sockets of a
// connection. One carries a request at a time, and the client blocks until its reply. The other is the lifeline: when the
// client closes it, the request under way is stopped, and is the connection's last.
//
// Arrays go through the socket too. That costs no more copies than shared memory would, and leaves nothing behind.
package bridge

import (
	"context"
	"errors"
	"io"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/simtbox/simtbox/internal/terminal"
	"github.com/simtbox/simtbox/wasmrt"
)

// server is what connections share.
type server struct {
	engine  *wasmrt.Engine
	style   terminal.Style
	modules *modules
	buffers buffers
}

func newServer(engine *wasmrt.Engine, style terminal.Style) *server {
	return &server{engine: engine, style: style, modules: newModules(), buffers: buffers{byID: map[int]*buffer{}}}
}

// Serve answers connections until the control socket or ctx ends, and then stops their requests.
func Serve(ctx context.Context, control int, engine *wasmrt.Engine, style terminal.Style) error {
	s := newServer(engine, style)
	ctx, stop := context.WithCancelCause(ctx)
	go func() {
		for {
			data, lifeline, err := accept(control)
			if err != nil {
				stop(err)
				return
			}
			go s.serve(ctx, data, lifeline)
		}
	}()
	<-ctx.Done()
	// A compiler has children to end and a folder to remove. Nothing else outlives the process.
	compiling.Lock()
	if cause := context.Cause(ctx); !errors.Is(cause, io.EOF) {
		return cause
	}
	return nil
}

// compiling guards the current folder, which is each build's own.
var compiling sync.Mutex

func accept(control int) (data, lifeline *os.File, err error) {
	rights := make([]byte, unix.CmsgSpace(8))
	count, rightsSize := 0, 0
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		count, rightsSize, _, _, err = unix.Recvmsg(control, make([]byte, 1), rights, 0)
	}
	if count == 0 && err == nil || errors.Is(err, unix.ECONNRESET) {
		return nil, nil, io.EOF
	} else if err != nil {
		return nil, nil, os.NewSyscallError("reading the Python package's socket", err)
	}
	var sockets []int
	if messages, _ := unix.ParseSocketControlMessage(rights[:rightsSize]); len(messages) == 1 {
		sockets, _ = unix.ParseUnixRights(&messages[0])
	}
	if len(sockets) != 2 {
		return nil, nil, errors.New("a connection needs two sockets; there may be too many open files")
	}
	for _, socket := range sockets {
		unix.CloseOnExec(socket)
	}
	// They stay in blocking mode, which wakes sooner than Go's poller does.
	return os.NewFile(uintptr(sockets[0]), "connection"), os.NewFile(uintptr(sockets[1]), "lifeline"), nil
}

func (s *server) serve(ctx context.Context, data io.ReadWriteCloser, lifeline io.ReadCloser) {
	defer data.Close()
	ctx, stop := context.WithCancel(ctx)
	go func() {
		defer stop()
		defer lifeline.Close()
		_, _ = io.Copy(io.Discard, lifeline) // however it ends
	}()
	c := &connection{server: s, wire: newWire(data)}
	defer c.spares.releaseAll()
	// A broken connection is the client's to report.
	for c.answerNext(ctx) == nil && ctx.Err() == nil {
		continue
	}
}
