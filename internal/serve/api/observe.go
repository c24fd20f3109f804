package api

import (
	"cmp"
	"log/slog"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// observe logs and counts requests, by their routes' patterns. Paths hold ids,
// which open what they name, and would give a client the choice of labels.
func (s *Server) observe() echo.MiddlewareFunc {
	requests := promauto.With(s.Metrics).NewCounterVec(prometheus.CounterOpts{
		Name: "simtbox_http_requests_total", Help: "Requests that were answered.",
	}, []string{"method", "route", "code"})
	durations := promauto.With(s.Metrics).NewHistogramVec(prometheus.HistogramOpts{
		Name: "simtbox_http_request_duration_seconds", Help: "Time from a request's headers to the end of its answer.",
	}, []string{"route"})
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			start := time.Now()
			if err := next(c); err != nil {
				c.Error(err)
			}
			method, route, status, took := c.Request().Method, cmp.Or(c.Path(), "other"), c.Response().Status, time.Since(start)
			if !slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodDelete, http.MethodOptions}, method) {
				method = "other"
			}
			requests.WithLabelValues(method, route, strconv.Itoa(status)).Inc()
			durations.WithLabelValues(route).Observe(took.Seconds())
			// Probes, files and a flood's refusals would drown the rest.
			level := slog.LevelInfo
			if status == http.StatusTooManyRequests || status == http.StatusOK && method != http.MethodPost && method != http.MethodDelete {
				level = slog.LevelDebug
			}
			s.Log.Log(c.Request().Context(), level, "request",
				"method", method, "route", route, "status", status, "ms", took.Milliseconds(), "client", c.RealIP())
			return nil
		}
	}
}

func (s *Server) metrics() echo.HandlerFunc {
	return echo.WrapHandler(promhttp.HandlerFor(s.Metrics, promhttp.HandlerOpts{}))
}
