package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/simtbox/simtbox/internal/serve/queue"
)

// cancelTime is how long a request to cancel waits for the job's answer.
const cancelTime = 3 * time.Second

type identified struct {
	ID string `json:"id"`
}

type progress struct {
	ID     string      `json:"id"`
	Status queue.Stage `json:"status"`
}

// submit queues a request as a job, if the query says not to wait, and otherwise leaves it to ask.
func (s *Server) submit(read jobReader, ask echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if wait, err := strconv.ParseBool(cmp.Or(c.QueryParam("wait"), "true")); err != nil {
			return queue.Invalid("wait", "must be true or false")
		} else if wait {
			return ask(c)
		}
		id, finish, err := s.enqueue(c, read)
		if err != nil {
			return err
		}
		if !s.clients.exempt {
			s.background.Go(func() {
				defer finish()
				_, _ = s.Store.Wait(s.life, id)
			})
		}
		c.Response().Header().Set(echo.HeaderLocation, "runs/"+id)
		return c.JSON(http.StatusAccepted, identified{id})
	}
}

// ask queues a request as a job, and answers with the result.
func (s *Server) ask(read jobReader) echo.HandlerFunc {
	return func(c echo.Context) error {
		id, finish, err := s.enqueue(c, read)
		if err != nil {
			return err
		}
		return s.await(c, id, finish)
	}
}

// await answers with a job's result, and calls finish before.
func (s *Server) await(c echo.Context, id string, finish func()) error {
	ctx := c.Request().Context()
	result, err := s.Store.Wait(ctx, id)
	if err != nil {
		// Nobody else knows the id, so nobody could use the result.
		_ = s.Store.Cancel(context.WithoutCancel(ctx), id)
	}
	if finish(); err != nil {
		return err
	}
	return sendResult(c, result)
}

func (s *Server) enqueue(c echo.Context, read jobReader) (id string, finish func(), err error) {
	return s.deliver(c, read, func(job *queue.Job, _ *upload) error { return s.Store.Submit(c.Request().Context(), job) })
}

func queueFull() error {
	return queue.OverLimit(http.StatusTooManyRequests, "--max-waiting", "the queue is full: it has reached its limit of waiting jobs, or of their size")
}

// deliver reads a job and hands it on. It counts against its client until finish is called.
func (s *Server) deliver(c echo.Context, read jobReader, handOn func(*queue.Job, *upload) error) (id string, finish func(), err error) {
	body := s.newUpload(c)
	defer body.release()
	job, admitted, err := s.admit(c, read, body)
	if err != nil {
		return "", nil, err
	}
	if err = handOn(job, body); errors.Is(err, queue.ErrFull) {
		err = queueFull()
	}
	if err != nil {
		admitted.withdraw()
		return "", nil, err
	}
	return job.ID, admitted.finish, nil
}

func sendResult(c echo.Context, result queue.StoredResult) error {
	if result.Code != http.StatusOK {
		return sendBlob(c, result.Code, problemType, result.Blob)
	} else if result.Bytes != nil {
		return sendBinary(c, result)
	}
	return sendBlob(c, result.Code, echo.MIMEApplicationJSON, result.Blob)
}

func sendBlob(c echo.Context, status int, contentType string, blob *queue.Blob) error {
	response := c.Response()
	response.Header().Set(echo.HeaderContentType, contentType)
	// If the store fails on the way, the length tells the client that something is missing.
	response.Header().Set(echo.HeaderContentLength, strconv.Itoa(blob.Size))
	response.WriteHeader(status)
	return blob.Copy(c.Request().Context(), response)
}

func (s *Server) getRun(c echo.Context) error {
	id, err := pathID(c)
	if err != nil {
		return err
	}
	ctx := c.Request().Context()
	if result, err := s.Store.Result(ctx, id); err == nil {
		return sendResult(c, result)
	} else if !errors.Is(err, queue.ErrNotFound) {
		return err
	}
	stage, err := s.Store.Stage(ctx, id)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, progress{id, stage})
}

func (s *Server) cancelRun(c echo.Context) error {
	id, err := pathID(c)
	if err != nil {
		return err
	}
	ctx, stop := context.WithTimeout(c.Request().Context(), cancelTime)
	defer stop()
	if err := s.Store.Cancel(context.WithoutCancel(ctx), id); err != nil {
		return err
	}
	_, _ = s.Store.Wait(ctx, id)
	return s.getRun(c)
}
