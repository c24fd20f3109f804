package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/simtbox/simtbox/internal/serve/queue"
)

const problemType = "application/problem+json"

// statusClientLeft is nginx's status for a request that was abandoned. Only logs and metrics see it.
const statusClientLeft = 499

func refuse(status int, format string, args ...any) *queue.Problem {
	return &queue.Problem{Status: status, Detail: fmt.Sprintf(format, args...)}
}

// missing explains a queue.ErrNotFound, and passes other errors on.
func missing(err error, what string) error {
	if errors.Is(err, queue.ErrNotFound) {
		return refuse(http.StatusNotFound, "no %s has this id", what)
	}
	return err
}

// pathID is the id in the request's path. One that cannot exist is not found.
func pathID(c echo.Context) (string, error) {
	if id := c.Param("id"); queue.IsID(id) {
		return id, nil
	}
	return "", queue.ErrNotFound
}

func (s *Server) answerError(err error, c echo.Context) {
	request := c.Request()
	if c.Response().Committed {
		return
	}
	problem, known := errors.AsType[*queue.Problem](err)
	routing, unrouted := errors.AsType[*echo.HTTPError](err)
	switch {
	case known:
	case unrouted:
		problem = refuse(routing.Code, "there is no %s %s; the routes are in /api/v1/openapi.json", request.Method, quote(request.URL.Path))
	case errors.Is(err, queue.ErrNotFound):
		problem = refuse(http.StatusNotFound, "no run has this id; it may have expired")
	case errors.Is(err, context.Canceled):
		c.Response().WriteHeader(statusClientLeft)
		return
	default:
		s.Log.Error("a request failed", "route", c.Path(), "error", err)
		problem = refuse(http.StatusServiceUnavailable, "the server's queue or store does not answer")
	}
	if problem.Status == http.StatusTooManyRequests || problem.Status == http.StatusServiceUnavailable {
		c.Response().Header().Set(echo.HeaderRetryAfter, strconv.Itoa(int(problem.RetryAfter/time.Second)+1))
	}
	body := problem.Result().Body
	c.Response().Header().Set(echo.HeaderContentLength, strconv.Itoa(len(body)))
	answer := func() { _ = c.Blob(problem.Status, problemType, body) } // The client may have left.
	if bodyIsComing(c) {
		s.refuseEarly(c, answer)
	} else {
		answer()
	}
}

// quote shows the start of what a client sent.
func quote(text string) string { return fmt.Sprintf("%.80q", text) }
