package pipes

// queue is a ring whose size is a power of two.
type queue[E any] struct {
	ring          []E
	first, length int
}

func (q *queue[E]) at(i int) *E { return &q.ring[(q.first+i)&(len(q.ring)-1)] }

// push adds an element with any content.
func (q *queue[E]) push() *E {
	if q.length == len(q.ring) {
		larger := make([]E, max(2*q.length, 1))
		for i := range q.length {
			larger[i] = *q.at(i)
		}
		q.ring, q.first = larger, 0
	}
	q.length++
	return q.at(q.length - 1)
}

func (q *queue[E]) pop() { q.first, q.length = (q.first+1)&(len(q.ring)-1), q.length-1 }

func (q *queue[E]) clear() { q.length = 0 }
