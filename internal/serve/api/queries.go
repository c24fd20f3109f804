package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/simtbox/simtbox/internal/serve/queue"
	"github.com/simtbox/simtbox/internal/tools/replay"
)

const maxQuerySize = 256 * queue.KiB

func (s *Server) listingQuery(c echo.Context, _ *upload) (*queue.Job, error) {
	job := s.newJob(queue.KindListing)
	job.Request.Module = c.Param("id")
	return job, s.checkModule(c.Request().Context(), job.Request.Module)
}

func (s *Server) replayQuery(c echo.Context, u *upload) (*queue.Job, error) {
	return s.readQuery(c, u, queue.KindReplay, &replay.Request{})
}

func (s *Server) writerQuery(c echo.Context, u *upload) (*queue.Job, error) {
	return s.readQuery(c, u, queue.KindLastWriter, &replay.WriterRequest{})
}

// readQuery makes a job that repeats a finished one, to answer a question about it.
func (s *Server) readQuery(c echo.Context, u *upload, kind queue.Kind, question any) (*queue.Job, error) {
	id, err := pathID(c)
	if err != nil {
		return nil, err
	}
	body, err := u.readJSON()
	if err != nil {
		return nil, err
	} else if queue.Size(len(body)) > maxQuerySize {
		return nil, refuse(http.StatusRequestEntityTooLarge, "a query may have %v", maxQuerySize)
	}
	if err := decodeStrictly(body, question); err != nil {
		return nil, err
	}
	ctx := c.Request().Context()
	if err := s.Store.Repeatable(ctx, id); err != nil {
		return nil, s.explainAbsence(ctx, id, err)
	}
	job := s.newJob(kind)
	job.Query, job.About = body, id
	return job, nil
}

func decodeStrictly(body []byte, into any) error {
	if err := parseFields(body).err; err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if err == nil {
		return nil
	} else if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return queue.Invalid(wrong.Field, "cannot be the %s", clip(wrong.Value))
	} else if name, unknown := strings.CutPrefix(err.Error(), "json: unknown field "); unknown {
		return queue.Invalid(clip(strings.Trim(name, `"`)), "there is no such field")
	}
	return queue.Invalid("body", "%v", err)
}

// explainAbsence says why the store lacks something that a finished run would have.
func (s *Server) explainAbsence(ctx context.Context, id string, err error) error {
	if !errors.Is(err, queue.ErrNotFound) {
		return err
	} else if _, err := s.Store.Result(ctx, id); err == nil {
		return refuse(http.StatusNotFound, "nothing is kept of this job but its answer: it never ran, or had to be killed")
	} else if _, err := s.Store.Stage(ctx, id); err != nil {
		return err
	}
	return refuse(http.StatusConflict, "the run has not finished")
}

func (s *Server) getTrace(c echo.Context) error {
	id, err := pathID(c)
	if err != nil {
		return err
	}
	trace, err := s.Store.Trace(c.Request().Context(), id)
	if err != nil {
		return s.explainAbsence(c.Request().Context(), id, err)
	}
	c.Response().Header().Set(echo.HeaderContentDisposition, fmt.Sprintf(`attachment; filename="trace-%s.json"`, queue.ShortID(id)))
	return sendBlob(c, http.StatusOK, echo.MIMEApplicationJSON, trace)
}
