// Package lazy keeps regular expressions out of the start of a process, which
// the server pays for with each job.
package lazy

import (
	"regexp"
	"sync"
)

// Pattern compiles an expression when it is first needed.
func Pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
