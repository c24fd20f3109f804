package worker

import (
	"errors"
	"net/http"

	"github.com/simtbox/simtbox/internal/data/arguments"
	"github.com/simtbox/simtbox/internal/data/formats"
	"github.com/simtbox/simtbox/internal/serve/queue"
)

// mostValues bounds a buffer that is answered as numbers, so that it fits a launch's request.
const mostValues = 1 << 21

// convertFile reads a buffer from a file, or writes one to a file, within the time for a run.
func (c *child) convertFile() (queue.Result, error) {
	c.parent.send(phaseFrame, nil)
	convert, room := readBufferFile, c.Job.Limits.DeviceMemory
	if c.Job.Kind == queue.KindWriteFile {
		convert = writeBufferFile
	}
	answer, err := convert(c.Job.File, uint64(room))
	_, isOtherKind := errors.AsType[*formats.KindError](err)
	_, hasField := errors.AsType[*arguments.Error](err)
	switch {
	case errors.Is(err, formats.ErrTooLarge):
		err = queue.OverLimit(http.StatusUnprocessableEntity, "--max-device-memory", "the buffer is larger than the limit of %v", room)
	case isOtherKind, errors.Is(err, formats.ErrNeedsType):
		err = queue.Invalid("dtype", "%v", err)
	case err != nil && !hasField:
		err = queue.Invalid("body", "%v", err)
	}
	c.parent.send(phaseFrame, nil)
	return c.answerQuery(answer, err)
}

func readBufferFile(file queue.File, room uint64) (any, error) {
	read, _ := formats.ReaderOf(file.Format) // The API has refused any other.
	array, err := read(file.Data, formats.Want{Type: file.Type, Untyped: file.Type == "", Room: room})
	if err != nil {
		return nil, err
	}
	shape := array.Shape
	if shape == nil {
		shape = []int{array.Len()}
	}
	buffer := &arguments.Buffer{Array: *array, Raw: array.Len() > mostValues}
	return queue.ReadFile{Buffer: buffer, Shape: shape, Remark: array.Remark}, nil
}

func writeBufferFile(file queue.File, room uint64) (any, error) {
	array, err := arguments.ReadJSONBuffer("body", file.Data, room)
	if err != nil {
		return nil, err
	}
	return map[string][]byte{"base64": formats.ByEnding[file.Format].Write(array)}, nil
}
