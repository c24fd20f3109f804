package formats

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/simtbox/simtbox/internal/data/dtypes"
)

// table is a CSV file taken apart.
type table struct {
	// above has the titles and headings, with any empty rows among and after them.
	above []row
	rows  []row
	// margin counts the empty columns at the left, which the rows still have.
	margin int
	// remarks say what was left out.
	remarks []string
}

// readCSV reads a rectangle of numbers row by row. Rows of words above it are skipped.
func readCSV(file []byte, want Want) (*Array, error) {
	if want.Type == "" {
		return nil, ErrNeedsType
	}
	text, err := plainText(file)
	if err != nil {
		return nil, err
	}
	text, separator := findSeparator(text)
	rows, comments, err := splitRows(text, separator)
	if err != nil {
		return nil, err
	}
	t, err := findTable(rows)
	if err != nil {
		return nil, err
	}
	for _, check := range []func() error{
		t.checkRowNumbers, t.checkRectangle, t.checkEmptyRows, t.checkHeadings, t.checkColumnNumbers,
		func() error { return t.checkEmptyLines(comments) },
		func() error { return t.checkDecimalCommas(separator, want.Type) },
	} {
		if err := check(); err != nil {
			return nil, err
		}
	}
	if len(comments) > 0 {
		t.remark("without the comments on %s", listLines(comments))
	}
	array := &Array{Type: want.Type, Remark: strings.Join(t.remarks, "; ")}
	if rows = t.withoutMargin(); len(rows) > 1 && t.columns() > 1 {
		array.Shape = []int{len(rows), t.columns()}
	}
	array.Data, err = parseCells(rows, separator, want.Type)
	return array, err
}

// findTable takes all from the first row with a value to the last that is not empty.
func findTable(rows []row) (*table, error) {
	first := slices.IndexFunc(rows, func(r row) bool { return slices.ContainsFunc(r.cells, looksLikeValue) })
	if first < 0 {
		return nil, errors.New("it has no numbers")
	}
	end := len(rows)
	for rows[end-1].isEmpty() && !rows[end-1].isMissingValue {
		end--
	}
	t := &table{above: rows[:first], rows: rows[first:end], margin: rows[first].margin()}
	for _, r := range t.rows {
		if !r.isEmpty() {
			t.margin = min(t.margin, r.margin())
		}
	}
	if heading, ok := t.heading(); ok {
		t.remark("after the heading on line %d", heading.line)
	} else if first > 0 {
		t.remark("after the empty row on line %d", rows[first-1].line)
	}
	if end < len(rows) {
		t.remark("without the empty rows from line %d on", rows[end].line)
	}
	return t, nil
}

func (t *table) remark(format string, args ...any) {
	t.remarks = append(t.remarks, fmt.Sprintf(format, args...))
}

// width counts the margin too.
func (t *table) width() int   { return len(t.rows[0].cells) }
func (t *table) columns() int { return t.width() - t.margin }

// heading is the last row of words above the numbers.
func (t *table) heading() (row, bool) {
	for _, r := range slices.Backward(t.above) {
		if !r.isEmpty() {
			return r, true
		}
	}
	return row{}, false
}

// hasNames tells a heading that names the columns from a title, or from none.
func (t *table) hasNames() bool {
	heading, ok := t.heading()
	return ok && (heading.filled() > 1 || t.columns() == 1 && len(heading.cells) == t.width())
}

func (t *table) withoutMargin() []row {
	rows := slices.Clone(t.rows)
	for i := range rows {
		rows[i].cells = rows[i].cells[t.margin:]
	}
	return rows
}

func listLines(lines []int) string {
	if len(lines) == 1 {
		return "line " + strconv.Itoa(lines[0])
	}
	return fmt.Sprintf("%d lines from line %d on", len(lines), lines[0])
}

func parseCells(rows []row, separator rune, dtype dtypes.DType) ([]byte, error) {
	style, err := findNumberStyle(rows, separator)
	if err != nil {
		return nil, err
	}
	var data []byte
	for _, r := range rows {
		for i, cell := range r.cells {
			if cell == "" {
				return nil, fmt.Errorf("line %d: value %d is empty; %s", r.line, i+1, fillItIn)
			}
			if data, err = dtype.AppendNumber(data, style.plain(cell)); err != nil {
				return nil, fmt.Errorf("line %d, value %d: %w%s", r.line, i+1, err, adviceOn(cell))
			}
		}
	}
	return data, nil
}

// writeCSV writes a row for each run of the last dimension, or one column.
func writeCSV(a *Array) []byte {
	columns := 1
	if a.Shape != nil {
		columns = a.Shape[len(a.Shape)-1]
	}
	var out []byte
	for i := range a.Len() {
		end := byte(',')
		if (i+1)%columns == 0 {
			end = '\n'
		}
		out = append(out, a.Element(i)...)
		if i == 0 && a.Type.IsFloat() && (startsLikePandas(a, columns) || columns == 2 && looksLikeDecimalCommas(a)) {
			out = append(out, ".0"...)
		}
		out = append(out, end)
	}
	return out
}

// startsLikePandas tells that the reader could take the first row for column numbers.
func startsLikePandas(a *Array, columns int) bool {
	for i := range columns {
		if a.Element(i) != strconv.Itoa(i) {
			return false
		}
	}
	decimals := 0
	for i := columns; i < a.Len(); i++ {
		if isDecimal(a.Element(i)) {
			decimals++
		}
	}
	return suggestsColumnNumbers(columns, decimals, a.Len()-columns)
}

// looksLikeDecimalCommas tells that the reader could take two columns for one.
func looksLikeDecimalCommas(a *Array) bool {
	var rows []row
	for i := 0; i < a.Len(); i += 2 {
		rows = append(rows, row{cells: []string{a.Element(i), a.Element(i + 1)}})
	}
	_, likely := splitAtDecimalCommas(rows)
	return likely
}
