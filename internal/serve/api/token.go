package api

import (
	"crypto/sha256"
	"crypto/subtle"
	_ "embed"
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"
)

const (
	cookieName = "simtbox_token"
	cookieAge  = 30 * 24 * 60 * 60
	// tokenField names the token in the sign-in form, and in a link that signs in.
	tokenField = "token"
)

//go:embed signin.html
var signInPage string

// matches takes the same time whatever the token is.
func matches(token string, known ...string) bool {
	given, found := sha256.Sum256([]byte(token)), 0
	for _, candidate := range known {
		hash := sha256.Sum256([]byte(candidate))
		found |= subtle.ConstantTimeCompare(given[:], hash[:])
	}
	return found == 1 && token != ""
}

func bearerToken(request *http.Request) string {
	if scheme, token, _ := strings.Cut(request.Header.Get(echo.HeaderAuthorization), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return ""
}

func (a *Access) admits(request *http.Request) bool {
	if token := bearerToken(request); len(a.Tokens) == 0 || matches(token, a.Tokens...) || matches(token, a.OperatorToken) {
		return true
	}
	cookie, err := request.Cookie(cookieName)
	if err != nil {
		return false
	}
	token, err := url.PathUnescape(cookie.Value)
	return err == nil && matches(token, a.Tokens...)
}

func (s *Server) needToken(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if s.Access.admits(c.Request()) {
			return next(c)
		}
		c.Response().Header().Set(echo.HeaderWWWAuthenticate, "Bearer")
		return refuse(http.StatusUnauthorized, "Authorization: this server needs one of its tokens, as \"Bearer TOKEN\"")
	}
}

// signInFirst stands before the page.
func (s *Server) signInFirst(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if len(s.Access.Tokens) > 0 && c.QueryParams().Has(tokenField) {
			return s.signIn(c)
		} else if !s.Access.admits(c.Request()) {
			return askForToken(c, "hidden")
		}
		return next(c)
	}
}

func askForToken(c echo.Context, errorAttribute string) error {
	c.Response().Header().Set(echo.HeaderWWWAuthenticate, "Bearer")
	return serveHTML(c, http.StatusUnauthorized, strings.Replace(signInPage, "__HIDDEN__", errorAttribute, 1))
}

// signIn sets the page's cookie, and leads back to the address without the token.
func (s *Server) signIn(c echo.Context) error {
	request := c.Request()
	request.Body = http.MaxBytesReader(c.Response(), request.Body, 8<<10)
	token := strings.TrimSpace(request.FormValue(tokenField))
	if !matches(token, s.Access.Tokens...) {
		return askForToken(c, "")
	}
	c.SetCookie(&http.Cookie{
		Name: cookieName, Value: url.PathEscape(token), MaxAge: cookieAge,
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: c.Scheme() == "https",
	})
	query := request.URL.Query()
	query.Del(tokenField)
	// Relative, so that it holds behind a proxy that serves us under a prefix.
	return c.Redirect(http.StatusSeeOther, strings.TrimSuffix("./?"+query.Encode(), "?"))
}
