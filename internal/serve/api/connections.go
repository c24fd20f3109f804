package api

import (
	"net"
	"net/http"
	"net/netip"
	"slices"
	"sync"
)

// connectionsPerJob leaves room for idle connections beside a client's open requests.
const connectionsPerJob = 4 * requestsPerJob

// connections keeps one client from taking all of the server's descriptors with
// connections that ask for nothing. A websocket counts as a request instead.
type connections struct {
	most int
	// proxies speak for many clients.
	proxies []netip.Prefix

	mu   sync.Mutex
	open map[netip.Addr]int
}

func newConnections(config Config) *connections {
	return &connections{most: connectionsPerJob * config.Limits.ClientJobs, proxies: config.Access.TrustedProxies, open: map[netip.Addr]int{}}
}

// changed is an http.Server's ConnState.
func (all *connections) changed(conn net.Conn, state http.ConnState) {
	peer, _ := netip.ParseAddrPort(conn.RemoteAddr().String())
	if slices.ContainsFunc(all.proxies, func(proxy netip.Prefix) bool { return proxy.Contains(peer.Addr().Unmap()) }) {
		return
	}
	address := clientOf(peer.Addr())
	all.mu.Lock()
	defer all.mu.Unlock()
	switch state {
	case http.StateNew:
		if all.open[address]++; all.open[address] > all.most {
			_ = conn.Close() // The server's first read then fails, and it reports the close.
		}
	case http.StateClosed, http.StateHijacked:
		if all.open[address]--; all.open[address] == 0 {
			delete(all.open, address)
		}
	}
}
