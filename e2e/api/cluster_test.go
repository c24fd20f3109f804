package api_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// nodeName is the name under which the tests' executable is a NATS server. One
// within the test could only shut down, and would hand over its streams first.
const nodeName = "nats-node"

func TestMain(m *testing.M) {
	if os.Args[0] != nodeName {
		m.Run()
		return
	}
	options, err := server.ProcessConfigFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	node, err := server.NewServer(options)
	if err != nil {
		log.Fatal(err)
	}
	node.Start()
	_, _ = io.Copy(io.Discard, os.Stdin) // It ends with the tests.
}

type node struct {
	url, config string
	process     *exec.Cmd
}

func (n *node) start(t *testing.T) {
	t.Helper()
	self, err := os.Executable()
	if err == nil {
		n.process = &exec.Cmd{Path: self, Args: []string{nodeName, n.config}, Stderr: os.Stderr}
		_, err = n.process.StdinPipe()
	}
	if err != nil || n.process.Start() != nil {
		t.Fatal("NATS did not start", err)
	}
	t.Cleanup(n.kill)
}

func (n *node) kill() { _, _ = n.process.Process.Kill(), n.process.Wait() }

// startCluster runs three servers on loopback, each named by its index.
func startCluster(t *testing.T) (nodes []*node, urls string) {
	t.Helper()
	var addresses []string
	var held []net.Listener
	for range 6 {
		free, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		addresses, held = append(addresses, free.Addr().String()), append(held, free)
	}
	for _, free := range held {
		free.Close()
	}
	for i := range 3 {
		dir := t.TempDir()
		n := &node{url: addresses[i], config: dir + "/nats.conf"}
		config := fmt.Appendf(nil, "server_name: \"%d\"\nlisten: %q\njetstream {store_dir: %q}\ncluster {name: test, listen: %q, routes: [\"nats://%s\"]}\n",
			i, n.url, dir, addresses[3+i], strings.Join(addresses[3:], `", "nats://`))
		if err := os.WriteFile(n.config, config, 0o600); err != nil {
			t.Fatal(err)
		}
		n.start(t)
		nodes = append(nodes, n)
	}
	return nodes, strings.Join(addresses[:3], ",")
}

func TestKillingTheLeaderUnderLoadLosesNothing(t *testing.T) {
	nodes, urls := startCluster(t)
	conn, err := nats.Connect(urls, nats.RetryOnFailedConnect(true), nats.ReconnectWait(100*time.Millisecond), nats.MaxReconnects(-1))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	js, _ := jetstream.New(conn, jetstream.WithDefaultTimeout(time.Second))
	eventually(t, "a cluster of three", func() bool {
		_, err := js.CreateStream(t.Context(), jetstream.StreamConfig{Name: "READY", Replicas: 3})
		return err == nil
	})
	c := serve(t, "--nats", urls, "--nats-replicas", "3")
	module := c.upload()

	var (
		mu           sync.Mutex
		jobs, shares = map[string]int{}, map[string]int{}
		load         sync.WaitGroup
	)
	loading, stop := context.WithCancel(t.Context())
	defer func() { stop(); load.Wait() }()
	send := func(path string, accepted map[string]int, content func(int) any) {
		for i := 0; loading.Err() == nil; i++ {
			a, err := c.try(http.MethodPost, path, content(i))
			mu.Lock()
			if err == nil && a.ID != "" {
				accepted[a.ID] = i
			} else if a.code != http.StatusServiceUnavailable && a.code != http.StatusTooManyRequests {
				t.Errorf("%s gave %.300s, %v", path, a, err)
			}
			mu.Unlock()
			time.Sleep(50 * time.Millisecond)
		}
	}
	small := func(i int) any { return fill(module, i) }
	// Space within an argument travels with the job, whose body is then stored in parts.
	inParts := func(i int) any {
		return fmt.Sprintf(`{"module": %q, "kernel": "fill", "grid": 1, "block": 3, "args": [{"dtype": "int32",%s"length": 3}, %d]}`,
			module, strings.Repeat(" ", i%4*400<<10), i)
	}
	load.Go(func() { send("launches", jobs, small) })
	load.Go(func() { send("launches?wait=false", jobs, small) })
	load.Go(func() { send("launches?wait=false", jobs, inParts) })
	load.Go(func() { send("shares", shares, func(i int) any { return shareOf(i%8*100<<10, i) }) })
	progress := func() {
		count := func() (int, int) { mu.Lock(); defer mu.Unlock(); return len(jobs), len(shares) }
		hadJobs, hadShares := count()
		eventually(t, "more to be accepted", func() bool { jobs, shares := count(); return jobs > hadJobs+20 && shares > hadShares+3 })
	}

	progress()
	runs, err := js.Stream(t.Context(), "SIMTBOX_RUNS")
	if err != nil {
		t.Fatal(err)
	}
	leader, _ := strconv.Atoi(runs.CachedInfo().Cluster.Leader)
	nodes[leader].kill()
	progress()

	// One server of three can be reached, but cannot have a leader.
	second := nodes[(leader+1)%len(nodes)]
	second.kill()
	eventually(t, "a probe that misses the leader", func() bool {
		a := c.get("/healthz")
		return a.code == http.StatusServiceUnavailable && strings.Contains(a.Detail, "JetStream")
	})
	if a := c.post("launches", object{"files": source("__global__ void k() {}"), "kernel": "k", "grid": 1, "block": 1}); a.code != http.StatusServiceUnavailable {
		t.Errorf("without a leader, a waiting launch gave %v", a)
	}
	second.start(t)
	progress()
	stop()
	load.Wait()

	eventually(t, "a good probe", func() bool { return c.get("/healthz").code == http.StatusOK })
	c.awaitMetric("simtbox_jobs_waiting 0")
	for id, i := range jobs {
		if a := c.get("runs/" + id); !filled(a, i) {
			t.Errorf("job %d gave %.300s", i, a)
		}
	}
	for id, i := range shares {
		c.expectShare(id, shareOf(i%8*100<<10, i))
	}
	t.Logf("%d jobs and %d shares were accepted", len(jobs), len(shares))
}
