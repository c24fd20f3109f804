package toolchain

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/simtbox/simtbox/internal/lazy"
	"github.com/simtbox/simtbox/internal/toolchain/cache"
)

// unaskedHeaders says which standard headers a program gets without including them.
// If its own names clash with them, it is compiled again with the next fewer.
type unaskedHeaders int

const (
	usualHeaders unaskedHeaders = iota // simtbox/precompiled.h
	basicHeaders                       // simtbox/basics.h
	noHeaders
)

// prelude gives the arguments that set the stage for one of the user's files.
func (b *build) prelude(p pass, source int) (view overlay, args []string, err error) {
	view, args = *b.view, []string{"-include", ownHeaders + "/simtbox/prelude.h"}
	if p.name == "host" {
		view = *b.hostView
	}
	switch {
	case p.plain:
		args = nil
	case b.unasked == basicHeaders:
		args = append(args, "-include", ownHeaders+"/simtbox/basics.h")
	case b.unasked == usualHeaders:
		header, err := p.header()
		if _, failed := errors.AsType[*failedError](err); failed {
			// A flag may not suit a header that the program never asked for. If it is wrong, the source's own pass says so.
			break
		}
		if err != nil {
			return view, nil, err
		}
		view.Roots = slices.Clip(view.Roots)
		view.addFile(ownHeaders+".pch", header)
		// The cache's key has already vouched for it.
		args = append(args, "-fno-validate-pch", "-include-pch", ownHeaders+".pch")
	}
	shown, err := view.save(b.unit(source, "."+p.name+".json"))
	return view, append(shown, args...), err
}

var libraryOption = lazy.Pattern(`^(_GLIBCXX_|_LIBCPP_|_FILE_OFFSET_BITS|_TIME_BITS|_FORTIFY_SOURCE|__STDC_WANT_)`)

// configuresLibrary reports whether the program has a macro that the standard headers must see first.
func (b *build) configuresLibrary() bool {
	names := slices.Clone(b.request.Defines)
	for _, file := range b.files.Files {
		names = append(names, file.Macros()...)
	}
	return slices.ContainsFunc(names, libraryOption().MatchString)
}

// precompiled gives the precompiled header for one pass's arguments.
func (t *Toolchain) precompiled(ctx context.Context, pass []string) (string, error) {
	const name = "prelude.pch"
	// Without timestamps, #pragma once knows a header again in any copy of the embedded files.
	options := []string{"-w", "-emit-pch", "-fpch-instantiate-templates", "-fno-pch-timestamp", "-o", name, ownHeaders + "/simtbox/precompiled.h"}
	dir, err := t.ownPart(ctx, "prelude-"+cache.Key(slices.Concat([]string{t.identity, headersDigest()}, pass, options)...), func(string) [][]string {
		return [][]string{slices.Concat(pass, options)}
	})
	return filepath.Join(dir, name), err
}
