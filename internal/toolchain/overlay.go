package toolchain

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"

	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/toolchain/cache"
	"github.com/simtbox/simtbox/internal/toolchain/source"
)

// overlay is a file system of clang's own, laid over the disk or in place of it.
type overlay struct {
	Version int `json:"version"`
	// Mode is fallthrough or redirect-only.
	Mode          string         `json:"redirecting-with"`
	ExternalNames bool           `json:"use-external-names"`
	Roots         []overlayEntry `json:"roots"`
}

type overlayEntry struct {
	Type     string `json:"type"`
	Name     string `json:"name"`
	Contents string `json:"external-contents"`
}

func newOverlay(ownFiles string) *overlay {
	o := &overlay{Mode: "fallthrough"}
	o.addFolder(ownHeaders, filepath.Join(ownFiles, "include"))
	return o
}

func (o *overlay) addFolder(name, contents string) {
	o.Roots = append(o.Roots, overlayEntry{"directory-remap", name, contents})
}

func (o *overlay) addFile(name, contents string) {
	o.Roots = append(o.Roots, overlayEntry{"file", name, contents})
}

// contents lists the files and folders of the disk that the overlay shows.
func (o *overlay) contents() (paths []string) {
	for _, entry := range o.Roots {
		paths = append(paths, entry.Contents)
	}
	return paths
}

// save gives the arguments that make clang use the overlay.
func (o *overlay) save(name string) ([]string, error) {
	return []string{"-ivfsoverlay", name}, writeJSON(name, o)
}

// prepare makes the scratch folder, and the view of the files that clang gets.
func (b *build) prepare(ctx context.Context) error {
	b.diagnostics, b.findings, b.included = map[string][]report.Finding{}, nil, map[string]bool{}
	if err := b.makeScratch(); err != nil {
		return err
	}
	files, err := b.ownFiles(ctx)
	if err != nil {
		return err
	}
	if b.confined() {
		if b.libraries, err = b.sharedLibraries(ctx); err != nil {
			return err
		}
	}
	b.view, b.workDir = newOverlay(files), realPath(".")
	if b.untrusted() {
		err = b.showOnlyOwnFiles()
	} else {
		err = b.showRespelled(b.view, b.files.Files)
	}
	if b.hostView = b.view; err != nil || b.bodies != deviceBodiesHidden {
		return err
	}
	var outlines []*source.File
	for _, file := range b.files.Files {
		outlines = append(outlines, file.WithoutDeviceBodies())
	}
	// The first entry for a name is the one that counts.
	b.hostView = &overlay{Mode: b.view.Mode}
	err = b.showRespelled(b.hostView, outlines)
	b.hostView.Roots = append(b.hostView.Roots, b.view.Roots...)
	return err
}

// text gives what clang reads for a file.
func (b *build) text(file *source.File) (text string, changed bool) {
	requests := b.kernelRequests(b.files.File(file.Name))
	return file.Respelled + requests, file.Changed || requests != ""
}

func (b *build) showRespelled(view *overlay, files []*source.File) error {
	for _, file := range files {
		text, changed := b.text(file)
		if _, unsaved := b.request.Unsaved[file.Name]; !changed && !unsaved {
			continue
		}
		// Two names of one file get one copy, so that #pragma once still holds.
		respelled := b.path(cache.Key(realPath(file.Name), text))
		if err := os.WriteFile(respelled, []byte(text), 0o600); err != nil {
			return err
		}
		name := file.Name
		if !path.IsAbs(name) {
			name = path.Join(b.workDir, name)
		}
		view.addFile(name, respelled)
	}
	return nil
}

// showOnlyOwnFiles hides the disk from clang, but for the request's files and the toolchain's headers.
func (b *build) showOnlyOwnFiles() error {
	b.workDir, b.view.Mode = b.path("source"), "redirect-only"
	for name, content := range b.request.Files {
		text := string(content)
		if file := b.files.File(name); file != nil {
			text, _ = b.text(file)
		}
		name = filepath.Join(b.workDir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600)); err != nil {
			return err
		}
	}
	for _, folder := range append(b.dialect.headerFolders(), b.workDir) {
		b.view.addFolder(filepath.Clean(folder), realPath(folder))
	}
	return nil
}
