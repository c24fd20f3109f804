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
	jsonType = "application/json"
	elements = 256
	kernel   = `__global__ void vec_add(const float* a, const float* b, float* sum, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) sum[i] = a[i] + b[i];
}
__global__ void accumulate(int* sum, const int* more) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    sum[i] += more[i];
}
__global__ void spin() { for (;;) {} }`
)

type object = map[string]any

var (
	errRefused = errors.New("the server answered 429")
	statusOK   = []byte(`"status":"ok"`)
)

// server is `simtbox serve` and the small launch that it is sent.
type server struct {
	url                    string
	stop                   func()
	client                 *http.Client
	module                 string
	request, sourceRequest []byte
	wantSums               []byte
}

func startServer(simtbox string, flags []string) (*server, error) {
	dir, err := os.MkdirTemp("", "simtbox-load-")
	if err != nil {
		return nil, err
	}
	command := exec.Command(simtbox, append([]string{"serve", "--addr", "127.0.0.1:0", "--data", filepath.Join(dir, "data")}, flags...)...)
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
	if err := s.prepare(); err != nil {
		s.stop()
		return nil, err
	}
	return s, nil
}

func (s *server) prepare() error {
	// Compiling waits for the server's first start, which fills its cache.
	files := object{"main.asc": kernel}
	var err error
	if s.module, err = s.create("modules", "", object{"files": files}); err != nil {
		return err
	}
	var a, b, sums [elements]float32
	for i := range elements {
		a[i], b[i], sums[i] = float32(i), float32(2*i), float32(3*i)
	}
	launch := func(field string, value any) []byte {
		return encode(object{
			field: value, "kernel": "vec_add", "grid": 4, "block": elements / 4,
			"args": []any{object{"values": a}, object{"values": b}, object{"length": elements}, elements},
		})
	}
	s.request, s.sourceRequest, s.wantSums = launch("module", s.module), launch("files", files), encode(sums)
	return nil
}

func encode(value any) []byte {
	text, _ := json.Marshal(value) // Strings and numbers always encode.
	return text
}

// create gives the id that answers a request.
func (s *server) create(path, client string, request object) (id string, err error) {
	var answer bytes.Buffer
	var created struct{ ID string }
	if err = s.exchange(path, jsonType, client, encode(request), &answer); err == nil && (json.Unmarshal(answer.Bytes(), &created) != nil || created.ID == "") {
		err = fmt.Errorf("%s gave no id: %.500s", path, &answer)
	}
	return created.ID, err
}

func (s *server) launch() error { return s.launchSmall(s.request, "") }

func (s *server) launchSmall(request []byte, client string) error {
	var answer bytes.Buffer
	err := s.exchange("launches", jsonType, client, request, &answer)
	if err == nil && (!bytes.Contains(answer.Bytes(), statusOK) || !bytes.Contains(answer.Bytes(), s.wantSums)) {
		return fmt.Errorf("a wrong answer: %.500s", &answer)
	}
	return err
}

// metric gives 0 for one that has not been counted yet.
func (s *server) metric(name string) (value float64, err error) {
	text, err := s.get("/metrics")
	if _, rest, found := strings.Cut(text, "\n"+name+" "); found {
		_, err = fmt.Sscan(rest, &value)
	}
	return value, err
}

func (s *server) get(path string) (string, error) {
	request, err := http.NewRequest(http.MethodGet, s.url+path, nil)
	var answer bytes.Buffer
	if err == nil {
		err = s.do(request, &answer)
	}
	return answer.String(), err
}

// exchange posts to the API. A client's address counts if the server trusts loopback as a proxy.
func (s *server) exchange(path, contentType, client string, body []byte, answer *bytes.Buffer) error {
	request, err := http.NewRequest(http.MethodPost, s.url+"/api/v1/"+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	if request.Header.Set("Content-Type", contentType); client != "" {
		request.Header.Set("X-Forwarded-For", client)
	}
	return s.do(request, answer)
}

func (s *server) do(request *http.Request, answer *bytes.Buffer) error {
	response, err := s.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, err = answer.ReadFrom(response.Body)
	switch {
	case response.StatusCode == http.StatusTooManyRequests && response.Header.Get("Retry-After") != "":
		return errRefused
	case response.StatusCode >= http.StatusMultipleChoices:
		return fmt.Errorf("%s: %s", response.Status, answer)
	}
	return err
}
