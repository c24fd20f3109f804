package bridge

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/simtbox/simtbox/internal/terminal"
	"github.com/simtbox/simtbox/wasmrt"
)

// python/tests has the behaviour. Here requests are what the package would never send.

func offered(t testing.TB, s *server) string {
	t.Helper()
	dir := t.TempDir()
	t.Chdir(dir) // a build changes the folder, which this restores
	source := `struct P { float* p; int n[2]; }; __global__ void k(int* out, P p) { out[threadIdx.x] = p.n[1]; }`
	answer, err := s.build(context.Background(), &buildRequest{Dir: dir, Source: &source})
	if err != nil || answer.Error != "" {
		t.Fatal(err, answer)
	}
	return answer.Module
}

func ask(ctx context.Context, s *server, header string, payload []byte) (answer reply, err error) {
	var out bytes.Buffer
	message := append(append(binary.LittleEndian.AppendUint32(nil, uint32(len(header))), header...), payload...)
	c := &connection{server: s, wire: newWire(struct {
		io.Reader
		io.Writer
	}{bytes.NewReader(message), &out})}
	defer c.spares.releaseAll()
	if err := c.answerNext(ctx); err != nil {
		return answer, err
	}
	answer.payloads = [][]byte{out.Bytes()[4+binary.LittleEndian.Uint32(out.Bytes()):]}
	return answer, json.NewDecoder(bytes.NewReader(out.Bytes()[4:])).Decode(&answer)
}

func launchOn(view string) string {
	return fmt.Sprintf(`{"module":"MODULE","launch":{"kernel":"k","grid":[1,1,1],"block":[2,1,1],"storages":[{"size":8}],
		"args":[{"view":{%s}},{"fields":{"p":{},"n":{"list":[{"number":"1"},{"number":"7"}]}}}]}}`, view)
}

var views = map[string]refusalKind{
	`"dtype":"int32","shape":[2],"size":8`:                      "",
	`"dtype":"int32","shape":[2],"size":8,"offset":4`:           wrongArgument,
	`"dtype":"int32","shape":[3],"size":8`:                      wrongArgument,
	`"dtype":"int24","shape":[2],"size":8`:                      wrongArgument,
	`"record":{"size":-8,"numbers":[{}]},"shape":[-1],"size":8`: wrongArgument,
	`"dtype":"int32","shape":[2],"size":8,"storage":1`:          internalFailure,
	`"dtype":"int32","shape":[2],"size":8,"buffer":5`:           internalFailure,
}

func TestViewsMustFitTheirMemory(t *testing.T) {
	s := newServer(&wasmrt.Engine{}, terminal.Style{})
	module := offered(t, s)
	for view, want := range views {
		answer, err := ask(t.Context(), s, strings.Replace(launchOn(view), "MODULE", module, 1), make([]byte, 8))
		if err != nil || answer.Error != want {
			t.Errorf("%s: got %q, %s, %v", view, answer.Error, answer.Text, err)
		} else if want == "" && !bytes.Equal(answer.payloads[0], []byte{7, 0, 0, 0, 7, 0, 0, 0}) {
			t.Errorf("%s: got the result %v", view, answer.payloads)
		}
	}
}

func FuzzRequest(f *testing.F) {
	s := newServer(&wasmrt.Engine{}, terminal.Style{})
	module := offered(f, s)
	for view := range views {
		f.Add(launchOn(view), make([]byte, 8))
	}
	f.Add(`{"module":"other","image":4,"find":"k"}`, []byte("null"))
	f.Add(`{"compare":[{"report":{"launches":[{"counters":{"estimated_cost":1}}]}},{}]}`, []byte{})
	f.Add(`{"load":{"size":4},"free":[1]}`, []byte("\x00asm"))
	f.Fuzz(func(t *testing.T, header string, payload []byte) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		// A build could name any file of this machine.
		header = strings.NewReplacer("MODULE", module, "uil", "", "UIL", "").Replace(header)
		if answer, err := ask(ctx, s, header, payload); err == nil && answer.Error != "" && answer.Text == "" {
			t.Errorf("the error %q has no text", answer.Error)
		}
	})
}
