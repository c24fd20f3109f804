package bridge

import (
	"context"
	"errors"
	"fmt"

	"github.com/simtbox/simtbox/internal/data/arguments"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/toolchain"
	"github.com/simtbox/simtbox/internal/tools/replay"
)

type connection struct {
	*server
	wire
	spares spares
}

// answerNext fails only if the conversation cannot go on.
func (c *connection) answerNext(ctx context.Context) error {
	var r request
	if err := c.receive(&r); err != nil {
		return err
	}
	c.buffers.free(r.Free)
	if r.Write != nil || r.Read != nil {
		return c.transfer(&r)
	}
	var sent staged
	if r.Launch != nil {
		defer c.spares.keep(&sent)
		if err := c.stage(&sent, r.Launch.Storages); err != nil {
			return err
		}
	}
	size := r.Image
	if r.Load != nil {
		size = r.Load.Size
	}
	payload, err := c.receivePayload(size)
	if err != nil {
		return err
	}
	answer, err := c.answer(ctx, &r, &sent, payload)
	if err != nil {
		answer = c.replyTo(err)
	}
	return c.send(answer, answer.payloads...)
}

func (c *connection) answer(ctx context.Context, r *request, sent *staged, payload []byte) (*reply, error) {
	switch {
	case r.Build != nil:
		return c.build(ctx, r.Build)
	case r.Load != nil:
		return c.offer(&image{Dir: r.Load.Dir, Binary: payload})
	case r.Allocate != nil:
		id, err := c.buffers.allocate(*r.Allocate)
		return &reply{Buffer: id}, err
	case r.Compare != nil:
		return c.compare(r.Compare)
	}
	m, err := c.modules.get(r.Module, payload)
	switch {
	case err != nil:
		return nil, err
	case r.Find != nil:
		return c.find(ctx, m, *r.Find)
	case r.Launch != nil:
		return c.launch(ctx, m, r.Launch, sent)
	}
	return nil, errors.New("the request asks for nothing")
}

// refusal is an error that is not simtbox's own failure.
type refusal struct {
	kind refusalKind
	text string
}

func (r *refusal) Error() string { return r.text }

func refuse(kind refusalKind, format string, args ...any) error {
	return &refusal{kind, fmt.Sprintf(format, args...)}
}

func (s *server) replyTo(err error) *reply {
	if known, ok := errors.AsType[*refusal](err); ok {
		return &reply{Error: known.kind, Text: known.text}
	} else if mistake, ok := errors.AsType[*arguments.Error](err); ok {
		return &reply{Error: wrongArgument, Text: mistake.Message}
	} else if mistake, ok := errors.AsType[*toolchain.RequestError](err); ok {
		return &reply{Error: wrongArgument, Text: mistake.Problem}
	} else if mistake, ok := errors.AsType[*replay.RequestError](err); ok {
		return &reply{Error: wrongArgument, Text: mistake.Problem}
	}
	return &reply{Error: internalFailure, Text: err.Error()}
}

func (s *server) warningsOf(r *report.Report) (all []warning) {
	for i, finding := range r.Findings {
		if finding.Severity == report.Warning {
			all = append(all, warning{&r.Findings[i], s.style.Finding(finding)})
		}
	}
	return all
}
