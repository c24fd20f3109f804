package cache

import (
	"fmt"
	"io/fs"
	"strings"
	"sync"
)

// Steadily does some work, and does it again if a part was removed or changed
// after its check, so that no outcome rests on that.
func (c *Cache) Steadily(work func() error) error {
	const tries = 3
	for range tries {
		before := c.loans.changes()
		if err := work(); c.loans.changes() == before {
			return err
		}
	}
	return c.unsteady()
}

func (c *Cache) unsteady() error {
	return fmt.Errorf("something keeps changing the cache in %s while it is in use (SIMTBOX_CACHE chooses another folder)", c.Dir)
}

// loans are the parts that have been given out.
type loans struct {
	mutex sync.Mutex
	// stamps is by the part's folder.
	stamps  map[string]string
	changed int
}

func (l *loans) add(part, stamps string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.stamps == nil {
		l.stamps = map[string]string{}
	}
	if earlier, lent := l.stamps[part]; lent && earlier != stamps {
		l.changed++
	}
	l.stamps[part] = stamps
}

// changes looks at each part again, and counts all that were ever found changed.
func (l *loans) changes() int {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for part, stamps := range l.stamps {
		if stampFiles(part) != stamps {
			delete(l.stamps, part)
			l.changed++
		}
	}
	return l.changed
}

func stampFiles(part string) string {
	var stamps strings.Builder
	eachFile(part, func(_ string, info fs.FileInfo) {
		fmt.Fprintln(&stamps, info.Name(), info.Size(), info.ModTime().UnixNano())
	})
	return stamps.String()
}
