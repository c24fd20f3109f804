package serve

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/term"

	"github.com/simtbox/simtbox/internal/serve/queue"
	"github.com/simtbox/simtbox/internal/serve/worker"
	"github.com/simtbox/simtbox/internal/session"
)

func (o *workerOptions) work(ctx context.Context, metricsAddress string) error {
	log, err := o.logger()
	if err != nil {
		return err
	} else if o.cluster.URL == "" {
		return errors.New("a worker needs --nats, with the URL that its server was given")
	} else if o.slots <= 0 {
		return errors.New("--jobs must be above zero")
	}
	if err := o.chooseHost(); err != nil {
		return err
	}
	conn, err := o.cluster.Connect(log)
	if err != nil {
		return err
	}
	defer queue.Disconnect(conn)
	store, err := awaitStore(ctx, conn, log)
	if ctx.Err() != nil {
		return nil
	} else if err != nil {
		return err
	}
	metrics := newRegistry(store)
	if metricsAddress != "" {
		stop, err := serveMetrics(metricsAddress, metrics, store, log)
		if err != nil {
			return err
		}
		defer stop()
	}
	worker, err := o.startWorker(store, metrics, log)
	if err != nil {
		return err
	}
	log.Info("taking jobs", "jobs", o.slots)
	select {
	case <-ctx.Done():
	case <-worker.stopped:
	}
	draining, stop := o.drain(log)
	defer stop()
	return worker.stop(draining)
}

// chooseHost settles --host. A server without workers of its own runs nothing.
func (o *workerOptions) chooseHost() error {
	host, err := session.ChooseHost(o.host)
	if o.host = string(host); err != nil || o.slots == 0 {
		return err
	}
	return host.Check()
}

// awaitStore lets a worker start before the server that makes the streams.
func awaitStore(ctx context.Context, conn *nats.Conn, log *slog.Logger) (*queue.Store, error) {
	for first := true; ; first = false {
		store, err := queue.Open(ctx, conn)
		if !errors.Is(err, queue.ErrNotFound) {
			return store, err
		} else if first {
			log.Info("waiting for a server to make the queue")
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(time.Second / 4):
		}
	}
}

// runningWorker takes jobs in the background.
type runningWorker struct {
	*queue.Worker
	stopTaking, abandon func()
	stopped             chan struct{}
	err                 error
}

// startWorker gives nil if the flags ask for no jobs.
func (o *workerOptions) startWorker(store *queue.Store, metrics *prometheus.Registry, log *slog.Logger) (*runningWorker, error) {
	if o.slots == 0 {
		return nil, nil
	} else if o.warm.Children < 0 {
		return nil, errors.New("--max-warm cannot be below zero")
	}
	if o.host == string(session.HostNative) {
		log.Warn("host code is not confined, so take jobs only from people you trust with this account")
	}
	cacheDir, err := o.cacheFolder()
	if err != nil {
		return nil, err
	}
	sandboxes, err := worker.New(worker.Config{Slots: o.slots, Cores: o.cores, Host: session.Host(o.host), CacheDir: cacheDir, Warm: o.warm, Log: log})
	if err != nil {
		return nil, err
	}
	observeWarmChildren(metrics, sandboxes)
	worker := &queue.Worker{Store: store, Slots: queue.NewSlots(o.slots), Execute: sandboxes.Execute, Finished: observeJobs(metrics, log), Log: log}
	running, abandon := context.WithCancel(context.Background())
	taking, stopTaking := context.WithCancel(running)
	w := &runningWorker{Worker: worker, stopTaking: stopTaking, abandon: abandon, stopped: make(chan struct{})}
	go func() {
		defer close(w.stopped)
		defer sandboxes.Close()
		w.err = worker.Run(running, taking)
	}()
	return w, nil
}

// stop lets running jobs finish until draining ends, and then puts them back in the queue.
func (w *runningWorker) stop(draining context.Context) error {
	if w == nil {
		return nil
	}
	w.stopTaking()
	defer context.AfterFunc(draining, w.abandon)()
	<-w.stopped
	return w.err
}

func (o *workerOptions) drain(log *slog.Logger) (context.Context, func()) {
	log.Info("stopping, once the running jobs have finished; a second signal stops at once")
	return context.WithTimeout(context.Background(), o.drainTime)
}

// cacheFolder is not the command line's cache, because sandboxes can read it
// and that one holds the user's own programs.
func (o *workerOptions) cacheFolder() (string, error) {
	if o.cacheDir != "" {
		return filepath.Abs(o.cacheDir)
	} else if base := os.Getenv("SIMTBOX_CACHE"); base != "" {
		return filepath.Abs(filepath.Join(base, "sandbox"))
	}
	base, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("give a folder with --cache, since %w", err)
	}
	return filepath.Join(base, "simtbox", "sandbox"), nil
}

func (o *workerOptions) logger() (*slog.Logger, error) {
	var level slog.Level
	if level.UnmarshalText([]byte(o.logLevel)) != nil {
		return nil, fmt.Errorf("--log-level must be debug, info, warn or error, not %q", o.logLevel)
	}
	options := &slog.HandlerOptions{Level: level}
	switch {
	case o.logFormat == "text", o.logFormat == "" && term.IsTerminal(int(os.Stderr.Fd())):
		return slog.New(slog.NewTextHandler(os.Stderr, options)), nil
	case o.logFormat == "json", o.logFormat == "":
		return slog.New(slog.NewJSONHandler(os.Stderr, options)), nil
	}
	return nil, fmt.Errorf("--log-format must be text or json, not %q", o.logFormat)
}
