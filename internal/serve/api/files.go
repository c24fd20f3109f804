package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/simtbox/simtbox/internal/data/dtypes"
	"github.com/simtbox/simtbox/internal/data/formats"
	"github.com/simtbox/simtbox/internal/data/textfile"
	"github.com/simtbox/simtbox/internal/serve/queue"
)

// decodeText needs no job: its time and memory are a small multiple of a source's size.
func (s *Server) decodeText(c echo.Context) error {
	u := s.newUpload(c)
	defer u.release()
	saved, err := u.read(s.Limits.Source, "--max-source")
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, map[string]string{"text": textfile.Decode(saved)})
}

// fileJob leaves a buffer's file to a sandbox, since a table of tiny cells takes
// a hundred times its size in memory.
func (s *Server) fileJob(kind queue.Kind, read func(*upload) ([]byte, error)) jobReader {
	return func(c echo.Context, u *upload) (_ *queue.Job, err error) {
		job := s.newJob(kind)
		file := &job.File
		file.Format = c.QueryParam("format")
		if _, known := formats.ByEnding[file.Format]; !known && kind == queue.KindWriteFile {
			return nil, queue.Invalid("format", "must be npy, csv or bin")
		} else if _, known := formats.ReaderOf(file.Format); !known {
			return nil, queue.Invalid("format", "must be a %s file; name one of raw elements .bin", formats.Readable)
		}
		if name := c.QueryParam("dtype"); name != "" {
			if file.Type, err = dtypes.Parse(name); err != nil {
				return nil, queue.Invalid("dtype", "%v", err)
			}
		}
		file.Data, err = read(u)
		return job, err
	}
}
