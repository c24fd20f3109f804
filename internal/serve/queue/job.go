// Package queue carries jobs from servers to workers and their results back,
// through NATS JetStream, which also keeps modules and shares.
package queue

import (
	"crypto/rand"
	"encoding/json"
	"strings"

	"github.com/simtbox/simtbox/internal/data/arguments"
	"github.com/simtbox/simtbox/internal/data/dtypes"
	"github.com/simtbox/simtbox/internal/session"
)

// Kind says what a job does.
type Kind string

// The kinds of job. Replay, last-writer and listing are queries about an earlier job.
const (
	KindRun        Kind = "run"
	KindLaunch     Kind = "launch"
	KindModule     Kind = "module"
	KindReplay     Kind = "replay"
	KindLastWriter Kind = "last-writer"
	KindListing    Kind = "listing"
	KindReadFile   Kind = "read-file"
	KindWriteFile  Kind = "write-file"
)

// Job is a piece of work for a sandbox.
type Job struct {
	ID   string
	Kind Kind
	// Client names who sent the job. Clients take turns at a worker's Slots.
	Client  string
	Request Request
	// Limits are those of the server that accepted the job.
	Limits Limits
	// Upload is a module to validate.
	Upload []byte
	File   File
	// Query is the JSON of a question about the run with the id About. The
	// worker fills in that run's Request and its readings of the host's Clocks.
	Query  []byte
	About  string
	Clocks []byte
}

// File is a buffer's file to read, or the JSON of a buffer to write as one.
type File struct {
	// Format is the ending of the file's name.
	Format string
	Type   dtypes.DType
	Data   []byte
}

// Request is what a client asked for. A launch has a Kernel.
type Request struct {
	Source
	// Module is the id of a stored module, in place of Source.
	Module string

	Mode string
	// Seeded tells a Seed of 0 from none, which a pointer would not do in gob.
	Seeded bool
	Seed   uint64

	Args   []string
	Stdin  string
	Inputs map[string][]byte

	Kernel      string
	Grid, Block [3]uint32
	DynUbufSize uint64
	// NoBlock tells a block that was left out from one of no threads.
	NoBlock    bool
	KernelArgs []json.RawMessage
	Expected   arguments.JSONExpectations
	// A Binary launch has its buffers in Bytes, and gets them back in its result's.
	Binary bool
	Bytes  []byte
}

// Call reads a launch's arguments. Its results replace stretches of attached, which is Bytes or a copy.
func (r *Request) Call(attached []byte) (call session.Call, err error) {
	call = session.Call{Kernel: r.Kernel, Grid: r.Grid, Block: r.Block, NoBlock: r.NoBlock, DynShared: r.DynUbufSize}
	reader := &arguments.Attached{Bytes: attached}
	if call.Args, err = reader.ParseJSON(r.KernelArgs); err == nil {
		call.Expect, call.Tolerance, err = r.Expected.Parse(reader)
	}
	return call, err
}

// Source is what to compile.
type Source struct {
	Files   map[string]string
	Defines []string
	// KernelsOnly leaves out host code, and Instantiate lists the template kernels to compile.
	KernelsOnly bool
	Instantiate []string
}

// Module is a stored kernel module, with the source that it was compiled from.
type Module struct {
	Wasm    []byte
	Sources map[string]string
}

const (
	idAlphabet = "abcdefghijklmnopqrstuvwxyz234567"
	idLength   = 26
)

// NewID makes an id of 130 random bits.
func NewID() string { return strings.ToLower(rand.Text()) }

// IsID reports whether text has the form of an id, and so is safe in a subject.
func IsID(text string) bool {
	return (len(text) == idLength || len(text) == idLength+numberLength) && strings.Trim(text, idAlphabet) == ""
}
