package api

import (
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/simtbox/simtbox/internal/serve/queue"
)

// backlog is a number of unfinished jobs, and the size of their requests.
type backlog struct{ jobs, size int }

func (b *backlog) add(jobs, size int) { b.jobs, b.size = b.jobs+jobs, b.size+size }

// admission is a job that counts against its client.
type admission struct {
	server *Server
	// asker is nil if clients have no limits.
	asker  *client
	size   int
	charge queue.Charge
}

// admit reads a request's job, unless its client is past a limit. The job counts until finish is called.
func (s *Server) admit(c echo.Context, read jobReader, body *upload) (*queue.Job, *admission, error) {
	a, name := &admission{server: s, asker: body.asker}, clientName(c)
	if err := s.clients.startJob(a.asker); err != nil {
		return nil, nil, err
	}
	job, err := read(c, body)
	if err == nil {
		err = s.clients.growJob(a.asker, body.received)
	}
	if err == nil {
		a.size, a.charge = body.received, queue.ChargeFor(name, queue.Results, body.received)
		if job.Kind == queue.KindModule {
			err = s.allowances.spend(queue.ChargeFor(name, queue.Modules), time.Now())
		}
	}
	if err == nil {
		err = s.allowances.spend(a.charge, time.Now())
	}
	if err != nil {
		a.finish()
		return nil, nil, err
	}
	job.Client, job.Limits.Charged = name, s.allowances.chargesJobs()
	return job, a, nil
}

// finish tells that the job has ended.
func (a *admission) finish() {
	if all := a.server.clients; a.asker != nil {
		all.mu.Lock()
		defer all.mu.Unlock()
		a.asker.backlog.add(-1, -a.size)
		all.backlog.add(-1, -a.size)
	}
}

// withdraw is finish for a job that the queue did not take.
func (a *admission) withdraw() {
	a.finish()
	a.server.allowances.refund(a.charge, time.Now())
}

// startJob lets no client hold more of the queue than stays free, so that
// another's first job finds room however high --max-client-jobs is.
func (all *clients) startJob(asker *client) error {
	if asker == nil {
		return nil
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	if jobs := asker.backlog.jobs; jobs >= all.limits.ClientJobs {
		return queue.OverLimit(http.StatusTooManyRequests, "--max-client-jobs", "a client may have %d unfinished jobs", all.limits.ClientJobs)
	} else if jobs > 0 && jobs >= all.capacity.Waiting-all.backlog.jobs {
		return queue.OverLimit(http.StatusTooManyRequests, "--max-waiting", "the rest of the queue is kept for clients with fewer unfinished jobs")
	}
	asker.backlog.add(1, 0)
	all.backlog.add(1, 0)
	return nil
}

// growJob does the same for bytes. Small and large jobs are kept apart, and each kind has room for half of the whole.
func (all *clients) growJob(asker *client, size int) error {
	if asker == nil {
		return nil
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	if held := asker.backlog.size; held > 0 && held+size > int(all.capacity.WaitingSize/2)-all.backlog.size {
		return queue.OverLimit(http.StatusTooManyRequests, "--max-waiting-size", "the rest of the queue is kept for clients with smaller unfinished jobs")
	}
	asker.backlog.add(0, size)
	all.backlog.add(0, size)
	return nil
}
