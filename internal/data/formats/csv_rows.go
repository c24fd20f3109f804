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

	"github.com/simtbox/simtbox/internal/data/textfile"
	"github.com/simtbox/simtbox/internal/lazy"
)

// row is a record of a CSV file. A line of nothing but spaces is none.
type row struct {
	line int
	// cells lack the empty ones at the end.
	cells []string
	// isMissingValue tells of a lone "", which is how a missing value in one column is saved.
	isMissingValue bool
}

func (r row) isEmpty() bool { return len(r.cells) == 0 }

// margin counts the empty cells at the start.
func (r row) margin() int {
	return slices.IndexFunc(r.cells, func(cell string) bool { return cell != "" })
}

func (r row) filled() (count int) {
	for _, cell := range r.cells {
		if cell != "" {
			count++
		}
	}
	return count
}

// A space that does not break groups a number's digits, and never separates two values.
var groupingSpace = lazy.Pattern(`\b[\x{a0}\x{202f}\x{2009}](\d{3}\b)`)

// plainText gives UTF-8 with ASCII digits, signs and spaces.
func plainText(file []byte) (string, error) {
	if bytes.HasPrefix(file, []byte(zipMagic)) {
		return "", errors.New("it is a workbook or an archive; save the sheet as CSV")
	}
	text := textfile.Decode(file)
	if strings.Contains(text, "\x00") {
		return "", errors.New("it is not text; save it as CSV in UTF-8")
	} else if !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		return text, nil
	}
	plain := strings.NewReplacer("\u2212", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "\u200b", "", "\ufeff", "")
	return plain.Replace(groupingSpace().ReplaceAllString(width.Fold.String(text), "’$1")), nil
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
	for _, line := range slices.Backward(strings.Split(text, "\n")) {
		if isComment(line) || !strings.ContainsFunc(line, unicode.IsDigit) {
			continue
		}
		line = strings.Trim(quotedCell().ReplaceAllString(line, "0"), " ")
		for _, candidate := range ";\t|, " {
			if strings.ContainsRune(line, candidate) {
				return text, candidate
			}
		}
		break
	}
	return text, ','
}

// A spreadsheet's #N/A and #DIV/0!, and the #### of a narrow column, are cells.
var comment = lazy.Pattern(`^(# |#+[ \t]+\pL|#[a-z]{2}[^!?]*$)`)

func isComment(line string) bool { return strings.HasPrefix(line, "#") && comment().MatchString(line) }

// splitRows gives the records, and the numbers of the lines that are comments.
func splitRows(text string, separator rune) (rows []row, comments []int, err error) {
	lines := strings.Split(text, "\n")
	// Where the rows have separators, a line of # alone cannot be one of them.
	hasColumns := slices.ContainsFunc(lines, func(line string) bool {
		return strings.ContainsRune(line, separator) && !isComment(line) && strings.ContainsFunc(line, unicode.IsDigit) &&
			strings.ContainsRune(strings.TrimSpace(quotedCell().ReplaceAllString(line, "")), separator)
	})
	for i, line := range lines {
		if isComment(line) || hasColumns && line != "" && strings.Trim(line, "#") == "" {
			lines[i], comments = "", append(comments, i+1)
		}
	}
	reader := csv.NewReader(strings.NewReader(strings.Join(lines, "\n")))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = separator, -1, true
	reader.TrimLeadingSpace = separator != '\t'
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, comments, nil
		} else if err != nil {
			return nil, nil, err
		}
		line, _ := reader.FieldPos(0)
		if len(cells) == 1 && strings.TrimSpace(lines[line-1]) == "" {
			continue
		}
		for i, cell := range cells {
			if swallowsValues(cell, separator) {
				return nil, nil, fmt.Errorf("line %d has a quote that runs on over rows of numbers; close it", line)
			}
			cells[i] = withSign(strings.TrimSpace(cell))
		}
		r := row{line: line, cells: cells, isMissingValue: len(cells) == 1 && cells[0] == ""}
		for !r.isEmpty() && r.cells[len(r.cells)-1] == "" {
			r.cells = r.cells[:len(r.cells)-1]
		}
		rows = append(rows, r)
	}
}

// swallowsValues tells a quote that was left open from a heading of several lines.
func swallowsValues(cell string, separator rune) bool {
	_, rest, hasLines := strings.Cut(cell, "\n")
	return hasLines && slices.ContainsFunc(strings.Split(rest, "\n"), func(line string) bool {
		first, _, _ := strings.Cut(strings.TrimSpace(line), string(separator))
		return looksLikeValue(first)
	})
}
