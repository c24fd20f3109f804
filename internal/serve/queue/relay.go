package queue

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
)

// A launch reaches a worker in another process as a plain NATS request. While it runs, the worker sends
// pulses as requests too, since NATS answers one that nobody listens for. So each side learns when the other has gone.
const (
	launchSubject = "simtbox.launch"
	repliesPrefix = "simtbox.replies."
	launchGroup   = "workers"

	pulseInterval = time.Second / 4
	// silenceTime is how long a worker can be silent before the launch is queued.
	silenceTime = 2 * time.Second

	// A reply has a result's idHeader, codeHeader and body, or tells why not.
	replyHeader   = "Simtbox-Reply"
	replyDeclined = "declined"
	replyQueued   = "queued"
	replyStored   = "stored"
	replyPulse    = "pulse"
)

// relay is the server's side.
func (s *Store) relay(ctx context.Context, job *Job) (StoredResult, error) {
	data, err := encode(job)
	if err != nil {
		return StoredResult{}, err
	}
	replies, err := s.conn.SubscribeSync(repliesPrefix + job.ID)
	if err != nil {
		return StoredResult{}, err
	}
	defer func() { _ = replies.Unsubscribe() }()
	err = s.conn.PublishMsg(&nats.Msg{Subject: launchSubject, Reply: replies.Subject, Header: nats.Header{formatHeader: {formatVersion}}, Data: data})
	for err == nil {
		var reply *nats.Msg
		listening, stop := context.WithTimeout(ctx, silenceTime)
		reply, err = replies.NextMsgWithContext(listening)
		if stop(); err != nil {
			break
		}
		job.ID = cmp.Or(reply.Header.Get(idHeader), job.ID)
		switch reply.Header.Get(replyHeader) {
		case replyPulse:
		case replyDeclined:
			err = errDeclined
		case replyQueued:
			return StoredResult{}, errQueued
		case replyStored:
			return s.Wait(ctx, job.ID)
		default:
			code, err := strconv.Atoi(reply.Header.Get(codeHeader))
			return Result{Code: code, Body: reply.Data}.asStored(), err
		}
	}
	return StoredResult{}, cmp.Or(ctx.Err(), errDeclined)
}

// takeLaunches is the worker's side. It admits launches until taking ends, and end waits for them.
func (w *Worker) takeLaunches(life, taking context.Context) (end func(), err error) {
	w.admission.open(life, taking)
	subscription, err := w.Store.conn.QueueSubscribe(launchSubject, launchGroup, func(request *nats.Msg) { go w.reply(life, request) })
	if err != nil {
		return nil, err
	}
	context.AfterFunc(taking, func() { _ = subscription.Drain() }) // A launch that is lost here is queued after silenceTime.
	return w.admission.wait, nil
}

func (w *Worker) reply(life context.Context, request *nats.Msg) {
	// The connection must stay until the reply is sent.
	if open, _, leave := w.admission.enter(); open != nil {
		defer leave()
	}
	ctx, cancel := context.WithCancel(life)
	defer cancel()
	defer every(pulseInterval, func() {
		pulse := &nats.Msg{Subject: request.Reply, Header: nats.Header{replyHeader: {replyPulse}}}
		if _, err := w.Store.conn.RequestMsg(pulse, pulseInterval); errors.Is(err, nats.ErrNoResponders) {
			cancel()
		}
	})()
	id, result, err := w.launchFrom(ctx, request)
	reply := nats.NewMsg(request.Reply)
	reply.Header.Set(idHeader, id)
	switch {
	case errors.Is(err, errQueued):
		reply.Header.Set(replyHeader, replyQueued)
	case err != nil:
		reply.Header.Set(replyHeader, replyDeclined)
	case result.isLarge() || len(result.Bytes) > 0:
		reply.Header.Set(replyHeader, replyStored)
	default:
		reply.Header.Set(codeHeader, strconv.Itoa(result.Code))
		reply.Data = result.Body
	}
	_ = w.Store.conn.PublishMsg(reply) // Otherwise the launch is queued after silenceTime.
}

func (w *Worker) launchFrom(ctx context.Context, request *nats.Msg) (id string, _ Result, _ error) {
	blob, err := w.Store.bodies.unpack(ctx, request.Header, request.Data)
	if err != nil {
		return "", Result{}, err
	}
	job, err := decode[Job](ctx, blob)
	if err != nil {
		return "", Result{}, err
	}
	_, store, err := w.launch(ctx, job, func() {})
	if err != nil {
		return "", Result{}, err
	}
	result, err := store()
	// The server may only have been cut off for a moment, and its client has not cancelled.
	return job.ID, result, cmp.Or(err, ctx.Err())
}
