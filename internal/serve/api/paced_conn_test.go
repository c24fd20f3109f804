package api

import (
	"io"
	"net"
	"testing"
	"testing/synctest"
	"time"
)

func TestReaderIsDroppedOnlyWhenItStallsOrFallsBehind(t *testing.T) {
	const patience, part, parts = 10 * time.Second, 512 << 10, 8
	for name, test := range map[string]struct {
		// The reader takes first at once, and then sip after each pause.
		first, sip int64
		pause      time.Duration
		dropped    time.Duration
	}{
		"stalled":              {pause: time.Hour, dropped: patience},
		"stalled after a lot":  {first: 3*part + 100_000, pause: time.Hour, dropped: patience},
		"at half of the rate":  {sip: slowestRate / 20, pause: time.Second / 10, dropped: 2 * patience},
		"just above the rate":  {sip: slowestRate + 1000, pause: time.Second},
		"pausing within limit": {sip: part, pause: patience - time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			server, client := net.Pipe()
			defer server.Close()
			go func() {
				for _, err := io.CopyN(io.Discard, client, test.first); err == nil; _, err = io.CopyN(io.Discard, client, test.sip) {
					select {
					case <-t.Context().Done():
						return
					case <-time.After(test.pause):
					}
				}
			}()
			conn, start, dropped := &pacedConn{Conn: server, patience: patience}, time.Now(), time.Duration(0)
			for range parts {
				if _, err := conn.Write(make([]byte, part)); err != nil {
					dropped = time.Since(start)
					break
				}
			}
			if dropped < test.dropped-patience/10 || dropped > test.dropped+patience/10 {
				t.Errorf("a reader that is %s is dropped after %v, want %v", name, dropped, test.dropped)
			}
		})
	}
}
