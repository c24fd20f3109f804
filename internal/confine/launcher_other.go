//go:build !linux

package confine

import (
	"errors"
	"os"
	"syscall"
)

// store keeps an executable in a temporary file until the launcher is closed.
func (l *Launcher) store(image []byte, _ int) (path string, none *os.File, err error) {
	// A fork elsewhere in this process would inherit the file while it is open for writing.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	file, err := os.CreateTemp("", "simtbox-host-")
	if err != nil {
		return "", nil, err
	}
	l.cleanUp = append(l.cleanUp, func() { _ = os.Remove(file.Name()) })
	_, err = file.Write(image)
	return file.Name(), nil, errors.Join(err, file.Chmod(0o700), file.Close())
}

func programConfinement(Program, settings) ([]byte, *os.File, error) { return nil, nil, Available() }

func (*Process) boundThreads(*os.File, int) {}
