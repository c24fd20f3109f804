package wasmrt

import (
	"slices"

	"github.com/simtbox/simtbox/internal/report"
)

// maxListedLaunches bounds the memory that a long run's list takes.
const maxListedLaunches = 100_000

// launchList is the launches that have run, for the report.
type launchList struct {
	listed  []numberedLaunch
	omitted int
	// hasInterpreted tells that a listed launch was interpreted.
	hasInterpreted bool
}

type numberedLaunch struct {
	index int
	report.Launch
}

// add goes past the bound for a launch with counters, since a profile must add
// up, and for the first that was interpreted, since that must be said.
func (l *launchList) add(index int, launch report.Launch) {
	interpreted := launch.Interpreted != ""
	if len(l.listed) >= maxListedLaunches && len(launch.Counters) == 0 && (!interpreted || l.hasInterpreted) {
		l.omitted++
		return
	}
	l.listed = append(l.listed, numberedLaunch{index, launch})
	l.hasInterpreted = l.hasInterpreted || interpreted
}

// Launches lists the launches that have run, in the host's order, and counts those that it leaves out.
func (d *Device) Launches() (launches []report.Launch, omitted int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	listed := d.launches.listed
	slices.SortFunc(listed, func(a, b numberedLaunch) int { return a.index - b.index })
	launches = make([]report.Launch, len(listed))
	for i, launch := range listed {
		launches[i] = launch.Launch
	}
	return launches, d.launches.omitted
}
