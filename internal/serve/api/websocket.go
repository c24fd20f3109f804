package api

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/labstack/echo/v4"
	"nhooyr.io/websocket"
)

const (
	// pingInterval keeps proxies from dropping the socket of a job that waits.
	pingInterval = 20 * time.Second
	// oneFrameSize is the size up to which a message is not split into frames.
	oneFrameSize = 1 << 20
)

// socket is a websocket that only sends. No other file knows the library.
type socket struct {
	conn *websocket.Conn
	wire *wire
	// open ends when the client leaves.
	open context.Context
}

func acceptSocket(c echo.Context) (*socket, error) {
	if !c.IsWebSocket() {
		c.Response().Header().Set(echo.HeaderUpgrade, "websocket")
		return nil, refuse(http.StatusUpgradeRequired, "Upgrade: this route is a websocket")
	}
	wire := &wire{}
	// The server has checked the origin already, by its own rules.
	conn, err := websocket.Accept(upgrade{c.Response(), wire}, c.Request(), &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return nil, err
	}
	open, leave := context.WithCancel(context.Background())
	go func() {
		defer leave()
		// Reading is what answers pings. Messages, such as keep-alives, are ignored.
		for _, _, err := conn.Read(open); err == nil; _, _, err = conn.Read(open) {
			time.Sleep(10 * time.Millisecond)
		}
	}()
	go func() {
		for pings := time.Tick(pingInterval); ; {
			select {
			case <-open.Done():
				return
			case <-pings:
				// Nothing hangs on the pong: a client may be busy, and the job ends by itself.
				go func() { _ = conn.Ping(open) }()
			}
		}
	}()
	return &socket{conn, wire, open}, nil
}

func (s *socket) send(message []byte) error {
	return s.conn.Write(s.open, websocket.MessageText, message)
}

// stream sends what write writes, about size bytes, as one message.
func (s *socket) stream(size int, write func(io.Writer) error) error {
	if size <= oneFrameSize {
		var message bytes.Buffer
		if err := write(&message); err != nil {
			return err
		}
		return s.send(message.Bytes())
	}
	message, err := s.conn.Writer(s.open, websocket.MessageText)
	if err == nil {
		err = write(message)
	}
	if err != nil {
		return err
	}
	return message.Close()
}

// close tells the client whether it has had everything.
func (s *socket) close(failure error) {
	s.wire.closing.Store(true)
	if failure != nil {
		_ = s.conn.Close(websocket.StatusTryAgainLater, "the events were cut short; connect again")
	} else {
		_ = s.conn.Close(websocket.StatusNormalClosure, "")
	}
}

// wire passes nothing on after our close frame. The library would answer the
// client's reply with a second one, which browsers report as an error.
type wire struct {
	net.Conn
	closing, closed atomic.Bool
}

func (w *wire) Write(frame []byte) (int, error) {
	const closeFrame = 0x88
	if w.closed.Load() {
		return len(frame), nil
	}
	w.closed.Store(w.closing.Load() && frame[0] == closeFrame)
	return w.Conn.Write(frame)
}

// upgrade puts the wire under the library.
type upgrade struct {
	*echo.Response
	wire *wire
}

func (u upgrade) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffers, err := u.Response.Hijack()
	if err != nil {
		return nil, nil, err
	}
	u.wire.Conn = conn
	return u.wire, bufio.NewReadWriter(buffers.Reader, bufio.NewWriter(u.wire)), buffers.Flush()
}
