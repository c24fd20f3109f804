package api

import (
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"fmt"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"strconv"
	"strings"
	"sync"

	"github.com/labstack/echo/v4"
)

const (
	indexName = "index.html"
	// hashedFolder has the files whose names change with their content.
	hashedFolder = "assets/"
	// noncePlace is where a page wants the nonce that lets it add styles.
	noncePlace = "__CSP_NONCE__"
)

// page serves the playground's built files.
type page struct{ files fs.FS }

func (p page) names() (names []string) {
	_ = fs.WalkDir(p.files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && name != indexName {
			names = append(names, name)
		}
		return err
	})
	return names
}

func (p page) index(c echo.Context) error {
	html, err := fs.ReadFile(p.files, indexName)
	if err != nil {
		return err
	}
	return serveHTML(c, http.StatusOK, string(html))
}

func serveHTML(c echo.Context, status int, html string) error {
	nonce := rand.Text()
	c.Response().Header().Set(echo.HeaderContentSecurityPolicy, fmt.Sprintf(
		"%s; script-src 'self'; style-src 'self' 'nonce-%s'; img-src 'self' data: blob:; font-src 'self'; connect-src 'self'", policy, nonce))
	return c.HTML(status, strings.ReplaceAll(html, noncePlace, nonce))
}

func (p page) file(name string) echo.HandlerFunc {
	// The files are embedded, so reading cannot fail.
	plain := sync.OnceValue(func() []byte { data, _ := fs.ReadFile(p.files, name); return data })
	compressed := sync.OnceValue(func() []byte {
		var data bytes.Buffer
		writer, _ := gzip.NewWriterLevel(&data, gzip.BestCompression)
		_, _ = writer.Write(plain())
		_ = writer.Close()
		return data.Bytes()
	})
	contentType := mime.TypeByExtension(path.Ext(name))
	if contentType == "" {
		contentType = echo.MIMETextPlainCharsetUTF8
	}
	return func(c echo.Context) error {
		header, content := c.Response().Header(), plain
		if strings.HasPrefix(name, hashedFolder) {
			header.Set(echo.HeaderCacheControl, "public, max-age=31536000, immutable")
		}
		header.Add(echo.HeaderVary, echo.HeaderAcceptEncoding)
		if strings.Contains(c.Request().Header.Get(echo.HeaderAcceptEncoding), "gzip") {
			header.Set(echo.HeaderContentEncoding, "gzip")
			content = compressed
		}
		header.Set(echo.HeaderContentLength, strconv.Itoa(len(content())))
		return c.Blob(http.StatusOK, contentType, content())
	}
}
