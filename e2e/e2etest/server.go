package e2etest

import (
	"net"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// Serve starts a simtbox's server until the test ends, and gives its HOST:PORT.
func Serve(t testing.TB, binary string) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address, dir := listener.Addr().String(), t.TempDir()
	listener.Close()
	log, err := os.Create(filepath.Join(dir, "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()

	server := Command(t, dir, binary, "serve", "--addr", address, "--data", filepath.Join(dir, "data"))
	server.Stdout, server.Stderr = log, log
	server.Cancel = func() error { return server.Process.Signal(os.Interrupt) }
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = server.Wait()
	}()
	t.Cleanup(func() { <-ended })

	for !isHealthy(address) {
		select {
		case <-ended:
			t.Fatalf("the server ended: %s", Read(t, log.Name()))
		case <-time.After(50 * time.Millisecond):
		}
	}
	return address
}

func isHealthy(address string) bool {
	response, err := http.Get("http://" + address + "/healthz")
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}
