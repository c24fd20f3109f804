//go:build !linux

package process

import (
	"errors"
	"os"
)

func sharedFile(size int64) (*os.File, error) {
	file, err := os.CreateTemp("", "simtbox-shared-")
	if err != nil {
		return nil, err
	}
	if err := errors.Join(os.Remove(file.Name()), file.Truncate(size)); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// discard leaves the pages to the file, which ends with the program.
func discard([]byte) {}
