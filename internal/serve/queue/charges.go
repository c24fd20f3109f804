package queue

import (
	"encoding/json"

	"github.com/nats-io/nats.go"
)

// chargedSubject is where workers tell every server what they store for a client.
const chargedSubject = "simtbox.charged"

// leastCharge is what the smallest message counts as, since the number of messages is bounded too.
const leastCharge = 4 * KiB

// Part is one of the store's divisions.
type Part string

// The parts. Results include jobs' bodies, events and traces.
const (
	Shares  Part = "shares"
	Modules Part = "modules"
	Results Part = "results"
)

// Charge is room in the store that a client has taken.
type Charge struct {
	Client string
	Part   Part
	Size   Size
}

// ChargeFor is the charge for storing values of the given sizes.
func ChargeFor(client string, part Part, sizes ...int) Charge {
	charge := Charge{Client: client, Part: part}
	for _, size := range sizes {
		charge.Size += max(Size(size), leastCharge)
	}
	return charge
}

func (s *Store) charge(job *Job, part Part, sizes ...int) {
	if job.Limits.Charged {
		data, _ := json.Marshal(ChargeFor(job.Client, part, sizes...)) // Strings and numbers always encode.
		_ = s.conn.Publish(chargedSubject, data)                       // One that is lost in an outage is a gift.
	}
}

// chargeOutcome leaves out the job's body, which its server has counted.
func (s *Store) chargeOutcome(job *Job, outcome Outcome) {
	s.charge(job, Results, outcome.Result.size()+len(outcome.events), len(outcome.Trace), len(outcome.Clocks))
	if module := outcome.Module; module != nil {
		size := len(module.Wasm)
		for _, text := range module.Sources {
			size += len(text)
		}
		s.charge(job, Modules, size)
	}
}

// OnCharge passes on the charges of all workers, for as long as the connection lasts.
func (s *Store) OnCharge(hear func(Charge)) error {
	_, err := s.conn.Subscribe(chargedSubject, func(message *nats.Msg) {
		var charge Charge
		if json.Unmarshal(message.Data, &charge) == nil {
			hear(charge)
		}
	})
	return err
}
