package api

import (
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/labstack/echo/v4"

	"github.com/simtbox/simtbox/internal/data/arguments"
	"github.com/simtbox/simtbox/internal/serve/queue"
)

// binaryType is JSON, a zero byte, and the bytes of the buffers that the JSON names.
const binaryType = "application/x-simtbox-buffers"

// mostHeld bounds the answers that are sent from memory, which slow clients can hold for long.
const mostHeld = 256 << 20

// gauge is an amount that is in use.
type gauge struct{ atomic.Int64 }

// take adds to the amount until release is first called, unless that would pass most.
func (g *gauge) take(amount, most int) (release func(), ok bool) {
	release = sync.OnceFunc(func() { g.Add(int64(-amount)) })
	if ok = g.Add(int64(amount)) <= int64(most); !ok {
		release()
	}
	return release, ok
}

// launch answers from a worker that can take the launch now, and otherwise through the queue.
func (s *Server) launch(c echo.Context) error {
	// A flood is refused unread, which leaves the processor to the launches that are accepted.
	if s.launching.Load() >= int64(s.Capacity.Waiting) {
		return queueFull()
	}
	ctx, leave := c.Request().Context(), func() {}
	var result queue.StoredResult
	id, finishJob, err := s.deliver(c, s.readLaunch, func(job *queue.Job, body *upload) (err error) {
		var hasRoom bool
		if leave, hasRoom = s.launching.take(1, s.Capacity.Waiting); !hasRoom {
			return queue.ErrFull
		} else if result, err = s.Dispatcher.Launch(ctx, job, body.release); ctx.Err() != nil {
			return nil // It may have run and been stored, so it stays charged to the client that has left.
		}
		return err
	})
	if err != nil {
		leave()
		return err
	}
	finish := func() { leave(); finishJob() }
	if result.Code != 0 && ctx.Err() == nil {
		if release, ok := s.held.take(max(0, result.Total()-smallUpload), mostHeld); ok {
			defer release()
			finish()
			return sendResult(c, result)
		}
		s.Dispatcher.AwaitStoring(ctx, id)
	}
	return s.await(c, id, finish)
}

// awaitStoring lets a client use an id as soon as it has the answer.
func (s *Server) awaitStoring(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		s.Dispatcher.AwaitStoring(c.Request().Context(), c.Param("id"))
		return next(c)
	}
}

// sendBinary pads the JSON, so that the buffers are aligned within the whole answer too.
func sendBinary(c echo.Context, result queue.StoredResult) error {
	ctx, response := c.Request().Context(), c.Response()
	gap := strings.Repeat(" ", -(result.Size+1)&(arguments.AttachedAlignment-1)) + "\x00"
	response.Header().Set(echo.HeaderContentType, binaryType)
	response.Header().Set(echo.HeaderContentLength, strconv.Itoa(result.Total()+len(gap)))
	response.WriteHeader(http.StatusOK)
	if err := result.Copy(ctx, response); err != nil {
		return err
	} else if _, err := response.Write([]byte(gap)); err != nil {
		return err
	}
	return result.Bytes.Copy(ctx, response)
}
