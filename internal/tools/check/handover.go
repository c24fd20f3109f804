package check

import (
	"slices"

	"github.com/simtbox/simtbox/internal/interp"
	"github.com/simtbox/simtbox/internal/machine"
)

// A hand-over orders accesses without a barrier. A fence releases what its
// lanes have done or learnt. Any later atomic write of their warp, or of their
// block after a barrier, publishes that at its address, and a lane learns it by
// an atomic read there. A fence for the block releases to the block alone.

// handovers is the state of the device.
type handovers struct {
	graph
	// channels is by address.
	channels channels
	// publishers has each stream's latest launch that has published anything.
	publishers []*machine.Task
}

type channels map[machine.Address]*channel

type blockHandovers struct {
	// known is what all its threads know, and released what any of them publishes.
	known, released *knowledge
	channels        channels
	// active tells that some warp has a state to share at the next barrier.
	active bool
}

type warpHandovers struct {
	known [interp.WarpSize]*knowledge
	// toDevice and toBlock are what the warp has released since the last barrier.
	toDevice, toBlock *knowledge
	// publishes is toDevice with the block's released, once worked out.
	publishes *knowledge
	// synced has, for each lane, the stamp up to which it knows each other lane's accesses.
	synced [interp.WarpSize]*[interp.WarpSize]stamp
}

func (b *block) forgetHandovers() {
	for i := 0; i < len(b.warps) && (b.active || b.released != nil); i++ {
		b.warps[i].warpHandovers = warpHandovers{}
	}
	b.blockHandovers = blockHandovers{}
}

// knownBy gives all that some lanes of a warp know.
func (g *graph) knownBy(state *warp, lanes interp.Mask) (all *knowledge) {
	for lane := range lanes.Lanes() {
		all = g.union(all, state.known[lane])
	}
	return all
}

func (l *launch) fence(w *interp.Warp, b *block, device bool) {
	state := &b.warps[w.Index]
	learnt := l.union(b.known, l.knownBy(state, w.Active))
	for lane, until := range latestSynced(state, w.Active) {
		if until != 0 && !w.Active.Has(lane) {
			learnt = l.union(learnt, l.node(knowledge{made: until, block: b.born, warp: int32(w.Index), lanes: interp.Lane(lane)}))
		}
	}
	released := l.node(knowledge{
		made: l.tick(), block: b.born, barrier: b.barrier, warp: int32(w.Index), lanes: w.Active, parents: [2]*knowledge{learnt},
	})
	l.release(b, state, released, device)
	l.keepBudget()
}

func (l *launch) release(b *block, state *warp, released *knowledge, device bool) {
	b.active, state.toBlock = true, l.union(state.toBlock, released)
	if device {
		state.toDevice, state.publishes = l.union(state.toDevice, released), nil
	}
}

func (l *launch) keepBudget() {
	if l.nodes > maxKnowledge {
		l.forgetAll()
	}
}

// handOver publishes at the addresses that an atomic access has written, and learns at those that it has read.
func (l *launch) handOver(w *interp.Warp, b *block, a *interp.Access, p *piece, wrote interp.Mask) {
	if !b.active && b.released == nil && len(l.channels) == 0 {
		return
	}
	state := &b.warps[w.Index]
	l.publishAt(&b.channels, b, a, wrote, state.toBlock)
	if p.target != nil && wrote != 0 {
		if state.publishes == nil {
			state.publishes = l.union(state.toDevice, b.released)
		}
		l.publishAt(&l.channels, b, a, wrote, state.publishes)
		if state.publishes != nil && !slices.Contains(l.publishers, l.task) {
			l.publishers = append(slices.DeleteFunc(l.publishers, func(t *machine.Task) bool { return precedes(t, l.task) }), l.task)
		}
	}
	if a.Observed {
		l.learnFrom(b.channels, b, state, a, p.lanes, false)
		l.learnFrom(l.channels, b, state, a, p.lanes, true)
	}
	l.keepBudget()
}

func (l *launch) publishAt(all *channels, b *block, a *interp.Access, lanes interp.Mask, released *knowledge) {
	for lane := range lanes.Lanes() {
		address := a.Address(lane)
		// Who reads a stored value has seen none of the writes before it.
		if a.Kind == interp.Store {
			delete(*all, address)
		}
		if released == nil {
			continue
		}
		if *all == nil {
			*all = channels{}
		}
		if (*all)[address] == nil {
			(*all)[address] = &channel{}
			l.nodes++
		}
		l.publish((*all)[address], b.born, released)
	}
}

// learnFrom also releases what the lanes learn: it is visible already, with no fence of theirs.
func (l *launch) learnFrom(all channels, b *block, state *warp, a *interp.Access, lanes interp.Mask, device bool) {
	var before, news, after *knowledge
	for lane := range lanes.Lanes() {
		c := all[a.Address(lane)]
		if c == nil {
			continue
		}
		if c.latest != news {
			l.release(b, state, c.latest, device)
		}
		if state.known[lane] != before || c.latest != news {
			before, news = state.known[lane], c.latest
			after = l.union(before, news)
		}
		state.known[lane] = after
	}
}

func (l *launch) shareAtBarrier(b *block) {
	if !b.active {
		return
	}
	for i := range b.warps {
		state := &b.warps[i]
		b.known, b.released = l.union(b.known, l.knownBy(state, ^interp.Mask(0))), l.union(b.released, state.toDevice)
		state.warpHandovers = warpHandovers{}
	}
	b.active = false
	clear(b.channels)
}

// syncGroups is a barrier among the lanes that name the same group.
func (l *launch) syncGroups(w *interp.Warp, b *block, groups *interp.Register) {
	state, now := &b.warps[w.Index], l.tick()
	b.active = true
	for rest := w.Active; rest != 0; {
		group := (interp.Mask(groups.At(rest.First())) | interp.Lane(rest.First())) & w.Active
		synced, known := latestSynced(state, group), l.knownBy(state, group)
		for lane := range group.Lanes() {
			synced[lane], state.synced[lane], state.known[lane] = now, &synced, known
		}
		rest &^= group
	}
}

// latestSynced joins the lanes' rows of synced.
func latestSynced(state *warp, lanes interp.Mask) (joined [interp.WarpSize]stamp) {
	var last *[interp.WarpSize]stamp
	for lane := range lanes.Lanes() {
		if row := state.synced[lane]; row != nil && row != last {
			for other, until := range row {
				joined[other] = max(joined[other], until)
			}
			last = row
		}
	}
	return joined
}

// handedOver reports whether an access of the block that was born at owner is
// ordered before a lane. In doubt it is, unless the race is known already.
func (l *launch) handedOver(w *interp.Warp, b *block, lane int, owner stamp, earlier cell, race findingKey) bool {
	state := &b.warps[w.Index]
	if row := state.synced[lane]; row != nil && owner == b.born && earlier.thread()/interp.WarpSize == w.Index &&
		earlier.stamp() < row[earlier.thread()%interp.WarpSize] {
		return true
	}
	if state.known[lane] == nil && b.known == nil {
		return false
	}
	limit := maxVisits
	if len(l.seen) > 0 && l.seen[race] != nil {
		limit = maxVisitsAgain
	}
	known, sure := l.knows(owner, earlier, limit, state.known[lane], b.known)
	if known || !sure {
		return known || limit == maxVisits
	}
	// A launch that has handed anything over has passed on what preceded it.
	source := l.turnAt(earlier.stamp()).launch
	return source != l.launchRecord && slices.ContainsFunc(l.publishers, func(t *machine.Task) bool {
		return t != source.task && t != l.task && precedes(source.task, t)
	})
}
