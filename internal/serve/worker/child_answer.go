package worker

import (
	"net/http"

	"github.com/simtbox/simtbox/internal/confine"
	"github.com/simtbox/simtbox/internal/data/arguments"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/serve/queue"
)

// answerRun adds a run's files to its report, and holds the whole to the limit on answers.
func (c *child) answerRun(answer queue.Report) (result queue.Result, err error) {
	answer.ID = c.Job.ID
	if c.Job.Kind == queue.KindRun {
		if scratch := scratchBound(c.task); confine.FolderExceeds(".", uint64(scratch.limit)) {
			return c.answerLimit(answer.Report, scratch.finding), nil
		}
		if answer.Outputs, err = readOutputs(c.Job.Request.Inputs); err != nil {
			return queue.Result{}, err
		}
	} else if answer.Buffers == nil {
		answer.Buffers = []*arguments.Buffer{}
	}
	limit := c.Job.Limits.Answer
	var attached [][]byte
	attachedSize, least := 0, leastSize(answer)
	if c.Job.Request.Binary {
		attached, attachedSize = arguments.Attach(answer.Buffers)
		least = queue.Size(attachedSize)
	}
	if least <= limit {
		if result = queue.Answer(answer.Status, answer); queue.Size(len(result.Body)+attachedSize) <= limit {
			c.parent.send(bytesFrame, attached...)
			return result, nil
		}
	}
	return c.answerLimit(answer.Report, queue.LimitFinding(report.Limit,
		"the answer is larger than the limit of %v (--max-answer), so its buffers and files are left out", limit)), nil
}

// leastSize spares the work of writing an answer that cannot fit.
func leastSize(answer queue.Report) (size queue.Size) {
	for _, buffer := range answer.Buffers {
		// A value takes a digit and a comma, and base64 more than a byte for each byte.
		size += queue.Size(min(2*buffer.Len(), len(buffer.Data)))
	}
	return size
}

// answerLimit keeps as much of a report as fits beside the finding of a limit.
func (c *child) answerLimit(r *report.Report, limit report.Finding) queue.Result {
	r.Findings = append([]report.Finding{limit}, r.Findings...)
	if r.Status != report.StatusCancelled {
		r.Status = report.StatusLimit
	}
	result := c.Job.Ended(r)
	for _, shorten := range []func(){
		func() { r.Launches, r.OmittedLaunches = []report.Launch{}, r.OmittedLaunches+len(r.Launches) },
		func() { r.Findings, r.Omitted = r.Findings[:1], r.Omitted+len(r.Findings)-1 },
		func() { r.Stdout, r.Stderr, r.OutputTruncated = "", "", true },
	} {
		if queue.Size(len(result.Body)) > c.Job.Limits.Answer {
			shorten()
			result = c.Job.Ended(r)
		}
	}
	return result
}

// answerQuery holds an answer that is not a report to the limit on answers.
func (c *child) answerQuery(answer any, err error) (queue.Result, error) {
	if err != nil {
		return queue.Result{}, err
	}
	result := queue.Answer(report.StatusOK, answer)
	if limit := c.Job.Limits.Answer; queue.Size(len(result.Body)) > limit {
		return queue.Result{}, queue.OverLimit(http.StatusUnprocessableEntity, "--max-answer", "the answer is larger than the limit of %v", limit)
	}
	return result, nil
}
