package terminal

import (
	"fmt"
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/tools/profile"
)

const (
	// tableWidth is where further columns start a new table.
	tableWidth         = 120
	maxComparedColumns = 32
)

// Comparison shows launches side by side, and then why each costs more than the best.
func (s Style) Comparison(c *profile.Comparison) string {
	var out strings.Builder
	shown := c.Columns[:min(len(c.Columns), maxComparedColumns)]
	out.WriteString(s.table(s.comparedRows(c, shown)))
	best := c.Columns[c.Best]
	for _, column := range shown {
		switch {
		case column.Status != report.StatusOK:
			out.WriteString(s.paint(red, s.F("%s ended with status %s, so its cost may not be that of the whole work", column.Name, column.Status)) + "\n")
		case column.Cost > best.Cost:
			out.WriteString(s.paint(bold, s.F("%s costs %.2f times as much as %s", column.Name, column.Ratio, best.Name)) + "\n")
			for _, reason := range column.Reasons {
				out.WriteString("  " + s.Of(reason) + "\n")
			}
		}
	}
	if rest := len(c.Columns) - len(shown); rest > 0 {
		out.WriteString(s.F("%d more are left out.", rest) + "\n")
	}
	if !c.Caveat.IsZero() {
		out.WriteString(s.Of(c.Caveat) + "\n")
	}
	return out.String() + s.paint(faint, s.F("The estimated cost is a ranking of a kernel's variants, not a time.")) + "\n"
}

// tableRow is a heading and a cell for each column.
type tableRow struct {
	heading   string
	cells     []string
	rendition string
}

func (s Style) comparedRows(c *profile.Comparison, shown []profile.Column) (rows []tableRow) {
	// A row that would say only what is usual is left out.
	add := func(heading, rendition, usual string, cell func(profile.Column) string) {
		row := tableRow{heading: heading, rendition: rendition}
		for _, column := range shown {
			row.cells = append(row.cells, Safe(cell(column)))
		}
		if slices.ContainsFunc(row.cells, func(cell string) bool { return cell != usual }) {
			rows = append(rows, row)
		}
	}
	add("", bold, "", func(column profile.Column) string { return column.Name })
	add("", "", "", func(column profile.Column) string { return column.Label })
	add(s.F("kernel"), "", "", func(column profile.Column) string { return column.Kernel })
	add(s.F("launches"), "", "0", func(column profile.Column) string { return listLaunches(column.Launches) })
	add(s.F("grid"), "", "", func(column profile.Column) string { return extent(column.Grid) })
	add(s.F("block"), "", "-", func(column profile.Column) string {
		if column.Hybrid {
			return "-"
		}
		return extent(column.Block)
	})
	add(s.F("dynamic shared memory"), "", "0", func(column profile.Column) string { return fmt.Sprint(column.DynUbufSize) })
	add(s.F("estimated cost"), bold, "", func(column profile.Column) string { return fmt.Sprint(column.Cost) })
	addAll := func(indent string, all []profile.Row) {
		for _, row := range all {
			rows = append(rows, tableRow{heading: indent + s.Of(row.Label), cells: strings.Fields(strings.Trim(fmt.Sprint(row.Values[:len(shown)]), "[]"))})
		}
	}
	addAll("  ", c.Terms)
	addAll("", c.Counters)
	return rows
}

// listLaunches writes indices as "0, 2, 4, ..., 98".
func listLaunches(indices []int) string {
	const head = 3
	names := strings.Fields(strings.Trim(fmt.Sprint(indices), "[]"))
	if len(names) > head+1 {
		names = append(names[:head:head], "...", names[len(names)-1])
	}
	return strings.Join(names, ", ")
}

// table aligns cells to the right.
func (s Style) table(rows []tableRow) string {
	const gap = 3
	var out strings.Builder
	headings, widths := 0, make([]int, len(rows[0].cells))
	for _, row := range rows {
		headings = max(headings, cells(row.heading))
		for i, cell := range row.cells {
			widths[i] = max(widths[i], gap+cells(cell))
		}
	}
	for first, past := 0, 0; first < len(widths); first = past {
		for used := headings; past < len(widths) && (past == first || used+widths[past] <= tableWidth); past++ {
			used += widths[past]
		}
		for _, row := range rows {
			line := padded(row.heading, headings)
			for i := first; i < past; i++ {
				line += strings.Repeat(" ", widths[i]-cells(row.cells[i])) + row.cells[i]
			}
			if row.rendition != "" {
				line = s.paint(row.rendition, line)
			}
			out.WriteString(line + "\n")
		}
		out.WriteString("\n")
	}
	return out.String()
}
