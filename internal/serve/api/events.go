package api

import (
	"context"
	"io"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/simtbox/simtbox/internal/serve/queue"
)

// followRun sends a job's events from the first, and then its answer.
func (s *Server) followRun(c echo.Context) error {
	id, err := pathID(c)
	if err != nil {
		return err
	}
	if _, err := s.Store.Stage(c.Request().Context(), id); err != nil {
		return err
	}
	s.background.Add(1)
	defer s.background.Done()
	socket, err := acceptSocket(c)
	if err != nil {
		return err
	}
	waiting, stop := context.WithCancel(socket.open)
	defer stop()
	defer context.AfterFunc(s.life, func() { time.AfterFunc(closeTime/4, stop) })()
	socket.close(s.sendEvents(waiting, socket, id))
	return nil
}

func (s *Server) sendEvents(waiting context.Context, socket *socket, id string) error {
	if err := socket.send(queue.StageEvent(queue.StageQueued)); err != nil {
		return err
	}
	result, err := s.Store.Follow(waiting, id, socket.send)
	if err != nil {
		return err
	}
	opening := `{"type":"report","report":`
	if result.Code != http.StatusOK {
		opening = `{"type":"problem","problem":`
	}
	return socket.stream(len(opening)+result.Size, func(w io.Writer) error {
		_, err := io.WriteString(w, opening)
		if err == nil {
			err = result.Copy(socket.open, w)
		}
		if err == nil {
			_, err = io.WriteString(w, "}")
		}
		return err
	})
}
