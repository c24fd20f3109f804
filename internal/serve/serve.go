package serve

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"runtime/debug"
	"strings"

	"github.com/nats-io/nats.go"

	"github.com/simtbox/simtbox/internal/data/textfile"
	"github.com/simtbox/simtbox/internal/serve/api"
	"github.com/simtbox/simtbox/internal/serve/queue"
	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/static"
)

// storeGCPercent is low because most of the heap is then JetStream's buffers,
// which cost nothing to scan, and whose size the default would double.
const storeGCPercent = 33

func (o *serveOptions) serve(ctx context.Context) error {
	log, err := o.logger()
	if err != nil {
		return err
	}
	if o.slots < 0 || o.slots == 0 && o.cluster.URL == "" {
		return errors.New("--jobs must be above zero, unless workers take the jobs through --nats")
	}
	address, err := net.ResolveTCPAddr("tcp", o.address)
	if err != nil {
		return fmt.Errorf("--addr: %w", err)
	}
	if err := o.chooseHost(); err != nil {
		return err
	}
	access, err := o.access(address)
	if err != nil {
		return err
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --addr", err)
	}
	defer listener.Close()
	data, err := openDataFolder(o.dataDir)
	if err != nil {
		return err
	}
	if access.OperatorToken, err = data.operatorToken(); err != nil {
		return err
	}
	conn, disconnect, err := o.connect(data, log)
	if err != nil {
		return err
	}
	defer disconnect()
	store, err := queue.Create(ctx, conn, o.capacity, log)
	if err != nil {
		return err
	}
	if o.cluster.URL == "" {
		store.SyncShares(string(data))
	}
	metrics := newRegistry(store)
	worker, err := o.startWorker(store, metrics, log)
	if err != nil {
		return err
	}

	o.limits.Job.Confined = o.public
	dispatcher := &queue.Dispatcher{Store: store, Alone: o.cluster.URL == ""}
	if worker != nil {
		dispatcher.Local = worker.Worker
	}
	web := api.New(api.Config{Store: store, Dispatcher: dispatcher, Access: access, Limits: o.limits, Capacity: store.Capacity, Page: static.FS, Metrics: metrics, Log: log})
	defer web.Close()
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	log.Info("serving the playground", "url", pageURL(listener.Addr().(*net.TCPAddr)), "data", string(data))
	select {
	case err = <-failed:
	case <-ctx.Done():
	}

	// The worker goes on taking jobs for as long as requests wait for them.
	draining, stop := o.drain(log)
	defer stop()
	web.Drain(draining)
	return errors.Join(err, worker.stop(draining))
}

func (o *serveOptions) connect(data dataFolder, log *slog.Logger) (*nats.Conn, func(), error) {
	if o.cluster.URL != "" {
		conn, err := o.cluster.Connect(log)
		return conn, func() { queue.Disconnect(conn) }, err
	} else if o.cluster != (queue.Cluster{}) || o.capacity.Replicas > 1 {
		return nil, nil, errors.New("the --nats-* flags need --nats")
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(storeGCPercent)
	}
	lock, err := data.lock()
	if err != nil {
		return nil, nil, err
	}
	conn, stop, err := queue.Embed(string(data), log)
	if err != nil {
		return nil, nil, errors.Join(err, lock.Close())
	}
	return conn, func() { stop(); _ = lock.Close() }, nil
}

// access refuses settings that would expose the server by accident.
func (o *serveOptions) access(address *net.TCPAddr) (api.Access, error) {
	access := api.Access{Address: address.AddrPort().Addr().Unmap(), Public: o.public}
	var err error
	if o.tokenFile != "" {
		if access.Tokens, err = readTokens(o.tokenFile); err != nil {
			return access, fmt.Errorf("--token-file: %w", err)
		}
	}
	if o.public && o.host == string(session.HostNative) {
		return access, errors.New("--public needs host code to be confined, so it cannot go with the native host")
	}
	name, _, _ := net.SplitHostPort(o.address)
	access.Names = []string{strings.ToLower(name)}
	if !access.Address.IsLoopback() {
		if !o.public && len(access.Tokens) == 0 {
			return access, fmt.Errorf("--addr %s is not a loopback address, so give --token-file to admit those with a token, or --public to admit anyone", o.address)
		}
		if name, err := os.Hostname(); err == nil {
			access.Names = append(access.Names, strings.ToLower(name))
		}
	}
	for _, text := range o.origins {
		origin, err := api.ParseOrigin(text)
		if err != nil {
			return access, fmt.Errorf("--origin: %w", err)
		}
		access.Origins = append(access.Origins, origin)
	}
	for _, text := range o.trustedProxies {
		proxy, err := netip.ParsePrefix(text)
		if single, singleErr := netip.ParseAddr(text); singleErr == nil {
			proxy = netip.PrefixFrom(single, single.BitLen())
		} else if err != nil {
			return access, fmt.Errorf("--trusted-proxy: %q is neither an address nor a range such as 10.0.0.0/8", text)
		}
		access.TrustedProxies = append(access.TrustedProxies, proxy.Masked())
	}
	return access, nil
}

func readTokens(path string) (tokens []string, err error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(text) {
		if token := strings.TrimSpace(line); token != "" && !strings.HasPrefix(token, "#") {
			tokens = append(tokens, token)
		}
	}
	if len(tokens) == 0 {
		return nil, fmt.Errorf("%s has no token", path)
	}
	return tokens, nil
}

func pageURL(address *net.TCPAddr) string {
	if address.IP.IsUnspecified() {
		return fmt.Sprintf("http://localhost:%d", address.Port)
	}
	return "http://" + address.String()
}
