package pages

import (
	"bytes"
	"testing"
)

func TestZeroClearsExactlyItsPart(t *testing.T) {
	const size = 1 << 18
	mapping, err := Reserve(size)
	if err != nil {
		t.Fatal(err)
	}
	for _, part := range [][2]int{{0, size}, {1, 2}, {100, 70000}, {1 << 16, 1 << 17}, {4095, 4097}, {5, 5}} {
		want := bytes.Repeat([]byte{1}, size)
		copy(mapping, want)
		clear(want[part[0]:part[1]])
		if Zero(mapping[part[0]:part[1]]); !bytes.Equal(mapping, want) {
			t.Errorf("zeroing %v cleared other bytes", part)
		}
	}
	if err := Release(mapping); err != nil {
		t.Fatal(err)
	}
}
