package formats

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/simtbox/simtbox/internal/data/textfile"
	"github.com/simtbox/simtbox/internal/lazy"
)

// numberStyle is how a spreadsheet's locale writes numbers.
type numberStyle struct {
	pattern func() *regexp.Regexp
	rewrite *strings.Replacer
}

var (
	decimalPoint = numberStyle{
		lazy.Pattern(`^[-+]?([1-9]\d{0,2}([,' ’]\d{3})+|\d*)(\.\d*)?([eE][-+]?\d+)?$`),
		strings.NewReplacer(",", "", "'", "", " ", "", "’", ""),
	}
	decimalComma = numberStyle{
		lazy.Pattern(`^[-+]?([1-9]\d{0,2}([.' ’]\d{3})+|\d*)(,\d*)?([eE][-+]?\d+)?$`),
		strings.NewReplacer(".", "", "'", "", " ", "", "’", "", ",", "."),
	}
)

// keeps spares most cells the regular expressions: those with no mark but the style's decimal point.
func (s *numberStyle) keeps(cell string) bool {
	return !strings.ContainsAny(cell, ",' ’") && (s == &decimalPoint || !strings.Contains(cell, "."))
}

// plain removes group marks and makes the decimal mark a point.
func (s *numberStyle) plain(cell string) string {
	if !s.keeps(cell) && s.pattern().MatchString(cell) {
		return s.rewrite.Replace(cell)
	}
	return cell
}

// findNumberStyle takes the style that some cell proves. "1,234" proves
// nothing, nor does "1.234" in a file with the semicolons of a comma locale.
func findNumberStyle(rows []row, separator rune) (*numberStyle, error) {
	var style *numberStyle
	var proof string
	var unclear error
	for _, r := range rows {
		for _, cell := range r.cells {
			if !strings.ContainsAny(cell, ".,") || style.keeps(cell) {
				continue
			}
			proved, isAmbiguous := styleOf(cell)
			switch {
			case isAmbiguous && unclear == nil && (separator == ';' || strings.Contains(cell, ",")):
				unclear = fmt.Errorf("line %d: %s may have a decimal mark or a thousands mark; "+
					"save the file with commas between values, decimal points and no thousands marks", r.line, textfile.Quote(cell))
			case proved != nil && style == nil:
				style, proof = proved, cell
			case proved != nil && proved != style:
				return nil, fmt.Errorf("line %d: %s and %s have different decimal marks", r.line, textfile.Quote(proof), textfile.Quote(cell))
			}
		}
	}
	if style != nil {
		return style, nil
	}
	return &decimalPoint, unclear
}

func styleOf(cell string) (proved *numberStyle, isAmbiguous bool) {
	point, comma := decimalPoint.pattern().MatchString(cell), decimalComma.pattern().MatchString(cell)
	switch {
	case point && !comma:
		return &decimalPoint, false
	case comma && !point:
		return &decimalComma, false
	}
	return nil, point
}

// withSign rewrites the accounting format's (2.5) as -2.5.
func withSign(cell string) string {
	if len(cell) > 2 && cell[0] == '(' && cell[len(cell)-1] == ')' && strings.Trim(cell[1:len(cell)-1], "0123456789.,' ’") == "" {
		return "-" + cell[1:len(cell)-1]
	}
	return cell
}
