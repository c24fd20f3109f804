package main

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/simtbox/simtbox/internal/toolchain"
)

// destination is a file that a flag asks for. Its path is empty if the flag is not given.
type destination struct{ flag, path string }

// standardOutput is the path that stands for that stream.
const standardOutput = "-"

// checkDestinations finds what would spoil a run at its end, or destroy one of its inputs.
func checkDestinations(inputs []string, all ...destination) error {
	all = slices.DeleteFunc(all, func(d destination) bool { return d.path == "" || d.path == standardOutput })
	for i, d := range all {
		isSame := func(path string) bool { return sameFile(path, d.path) }
		if slices.ContainsFunc(inputs, isSame) || isSource(d.path) {
			return usagef("%s would overwrite the source file %s; give it a file of its own", d.flag, d.path)
		}
		if slices.ContainsFunc(all[:i], func(other destination) bool { return isSame(other.path) }) {
			return usagef("%s is named for two outputs", d.path)
		}
		if err := d.probe(); err != nil {
			return d.failure(err)
		}
	}
	return nil
}

// isSource catches `--report a.asc b.asc`, where the report's own name was forgotten.
func isSource(path string) bool {
	_, err := os.Stat(path)
	return err == nil && toolchain.IsSourceOrHeader(path)
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA != nil || errB != nil {
		return filepath.Clean(a) == filepath.Clean(b)
	}
	return infoA.Mode().IsRegular() && os.SameFile(infoA, infoB)
}

func (d destination) probe() error {
	if isFolder(d.path) {
		return errors.New("it is a folder")
	} else if !d.isReplaceable() {
		return nil
	}
	draft, err := d.createDraft()
	if err != nil {
		return err
	}
	return errors.Join(draft.Close(), os.Remove(draft.Name()))
}

// isReplaceable is false for devices, pipes and links, which are written in place.
func (d destination) isReplaceable() bool {
	info, err := os.Lstat(d.path)
	return err != nil || info.Mode().IsRegular()
}

func (d destination) createDraft() (*os.File, error) {
	mode := fs.FileMode(0o666)
	if info, err := os.Stat(d.path); err == nil {
		mode = info.Mode().Perm()
	}
	name := filepath.Join(filepath.Dir(d.path), ".simtbox-"+rand.Text()+".tmp")
	return os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
}

func (d destination) failure(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return fmt.Errorf("%s: cannot write %s: %w", d.flag, d.path, err)
}

// write keeps the file as it was unless all of the content can be written.
func (d destination) write(content func(io.Writer) error) error {
	var file *os.File
	var err error
	switch {
	case d.path == "":
		return nil
	case d.path == standardOutput:
		err = content(os.Stdout)
	case d.isReplaceable():
		if file, err = d.createDraft(); err == nil {
			defer os.Remove(file.Name())
			if err = cmp.Or(content(file), file.Close()); err == nil {
				err = os.Rename(file.Name(), d.path)
			}
		}
	default:
		if file, err = os.OpenFile(d.path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666); err == nil {
			err = cmp.Or(content(file), file.Close())
		}
	}
	if err != nil {
		return d.failure(err)
	}
	return nil
}

func (d destination) writeBytes(data []byte) error {
	return d.write(func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

func (d destination) writeJSON(value any) error {
	return d.write(func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	})
}
