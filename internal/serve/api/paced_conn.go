package api

import (
	"errors"
	"net"
	"os"
	"sync"
	"time"
)

// pacedListener drops the clients that stall in taking an answer or a websocket's
// messages, or that fall behind slowestRate.
type pacedListener struct {
	net.Listener
	patience time.Duration
}

func (l pacedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &pacedConn{Conn: conn, patience: l.patience}, nil
}

type pacedConn struct {
	net.Conn
	patience time.Duration

	mu sync.Mutex
	// behind is the time spent waiting for the client, less what its progress has made up for.
	behind time.Duration
}

// Write tries again at short intervals, because the system wakes a writer only
// when much of its buffer is free, which takes a slow client longer than a stall may last.
func (c *pacedConn) Write(data []byte) (written int, err error) {
	const tries = 20
	c.mu.Lock()
	defer c.mu.Unlock()
	for {
		start := time.Now()
		_ = c.SetWriteDeadline(start.Add(c.patience / tries))
		size, err := c.Conn.Write(data[written:])
		written += size
		c.behind = max(0, c.behind+time.Since(start)-timeFor(size))
		if !errors.Is(err, os.ErrDeadlineExceeded) || c.behind >= c.patience {
			return written, err
		}
	}
}

// CloseWrite is how net/http lets a client read a refusal before the connection ends.
func (c *pacedConn) CloseWrite() error {
	if tcp, ok := c.Conn.(*net.TCPConn); ok {
		return tcp.CloseWrite()
	}
	return nil
}
