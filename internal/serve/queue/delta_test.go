package queue

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestDeltaHoldsOnlyWhatDiffers(t *testing.T) {
	source := rand.NewChaCha8([32]byte{})
	random := rand.New(source)
	for range 50 {
		whole := make([]byte, 5*deltaGrain)
		_, _ = source.Read(whole)
		data, base := bytes.Clone(whole[:1+random.IntN(len(whole))]), whole[:random.IntN(len(whole))]
		data[random.IntN(len(data))]++
		delta := deltaOf(data, base)
		if back, err := applyDelta(delta, base); err != nil || !bytes.Equal(back, data) {
			t.Fatalf("%d bytes on a base of %d come back changed: %v", len(data), len(base), err)
		} else if most := deltaGrain + 10; len(base) >= len(data) && len(delta) > most {
			t.Errorf("one changed byte takes %d", len(delta))
		}
	}
}

func FuzzDelta(f *testing.F) {
	f.Add(deltaOf([]byte("same"), []byte("same and more")), []byte("same and more"))
	f.Add(deltaOf([]byte("other"), nil), []byte{})
	f.Fuzz(func(t *testing.T, data, base []byte) {
		_, _ = applyDelta(data, base)
		if back, err := applyDelta(deltaOf(data, base), base); err != nil || !bytes.Equal(back, data) {
			t.Errorf("%q comes back as %q, %v", data, back, err)
		}
	})
}
