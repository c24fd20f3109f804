package runner

import (
	"context"
	"net/http"

	"github.com/simtbox/simtbox/internal/jobs"
)

func (c *child) query(context.Context) (jobs.Result, error) {
	return jobs.Result{}, &jobs.Problem{Status: http.StatusNotImplemented, Detail: "replay is not connected yet"}
}
