package toolchain

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/simtbox/simtbox/internal/lazy"
	"github.com/simtbox/simtbox/internal/toolchain/cache"
	"github.com/simtbox/simtbox/internal/toolchain/source"
)

// cached is a Program, with the headers that its key does not cover.
type cached struct {
	Program *Program
	Stamps  map[string]string
}

// Compile builds a program, or takes it from the cache. Errors in the source
// are findings of the Program; the error is a *RequestError, a *CrashError,
// the context's, or a failure of the toolchain itself.
func (t *Toolchain) Compile(ctx context.Context, request Request) (*Program, error) {
	program, err := t.compile(ctx, request)
	if err == nil && program.Host != nil {
		program.Launcher, err = t.Launcher(ctx)
	}
	return program, err
}

func (t *Toolchain) compile(ctx context.Context, request Request) (*Program, error) {
	b, err := t.newBuild(ctx, request, Options{})
	if err != nil {
		return nil, err
	}
	key := b.key()
	if program := t.lookUp(key); program != nil {
		return program, nil
	}
	defer b.close()
	program, err := b.program(ctx)
	if err != nil {
		return nil, err
	}
	// An error may be mended by a file that no key knows of.
	if !program.Failed() && b.isRepeatable() {
		var stored bytes.Buffer
		if gob.NewEncoder(&stored).Encode(cached{program, b.stamps()}) == nil {
			t.cache.Write(key, stored.Bytes())
		}
	}
	return program, nil
}

func (t *Toolchain) lookUp(key string) *Program {
	var entry cached
	stored, found := t.cache.Read(key)
	if !found || gob.NewDecoder(bytes.NewReader(stored)).Decode(&entry) != nil {
		return nil
	}
	for file, then := range entry.Stamps {
		if stamp(file) != then {
			return nil
		}
	}
	return entry.Program
}

// key covers all that the result depends on, but for what stamps lists.
func (b *build) key() string {
	r := b.request
	parts := []string{
		b.identity, ownStamp(), headersDigest(), helpersDigest(), runtimeDigest(),
		fmt.Sprintf("%d %t %t %t %q %q %q %q %q", r.Target, b.request.WatchHost, b.untrusted(), b.confined(), r.Sources, r.IncludeDirs, r.Defines, r.Instantiate, b.dialect),
	}
	for _, file := range b.files.Files {
		parts = append(parts, file.Name, file.Text)
	}
	for _, name := range slices.Sorted(maps.Keys(r.Files)) {
		parts = append(parts, name, string(r.Files[name]))
	}
	if b.files.Computed && !b.untrusted() {
		parts = append(parts, realPath("."))
	}
	return cache.Key(parts...)
}

// ownStamp stands for this package's code, which no version number follows closely enough.
var ownStamp = sync.OnceValue(func() string {
	self, _ := os.Executable() // without it, the embedded files stand for the code
	return stamp(self)
})

func (b *build) stamps() map[string]string {
	stamps := map[string]string{}
	for name := range b.included {
		isKnown := b.files.File(name) != nil && len(b.late) == 0
		if !isKnown && !b.untrusted() && !strings.HasPrefix(name, ownHeaders) {
			stamps[name] = stamp(name)
		}
	}
	return stamps
}

var assemblerInclude = lazy.Pattern(`\.(incbin|INCBIN|include|INCLUDE)\b`)

// isRepeatable reports whether compiling the same files again must give the same program.
func (b *build) isRepeatable() bool {
	readsFiles := func(file *source.File) bool { return assemblerInclude().MatchString(file.Text) }
	return !mentions(b.files.Files, "__DATE__", "__TIME__", "__TIMESTAMP__", "embed") && !slices.ContainsFunc(b.files.Files, readsFiles)
}
