package queue

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hashicorp/golang-lru/v2/expirable"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// The streams. Each takes the subjects below "simtbox." and its name.
const (
	queueStream   = "queue"   // jobs that are accepted and not finished
	bodiesStream  = "bodies"  // the parts of the large ones among them
	runsStream    = "runs"    // what is known of each job, until it expires
	modulesStream = "modules" // until they expire
	sharesStream  = "shares"  // for good

	// queuedSubject tells workers that the queue has a new job.
	queuedSubject = "simtbox.queued"
	// storedPrefix is where the runs stream repeats each message once it is stored.
	storedPrefix = "simtbox.stored"
)

const (
	// runMessages bounds the memory of the runs stream's index. A queued job takes three or more, and any other one.
	runMessages = 400_000
	// leastCapacity is the least to which a small JetStream account shrinks the store.
	leastCapacity = 16 * MiB
	// A few modules stay in memory, briefly, for those launched many times.
	recentModules   = 16
	recentModuleTTL = 2 * time.Second
)

// Store is the queue of jobs and everything that is kept of them.
type Store struct {
	// Capacity is what Create found room for.
	Capacity Capacity

	conn                                 *nats.Conn
	queue, bodies, runs, modules, shares shelf
	recent                               *expirable.LRU[string, *Module]
	health                               health
	shareFiles                           *shareFiles
	// dispatched counts this server's unfinished launches that are not in the queue.
	dispatched atomic.Int64
}

// Create makes the streams, or gives those that exist the capacity. Where
// JetStream has less room, the sizes are halved until they fit.
func Create(ctx context.Context, conn *nats.Conn, capacity Capacity, log *slog.Logger) (*Store, error) {
	js, err := jetstream.New(conn)
	if err != nil {
		return nil, err
	}
	wanted := capacity
	for {
		err = createStreams(ctx, js, capacity)
		if !hasCode(err, noResourcesCode, noStorageCode) || capacity.Stored/2 < leastCapacity {
			break
		}
		capacity.Stored /= 2
		capacity.WaitingSize = min(capacity.WaitingSize, capacity.Stored/4)
	}
	if errors.Is(err, nats.ErrNoResponders) {
		return nil, errors.New("the NATS server has no JetStream: start it with --jetstream")
	} else if err != nil {
		return nil, fmt.Errorf("creating the JetStream streams: %w", err)
	}
	if capacity != wanted {
		log.Warn("JetStream has less room than --max-stored and --max-waiting-size ask for",
			"stored", capacity.Stored.String(), "waiting", capacity.WaitingSize.String())
	}
	store, err := Open(ctx, conn)
	if err == nil {
		store.Capacity = capacity
	}
	return store, err
}

func streamName(name string) string { return "SIMTBOX_" + strings.ToUpper(name) }

func createStreams(ctx context.Context, js jetstream.JetStream, capacity Capacity) error {
	tenth := int64(capacity.Stored / 10)
	// Half of the waiting size is for jobs of one message, up to what those can take.
	queueSize := min(int64(capacity.WaitingSize/2), int64(capacity.Waiting)*(partSize+1<<10))
	for _, config := range []jetstream.StreamConfig{
		{Name: sharesStream, Discard: jetstream.DiscardNew, MaxBytes: 4 * tenth},
		{Name: modulesStream, Discard: jetstream.DiscardOld, MaxBytes: 2 * tenth, MaxAge: capacity.ModuleTTL},
		{
			Name: runsStream, Discard: jetstream.DiscardOld, MaxBytes: 4 * tenth, MaxMsgs: runMessages, MaxAge: capacity.ResultTTL,
			RePublish: &jetstream.RePublish{Source: "simtbox." + runsStream + ".>", Destination: storedPrefix + ".>", HeadersOnly: true},
		},
		{Name: bodiesStream, Discard: jetstream.DiscardNew, MaxBytes: int64(capacity.WaitingSize) - queueSize},
		{
			Name: queueStream, Retention: jetstream.WorkQueuePolicy, Discard: jetstream.DiscardNew,
			MaxBytes: queueSize, MaxMsgs: int64(capacity.Waiting),
		},
	} {
		config.Subjects = []string{"simtbox." + config.Name + ".>"}
		config.Name = streamName(config.Name)
		// A direct read is cheaper, but a replica may give it stale.
		config.Replicas, config.AllowDirect = capacity.Replicas, capacity.Replicas == 1
		if err := createStream(ctx, js, config); err != nil {
			return err
		}
	}
	return nil
}

// createStream never sets the limits of a stream that must lose nothing below
// what it holds, since JetStream would then drop its oldest messages.
func createStream(ctx context.Context, js jetstream.JetStream, config jetstream.StreamConfig) error {
	existing, err := js.Stream(ctx, config.Name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		_, err = js.CreateStream(ctx, config)
		return err
	} else if err != nil {
		return err
	}
	if held := existing.CachedInfo().State; config.Discard == jetstream.DiscardNew {
		config.MaxBytes = max(config.MaxBytes, int64(held.Bytes))
		if config.MaxMsgs > 0 {
			config.MaxMsgs = max(config.MaxMsgs, int64(held.Msgs))
		}
	}
	_, err = js.UpdateStream(ctx, config)
	return err
}

// Open uses the streams that a server has created, or gives ErrNotFound.
func Open(ctx context.Context, conn *nats.Conn) (*Store, error) {
	js, err := jetstream.New(conn)
	if err != nil {
		return nil, err
	}
	s := &Store{conn: conn, recent: expirable.NewLRU[string, *Module](recentModules, nil, recentModuleTTL)}
	for name, target := range map[string]*shelf{
		queueStream: &s.queue, bodiesStream: &s.bodies, runsStream: &s.runs, modulesStream: &s.modules, sharesStream: &s.shares,
	} {
		stream, err := js.Stream(ctx, streamName(name))
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			return nil, ErrNotFound
		} else if err != nil {
			return nil, fmt.Errorf("opening the stream %s: %w", streamName(name), err)
		}
		*target = shelf{js: js, stream: stream, prefix: "simtbox." + name}
	}
	return s, nil
}

// Usage is how much of the queue and the store is taken.
type Usage struct {
	Waiting                  uint64
	Shares, Modules, Results Size
}

// Usage asks JetStream what it holds.
func (s *Store) Usage(ctx context.Context) (Usage, error) {
	var states [4]jetstream.StreamState
	for i, name := range []string{queueStream, sharesStream, modulesStream, runsStream} {
		// A new handle, because Info changes the one that it is called on.
		stream, err := s.queue.js.Stream(ctx, streamName(name))
		if err != nil {
			return Usage{}, err
		}
		states[i] = stream.CachedInfo().State
	}
	return Usage{states[0].Msgs + uint64(s.dispatched.Load()), Size(states[1].Bytes), Size(states[2].Bytes), Size(states[3].Bytes)}, nil
}

// Module gives a stored module, which the caller must not change.
func (s *Store) Module(ctx context.Context, id string) (*Module, error) {
	if module, ok := s.recent.Get(id); ok {
		return module, nil
	}
	blob, err := s.modules.open(ctx, id)
	if err != nil {
		return nil, err
	}
	module, err := decode[Module](ctx, blob)
	if err == nil {
		s.recent.Add(id, module)
	}
	return module, err
}

func (s *Store) putModule(ctx context.Context, id string, module *Module) error {
	data, err := encode(module)
	if err == nil {
		_, err = s.modules.put(ctx, id, nil, data)
	}
	return err
}

// PutShare keeps a share's JSON, or gives ErrFull.
func (s *Store) PutShare(ctx context.Context, share []byte) (id string, err error) {
	id = NewID()
	if _, err = s.shares.put(ctx, id, nil, share); err != nil {
		return "", err
	}
	return id, s.shareFiles.flush()
}

// Share gives a share's JSON.
func (s *Store) Share(ctx context.Context, id string) (*Blob, error) {
	return s.shares.open(ctx, id)
}

// DeleteShare removes a share.
func (s *Store) DeleteShare(ctx context.Context, id string) error {
	message, err := s.shares.last(ctx, id)
	if err != nil {
		return err
	}
	if err := s.shares.stream.DeleteMsg(ctx, message.Sequence); err != nil {
		return err
	}
	s.shares.dropParts(ctx, message.Header)
	return s.shareFiles.flush()
}
