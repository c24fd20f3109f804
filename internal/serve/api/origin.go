package api

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"
)

// policy allows nothing. The page's own adds what it needs.
const policy = "default-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

func secureHeaders(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		header := c.Response().Header()
		header.Set(echo.HeaderContentSecurityPolicy, policy)
		header.Set(echo.HeaderXContentTypeOptions, "nosniff")
		header.Set(echo.HeaderReferrerPolicy, "same-origin")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set(echo.HeaderCacheControl, "no-store")
		return next(c)
	}
}

// ParseOrigin checks an origin, and spells it as browsers do.
func ParseOrigin(text string) (string, error) {
	origin, err := url.Parse(strings.ToLower(strings.TrimSuffix(text, "/")))
	if err == nil && origin.Hostname() != "" && !strings.Contains(origin.Host, "*") && *origin == (url.URL{Scheme: origin.Scheme, Host: origin.Host}) {
		if defaultPort, ok := map[string]string{"http": ":80", "https": ":443"}[origin.Scheme]; ok {
			return strings.TrimSuffix(origin.String(), defaultPort), nil
		}
	}
	return "", fmt.Errorf("%q is not an origin such as https://simt.example.org", text)
}

// checkHostAndOrigin keeps other sites from using the server through a visitor's
// browser, directly or by pointing a name of theirs at its address.
func (s *Server) checkHostAndOrigin(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		request := c.Request()
		if !s.Access.knowsHost(request.Host) {
			return refuse(http.StatusForbidden, "Host: the server is not known as %s; its operator can add the name with --origin", quote(request.Host))
		}
		origin, host := originOf(request), strings.ToLower(request.Host)
		if origin != "" && origin != "http://"+host && origin != "https://"+host && !slices.Contains(s.Access.Origins, origin) {
			return refuse(http.StatusForbidden, "Origin: %s may not use this server; its operator can allow that with --origin", quote(origin))
		}
		return next(c)
	}
}

func originOf(request *http.Request) string {
	return strings.ToLower(request.Header.Get(echo.HeaderOrigin))
}

// allowOrigins stands before the limits, so that pages elsewhere can read a refusal.
func (s *Server) allowOrigins(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		request, header := c.Request(), c.Response().Header()
		origin := originOf(request)
		if !slices.Contains(s.Access.Origins, origin) || !s.Access.knowsHost(request.Host) {
			return next(c)
		}
		header.Set(echo.HeaderAccessControlAllowOrigin, origin)
		header.Set(echo.HeaderAccessControlExposeHeaders, "Retry-After, Location")
		header.Add(echo.HeaderVary, echo.HeaderOrigin)
		if request.Method != http.MethodOptions {
			return next(c)
		}
		header.Set(echo.HeaderAccessControlAllowMethods, "GET, POST, DELETE")
		header.Set(echo.HeaderAccessControlAllowHeaders, "Authorization, Content-Type")
		header.Set(echo.HeaderAccessControlMaxAge, "3600")
		return c.NoContent(http.StatusNoContent)
	}
}

// knowsHost ignores the port, which forwarding may change.
func (a *Access) knowsHost(host string) bool {
	name := strings.ToLower((&url.URL{Host: host}).Hostname())
	if name == "localhost" || slices.Contains(a.Names, name) {
		return true
	}
	// An address cannot be pointed elsewhere, and behind NAT we do not know our own.
	if address, err := netip.ParseAddr(name); err == nil && (address.IsLoopback() || !a.Address.IsLoopback()) {
		return true
	}
	return slices.ContainsFunc(a.Origins, func(origin string) bool {
		parsed, err := url.Parse(origin)
		return err == nil && parsed.Hostname() == name
	})
}
