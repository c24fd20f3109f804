package queue

import (
	"errors"
	"fmt"
	"log/slog"
	"math"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

const (
	startTime = time.Minute
	// syncInterval bounds what a power cut can lose, other than shares. A killed process
	// loses nothing, because each message is written before it is acknowledged.
	syncInterval = 5 * time.Second
)

// Embed starts a NATS server in this process, with its files in dir and no open
// port. Stop closes the connection and the server.
func Embed(dir string, log *slog.Logger) (conn *nats.Conn, stop func(), err error) {
	embedded, err := server.NewServer(&server.Options{
		ServerName: "simtbox", DontListen: true, NoSigs: true,
		// The streams' own limits bound the store.
		JetStream: true, StoreDir: dir, JetStreamMaxStore: math.MaxInt64 / 2, JetStreamMaxMemory: 1, SyncInterval: syncInterval,
	})
	if err != nil {
		return nil, nil, err
	}
	embedded.SetLogger(natsLog{log.With("from", "nats")}, false, false)
	embedded.Start()
	shutDown := func() {
		embedded.Shutdown()
		embedded.WaitForShutdown()
	}
	if !embedded.JetStreamEnabled() || !embedded.ReadyForConnections(startTime) {
		shutDown()
		return nil, nil, fmt.Errorf("the store in %s did not start", dir)
	}
	if conn, err = nats.Connect("", nats.InProcessServer(embedded), nats.MaxReconnects(-1)); err != nil {
		shutDown()
		return nil, nil, err
	}
	return conn, func() { Disconnect(conn); shutDown() }, nil
}

// Cluster is a NATS cluster outside this process.
type Cluster struct {
	// URL may list several servers with commas, and hold a user and password or a token.
	URL string
	// The rest are names of files.
	Credentials, CA, Certificate, Key string
}

// Connect opens a connection that reconnects for as long as it takes.
func (c Cluster) Connect(log *slog.Logger) (*nats.Conn, error) {
	options := []nats.Option{
		nats.Name("simtbox"), nats.MaxReconnects(-1), nats.ReconnectWait(time.Second / 2),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) {
			if err != nil {
				log.Warn("lost the connection to NATS", "error", err)
			}
		}),
		nats.ReconnectHandler(func(*nats.Conn) { log.Info("connected to NATS again") }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { log.Warn("NATS reports an error", "error", err) }),
	}
	if c.Credentials != "" {
		options = append(options, nats.UserCredentials(c.Credentials))
	}
	if c.CA != "" {
		options = append(options, nats.RootCAs(c.CA))
	}
	if (c.Certificate == "") != (c.Key == "") {
		return nil, errors.New("--nats-cert and --nats-key go together")
	} else if c.Certificate != "" {
		options = append(options, nats.ClientCert(c.Certificate, c.Key))
	}
	conn, err := nats.Connect(c.URL, options...)
	if err != nil {
		return nil, fmt.Errorf("cannot connect to the NATS server of --nats: %w", err)
	}
	return conn, nil
}

// Disconnect sends the last acknowledgements and closes the connection.
func Disconnect(conn *nats.Conn) {
	_ = conn.FlushTimeout(time.Second)
	conn.Close()
}

// natsLog passes on the embedded server's warnings and errors.
type natsLog struct{ *slog.Logger }

func (natsLog) Tracef(string, ...any)               {}
func (natsLog) Debugf(string, ...any)               {}
func (natsLog) Noticef(string, ...any)              {}
func (l natsLog) Warnf(format string, args ...any)  { l.Warn(fmt.Sprintf(format, args...)) }
func (l natsLog) Errorf(format string, args ...any) { l.Error(fmt.Sprintf(format, args...)) }
func (l natsLog) Fatalf(format string, args ...any) { l.Error(fmt.Sprintf(format, args...)) }
