package serve

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/simtbox/simtbox/internal/confine"
)

// dataFormat is the content of the folder's file "format".
const dataFormat = "simtbox data 1"

// dataFolder is the path of --data.
type dataFolder string

func openDataFolder(path string) (folder dataFolder, err error) {
	if path == "" {
		if path, err = defaultDataFolder(); err != nil {
			return "", fmt.Errorf("give a folder with --data, since %w", err)
		}
	}
	if err := os.MkdirAll(path, 0o700); err != nil {
		return "", fmt.Errorf("--data: %w", err)
	}
	folder = dataFolder(path)
	format, err := folder.readOrCreate("format", dataFormat)
	if err == nil && format != dataFormat {
		err = fmt.Errorf("%s is in the format %q, and this release of simtbox reads %q", path, format, dataFormat)
	}
	return folder, err
}

func defaultDataFolder() (string, error) {
	if base := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(base) {
		return filepath.Join(base, "simtbox"), nil
	}
	home, err := os.UserHomeDir()
	if runtime.GOOS == "darwin" {
		return filepath.Join(home, "Library", "Application Support", "simtbox"), err
	}
	return filepath.Join(home, ".local", "share", "simtbox"), err
}

func (d dataFolder) operatorToken() (string, error) {
	return d.readOrCreate("operator-token", rand.Text())
}

// readOrCreate gives the line in a file, which gets the initial one if it has none.
func (d dataFolder) readOrCreate(name, initial string) (string, error) {
	path := filepath.Join(string(d), name)
	text, err := os.ReadFile(path)
	if line := strings.TrimSpace(string(text)); line != "" {
		return line, nil
	} else if err == nil || errors.Is(err, fs.ErrNotExist) {
		err = os.WriteFile(path, []byte(initial+"\n"), 0o600)
	}
	if err != nil {
		return "", fmt.Errorf("--data: %w", err)
	}
	return initial, nil
}

// lock keeps two servers from writing the same store.
func (d dataFolder) lock() (io.Closer, error) {
	lock, err := confine.LockFolder(string(d))
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, fmt.Errorf("another server is using %s; give this one its own folder with --data", d)
	}
	return lock, err
}
