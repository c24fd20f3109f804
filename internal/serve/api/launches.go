package api

import (
	"bytes"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/simtbox/simtbox/internal/data/arguments"
	"github.com/simtbox/simtbox/internal/serve/queue"
)

// binaryType is JSON, a zero byte, and the bytes of the buffers that the JSON names.
const binaryType = "application/x-simtbox-buffers"

// mostHeld bounds the large answers that are sent from memory, which slow clients can hold for long.
const mostHeld = 256 << 20

// launch answers from a worker that can take the launch now, and otherwise through the queue.
func (s *Server) launch(c echo.Context) error {
	if s.Dispatcher.Full() {
		return queueFull()
	}
	ctx := c.Request().Context()
	var result queue.StoredResult
	id, finish, err := s.deliver(c, s.readLaunch, func(job *queue.Job, body *upload) (err error) {
		if result, err = s.Dispatcher.Launch(ctx, job, body.release); errors.Is(err, queue.ErrDeclined) {
			return s.Store.Submit(ctx, job)
		}
		return err
	})
	if err != nil {
		return err
	} else if result.Code == 0 {
		return s.await(c, id, finish)
	}
	finish()
	if size := int64(result.Total()); size > smallUpload {
		if s.held.Add(size) <= mostHeld {
			defer s.held.Add(-size)
		} else {
			s.held.Add(-size)
			s.Dispatcher.AwaitStoring(ctx, id)
			return s.await(c, id, func() {})
		}
	}
	return sendResult(c, result)
}

// awaitStoring lets a client use an id as soon as it has the answer.
func (s *Server) awaitStoring(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		s.Dispatcher.AwaitStoring(c.Request().Context(), c.Param("id"))
		return next(c)
	}
}

// readLaunchBody gives the JSON, and notes in the request what follows it.
func (u *upload) readLaunchBody(request *queue.Request) ([]byte, error) {
	if request.Binary = u.hasType(binaryType); !request.Binary {
		return u.readJSON()
	}
	body, err := u.readAll()
	if err != nil {
		return nil, err
	}
	body, request.Bytes, _ = bytes.Cut(body, []byte{0})
	return recodeJSON(body)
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
