package profile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// Candidate is the report of a profile, with a name that may be empty.
type Candidate struct {
	Label  string
	Report *report.Report
}

// Comparison sets launches side by side.
type Comparison struct {
	Columns []Column `json:"columns"`
	// Best is the index of the cheapest column, among those without an error if there are any.
	Best int `json:"best"`
	// Terms add up to each column's cost. Rows of zeros are left out of both.
	Terms    []Row `json:"terms"`
	Counters []Row `json:"counters"`
	// Caveat says what the ranking cannot see, if it matters here.
	Caveat say.Text `json:"caveat,omitzero"`
}

// Column is one launch, which stands for all of its report that have the same shape and counts.
type Column struct {
	// Name is "#1" for the first column, and Label is its candidate's.
	Name  string `json:"name"`
	Label string `json:"label,omitempty"`
	report.Shape
	// Launches are their indices in the report.
	Launches []int `json:"launches"`
	// Status is the report's. A launch that failed may have cost less for that reason.
	Status report.Status `json:"status"`
	Cost   uint64        `json:"estimated_cost"`
	// Ratio is the cost over that of the best column, and Reasons say where most of the difference lies.
	Ratio   float64    `json:"ratio"`
	Reasons []say.Text `json:"reasons"`

	counters, terms report.Counters
}

// Row has a value for each column.
type Row struct {
	// Name is the key in a launch's cost_terms or counters.
	Name   string   `json:"name"`
	Label  say.Text `json:"label"`
	Values []uint64 `json:"values"`
}

// Alike groups the indices of launches that have the same shape and counts, in the order of their first.
func Alike(launches []report.Launch) (groups [][]int) {
	type key struct {
		report.Shape
		counters string
	}
	numbers := map[key]int{}
	for i, launch := range launches {
		k := key{launch.Shape, fmt.Sprint(launch.Counters)}
		if _, seen := numbers[k]; !seen {
			numbers[k], groups = len(groups), append(groups, nil)
		}
		groups[numbers[k]] = append(groups[numbers[k]], i)
	}
	return groups
}

// Compare gives a column to each launch of the reports that differs from the others of its report.
func Compare(candidates []Candidate) (*Comparison, error) {
	c := &Comparison{Terms: []Row{}, Counters: []Row{}}
	for i, candidate := range candidates {
		r, before := candidate.Report, len(c.Columns)
		for _, group := range Alike(r.Launches) {
			if launch := r.Launches[group[0]]; launch.Counters[estimatedCost.String()] > 0 {
				c.Columns = append(c.Columns, Column{
					Name: fmt.Sprintf("#%d", len(c.Columns)+1), Label: candidate.Label, Shape: launch.Shape, Launches: group, Status: r.Status,
					Cost: launch.Counters[estimatedCost.String()], counters: launch.Counters, terms: launch.CostTerms,
				})
			}
		}
		if len(c.Columns) == before {
			return nil, fmt.Errorf("%s has no profiled launch", cmp.Or(candidate.Label, fmt.Sprint("report ", i+1)))
		}
	}
	if c.Columns == nil {
		return nil, errors.New("there is no report to compare")
	}
	c.rank()
	if slices.ContainsFunc(c.Columns, func(column Column) bool { return column.Hybrid }) {
		c.Caveat = say.F("The cost of a hybrid kernel leaves out its copies and how its pipes overlap, so compare its counters too.")
	}
	// A report of an earlier release has no terms, which must not pass for zeros.
	if !slices.ContainsFunc(c.Columns, func(column Column) bool { return column.terms == nil }) {
		for _, term := range Terms() {
			c.Terms = c.addRow(c.Terms, term.Name, term.Label.Say(), func(column Column) report.Counters { return column.terms })
		}
	}
	for _, name := range counterNames {
		if name != estimatedCost.String() {
			c.Counters = c.addRow(c.Counters, name, say.Name(name), func(column Column) report.Counters { return column.counters })
		}
	}
	return c, nil
}

func (c *Comparison) rank() {
	for i, column := range c.Columns {
		best := c.Columns[c.Best]
		if ok, bestOK := column.Status == report.StatusOK, best.Status == report.StatusOK; ok && !bestOK || ok == bestOK && column.Cost < best.Cost {
			c.Best = i
		}
	}
	for i := range c.Columns {
		column, best := &c.Columns[i], &c.Columns[c.Best]
		column.Ratio, column.Reasons = float64(column.Cost)/float64(best.Cost), column.reasonsAgainst(best)
	}
}

func (c *Comparison) addRow(rows []Row, name string, label say.Text, of func(Column) report.Counters) []Row {
	row := Row{Name: name, Label: label}
	for _, column := range c.Columns {
		row.Values = append(row.Values, of(column)[name])
	}
	if slices.Max(row.Values) == 0 {
		return rows
	}
	return append(rows, row)
}
