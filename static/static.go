// Package static embeds the playground's page. The files are built from
// frontend/ and committed, so that building the server needs no Node.
package static

import (
	"embed"
	"io/fs"
)

//go:embed dist
var built embed.FS

// FS holds index.html, and under assets/ the files that it loads, each named
// by a hash of its content.
var FS, _ = fs.Sub(built, "dist") // fails only on a malformed name
