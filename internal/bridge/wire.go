package bridge

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"io"
)

// wire carries messages. Each is a 32-bit little-endian length, that much JSON, and the payloads whose sizes the JSON gives.
type wire struct {
	in  *bufio.Reader
	out *bufio.Writer
}

// smallMessage takes one system call.
const smallMessage = 64 << 10

func newWire(socket io.ReadWriter) wire {
	return wire{bufio.NewReaderSize(socket, smallMessage), bufio.NewWriterSize(socket, smallMessage)}
}

func (w wire) receive(message any) error {
	var length uint32
	if err := binary.Read(w.in, binary.LittleEndian, &length); err != nil {
		return err
	}
	text, err := w.receivePayload(uint64(length))
	if err != nil {
		return err
	}
	return json.Unmarshal(text, message)
}

// receivePayload takes memory only for bytes that arrive.
func (w wire) receivePayload(size uint64) ([]byte, error) {
	payload, err := io.ReadAll(io.LimitReader(w.in, int64(size)))
	if err == nil && uint64(len(payload)) != size {
		err = io.ErrUnexpectedEOF
	}
	return payload, err
}

func (w wire) send(message any, payloads ...[]byte) error {
	text, err := json.Marshal(message)
	if err != nil {
		return err
	}
	for _, part := range append([][]byte{binary.LittleEndian.AppendUint32(nil, uint32(len(text))), text}, payloads...) {
		_, _ = w.out.Write(part) // Flush has the error
	}
	return w.out.Flush()
}

// Write passes on what a kernel prints, ahead of the reply.
func (w wire) Write(text []byte) (int, error) {
	return len(text), w.send(map[string]int{"printed": len(text)}, text)
}
