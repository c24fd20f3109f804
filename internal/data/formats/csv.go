package formats

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/simtbox/simtbox/internal/data/dtypes"
	"github.com/simtbox/simtbox/internal/data/textfile"
	"github.com/simtbox/simtbox/internal/lazy"
)

// row is a line of a CSV file that has something in it.
type row struct {
	line  int
	cells []string
}

// hasData counts the missing value of a single column too.
func (r row) hasData() bool {
	return slices.ContainsFunc(r.cells, looksLikeData) || slices.Equal(r.cells, []string{""})
}

// readCSV reads a rectangle of numbers row by row. Rows of words above it are skipped.
func readCSV(file []byte, want Want) (*Array, error) {
	if want.Type == "" {
		return nil, ErrNeedsType
	}
	text, err := decodeText(file)
	if err != nil {
		return nil, err
	}
	text, separator := findSeparator(text)
	rows, err := splitRows(text, separator)
	if err != nil {
		return nil, err
	}
	first := slices.IndexFunc(rows, row.hasData)
	if first < 0 {
		return nil, errors.New("it has no numbers")
	}
	array := &Array{Type: want.Type}
	if first > 0 {
		array.Remark = fmt.Sprintf("after the heading on line %d", rows[first-1].line)
	}
	headings := rows[:first]
	if rows, err = cropToData(headings, rows[first:]); err != nil {
		return nil, err
	}
	if len(rows[0].cells) == 1 {
		if err := checkColumn(text, headings, rows); err != nil {
			return nil, err
		}
	}
	if columns := len(rows[0].cells); len(rows) > 1 && columns > 1 {
		array.Shape = []int{len(rows), columns}
	}
	array.Data, err = parseCells(rows, separator, want.Type)
	return array, err
}

// decodeText gives UTF-8 with plain line ends and ASCII digits, signs and spaces.
func decodeText(file []byte) (string, error) {
	if bytes.HasPrefix(file, []byte("PK\x03\x04")) {
		return "", errors.New("it is a workbook or an archive; save the sheet as CSV")
	}
	decoded := textfile.Decode(file)
	if strings.Contains(decoded, "\x00") {
		return "", errors.New("it is not text; save it as CSV in UTF-8")
	}
	plain := strings.NewReplacer("\u2212", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "\u200b", "", "\ufeff", "")
	return plain.Replace(width.Fold.String(decoded)), nil
}

var (
	separatorLine = lazy.Pattern(`^"?sep=([,;|\t ])"?\n`)
	quotedCell    = lazy.Pattern(`"[^"]*"`)
)

// findSeparator follows Excel's "sep=" line, or else the last line of numbers.
func findSeparator(text string) (rest string, separator rune) {
	if match := separatorLine().FindStringSubmatch(text); match != nil {
		return text[len(match[0])-1:], rune(match[1][0])
	}
	lines := strings.Split(text, "\n")
	for _, line := range slices.Backward(lines) {
		if strings.HasPrefix(line, "#") || !strings.ContainsFunc(line, unicode.IsDigit) {
			continue
		}
		line = strings.TrimSpace(quotedCell().ReplaceAllString(line, "0"))
		for _, candidate := range ";\t|, " {
			if strings.ContainsRune(line, candidate) {
				return text, candidate
			}
		}
		break
	}
	return text, ','
}

var commentLine = lazy.Pattern(`(?m)^#(\s.*|[a-z#].*)?$`) // but not an error value such as #N/A

func splitRows(text string, separator rune) ([]row, error) {
	reader := csv.NewReader(strings.NewReader(commentLine().ReplaceAllString(text, "")))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = separator, -1, true
	reader.TrimLeadingSpace = separator != '\t'
	var rows []row
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return nil, err
		}
		line, column := reader.FieldPos(0)
		// A lone "" is how a missing value in one column is saved.
		isMissing := len(cells) == 1 && cells[0] == "" && column == 1
		for i, cell := range cells {
			cells[i] = withSign(strings.TrimSpace(cell))
		}
		for len(cells) > 0 && cells[len(cells)-1] == "" && !isMissing {
			cells = cells[:len(cells)-1]
		}
		if len(cells) > 0 {
			rows = append(rows, row{line, cells})
		}
	}
}

// withSign rewrites the accounting format's (2.5) as -2.5.
func withSign(cell string) string {
	if len(cell) > 2 && cell[0] == '(' && cell[len(cell)-1] == ')' && strings.Trim(cell[1:len(cell)-1], "0123456789.,' ’") == "" {
		return "-" + cell[1:len(cell)-1]
	}
	return cell
}

var missingOrNumeric = lazy.Pattern(`^(#[A-Z].*|(?i:n/?a|null|none)|[^\pL]*\d[^\pL]*|[-+]?[.\d][^ ]*)$`)

// looksLikeData is generous, so that a bad first value is refused and not skipped as a heading.
func looksLikeData(cell string) bool {
	return dtypes.IsNumber(cell) || missingOrNumeric().MatchString(cell)
}

// cropToData drops an empty margin, and checks that the rest is a rectangle that fits its heading.
func cropToData(headings, rows []row) ([]row, error) {
	columns, margin := len(rows[0].cells), len(rows[0].cells)-1
	for _, r := range rows {
		if len(r.cells) != columns {
			return nil, fmt.Errorf("line %d has %d values, but line %d has %d; fill the table, "+
				"and quote any number that has a comma in it", r.line, len(r.cells), rows[0].line, columns)
		}
		margin = min(margin, max(0, slices.IndexFunc(r.cells, func(cell string) bool { return cell != "" })))
	}
	if len(headings) > 0 {
		heading := headings[len(headings)-1]
		if len(heading.cells) > margin+1 && heading.cells[margin] == "" {
			return nil, fmt.Errorf("the first column has no name on line %d, so it may be row numbers; "+
				"name it or remove it (index=False in pandas)", heading.line)
		}
		if len(heading.cells) > columns {
			return nil, fmt.Errorf("line %d names %d columns, but line %d has values for only %d",
				heading.line, len(heading.cells), rows[0].line, columns)
		}
		if len(heading.cells) == 1 && columns == 2 && !slices.ContainsFunc(rows, hasNonDigitInLastCell) {
			return nil, fmt.Errorf("line %d names one column, but line %d has two, or a decimal comma; "+
				"name both, or use decimal points", heading.line, rows[0].line)
		}
	}
	for i := range rows {
		rows[i].cells = rows[i].cells[margin:]
	}
	return rows, nil
}

var (
	wordIsNumber   = lazy.Pattern(`(^| )[-+~<>]?\d[.,\d]*( |$)`)
	wordIsFraction = lazy.Pattern(`(^| )[-+~<>]?\d+[.,]\d+( |$)`)
)

// checkColumn looks for a lost value. In a single column, one that is missing
// looks like an empty line, and a first one that is mistyped like a heading.
func checkColumn(text string, headings, rows []row) error {
	if len(headings) > 0 {
		heading := headings[len(headings)-1]
		name := heading.cells[len(heading.cells)-1]
		if wordIsFraction().MatchString(name) || len(headings) > 1 && wordIsNumber().MatchString(name) {
			return fmt.Errorf("line %d: %s may be a heading or a value; make it a number, or start it with \"# \"", heading.line, textfile.Quote(name))
		}
		rows = append([]row{heading}, rows...)
	}
	lines := strings.Split(text, "\n")
	var gaps []int
	for i := 1; i < len(rows); i++ {
		between := lines[rows[i-1].line : rows[i].line-1]
		if at := slices.IndexFunc(between, func(line string) bool { return !strings.HasPrefix(line, "#") }); at >= 0 {
			gaps = append(gaps, rows[i-1].line+1+at)
		}
	}
	if isDoubleSpaced := len(gaps) > 1 && len(gaps) == len(rows)-1; len(gaps) > 0 && !isDoubleSpaced {
		return fmt.Errorf("line %d is empty, so a value may be missing; fill it in or remove the line", gaps[0])
	}
	return nil
}

func hasNonDigitInLastCell(r row) bool {
	return strings.Trim(r.cells[len(r.cells)-1], "0123456789") != ""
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
				return nil, fmt.Errorf("line %d: value %d is empty", r.line, i+1)
			}
			if data, err = dtype.AppendNumber(data, style.plain(cell)); err != nil {
				return nil, fmt.Errorf("line %d, value %d: %w", r.line, i+1, err)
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
		out = append(append(out, a.Element(i)...), end)
	}
	return out
}
