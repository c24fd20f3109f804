package check

import (
	"cmp"
	"slices"

	"github.com/simtbox/simtbox/internal/interp"
)

// knowledge is a set of accesses that hand-overs have ordered before someone:
// its own fact and those of its two parents. It never changes, so passing it on
// costs one node, where a vector clock would cost an entry for each thread.
type knowledge struct {
	// made is after every access in the set.
	made stamp
	// The fact is that the lanes of a warp of this block have made all their
	// accesses up to made, and the whole block those up to barrier.
	block, barrier stamp
	warp           int32
	lanes          interp.Mask
	parents        [2]*knowledge
	// channel is set in a node that adds parents[1] to a channel, as its entry number place.
	channel *channel
	place   int32
	// query is the latest that has visited the node.
	query uint32
}

// channel is what has been published at one address since it was last overwritten.
type channel struct {
	latest *knowledge
	// byBlock finds a block's entries in a long channel.
	byBlock map[stamp][]*knowledge
	query   uint32
}

// indexFrom is the length from which a channel has an index.
const indexFrom = 8

// Limits on the nodes that exist, and on those that one query visits. Once a
// pair of sites is known to race, a query only decides its count.
const (
	maxKnowledge   = 4 << 20
	maxVisits      = 1 << 18
	maxVisitsAgain = 64
)

// graph makes and searches knowledge.
type graph struct {
	nodes int
	query uint32
	// near is searched before far.
	near, far []*knowledge
	// asked are the roots of the latest queries, which have made this many visits.
	// Once that is as much as listing all their facts costs, listed has them by block.
	asked  [2]*knowledge
	visits int
	listed map[stamp][]*knowledge
}

func (g *graph) node(k knowledge) *knowledge {
	g.nodes++
	return &k
}

// union gives what either knows.
func (g *graph) union(a, b *knowledge) *knowledge {
	switch {
	case b == nil || a == b || a != nil && (a.parents[0] == b || a.parents[1] == b):
		return a
	case a == nil || b.parents[0] == a:
		return b
	}
	return g.node(knowledge{made: max(a.made, b.made), parents: [2]*knowledge{a, b}})
}

// publish adds what a block's warp releases to a channel.
func (g *graph) publish(c *channel, block stamp, released *knowledge) {
	entry := knowledge{made: released.made, block: block, parents: [2]*knowledge{c.latest, released}, channel: c}
	if c.latest != nil {
		if c.latest.parents[1] == released {
			return
		}
		entry.made, entry.place = max(entry.made, c.latest.made), c.latest.place+1
	}
	c.latest = g.node(entry)
	if entry.place == indexFrom {
		c.byBlock = map[stamp][]*knowledge{}
	}
	if c.byBlock != nil {
		c.byBlock[block] = append(c.byBlock[block], c.latest)
	}
}

// states reports whether the node's own fact holds an access of the given block.
func (k *knowledge) states(block stamp, access cell) bool {
	return k.block == block && access.stamp() < k.made && (access.stamp() < k.barrier ||
		int(k.warp) == access.thread()/interp.WarpSize && k.lanes.Has(access.thread()%interp.WarpSize))
}

// knows reports whether a lane or its block knows an access of the given block.
// Past its limit it gives up, and says that it is not sure.
func (g *graph) knows(block stamp, access cell, limit int, byLane, byBlock *knowledge) (known, sure bool) {
	if roots := [2]*knowledge{byLane, byBlock}; roots != g.asked {
		g.asked, g.visits, g.listed = roots, 0, nil
	}
	if g.listed == nil && g.visits > g.nodes {
		g.list()
	}
	if g.listed != nil {
		if facts := g.listed[block]; len(facts) <= maxVisitsAgain {
			return slices.ContainsFunc(facts, func(k *knowledge) bool { return k.states(block, access) }), true
		}
	}
	return g.search(block, access, limit)
}

func (g *graph) list() {
	g.query++
	g.listed = map[stamp][]*knowledge{}
	for g.near = append(g.near[:0], g.asked[:]...); len(g.near) > 0; {
		k := g.near[len(g.near)-1]
		g.near = g.near[:len(g.near)-1]
		if k != nil && k.query != g.query {
			k.query, g.near = g.query, append(g.near, k.parents[:]...)
			if k.lanes != 0 {
				g.listed[k.block] = append(g.listed[k.block], k)
			}
		}
	}
}

func (g *graph) search(block stamp, access cell, limit int) (known, sure bool) {
	g.query++
	g.near, g.far = g.near[:0], append(g.far[:0], g.asked[:]...)
	when := access.stamp()
	for next := 0; len(g.near) > 0 || next < len(g.far); limit-- {
		var k *knowledge
		last := len(g.near) - 1
		if last >= 0 {
			k, g.near = g.near[last], g.near[:last]
		} else {
			k, next = g.far[next], next+1
		}
		switch {
		case k == nil || k.made <= when || k.query == g.query:
			continue
		case k.states(block, access):
			return true, true
		case limit <= 0:
			return false, false
		}
		k.query = g.query
		g.visits++
		if c := k.channel; c != nil && c.query != g.query {
			c.query = g.query
			g.followIndex(c.byBlock[block], k.place, when)
		}
		// What the block itself has published is the likeliest to tell.
		if k.channel == nil && (k.block == block || k.block == 0 && last >= 0) {
			g.near = append(g.near, k.parents[:]...)
		} else {
			g.far = append(g.far, k.parents[1], k.parents[0])
		}
	}
	return false, true
}

// followIndex puts first the earliest entries that can hold an access of the given time.
func (g *graph) followIndex(entries []*knowledge, upTo int32, when stamp) {
	const most = 2 * interp.WarpSize
	start, _ := slices.BinarySearchFunc(entries, when+1, func(k *knowledge, s stamp) int { return cmp.Compare(k.made, s) })
	for _, entry := range slices.Backward(entries[start:min(start+most, len(entries))]) {
		if entry.place <= upTo {
			g.near = append(g.near, entry.parents[1])
		}
	}
}
