package cores

import "time"

// turn is a core's next stretch of blocks, and the code for it.
type turn struct {
	code *loaded
	// trial, if set, is the one in which the turn has its number.
	trial  *trial
	number int
}

// nextTurn never waits for a rival to be compiled.
func (r *run) nextTurn() turn {
	if len(r.code.Rivals) == 0 {
		return turn{code: r.code}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	leader, challenger := r.code.contest.standing(1 + len(r.code.Rivals))
	code := r.entrant(leader)
	if code == nil {
		return turn{code: r.code}
	}
	// A grid that is too small for a trial does not compile a rival.
	if r.trial == nil && challenger != leader && r.Grid.Count() >= 2*heats {
		if rival := r.entrant(challenger); rival != nil && r.Grid.Count()-r.dealt.Load() >= 2*heats*r.chunk(true) {
			r.code.contest.begin(challenger)
			r.trial = &trial{challenger: challenger, codes: [2]*loaded{code, rival}}
		}
	}
	t := r.trial
	if t == nil || t.dealt == 2*heats {
		return turn{code: code}
	}
	t.dealt++
	return turn{t.codes[sideOf(t.dealt-1)], t, t.dealt - 1}
}

func (r *run) endTurn(t turn, blocks uint64, took time.Duration) {
	if len(r.code.Rivals) == 0 {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	switch t.trial {
	case nil:
		r.code.contest.charge(took)
	case r.trial:
		if decided, won := t.trial.note(t.number, blocks, took); decided {
			r.code.contest.conclude(t.trial, won)
			r.trial = nil
		}
	}
}

// entrant gives nil until the code is ready. The run's own stands in for a rival that cannot be compiled.
func (r *run) entrant(index int) *loaded {
	if index == 0 {
		return r.code
	}
	if r.rivals == nil {
		r.rivals = map[int]*entry[*loaded]{}
	}
	if r.rivals[index] == nil {
		wanted := r.code.variant
		wanted.rival = r.code.Rivals[index-1]
		r.rivals[index] = r.pool.load(r.Launch, wanted)
	}
	code := r.rivals[index].value
	if !code.isReady() {
		return nil
	}
	if code.err != nil {
		return r.code
	}
	return code
}

func (r *run) releaseRivals() {
	for _, held := range r.rivals {
		r.pool.loaded.release(held)
	}
}
