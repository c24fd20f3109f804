package device

import (
	"fmt"
	"strings"

	"github.com/simtbox/simtbox/internal/debuginfo"
)

// markLibraryCalls lets the tools tell the library's branches from the user's.
// The library has no debug information, which compiles faster, so its code
// takes the location of its call when it is inlined.
func (e *body) markLibraryCalls(library map[string]bool) {
	for i, in := range e.code {
		location := e.module.Node(in.Location())
		if !library[in.Callee] || location == nil || in.Text == "" {
			continue
		}
		scope := location.Ref("scope")
		marked := e.module.NewNode(fmt.Sprintf("!DILexicalBlockFile(scope: %s, file: %s, discriminator: %d)",
			scope.Name, scope.Field("file"), debuginfo.LibraryDiscriminator))
		e.code[i].Text = strings.Replace(in.Text, "!dbg "+location.Name, "!dbg "+e.module.NewNode(location.With("scope", marked.Name)).Name, 1)
	}
}

// libraryFunctions names those that are defined without debug information.
func (b *Build) libraryFunctions() map[string]bool {
	library := map[string]bool{}
	for _, f := range b.module.Functions {
		library[f.Name] = f.Body != nil && b.subprogram(f) == nil
	}
	return library
}
