package worker

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/serve/queue"
	"github.com/simtbox/simtbox/internal/session"
	"github.com/simtbox/simtbox/internal/tools/replay"
)

// query repeats the job, perhaps several times, to answer a question about it.
// The time limit is for all repetitions together.
func (c *child) query(ctx context.Context) (queue.Result, error) {
	run, err := c.subject()
	if err != nil {
		return queue.Result{}, err
	}
	subject := session.Subject{
		Options: c.options(), Clocks: c.Job.Clocks,
		Run: func(ctx context.Context, options session.Options) (*report.Report, error) {
			answer, err := run(ctx, options)
			return answer.Report, err
		},
	}
	c.parent.send(phaseFrame, nil)
	ctx, stop := context.WithTimeout(ctx, c.Job.Limits.RunTime)
	defer stop()
	answer, err := ask(ctx, subject, &c.Job)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = queue.OverLimit(http.StatusUnprocessableEntity, "--max-run-time", "the replay did not get there within the time limit of %v", c.Job.Limits.RunTime)
	}
	c.parent.send(phaseFrame, nil)
	return c.answerQuery(answer, err)
}

func ask(ctx context.Context, subject session.Subject, job *queue.Job) (any, error) {
	if job.Kind == queue.KindReplay {
		var question replay.Request
		if err := json.Unmarshal(job.Query, &question); err != nil {
			return nil, err
		}
		if question.Finding != nil && question.Finding.Kind == report.Timeout {
			// The run must meet a time limit again, and leave time to record it.
			subject.Options.Timeout /= 4
		}
		return subject.Replay(ctx, question)
	}
	var question replay.WriterRequest
	if err := json.Unmarshal(job.Query, &question); err != nil {
		return nil, err
	}
	writer, err := subject.LastWriter(ctx, question)
	return map[string]*replay.Touch{"writer": writer}, err
}
