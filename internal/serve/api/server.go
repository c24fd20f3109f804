// Package api is the HTTP API and the playground's page. It checks requests
// and queues them as jobs, and never itself compiles or runs what a client sent.
package api

import (
	"context"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/simtbox/simtbox/internal/serve/queue"
)

// Config describes a Server.
type Config struct {
	Store      *queue.Store
	Dispatcher *queue.Dispatcher
	Access     Access
	Limits     Limits
	Capacity   queue.Capacity
	Page       fs.FS
	Metrics    *prometheus.Registry
	Log        *slog.Logger
}

// Access says who may use the server.
type Access struct {
	// Address is the one that the server listens on.
	Address netip.Addr
	// Names are host names of the server, beside localhost and those of Origins.
	Names []string
	// Origins may use the API from a browser, beside the server's own page.
	Origins []string
	// Tokens, if there are any, are needed for the API. OperatorToken also deletes shares.
	Tokens         []string
	OperatorToken  string
	Public         bool
	TrustedProxies []netip.Prefix
}

// Limits bound requests and clients.
type Limits struct {
	Job                    queue.Limits
	Source, Request, Share queue.Size
	Files                  int
	// A client may make ClientRate requests a second, and have ClientJobs unfinished.
	ClientRate, ClientJobs int
	// ClientStored sets a client's allowances in the store. Zero leaves them to its capacity.
	ClientStored queue.Size
	// ClientTimeout is how long a client may keep a request or an answer waiting.
	ClientTimeout time.Duration
}

// DefaultLimits are the limits of a server without flags.
var DefaultLimits = Limits{
	Job: queue.DefaultLimits, Source: queue.MiB, Request: 64 * queue.MiB, Share: 4 * queue.MiB, Files: 64,
	ClientRate: 20, ClientJobs: 8, ClientTimeout: 10 * time.Second,
}

// Server answers HTTP requests.
type Server struct {
	Config
	router     *echo.Echo
	http       *http.Server
	clients    *clients
	allowances *allowances
	uploads    *uploadBudget
	// launching counts the launches whose clients wait, and held the bytes of their answers that are being sent from memory.
	launching, held gauge

	// life ends with Close. background has what outlives a request's connection.
	life       context.Context
	end        func()
	background sync.WaitGroup
}

// New makes a server, which Serve starts.
func New(config Config) *Server {
	s := &Server{Config: config, router: echo.New(), clients: newClients(config), uploads: newUploadBudget(config.Limits)}
	s.allowances = newAllowances(config, s.clients.exempt)
	s.life, s.end = context.WithCancel(context.Background())
	s.router.HTTPErrorHandler = s.answerError
	s.router.IPExtractor = addressExtractor(config.Access.TrustedProxies)
	s.router.Use(s.observe(), secureHeaders, s.allowOrigins, s.limitClient, s.checkHostAndOrigin)
	s.route()
	s.http = &http.Server{
		Handler: s.router, ReadTimeout: config.Limits.ClientTimeout, IdleTimeout: 6 * config.Limits.ClientTimeout,
		MaxHeaderBytes: 64 << 10, ErrorLog: slog.NewLogLogger(config.Log.Handler(), slog.LevelWarn),
	}
	if !s.clients.exempt {
		s.http.ConnState = newConnections(config).changed
	}
	return s
}

func (s *Server) route() {
	page, getOrHead := page{s.Page}, []string{http.MethodGet, http.MethodHead}
	s.router.Match(getOrHead, "/", page.index, s.signInFirst)
	s.router.POST("/", s.signIn)
	for _, name := range page.names() {
		s.router.Match(getOrHead, "/"+name, page.file(name))
	}
	s.router.Match(getOrHead, healthPath, s.health)
	s.router.GET("/api/v1/openapi.json", serveOpenAPI)
	s.router.GET("/metrics", s.metrics(), s.needToken)

	api := func(method, path string, handler echo.HandlerFunc) {
		s.router.Add(method, "/api/v1"+path, handler, s.needToken, s.awaitStoring)
	}
	api(http.MethodGet, "/info", s.info)
	api(http.MethodPost, "/runs", s.submit(s.readRun, s.ask(s.readRun)))
	api(http.MethodPost, "/launches", s.submit(s.readLaunch, s.launch))
	api(http.MethodPost, "/modules", s.submit(s.readModule, s.ask(s.readModule)))
	api(http.MethodGet, "/modules/:id/listing", s.ask(s.listingQuery))
	api(http.MethodGet, "/runs/:id", s.getRun)
	api(http.MethodDelete, "/runs/:id", s.cancelRun)
	api(http.MethodGet, "/runs/:id/events", s.followRun)
	api(http.MethodGet, "/runs/:id/trace", s.getTrace)
	api(http.MethodPost, "/runs/:id/replay", s.ask(s.replayQuery))
	api(http.MethodPost, "/runs/:id/last-writer", s.ask(s.writerQuery))
	api(http.MethodPost, "/files/text", s.decodeText)
	api(http.MethodPost, "/files/read", s.ask(s.fileJob(queue.KindReadFile, (*upload).readAll)))
	api(http.MethodPost, "/files/write", s.ask(s.fileJob(queue.KindWriteFile, (*upload).readJSON)))
	api(http.MethodPost, "/shares", s.createShare)
	api(http.MethodGet, "/shares/:id", s.getShare)
	api(http.MethodDelete, "/shares/:id", s.deleteShare)
}

// Serve returns http.ErrServerClosed after Drain or Close.
func (s *Server) Serve(listener net.Listener) error {
	if err := s.Store.OnCharge(func(charge queue.Charge) { s.allowances.add(charge, time.Now()) }); err != nil {
		return err
	}
	return s.http.Serve(pacedListener{listener, s.Limits.ClientTimeout})
}

// Drain stops taking connections, and waits until ctx ends for the requests
// under way. Websockets stay open.
func (s *Server) Drain(ctx context.Context) { _ = s.http.Shutdown(ctx) }

// closeTime lets websockets send the reports of jobs that have just finished.
const closeTime = 2 * time.Second

// Close ends every connection. The jobs of websockets and of requests that did
// not wait stay in the queue.
func (s *Server) Close() {
	s.end()
	_ = s.http.Close()
	closed := make(chan struct{})
	go func() { s.background.Wait(); close(closed) }()
	select {
	case <-closed:
	case <-time.After(closeTime):
	}
}
