package diagnose

import (
	"fmt"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/simtbox/simtbox/internal/lazy"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

var (
	undefinedSymbol = lazy.Pattern("(?:(\\d+)\\.o: )?undefined (?:hidden )?(?:symbol: (.+)|reference to `(.+)')")
	duplicateSymbol = lazy.Pattern("duplicate symbol: (.+)|multiple definition of `([^']+)'|Linking globals named '(.+)': symbol multiply defined")
	// Other errors are the program's only if they are about its code, and not about a file of the system's.
	badCode  = lazy.Pattern(`^ld\.lld: error: (?:.*?(relocation .*)|.*/\d+\.o:\S* (.*)|(section .*))`)
	lastName = lazy.Pattern(`(\w+)(<.*>)?(\[.*\])?$`)
)

// Link explains what a linker printed. The object of sources[i] is named i.o.
func (p Program) Link(output string, sources []string) (findings []report.Finding) {
	for line := range strings.SplitSeq(output, "\n") {
		var file string
		if len(sources) > 0 {
			file = sources[0]
		}
		if match := undefinedSymbol().FindStringSubmatch(line); match != nil {
			var index int
			if _, err := fmt.Sscan(match[1], &index); err == nil && index < len(sources) {
				file = sources[index]
			}
			findings = append(findings, p.undefined(inAscendTerms(match[2]+match[3]), file, strings.HasPrefix(line, "wasm-ld")))
		} else if match := duplicateSymbol().FindStringSubmatch(line); match != nil {
			symbol := inAscendTerms(demangle.Filter(match[1] + match[2] + match[3]))
			findings = append(findings, failure(p.firstMention(bareName(symbol), file),
				say.F("'%s' is defined in more than one file; make it inline or static, or keep one definition", symbol)))
		} else if match := badCode().FindStringSubmatch(line); match != nil && len(findings) == 0 {
			message := say.F("the program cannot be linked: %s", inAscendTerms(match[1]+match[2]+match[3]))
			if strings.Contains(line, "out of range") {
				message = say.F("the program's global and static arrays are too large for this machine's code, which reaches 2 GiB; allocate them")
			}
			findings = append(findings, failure(report.Location{File: file}, message))
		}
	}
	return distinct(findings)
}

func (p Program) undefined(symbol, file string, onDevice bool) report.Finding {
	if symbol == "main" {
		return failure(report.Location{File: file, Line: 1},
			say.F("the program has no main function; a kernel can run without one, in simtbox launch or the playground's Launch pane"))
	}
	if onDevice {
		return failure(p.firstMention("__builtin_"+symbol, file),
			say.F("device code needs the C library's '%s' here, which the device lacks; call a function of the device library", symbol))
	}
	message := say.F("'%s' is not defined in any file of the program", symbol)
	if isLibrarys := !strings.Contains(symbol, "("); isLibrarys {
		message = message.Append("; if it belongs to a library, link that with simtbox cc")
	}
	return failure(p.firstMention(bareName(symbol), file), message)
}

// bareName strips a symbol of its parameters, template arguments and scopes.
func bareName(symbol string) string {
	name, _, _ := strings.Cut(strings.ReplaceAll(symbol, "(anonymous namespace)", ""), "(")
	if match := lastName().FindStringSubmatch(name); match != nil {
		return match[1]
	}
	return name
}
