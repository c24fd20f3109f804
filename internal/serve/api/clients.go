package api

import (
	"maps"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/labstack/echo/v4"
	"golang.org/x/time/rate"

	"github.com/simtbox/simtbox/internal/serve/queue"
)

const (
	// burstSeconds is how much of its rate a client may save up.
	burstSeconds = 3
	// pageRateShare is how many times slower than the rate the page's own burst comes back.
	pageRateShare = 10
	// requestsPerJob sets how many requests and websockets a client may have open.
	requestsPerJob = 4
	// networkBits is the part of an IPv6 address that is not the client's to choose.
	networkBits = 64

	clientKey = "client"
)

func addressExtractor(proxies []netip.Prefix) echo.IPExtractor {
	if len(proxies) == 0 {
		return echo.ExtractIPDirect()
	}
	trusted := []echo.TrustOption{echo.TrustLoopback(false), echo.TrustLinkLocal(false), echo.TrustPrivateNet(false)}
	for _, proxy := range proxies {
		trusted = append(trusted, echo.TrustIPRange(&net.IPNet{IP: proxy.Addr().AsSlice(), Mask: net.CIDRMask(proxy.Bits(), proxy.Addr().BitLen())}))
	}
	return echo.ExtractIPFromXFFHeader(trusted...)
}

// clients counts what each address uses.
type clients struct {
	limits   Limits
	capacity queue.Capacity
	// pageFiles are the paths of the page and its files.
	pageFiles map[string]bool
	// exempt tells that every client is the machine's own user.
	exempt bool

	mu      sync.Mutex
	known   map[netip.Addr]*client
	backlog backlog
	swept   time.Time
}

type client struct {
	// page pays for loading the page, and rate for everything beyond it.
	rate, page *rate.Limiter
	requests   int
	backlog    backlog
	// uploading is the bytes of its requests that are in memory.
	uploading atomic.Int64
}

func newClients(config Config) *clients {
	access := config.Access
	exempt := access.Address.IsLoopback() && !access.Public && len(access.Tokens) == 0 && len(access.TrustedProxies) == 0
	pageFiles := map[string]bool{"/": true}
	for _, name := range (page{config.Page}).names() {
		pageFiles["/"+name] = true
	}
	return &clients{limits: config.Limits, capacity: config.Capacity, pageFiles: pageFiles, exempt: exempt, known: map[netip.Addr]*client{}}
}

func clientOf(address netip.Addr) netip.Addr {
	if address = address.Unmap(); address.Is6() {
		network, _ := address.Prefix(networkBits)
		return network.Addr()
	}
	return address
}

// clientName is a queue.Job's Client.
func clientName(c echo.Context) string {
	address, _ := netip.ParseAddr(c.RealIP())
	return clientOf(address).String()
}

// startRequest counts a request, unless that would pass a limit.
func (all *clients) startRequest(addressText string, forPage bool, now time.Time) (*client, error) {
	address, _ := netip.ParseAddr(addressText)
	address = clientOf(address)
	all.mu.Lock()
	defer all.mu.Unlock()
	if now.Sub(all.swept) > burstSeconds*time.Second {
		all.swept = now
		full := func(saved *rate.Limiter) bool { return saved.TokensAt(now) >= float64(saved.Burst()) }
		maps.DeleteFunc(all.known, func(_ netip.Addr, c *client) bool {
			return c.requests == 0 && c.backlog.jobs == 0 && full(c.rate) && full(c.page)
		})
	}
	c := all.known[address]
	if c == nil {
		perSecond, burst := rate.Limit(all.limits.ClientRate), burstSeconds*all.limits.ClientRate
		c = &client{rate: rate.NewLimiter(perSecond, burst), page: rate.NewLimiter(perSecond/pageRateShare, burst+len(all.pageFiles))}
		all.known[address] = c
	}
	if forPage && c.page.AllowN(now, 1) {
		c.requests++
		return c, nil
	}
	if !c.rate.AllowN(now, 1) {
		return nil, queue.OverLimit(http.StatusTooManyRequests, "--max-client-rate", "a client may make %d requests a second", all.limits.ClientRate)
	}
	if most := requestsPerJob * all.limits.ClientJobs; c.requests >= most {
		return nil, queue.OverLimit(http.StatusTooManyRequests, "--max-client-jobs", "a client may have %d requests and websockets open", most)
	}
	c.requests++
	return c, nil
}

func (all *clients) decrement(count *int) {
	all.mu.Lock()
	defer all.mu.Unlock()
	*count--
}

// limitClient counts every request but a probe, whose refusal would take the server out of service.
func (s *Server) limitClient(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if s.clients.exempt || c.Path() == healthPath {
			return next(c)
		}
		// Signing in goes to the page's path too.
		forPage := s.clients.pageFiles[c.Path()] && c.Request().Method == http.MethodGet && !c.QueryParams().Has(tokenField)
		asker, err := s.clients.startRequest(c.RealIP(), forPage, time.Now())
		if err != nil {
			return err
		}
		defer s.clients.decrement(&asker.requests)
		c.Set(clientKey, asker)
		return next(c)
	}
}
