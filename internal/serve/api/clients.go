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
	limits Limits
	// exempt tells that every client is the machine's own user.
	exempt bool

	mu    sync.Mutex
	known map[netip.Addr]*client
	swept time.Time
}

type client struct {
	rate           *rate.Limiter
	requests, jobs int
	// uploading is the bytes of its requests that are in memory.
	uploading atomic.Int64
}

func newClients(config Config) *clients {
	access := config.Access
	exempt := access.Address.IsLoopback() && !access.Public && len(access.Tokens) == 0 && len(access.TrustedProxies) == 0
	return &clients{limits: config.Limits, exempt: exempt, known: map[netip.Addr]*client{}}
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
func (all *clients) startRequest(addressText string, now time.Time) (*client, error) {
	address, _ := netip.ParseAddr(addressText)
	address = clientOf(address)
	all.mu.Lock()
	defer all.mu.Unlock()
	if now.Sub(all.swept) > burstSeconds*time.Second {
		all.swept = now
		maps.DeleteFunc(all.known, func(_ netip.Addr, c *client) bool {
			return c.requests == 0 && c.jobs == 0 && c.rate.TokensAt(now) >= float64(c.rate.Burst())
		})
	}
	c := all.known[address]
	if c == nil {
		c = &client{rate: rate.NewLimiter(rate.Limit(all.limits.ClientRate), burstSeconds*all.limits.ClientRate)}
		all.known[address] = c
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

func (s *Server) limitClient(next echo.HandlerFunc) echo.HandlerFunc {
	if s.clients.exempt {
		return next
	}
	return func(c echo.Context) error {
		asker, err := s.clients.startRequest(c.RealIP(), time.Now())
		if err != nil {
			return err
		}
		defer s.clients.decrement(&asker.requests)
		c.Set(clientKey, asker)
		return next(c)
	}
}

// startJob counts a job of the request's client, until finish is called.
func (all *clients) startJob(c echo.Context) (finish func(), err error) {
	asker, limited := c.Get(clientKey).(*client)
	if !limited {
		return func() {}, nil
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	if asker.jobs >= all.limits.ClientJobs {
		return nil, queue.OverLimit(http.StatusTooManyRequests, "--max-client-jobs", "a client may have %d unfinished jobs", all.limits.ClientJobs)
	}
	asker.jobs++
	return sync.OnceFunc(func() { all.decrement(&asker.jobs) }), nil
}
