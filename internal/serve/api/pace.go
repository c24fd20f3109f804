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

	bodyEndedKey = "body ended"
)

func timeFor(size int) time.Duration { return time.Duration(size) * time.Second / slowestRate }

// awaitBody sets the deadline for more of a request. Neither a pause nor a trickle may hold the connection.
func awaitBody(c echo.Context, patience time.Duration, start time.Time, received int) {
	_ = http.NewResponseController(c.Response()).SetReadDeadline(time.Now().Add(patience + min(0, timeFor(received)-time.Since(start))))
}

// refuseEarly answers a request whose body is still coming, and then reads the
// rest. Closing on it would reset the connection, and a client that reads only
// after it has sent everything, as Python's urllib does, would never see the answer.
func (s *Server) refuseEarly(c echo.Context, answer func()) {
	control := http.NewResponseController(c.Response())
	_ = control.EnableFullDuplex()
	c.Response().Header().Set(echo.HeaderConnection, "close")
	answer()
	_ = control.Flush()
	most, start, space := 2*max(s.Limits.Request, DefaultLimits.Request), time.Now(), make([]byte, smallUpload)
	for received := 0; queue.Size(received) < most || time.Since(start) < s.Limits.ClientTimeout; {
		awaitBody(c, s.Limits.ClientTimeout, start, received)
		size, err := c.Request().Body.Read(space)
		if received += size; err != nil {
			return
		}
	}
}

// bodyIsComing reports whether a request may have more left to read than net/http discards by itself.
func bodyIsComing(c echo.Context) bool {
	size := c.Request().ContentLength
	return (size < 0 || size > smallUpload) && c.Get(bodyEndedKey) == nil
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

// nextRoom grows a body's buffer by steps that end at its announced size, so that little
// is copied, and a client must still send a good part of what it makes the server reserve.
func nextRoom(received int, announced int64) int {
	const step = 4
	if announced < int64(received) {
		return max(2*received, bytes.MinRead)
	}
	room := int(announced) + 1 // One more, for the read that finds the end.
	for room > smallUpload && room/step > received {
		room /= step
	}
	return room
}

// read gives the body, unless it is larger than the limit that the flag sets.
func (u *upload) read(limit queue.Size, flag string) ([]byte, error) {
	if u.limits.Request < limit {
		limit, flag = u.limits.Request, "--max-request"
	}
	request, start := u.c.Request(), time.Now()
	tooLarge := func() error {
		return queue.OverLimit(http.StatusRequestEntityTooLarge, flag, "the request is larger than the limit of %v", limit)
	}
	if request.ContentLength > int64(limit) {
		return nil, tooLarge()
	}
	body := &bytes.Buffer{}
	for {
		if body.Available() == 0 {
			body = bytes.NewBuffer(append(make([]byte, 0, nextRoom(body.Len(), request.ContentLength)), body.Bytes()...))
		}
		awaitBody(u.c, u.limits.ClientTimeout, start, body.Len())
		space := body.AvailableBuffer()
		size, err := request.Body.Read(space[:cap(space)])
		if body.Write(space[:size]); err != nil {
			u.c.Set(bodyEndedKey, true)
		}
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
