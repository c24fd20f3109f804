package machine

import "time"

var processStart = time.Now()

// Now is the real time in nanoseconds, on the one scale that all events use.
func Now() int64 { return int64(time.Since(processStart)) }
