package queue

import (
	"bytes"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func openStore(t *testing.T, dir string) *Store {
	t.Helper()
	log := slog.New(slog.DiscardHandler)
	conn, stop, err := Embed(dir, log)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)
	store, err := Create(t.Context(), conn, DefaultCapacity, log)
	if err != nil {
		t.Fatal(err)
	}
	return store
}

// The disk here has only what was synced: a file as it was then, if its folder was synced with it in it.
func TestAnsweredSharesSurviveAPowerCut(t *testing.T) {
	dir := t.TempDir()
	store, contents, entries := openStore(t, dir), map[string][]byte{}, map[string][]os.DirEntry{}
	store.SyncShares(dir)
	store.shareFiles.sync = func(path string) (err error) {
		if entries[path], err = os.ReadDir(path); err != nil {
			contents[path], err = os.ReadFile(path)
		}
		return errors.Join(err, syncFile(path))
	}
	var recoverDisk func(from, to string) error
	recoverDisk = func(from, to string) error {
		if data, isFile := contents[from]; isFile {
			return os.WriteFile(to, data, 0o600)
		} else if entries[from] == nil {
			return nil
		}
		err := os.MkdirAll(to, 0o700)
		for _, entry := range entries[from] {
			err = errors.Join(err, recoverDisk(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())))
		}
		return err
	}

	shares := map[string]string{}
	for i, size := range []int{10, 10, 9 << 20, 10} { // The large one starts a second file.
		share := strings.Repeat(string(rune('a'+i)), size)
		id, err := store.PutShare(t.Context(), []byte(share))
		disk := t.TempDir()
		if err = errors.Join(err, recoverDisk(dir, disk)); err != nil {
			t.Fatal(err)
		}
		shares[id] = share
		recovered := openStore(t, disk)
		for id, want := range shares {
			var got bytes.Buffer
			blob, err := recovered.Share(t.Context(), id)
			if err == nil {
				err = blob.Copy(t.Context(), &got)
			}
			if err != nil || got.String() != want {
				t.Fatalf("after share %d, one of %d bytes has %d: %v", i, len(want), got.Len(), err)
			}
		}
	}
}

// A full store drops its oldest messages, so its oldest result has mostly lost only some of its parts.
func TestResultThatHasLostAPartHasExpired(t *testing.T) {
	ctx, store, large := t.Context(), openStore(t, t.TempDir()), make([]byte, 2*partSize)
	for _, result := range []Result{{Code: 200, Body: large}, {Code: 200, Body: []byte("{}"), Bytes: large}} {
		id := NewID()
		before, err := store.runs.put(ctx, "before", nil, nil)
		if err = errors.Join(err, store.finish(ctx, id, result), store.runs.stream.DeleteMsg(ctx, before+1)); err != nil {
			t.Fatal(err)
		}
		if stage, err := store.Stage(ctx, id); !errors.Is(err, ErrNotFound) {
			t.Errorf("the job is %s, with the error %v", stage, err)
		}
	}
}

func TestBodiesLastAsLongAsTheirJobs(t *testing.T) {
	ctx, store := t.Context(), openStore(t, t.TempDir())
	// A stored stream may have an age limit, which must go.
	aging := store.bodies.stream.CachedInfo().Config
	aging.MaxAge = 24 * time.Hour
	_, err := store.bodies.js.UpdateStream(ctx, aging)
	if err == nil {
		store, err = Create(ctx, store.conn, DefaultCapacity, slog.Default())
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, kept := range []shelf{store.queue, store.bodies} {
		if config := kept.stream.CachedInfo().Config; config.MaxAge != 0 {
			t.Errorf("%s drops what is older than %v", config.Name, config.MaxAge)
		}
	}

	job := &Job{Upload: make([]byte, 3*partSize)}
	orphan, err := store.bodies.pack(ctx, "unsent", job.Upload)
	if err = errors.Join(err, store.Submit(ctx, job)); err != nil {
		t.Fatal(err)
	}
	for _, sweep := range []struct {
		after time.Duration
		want  error
	}{{-sweepInterval, nil}, {100 * time.Hour, ErrNotFound}} {
		if err := store.sweepBodies(ctx, time.Now().Add(sweep.after)); err != nil {
			t.Fatal(err)
		} else if _, err := store.bodies.unpack(ctx, orphan.Header, nil); !errors.Is(err, sweep.want) {
			t.Errorf("after %v, a body without a job gives %v", sweep.after, err)
		}
	}
	queued, err := store.queue.last(ctx, job.ID)
	if err != nil {
		t.Fatal(err)
	}
	body, err := store.bodies.unpack(ctx, queued.Header, queued.Data)
	if err == nil {
		job, err = decode[Job](ctx, body)
	}
	if err != nil || len(job.Upload) != 3*partSize {
		t.Errorf("the waiting job has lost its body: %v", err)
	}
}
