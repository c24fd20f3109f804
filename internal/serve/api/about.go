package api

import (
	_ "embed"
	"encoding/json"
	"net/http"
	"sync"

	"github.com/labstack/echo/v4"
	"go.yaml.in/yaml/v3"

	"github.com/simtbox/simtbox/internal/version"
)

//go:embed openapi.yaml
var openAPISource []byte

var openAPI = sync.OnceValues(func() ([]byte, error) {
	var document map[string]any
	if err := yaml.Unmarshal(openAPISource, &document); err != nil {
		return nil, err
	}
	return json.Marshal(document)
})

func serveOpenAPI(c echo.Context) error {
	document, err := openAPI()
	if err != nil {
		return err
	}
	return c.JSONBlob(http.StatusOK, document)
}

const healthPath = "/healthz"

func (s *Server) health(c echo.Context) error {
	if err := s.Store.Health(); err != nil {
		return refuse(http.StatusServiceUnavailable, "%v", err)
	}
	return c.String(http.StatusOK, "ok\n")
}

func (s *Server) info(c echo.Context) error {
	limits, job := s.Limits, s.Limits.Job
	return c.JSON(http.StatusOK, map[string]any{
		"version": version.String(),
		"limits": map[string]any{
			"max-source": limits.Source, "max-files": limits.Files, "max-request": limits.Request, "max-share": limits.Share,
			"max-module": job.Module, "max-answer": job.Answer, "max-output": job.Output, "max-scratch": job.Scratch,
			"max-compile-time": job.CompileTime.Milliseconds(), "max-run-time": job.RunTime.Milliseconds(),
			"max-compile-memory": job.CompileMemory, "max-host-memory": job.HostMemory, "max-device-memory": job.DeviceMemory,
		},
	})
}
