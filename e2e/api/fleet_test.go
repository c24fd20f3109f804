package api_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/simtbox/simtbox/e2e/e2etest"
	"github.com/simtbox/simtbox/e2e/servertest"
	"github.com/simtbox/simtbox/internal/report"
)

// startNATS runs a server of its own on loopback, which simtbox reaches over TCP.
func startNATS(t *testing.T, options server.Options) *server.Server {
	t.Helper()
	options.Host, options.JetStream, options.NoSigs = "127.0.0.1", true, true
	if options.Port == 0 {
		options.Port = server.RANDOM_PORT
	}
	if options.StoreDir == "" {
		options.StoreDir = t.TempDir()
	}
	nats, err := server.NewServer(&options)
	if err != nil {
		t.Fatal(err)
	}
	nats.Start()
	t.Cleanup(func() { nats.Shutdown(); nats.WaitForShutdown() })
	if !nats.ReadyForConnections(e2etest.Patience) {
		t.Fatal("NATS did not start")
	}
	return nats
}

func TestKillingAWorkerLosesNoJob(t *testing.T) {
	url := startNATS(t, server.Options{}).ClientURL()
	c := serve(t, "--nats", url, "--jobs", "0")
	victim := servertest.StartWorker(t, "--nats", url, "--jobs", "1")
	module := c.upload()
	interrupted := c.start("launches", spin(module, 5*time.Second))
	c.follow(interrupted, ofType("launch"))
	var others []string
	for i := range 20 {
		others = append(others, c.start("launches", fill(module, i)))
	}
	children := childrenOf(t, victim.PID)
	survivor := servertest.StartWorker(t, "--nats", url, "--jobs", "1", "--metrics-addr", "127.0.0.1:0")
	victim.Kill()
	awaitEnd(t, children)

	for i, id := range others {
		if a := c.awaitStatus(id, "ok"); !filled(a, i) {
			t.Errorf("job %d gave %v", i, a)
		}
	}
	c.awaitStatus(interrupted, "limit").finding(t, report.Timeout)
	if events := c.follow(interrupted, nil); !slices.ContainsFunc(events, ofType("restarted")) {
		t.Errorf("the events do not tell of the restart: %v", events)
	}
	c.Process = survivor
	c.awaitMetric("simtbox_jobs_redelivered_total 1")
}

func TestRedeliveryIsBounded(t *testing.T) {
	url := startNATS(t, server.Options{}).ClientURL()
	c := serve(t, "--nats", url, "--jobs", "0")
	newWorker := func() *servertest.Process { return servertest.StartWorker(t, "--nats", url, "--drain-time", "1ms") }
	worker := newWorker()
	id := c.start("launches", spin(c.upload(), 0))
	for attempt := range 3 {
		launches := 0
		c.follow(id, func(e event) bool {
			if e.Type == "launch" {
				launches++
			}
			return launches > attempt
		})
		worker.Stop()
		worker = newWorker()
	}
	if finding := c.awaitStatus(id, "limit").finding(t, report.Limit); !strings.Contains(finding.Message, "3 attempts") {
		t.Errorf("the finding is %v", finding)
	}
}

func TestJobsOutlastAnOutageOfNATS(t *testing.T) {
	options := server.Options{StoreDir: t.TempDir()}
	nats := startNATS(t, options)
	c := serve(t, "--nats", nats.ClientURL())
	module := c.upload()
	id := c.start("launches", spin(module, time.Second))
	options.Port = nats.Addr().(*net.TCPAddr).Port
	nats.Shutdown()
	nats.WaitForShutdown()
	eventually(t, "a failing probe", func() bool { return c.get("/healthz").code == http.StatusServiceUnavailable })
	if a := c.post("launches", fill(module, 0)); a.code != http.StatusServiceUnavailable || a.header.Get("Retry-After") == "" {
		t.Errorf("a job without a queue gave %v", a)
	}
	startNATS(t, options)
	eventually(t, "a good probe", func() bool { return c.get("/healthz").code == http.StatusOK })
	c.awaitStatus(id, "limit")
	c.expect("ok", "launches", fill(module, 0))
}

func TestNATSWithPasswordAndTLS(t *testing.T) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	encodedKey, _ := x509.MarshalPKCS8PrivateKey(key)
	certificatePEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})
	dir := e2etest.Folder(t, map[string]string{
		"cert": string(certificatePEM), "key": string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encodedKey})),
	})
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(certificatePEM)
	nats := startNATS(t, server.Options{Username: "simt", Password: "hunter2", TLSTimeout: 60, AuthTimeout: 60, TLSConfig: &tls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}},
		ClientAuth:   tls.RequireAndVerifyClientCert, ClientCAs: trusted,
	}})
	flags := func(password string) []string {
		return []string{
			"--nats", "tls://simt:" + password + "@" + nats.Addr().String(),
			"--nats-ca", filepath.Join(dir, "cert"), "--nats-cert", filepath.Join(dir, "cert"), "--nats-key", filepath.Join(dir, "key"),
		}
	}
	c := serve(t, flags("hunter2")...)
	if a := c.post("launches", fill(c.upload(), 3)); !filled(a, 3) || strings.Contains(c.Log(), "hunter2") {
		t.Errorf("the launch gave %v, or the password is in the log", a)
	}
	if result := e2etest.Run(t, dir, append([]string{"worker"}, flags("wrong")...)...); result.Status != 125 || !strings.Contains(result.Stderr, "Authorization") {
		t.Errorf("a wrong password gave %v", result)
	}
}
