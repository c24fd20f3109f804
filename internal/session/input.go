package session

import (
	"io"
	"sync"
)

// keptInput gives each run the same input. It reads its source no further than
// some run has asked, since that may be a terminal.
type keptInput struct {
	source io.Reader
	// reading is held while the source is read, which a run that has ended may still be waiting for.
	reading sync.Mutex

	mutex sync.Mutex
	kept  []byte
	ended error
}

// keptReader is one run's place in the input.
type keptReader struct {
	*keptInput
	at int
}

func (r *keptReader) Read(data []byte) (int, error) {
	if n, err := r.readKept(data); n > 0 || err != nil {
		return n, err
	}
	r.reading.Lock()
	defer r.reading.Unlock()
	if n, err := r.readKept(data); n > 0 || err != nil {
		return n, err
	}
	n, err := r.source.Read(data)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.kept, r.ended, r.at = append(r.kept, data[:n]...), err, r.at+n
	return n, err
}

func (r *keptReader) readKept(data []byte) (int, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.at == len(r.kept) {
		return 0, r.ended
	}
	n := copy(data, r.kept[r.at:])
	r.at += n
	return n, nil
}
