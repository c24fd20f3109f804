package formats

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/simtbox/simtbox/internal/data/dtypes"
	"github.com/simtbox/simtbox/internal/data/textfile"
	"github.com/simtbox/simtbox/internal/lazy"
)

// The checks in this file refuse what would drop a value, or add one, without a word.

const fillItIn = "fill it in, with nan if need be (na_rep='nan' in pandas)"

var (
	// missingValue has the errors of spreadsheets in any language, and the usual words for no value.
	missingValue = lazy.Pattern(`^(##+|#\p{Lu}.*|#.*[!?]|Err:\d+|\\N|(?i:#?n[/.]?a\.?|<na>|null|none|-?nan\(.*\)))$`)
	numeric      = lazy.Pattern(`^([^\pL]*\d[^\pL]*|[-+]?[.\d][^ ]*)$`)
	// missingMark can be a unit or a column's name too, so it counts only if a whole row has nothing else.
	missingMark = lazy.Pattern(`^(#|--?|[–—]+|\?+|\*+|[-+]?∞|/|(?i:nat|nil|missing|undefined)|)$`)
)

// looksLikeValue is generous, so that a bad first value is refused and not skipped as a heading.
func looksLikeValue(cell string) bool {
	return dtypes.IsNumber(cell) || numeric().MatchString(cell) || missingValue().MatchString(cell)
}

func adviceOn(cell string) string {
	switch {
	case dtypes.IsNumber(cell) || numeric().MatchString(cell):
		return ""
	case strings.Trim(cell, "#") == "":
		return `; widen the column and save it again, or start a comment with "# "`
	case missingValue().MatchString(cell) || missingMark().MatchString(cell):
		return "; " + fillItIn
	}
	return `; remove it, or make its line a comment with "# "`
}

// checkRowNumbers looks for the index that pandas and R write by default.
func (t *table) checkRowNumbers() error {
	first := t.rows[0]
	heading, ok := t.heading()
	if !ok && first.margin() == 1 && t.margin == 0 && countsFromZero(first.cells[1:]) {
		heading = first
	}
	names := heading.cells[min(t.margin, len(heading.cells)):]
	isUnnamed := len(names) > 1 && (names[0] == "" || names[0] == "Unnamed: 0") && !t.hasUnits()
	if isOneShort := len(names) > 1 && len(names) == t.columns()-1; isUnnamed || isOneShort && t.firstColumnCounts() {
		return fmt.Errorf("the first column has no name on line %d, so it may be row numbers; "+
			"name it or remove it (index=False in pandas)", heading.line)
	}
	return nil
}

// hasUnits tells that the heading may have gaps, because the row above it names every column.
func (t *table) hasUnits() bool {
	return len(t.above) > 1 && t.above[len(t.above)-2].filled() == t.columns() && t.above[len(t.above)-2].line == t.rows[0].line-2
}

func (t *table) firstColumnCounts() bool {
	start, err := strconv.Atoi(t.rows[0].cells[t.margin])
	for i, r := range t.rows {
		if err != nil || r.isEmpty() || r.cells[t.margin] != strconv.Itoa(start+i) {
			return false
		}
	}
	return true
}

func countsFromZero(cells []string) bool {
	for i, cell := range cells {
		if cell != strconv.Itoa(i) {
			return false
		}
	}
	return true
}

func (t *table) checkRectangle() error {
	for _, r := range t.rows {
		if !r.isEmpty() && len(r.cells) != t.width() {
			return fmt.Errorf("line %d has %d values, but line %d has %d; fill the table, quote any number that has a comma in it, "+
				`and start any other line with "# "`, r.line, len(r.cells)-t.margin, t.rows[0].line, t.columns())
		}
	}
	return nil
}

// checkEmptyRows refuses a row of missing values within the table, which starts
// at the names of its columns. Around the table, such a row is a margin.
func (t *table) checkEmptyRows() error {
	heading, _ := t.heading()
	for _, r := range slices.Concat(t.above, t.rows) {
		isWithin := r.line > t.rows[0].line || r.line > heading.line && (t.hasNames() || r.isMissingValue)
		if isWithin && r.isEmpty() {
			return fmt.Errorf("line %d is a row of missing values; remove it, or %s", r.line, fillItIn)
		}
	}
	return nil
}

var (
	wordIsNumber   = lazy.Pattern(`(^| )[-+~<>]?\d[.,\d]*( |$)`)
	wordIsFraction = lazy.Pattern(`(^| )[-+~<>]?\d+[.,]\d+( |$)`)
)

// checkHeadings makes sure that the heading fits the table, and holds no values.
func (t *table) checkHeadings() error {
	heading, ok := t.heading()
	if !ok {
		return nil
	}
	first, name := t.rows[0], heading.cells[len(heading.cells)-1]
	hasTitle := slices.ContainsFunc(t.above, func(r row) bool { return !r.isEmpty() && r.line != heading.line })
	isWord := func(cell string) bool { return !missingMark().MatchString(cell) }
	endsInText := func(r row) bool { return !isDigits(r.cells[len(r.cells)-1]) }
	switch {
	case len(heading.cells) > t.width() || heading.filled() > 1 && heading.margin() < t.margin:
		return fmt.Errorf("line %d names %d columns, but line %d has values for only %d; remove the name of a column that has none, "+
			`or start a title with "# "`, heading.line, heading.filled(), first.line, t.columns())
	case len(heading.cells) == 1 && t.width() == 2 && t.margin == 0 && !slices.ContainsFunc(t.rows, endsInText):
		return fmt.Errorf("line %d names one column, but line %d has two, or a decimal comma; "+
			"name both, or use decimal points", heading.line, first.line)
	case len(heading.cells) == t.width() && !slices.ContainsFunc(heading.cells, isWord),
		// In a single column, a first value that is mistyped looks like a heading.
		t.columns() == 1 && (wordIsFraction().MatchString(name) || hasTitle && wordIsNumber().MatchString(name)):
		return fmt.Errorf(`line %d: %s may be a heading or a value; make it a number, or start the line with "# "`,
			heading.line, textfile.Quote(name))
	}
	return nil
}

// checkColumnNumbers looks for the heading 0,1,2 that pandas writes by default.
// Above integers it is read, since much real data starts so: counts, labels and indices.
func (t *table) checkColumnNumbers() error {
	first := t.rows[0]
	if len(t.rows) == 1 || t.hasNames() || !countsFromZero(first.cells[t.margin:]) {
		return nil
	}
	decimals := 0
	for _, r := range t.rows[1:] {
		for _, cell := range r.cells[t.margin:] {
			if isDecimal(cell) {
				decimals++
			}
		}
	}
	if suggestsColumnNumbers(t.columns(), decimals, (len(t.rows)-1)*t.columns()) {
		return fmt.Errorf("line %d may be the column numbers that pandas writes, or values; remove it (header=False in pandas), "+
			"or if it holds values, write its 0 as 0.0", first.line)
	} else if t.columns() > 1 {
		t.remark("line %d is taken for values, not column numbers", first.line)
	}
	return nil
}

// suggestsColumnNumbers weighs the values below a first row that counts from 0.
// A lone 0 says little, so its column must be as pandas writes it: with 1.0 for 1.
func suggestsColumnNumbers(columns, decimals, values int) bool {
	return decimals > 0 && (columns > 1 || decimals == values)
}

func isDigits(text string) bool { return strings.Trim(text, "0123456789") == "" }

func isDecimal(cell string) bool {
	digits := strings.TrimLeft(cell, "+-")
	return !isDigits(digits) && !strings.HasPrefix(digits, "0x") && dtypes.IsNumber(strings.Replace(cell, ",", ".", 1))
}

// checkEmptyLines is for a single column, where a missing value looks like an empty line.
func (t *table) checkEmptyLines(comments []int) error {
	if t.columns() > 1 {
		return nil
	}
	next := t.rows[0].line
	if heading, ok := t.heading(); ok && t.hasNames() {
		next = heading.line + 1 + strings.Count(strings.Join(heading.cells, ""), "\n")
	}
	for _, r := range t.rows {
		for ; next < r.line; next++ {
			if _, isComment := slices.BinarySearch(comments, next); !isComment {
				return fmt.Errorf("line %d is empty, so a value may be missing; fill it in or remove the line", next)
			}
		}
		next = r.line + 1
	}
	return nil
}

// checkDecimalCommas is for a single column of 1,5 and 2,25, which is also two columns of whole numbers.
func (t *table) checkDecimalCommas(separator rune, dtype dtypes.DType) error {
	if separator != ',' || !dtype.IsFloat() || t.width() != 2 || t.hasNames() {
		return nil
	}
	possible, likely := splitAtDecimalCommas(t.rows)
	if likely {
		return fmt.Errorf("line %d may be two values, or one with a decimal comma; "+
			"use decimal points, or if they are two, write the first with .0", t.rows[0].line)
	} else if possible {
		t.remark("commas are taken to separate values")
	}
	return nil
}

// splitAtDecimalCommas weighs whether rows of two cells are the whole and fractional parts of one number each.
func splitAtDecimalCommas(rows []row) (possible, likely bool) {
	const longFraction = 5
	proved, allHalves, allBelowOne, allLong := false, true, true, true
	for _, r := range rows {
		whole, fraction := r.cells[0], r.cells[1]
		if whole == "" || !isDigits(strings.TrimPrefix(whole, "-")) || !isDigits(fraction) {
			return false, false
		}
		proved = proved || whole == "-0" || len(fraction) > 1 && fraction[0] == '0'
		allHalves = allHalves && (strings.HasSuffix(strings.TrimRight(fraction, "0"), "5") || fraction == "0")
		allBelowOne = allBelowOne && whole == "0"
		allLong = allLong && len(fraction) >= longFraction
	}
	return true, proved || allHalves || allBelowOne || allLong
}
