package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const (
	elements = 256
	kernel   = `__global__ void vec_add(const float* a, const float* b, float* sum, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) sum[i] = a[i] + b[i];
}`
)

var errRefused = errors.New("the server answered 429")

// server is `simtbox serve` with its default limits, and the launch that it is sent.
type server struct {
	url      string
	stop     func()
	client   *http.Client
	request  []byte
	wantSums []byte
}

func startServer(simtbox string) (*server, error) {
	dir, err := os.MkdirTemp("", "simtbox-load-")
	if err != nil {
		return nil, err
	}
	command := exec.Command(simtbox, "serve", "--addr", "127.0.0.1:0", "--data", filepath.Join(dir, "data"))
	log, err := command.StderrPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	s := &server{
		client: &http.Client{Timeout: time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: mostInFlight}},
		stop:   func() { _, _, _ = command.Process.Signal(os.Interrupt), command.Wait(), os.RemoveAll(dir) },
	}
	var entry struct{ URL string }
	for lines := bufio.NewScanner(log); entry.URL == "" && lines.Scan(); {
		if json.Unmarshal(lines.Bytes(), &entry) != nil {
			fmt.Fprintln(os.Stderr, lines.Text())
		}
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()
	s.url = entry.URL
	if err := s.prepare(simtbox, dir); err != nil {
		s.stop()
		return nil, err
	}
	return s, nil
}

func (s *server) prepare(simtbox, dir string) error {
	source, module := filepath.Join(dir, "vec_add.asc"), filepath.Join(dir, "vec_add.wasm")
	if err := os.WriteFile(source, []byte(kernel), 0o600); err != nil {
		return err
	}
	if output, err := exec.Command(simtbox, "build", source, "-o", module).CombinedOutput(); err != nil {
		return fmt.Errorf("building the module: %w\n%s", err, output)
	}
	wasm, err := os.ReadFile(module)
	if err != nil {
		return err
	}
	// Compiling something waits for the server's first start, which fills its cache.
	warmUp, _ := json.Marshal(map[string]any{"files": map[string]string{"main.asc": kernel}})
	if _, err := s.post("/api/v1/modules", "application/json", warmUp); err != nil {
		return err
	}
	answer, err := s.post("/api/v1/modules", "application/wasm", wasm)
	var uploaded struct{ ID string }
	if err != nil || json.Unmarshal(answer, &uploaded) != nil {
		return fmt.Errorf("uploading the module: %s: %w", answer, err)
	}
	var a, b, sums [elements]float32
	for i := range elements {
		a[i], b[i], sums[i] = float32(i), float32(2*i), float32(3*i)
	}
	type object = map[string]any
	s.wantSums, _ = json.Marshal(sums)
	s.request, err = json.Marshal(object{
		"module": uploaded.ID, "kernel": "vec_add", "grid": 4, "block": elements / 4,
		"args": []any{object{"values": a}, object{"values": b}, object{"length": elements}, elements},
	})
	return err
}

func (s *server) launch() error {
	answer, err := s.post("/api/v1/launches", "application/json", s.request)
	if err == nil && (!bytes.Contains(answer, []byte(`"status":"ok"`)) || !bytes.Contains(answer, s.wantSums)) {
		return fmt.Errorf("a wrong answer: %.500s", answer)
	}
	return err
}

func (s *server) metric(name string) (value float64, err error) {
	text, err := s.get("/metrics")
	if err == nil {
		_, rest, _ := strings.Cut(string(text), "\n"+name+" ")
		_, err = fmt.Sscan(rest, &value)
	}
	return value, err
}

func (s *server) get(path string) ([]byte, error) {
	return read(s.client.Get(s.url + path))
}

func (s *server) post(path, contentType string, body []byte) ([]byte, error) {
	return read(s.client.Post(s.url+path, contentType, bytes.NewReader(body)))
}

func read(response *http.Response, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	switch {
	case response.StatusCode == http.StatusTooManyRequests && response.Header.Get("Retry-After") != "":
		return nil, errRefused
	case response.StatusCode != http.StatusOK:
		return nil, fmt.Errorf("%s: %s", response.Status, body)
	}
	return body, err
}
