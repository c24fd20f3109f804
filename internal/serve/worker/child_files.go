package worker

import (
	"bytes"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/simtbox/simtbox/internal/serve/queue"
)

// workFolder is the one that a program sees, within the child's scratch folder.
const workFolder = "work"

// writeInputs makes the folder hold the inputs and nothing else.
func writeInputs(inputs map[string][]byte) error {
	// The folder itself must stay: the program's rules are about that very one.
	earlier, err := os.ReadDir(workFolder)
	for _, entry := range earlier {
		err = errors.Join(err, os.RemoveAll(filepath.Join(workFolder, entry.Name())))
	}
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(workFolder)
	if err != nil {
		return err
	}
	defer root.Close()
	for name, data := range inputs {
		err := root.MkdirAll(path.Dir(name), 0o700)
		if err == nil && !strings.HasSuffix(name, "/") {
			err = root.WriteFile(name, data, 0o600)
		}
		if err != nil {
			return queue.Invalid("inputs", "%v", err)
		}
	}
	return nil
}

// readOutputs gives the files that are new or changed.
func readOutputs(inputs map[string][]byte) (map[string][]byte, error) {
	outputs := map[string][]byte{}
	return outputs, filepath.WalkDir(workFolder, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(name)
		name = strings.TrimPrefix(name, workFolder+"/")
		if input, given := inputs[name]; !given || !bytes.Equal(input, data) {
			// JSON would make all such names alike. No other name starts with a slash.
			if !utf8.ValidString(name) {
				name = "/" + url.PathEscape(name)
			}
			outputs[name] = data
		}
		return err
	})
}
