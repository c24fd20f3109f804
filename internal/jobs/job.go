// Package jobs carries jobs from servers to workers and their results back,
// through NATS JetStream, which also keeps modules and shares.
package jobs

import (
	"bytes"
	"crypto/rand"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
)

// Kind says what a job does.
type Kind string

// The kinds of job. The last four are queries about an earlier job.
const (
	KindRun        Kind = "run"
	KindLaunch     Kind = "launch"
	KindModule     Kind = "module"
	KindReplay     Kind = "replay"
	KindLastWriter Kind = "last-writer"
	KindTrace      Kind = "trace"
	KindListing    Kind = "listing"
)

// Job is a piece of work for a sandbox.
type Job struct {
	ID      string
	Kind    Kind
	Request Request
	// Limits are those of the server that accepted the job.
	Limits Limits
	// Upload is a module to validate.
	Upload []byte
	// Query is the JSON of a question about a run, and Clocks are the readings
	// of the host's clocks in that run.
	Query, Clocks []byte
}

// Request is what a client asked for. A launch has a Kernel.
type Request struct {
	Files   map[string]string
	Defines []string
	// Module is the id of a stored module, in place of Files.
	Module string
	// Instantiate lists the template kernels to compile.
	Instantiate []string

	Mode string
	// Seeded tells a Seed of 0 from none, which a pointer would not do in gob.
	Seeded bool
	Seed   uint64

	Args   []string
	Stdin  string
	Inputs map[string][]byte

	Kernel      string
	Grid, Block [3]uint32
	DynUbufSize uint32
	KernelArgs  []json.RawMessage
}

// Module is a stored kernel module, with the source that it was compiled from.
type Module struct {
	Wasm    []byte
	Sources map[string]string
}

// NewID makes an id of 130 random bits.
func NewID() string { return strings.ToLower(rand.Text()) }

// IsID reports whether text has the form of an id, and so is safe in a subject.
func IsID(text string) bool { return idPattern.MatchString(text) }

var idPattern = regexp.MustCompile(`^[a-z2-7]{26}$`)

// formatVersion starts everything that is queued or stored.
const formatVersion = 1

func encode(value any) ([]byte, error) {
	data := bytes.NewBuffer([]byte{formatVersion})
	err := gob.NewEncoder(data).Encode(value)
	return data.Bytes(), err
}

func decode[T any](data []byte) (value T, err error) {
	if len(data) == 0 || data[0] != formatVersion {
		return value, fmt.Errorf("the store holds data in a format other than %d, from another release of simtbox", formatVersion)
	}
	err = gob.NewDecoder(bytes.NewReader(data[1:])).Decode(&value)
	return value, err
}
