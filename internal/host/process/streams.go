package process

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// streams are a program's standard input, output and error. Its output always
// goes through pipes, so that it cannot seek in a file or drive a terminal.
type streams struct {
	// theirs are the ends that the program gets, and toClose those of them that were made here.
	theirs  [3]*os.File
	toClose []*os.File
	input   *os.File
	outputs []*os.File
	copying sync.WaitGroup
	// failure is the first of a writer's.
	failure atomic.Pointer[error]
}

func openStreams(config Config) (_ *streams, err error) {
	s := &streams{}
	if s.theirs[0], err = s.feed(config.Stdin); err == nil {
		s.theirs[1], err = s.collect(config.Stdout)
	}
	if s.theirs[2] = s.theirs[1]; err == nil && config.Stderr != nil {
		s.theirs[2], err = s.collect(config.Stderr)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// feed passes a file on as it is, so that the program takes no more of it than it reads.
func (s *streams) feed(from io.Reader) (*os.File, error) {
	if file, ok := from.(*os.File); ok {
		return file, nil
	}
	theirs, ours, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	s.toClose, s.input = append(s.toClose, theirs), ours
	// Nothing waits for this, since nothing can interrupt the reader.
	go func() {
		if from != nil {
			_, _ = io.Copy(struct{ io.Writer }{ours}, from) // the program need not read it all
		}
		_ = ours.Close()
	}()
	return theirs, nil
}

func (s *streams) collect(to io.Writer) (*os.File, error) {
	ours, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	s.toClose, s.outputs = append(s.toClose, theirs), append(s.outputs, ours)
	s.copying.Go(func() {
		_, err := io.Copy(to, struct{ io.Reader }{ours})
		if errors.Is(err, os.ErrDeadlineExceeded) {
			err = copyRest(to, ours)
		}
		if err != nil {
			s.failure.CompareAndSwap(nil, new(fmt.Errorf("writing the program's output: %w", err)))
		}
		// After a failure, the program's next write ends it with SIGPIPE.
		_ = ours.Close()
	})
	return theirs, nil
}

// copyRest takes what is in a pipe without waiting for more: a slow writer may
// have used up the patience, or a child of the program's holds the pipe open.
func copyRest(to io.Writer, pipe *os.File) (err error) {
	const largestPipe = 1 << 20
	rest := make([]byte, largestPipe)
	_ = pipe.SetReadDeadline(time.Now().Add(patience / 10))
	if n, _ := pipe.Read(rest); n > 0 {
		_, err = to.Write(rest[:n])
	}
	return err
}

func (s *streams) handedOver() {
	for _, file := range s.toClose {
		_ = file.Close()
	}
	s.toClose = nil
}

// close waits for the output of a program that has ended.
func (s *streams) close() {
	s.handedOver()
	_ = s.input.Close()
	for _, output := range s.outputs {
		_ = output.SetReadDeadline(time.Now().Add(patience))
	}
	s.copying.Wait()
}
