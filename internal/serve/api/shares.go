package api

import (
	"context"
	"errors"
	"net/http"
	"time"
	"unicode/utf8"

	"github.com/labstack/echo/v4"

	"github.com/simtbox/simtbox/internal/serve/queue"
)

// createShare checks only the files. The other fields are the client's own.
func (s *Server) createShare(c echo.Context) error {
	u := s.newUpload(c)
	defer u.release()
	share, err := u.read(s.Limits.Share, "--max-share")
	if err != nil {
		return err
	} else if !utf8.Valid(share) {
		return queue.Invalid("body", "is not UTF-8")
	}
	f := parseFields(share)
	if s.readFiles(f); f.err != nil {
		return f.err
	}
	charge := queue.ChargeFor(clientName(c), queue.Shares, len(share))
	if err := s.allowances.spend(charge, time.Now()); err != nil {
		return err
	}
	// A client that leaves must not have its share both kept and refunded.
	id, err := s.Store.PutShare(context.WithoutCancel(c.Request().Context()), share)
	if err != nil {
		s.allowances.refund(charge, time.Now())
	}
	if errors.Is(err, queue.ErrFull) {
		return queue.OverLimit(http.StatusInsufficientStorage, "--max-stored", "the store is full, and takes no new shares")
	} else if err != nil {
		return err
	}
	// The operator needs the id to delete it.
	s.Log.Info("stored a share", "share", id, "bytes", len(share), "client", c.RealIP())
	c.Response().Header().Set(echo.HeaderLocation, "shares/"+id)
	return c.JSON(http.StatusOK, identified{id})
}

func (s *Server) getShare(c echo.Context) error {
	id, err := pathID(c)
	var share *queue.Blob
	if err == nil {
		share, err = s.Store.Share(c.Request().Context(), id)
	}
	if err != nil {
		return missing(err, "share")
	}
	return sendBlob(c, http.StatusOK, echo.MIMEApplicationJSON, share)
}

func (s *Server) deleteShare(c echo.Context) error {
	if !matches(bearerToken(c.Request()), s.Access.OperatorToken) {
		return refuse(http.StatusForbidden, "Authorization: deleting a share needs the token in the file operator-token of the server's data folder")
	}
	id, err := pathID(c)
	if err == nil {
		err = s.Store.DeleteShare(c.Request().Context(), id)
	}
	if err != nil {
		return missing(err, "share")
	}
	s.Log.Info("deleted a share", "share", id)
	return c.NoContent(http.StatusNoContent)
}
