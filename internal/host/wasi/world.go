package wasi

import (
	"cmp"
	cryptorand "crypto/rand"
	"encoding/binary"
	"io"
	"math/rand/v2"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental/sysfs"

	"github.com/simtbox/simtbox/internal/host/tape"
	"github.com/simtbox/simtbox/internal/machine"
)

const (
	// napTime is how often a sleeping program looks for work that waits for it.
	napTime = time.Millisecond
	// randomSalt sets the program's random numbers apart from others of the seed.
	randomSalt = 0x484f5354
)

// world is all that the program can see through WASI.
func (g *guest) world(files *folder) wazero.ModuleConfig {
	config := wazero.NewModuleConfig().
		WithArgs(append([]string{cmp.Or(g.Name, "main")}, g.Args...)...).
		WithFSConfig(wazero.NewFSConfig().(sysfs.FSConfig).WithSysFSMount(files, "/")).
		WithStdout(hideFile(g.Stdout)).WithStderr(hideFile(g.Stderr)).
		WithWalltime(g.wallTime, 1).
		WithNanotime(func() int64 { return g.Tape.Pass(tape.MonotonicClock, machine.Now()) }, 1).
		WithNanosleep(g.sleep).WithOsyield(g.pass).
		WithRandSource(g.randomDevice())
	if files.path != "" {
		config = config.WithEnv("PWD", files.path)
	}
	if g.Stdin != nil {
		config = config.WithStdin(readerFunc(g.readInput))
	}
	return config
}

// hideFile keeps wazero from offering a stream's descriptor for seeking and truncating.
func hideFile(w io.Writer) io.Writer { return struct{ io.Writer }{cmp.Or(w, io.Discard)} }

func (g *guest) wallTime() (seconds int64, nanoseconds int32) {
	now := g.Tape.Pass(tape.WallClock, time.Now().UnixNano())
	return now / 1e9, int32(now % 1e9)
}

// sleep counts its naps instead of reading a clock, so that the turns that it
// gives the device do not depend on the machine.
func (g *guest) sleep(nanoseconds int64) {
	deadline := time.Now()
	for left := time.Duration(nanoseconds); left > 0; left -= napTime {
		deadline = deadline.Add(min(left, napTime))
		g.pass()
		time.Sleep(time.Until(deadline))
	}
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(into []byte) (int, error) { return f(into) }

// readInput can be stopped while the input has nothing to give.
func (g *guest) readInput(into []byte) (int, error) {
	var (
		buffer = make([]byte, min(len(into), 1<<20))
		count  int
		err    error
		done   = make(chan struct{})
	)
	go func() {
		defer close(done)
		count, err = g.Stdin.Read(buffer)
	}()
	select {
	case <-done:
		return copy(into, buffer[:count]), err
	case <-g.ctx.Done():
		g.stopIfEnded()
		return 0, io.EOF
	}
}

func (g *guest) randomDevice() io.Reader {
	var key [32]byte
	if seed, seeded := g.Device.Seed(); seeded {
		binary.LittleEndian.PutUint64(key[:], seed)
		binary.LittleEndian.PutUint64(key[8:], randomSalt)
	} else {
		_, _ = cryptorand.Read(key[:]) // it never fails
	}
	source := rand.NewChaCha8(key)
	return readerFunc(func(into []byte) (int, error) {
		for at := 0; at < len(into); at += 8 {
			copy(into[at:], binary.LittleEndian.AppendUint64(nil, uint64(g.Tape.Pass(tape.Random, int64(source.Uint64())))))
		}
		return len(into), nil
	})
}
