package mutation

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/simtbox/simtbox/internal/report"
)

// operator is one kind of mistake. It replaces the first group of each match of its pattern,
// and the replacement may name the groups.
type operator struct {
	name        string
	pattern     *regexp.Regexp
	replacement string
	// host operators work outside device code.
	host bool
	// warning is the kind of one that counts as a catch, beside any error.
	warning report.Kind
}

const literal = `(?:-?[\d.]+[fuUL]*|-INFINITY|true|false|\{\})`

var operators = []operator{
	{name: "barrier", pattern: regexp.MustCompile(`(asc_syncthreads\(\));`)},
	{name: "fence", pattern: regexp.MustCompile(`(asc_threadfence\w*\(\));`)},
	{name: "bound", pattern: regexp.MustCompile(` (<) `), replacement: "<="},
	{name: "bound", pattern: regexp.MustCompile(` (>=) `), replacement: ">"},
	{name: "atomic", pattern: regexp.MustCompile(`\b(asc_atomic_)`), replacement: "plain_"},
	// A variable's first value, and then a store of a constant.
	{name: "initialisation", pattern: regexp.MustCompile(`(?m)^ +(?:float|int|unsigned|bool|u?int\d+_t) \w+(?:\[\w+\])?( = ` + literal + `)[;,]`)},
	{name: "initialisation", pattern: regexp.MustCompile(`(?m)(?:^ +|\) )(\*?\w+(?:\[[^\]]+\])* = ` + literal + `);`)},
	{name: "initialisation", pattern: regexp.MustCompile(`(?m)^ +(aclrtMemset\(.*\));`), host: true},
	{name: "wait", pattern: regexp.MustCompile(`(?m)^ +(aclrtSynchronize\w+\(\w*\)|aclrtStreamWaitEvent\(.*\)|device\.wait\(\));`), host: true},
	{name: "host values", pattern: regexp.MustCompile(`\((std::vector)<\w+>\(`), replacement: "unset_vector", host: true},
	{name: "host values", pattern: regexp.MustCompile(`(?m)^ +(\w+\.\w+ = [\w.]+);`), host: true},
	{name: "host buffer", pattern: regexp.MustCompile(`std::vector<\w+> (?:host|got|z)\((\w+)\)`), replacement: "$1 - 1", host: true},
	{name: "row", pattern: regexp.MustCompile(`__ubuf__ \w+ \w+(\[(\w+)\]\[(\w+)\]);`), replacement: "[$2 + 2][$3 - 1]"},
	// A declaration moves into the block after it, and a function returns a reference to its own variable.
	{name: "lifetime", pattern: regexp.MustCompile(`((\w+ \w+\[\w+\];)\s+(if .* \{))`), replacement: "$3 $2"},
	{name: "lifetime", pattern: regexp.MustCompile(`__aicore__ (float|int) \w+\(.*\{\n.*\n +return \w+\[`), replacement: "const $1&", host: true},
	{name: "width", pattern: regexp.MustCompile(`\b(u?int64_t)\(`), replacement: "int", warning: report.Undefined},
	{name: "width", pattern: regexp.MustCompile(`\b1(U?LL?) <<`), warning: report.Undefined},
	// The input stands for the output too.
	{name: "restrict", pattern: regexp.MustCompile(`smooth\((\w+, (\w+)),`), replacement: "$2, $2", warning: report.Undefined},
	{name: "restrict", pattern: regexp.MustCompile(`(?:filter|normalise)<<<.*>>>\((([\w.]+), [\w.]+)`), replacement: "$2, $2", host: true, warning: report.Undefined},
	{name: "float guard", pattern: regexp.MustCompile(`( \+ 1e-\d+f)`), warning: report.NaN},
	{name: "float guard", pattern: regexp.MustCompile(`(?s)expf\([^()]*( - \w+(\).*?expf\([^()]*) - \w+)\)`), replacement: "$2", warning: report.NaN},
}

// mutant is a correct program with one mistake.
type mutant struct {
	operator
	// id names it by what stays the same when other lines change.
	id     string
	source string
}

var deviceFunction = regexp.MustCompile(`__global__|__aicore__`)

// deviceCode marks the bytes in the bodies of kernels and device functions.
func deviceCode(source string) []bool {
	inside := make([]bool, len(source))
	for _, match := range deviceFunction.FindAllStringIndex(source, -1) {
		for i, depth := match[1]+strings.IndexByte(source[match[1]:], '{'), 0; !inComment(source, match[0]); i++ {
			inside[i] = true
			if depth += strings.Count(source[i:i+1], "{") - strings.Count(source[i:i+1], "}"); depth == 0 {
				break
			}
		}
	}
	return inside
}

func lineStart(source string, at int) int { return strings.LastIndexByte(source[:at], '\n') + 1 }

func inComment(source string, at int) bool {
	return strings.Contains(source[lineStart(source, at):at], "//")
}

func mutate(name, source string) (mutants []mutant) {
	onDevice, seen := deviceCode(source), map[string]int{}
	for _, op := range operators {
		for _, match := range op.pattern.FindAllStringSubmatchIndex(source, -1) {
			start, end := match[2], match[3]
			if onDevice[start] == op.host || inComment(source, start) {
				continue
			}
			rest, _, _ := strings.Cut(source[end:], "\n")
			rest, _, _ = strings.Cut(rest, "//")
			id := fmt.Sprintf("%s: %s", name, strings.TrimSpace(source[lineStart(source, start):start]+"«"+source[start:end]+"»"+rest))
			id = strings.Join(strings.Fields(id), " ")
			if seen[id]++; seen[id] > 1 {
				id += fmt.Sprintf(" #%d", seen[id])
			}
			mutants = append(mutants, mutant{op, id, source[:start] + string(op.pattern.ExpandString(nil, op.replacement, source, match)) + source[end:]})
		}
	}
	return mutants
}
