package api

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"sync/atomic"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/simtbox/simtbox/internal/serve/queue"
)

const (
	// slowestRate is the bytes a second that a client must send or take.
	slowestRate = 32 << 10
	// largestUploads is how many requests of the largest size are read at once.
	largestUploads = 4
	// smallUpload is the size up to which a request is read whatever others are sending.
	smallUpload = 64 << 10
)

func timeFor(size int) time.Duration { return time.Duration(size) * time.Second / slowestRate }

// pace gives each write of an answer a deadline. One for the whole answer would
// also count the time that its job takes.
func (s *Server) pace(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		c.Response().Writer = pacedWriter{c.Response().Writer, s.Limits.ClientTimeout}
		return next(c)
	}
}

type pacedWriter struct {
	http.ResponseWriter
	patience time.Duration
}

func (w pacedWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w pacedWriter) allow(size int) {
	_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(w.patience + timeFor(size)))
}

func (w pacedWriter) WriteHeader(status int) {
	w.allow(0)
	w.ResponseWriter.WriteHeader(status)
}

func (w pacedWriter) Write(data []byte) (int, error) {
	w.allow(len(data))
	return w.ResponseWriter.Write(data)
}

// uploadBudget bounds the bytes of large requests that are in memory. They count
// as they arrive, so that announcing a large request reserves nothing.
type uploadBudget struct{ left atomic.Int64 }

func newUploadBudget(limits Limits) *uploadBudget {
	budget := &uploadBudget{}
	budget.left.Store(largestUploads * int64(max(limits.Request, DefaultLimits.Request)))
	return budget
}

// upload is a request's body as it is read.
type upload struct {
	c        echo.Context
	budget   *uploadBudget
	limits   *Limits
	received int
	// asker is nil if clients have no limits.
	asker *client
}

func (s *Server) newUpload(c echo.Context) *upload {
	asker, _ := c.Get(clientKey).(*client)
	return &upload{c: c, budget: s.uploads, limits: &s.Limits, asker: asker}
}

// count adds bytes, and reports whether all clients or this one have too many.
// One client's share is a single request of the largest size.
func (u *upload) count(size int) (crowded bool) {
	u.received += size
	crowded = u.budget.left.Add(int64(-size)) < 0
	return u.asker != nil && u.asker.uploading.Add(int64(size)) > int64(u.limits.Request) || crowded
}

// release tells that the body, and what was made of it, is no longer needed.
func (u *upload) release() { u.count(-u.received) }

// read gives the body, unless it is larger than the limit that the flag sets.
func (u *upload) read(limit queue.Size, flag string) ([]byte, error) {
	if u.limits.Request < limit {
		limit, flag = u.limits.Request, "--max-request"
	}
	request, control, start := u.c.Request(), http.NewResponseController(u.c.Response()), time.Now()
	tooLarge := func() error {
		return queue.OverLimit(http.StatusRequestEntityTooLarge, flag, "the request is larger than the limit of %v", limit)
	}
	if request.ContentLength > int64(limit) {
		return nil, tooLarge()
	}
	var body bytes.Buffer
	for {
		if body.Available() == 0 {
			body.Grow(int(min(max(request.ContentLength+1, bytes.MinRead), smallUpload)))
		}
		// Neither a pause nor a trickle may hold the connection.
		_ = control.SetReadDeadline(time.Now().Add(u.limits.ClientTimeout + min(0, timeFor(body.Len())-time.Since(start))))
		space := body.AvailableBuffer()
		size, err := request.Body.Read(space[:cap(space)])
		body.Write(space[:size])
		switch crowded := u.count(size); {
		case body.Len() > int(limit):
			return nil, tooLarge()
		case crowded && body.Len() > smallUpload:
			return nil, refuse(http.StatusTooManyRequests, "too many large requests are arriving at once")
		case errors.Is(err, io.EOF):
			return body.Bytes(), nil
		case errors.Is(err, os.ErrDeadlineExceeded):
			return nil, queue.OverLimit(http.StatusRequestTimeout, "--client-timeout", "the request came too slowly")
		case err != nil:
			return nil, refuse(http.StatusBadRequest, "the request's body cannot be read: %v", err)
		}
	}
}
