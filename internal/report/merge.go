package report

import (
	"encoding/json"
	"errors"
	"fmt"
)

// Parse reads the JSON of a report.
func Parse(text []byte) (*Report, error) {
	var r Report
	switch err := json.Unmarshal(text, &r); {
	case err != nil:
		return nil, fmt.Errorf("it is not a report of simtbox: %w", err)
	case r.Version > Version && r.Status != "":
		return nil, fmt.Errorf("it is a report of version %d, from a newer simtbox", r.Version)
	case r.Version < 1 || r.Status == "":
		return nil, errors.New("it is not a report of simtbox")
	}
	return &r, nil
}

// Merge makes one report of the findings of several processes. Whether those
// passed is for their test runner to say, so the findings alone give its status.
func Merge(reports []*Report) *Report {
	collector := NewCollector(nil, nil)
	for _, r := range reports {
		for _, finding := range r.Findings {
			collector.Add(finding)
		}
	}
	merged := collector.Report(nil)
	for _, r := range reports {
		merged.Omitted += r.Omitted
		merged.Suppressed += r.Suppressed
		merged.OmittedLaunches += len(r.Launches) + r.OmittedLaunches
	}
	return merged
}
