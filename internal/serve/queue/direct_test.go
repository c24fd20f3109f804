package queue

import (
	"context"
	"log/slog"
	"net/http"
	"sync/atomic"
	"testing"
	"time"
)

func TestLaunchThatIsQueuedKeepsItsPlaceInLine(t *testing.T) {
	for name, alone := range map[string]bool{"alone": true, "fleet": false} {
		t.Run(name, func(t *testing.T) {
			var runs atomic.Int64
			store, slots := openStore(t, t.TempDir()), NewSlots(1)
			worker := &Worker{Store: store, Slots: slots, Log: slog.Default(), Execute: func(context.Context, *Job, *Module, *Events) Outcome {
				runs.Add(1)
				return Outcome{Result: Result{Code: http.StatusOK, Body: []byte("{}")}}
			}}
			// The worker does not read the queue, so the launch can have no place but its first.
			ctx, stop := context.WithTimeout(t.Context(), time.Minute)
			end, err := worker.takeLaunches(ctx, ctx)
			if err != nil {
				t.Fatal(err)
			}
			defer func() { stop(); end() }()
			flood, dispatcher, job := slots.Join("flood"), &Dispatcher{Store: store, Local: worker, Alone: alone}, &Job{Kind: KindLaunch, Client: "other"}
			if result, err := dispatcher.Launch(ctx, job, func() {}); err != nil || result.Code != 0 {
				t.Fatalf("without a slot the launch gave %v, %v", result, err)
			} else if queued, err := store.queuedOrFinished(ctx, job.ID); queued == nil {
				t.Fatalf("the launch is not in the queue: %v", err)
			}
			next := slots.Join("flood")
			if flood.End(); hasSlot(next) && runs.Load() == 0 {
				t.Fatal("the slot has passed the launch by")
			}
			result, err := store.Wait(ctx, job.ID)
			if err != nil || next.Wait(ctx) != nil || result.Code != http.StatusOK || runs.Load() != 1 {
				t.Errorf("%d runs gave %v, %v", runs.Load(), result, err)
			}
		})
	}
}
