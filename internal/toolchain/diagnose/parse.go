// Package diagnose turns the messages of clang and the linkers into findings
// that stand in the user's files and speak of Ascend C.
package diagnose

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/simtbox/simtbox/internal/debuginfo"
	"github.com/simtbox/simtbox/internal/lazy"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

var diagnosticLine = lazy.Pattern(`^(?:(.+?):(\d+):(\d+): )?(fatal error|error|warning|note): (.*)$`)

// Parse reads what clang printed without carets. The findings are still in its words.
func Parse(output string) (findings []report.Finding) {
	for line := range strings.SplitSeq(output, "\n") {
		match := diagnosticLine().FindStringSubmatch(line)
		if match == nil || strings.HasPrefix(match[5], "too many errors emitted") {
			continue
		}
		var where report.Location
		if match[1] != "" {
			where.File = path.Clean(match[1])
			where.Line, _ = strconv.Atoi(match[2])
			where.Column, _ = strconv.Atoi(match[3])
		}
		switch last := len(findings) - 1; {
		case match[4] == "warning":
			findings = append(findings, report.Finding{Kind: report.CompileError, Severity: report.Warning, Text: say.English(match[5]), Location: where})
		case match[4] != "note":
			findings = append(findings, failure(where, say.English(match[5])))
		case last >= 0:
			findings[last].Notes = append(findings[last].Notes, report.Note{Text: say.English(match[5]), Location: where})
		}
	}
	return findings
}

func failure(where report.Location, message say.Text) report.Finding {
	return report.Finding{Kind: report.CompileError, Severity: report.Error, Text: message, Location: where}
}

var clash = lazy.Pattern(`is ambiguous|^redefinition|conflicting types|non-global function|cannot (be )?overload|` +
	`different language linkage|follows non-static|exception specification|^redeclaration|^typedef redefinition|` +
	`^must use '\w+' tag|^expected (identifier|unqualified-id|member name|'\)')`)

// ClashesWithLibrary reports whether an error may be due only to a precompiled
// header that the program did not ask for: a standard one, or with ownToo the device library.
func ClashesWithLibrary(findings []report.Finding, ownToo bool) bool {
	inLibrary := func(note report.Note) bool {
		return note.File != "" && !debuginfo.IsUserFile(note.File) && (ownToo || !strings.HasPrefix(note.File, debuginfo.HeaderDirectory))
	}
	return slices.ContainsFunc(findings, func(f report.Finding) bool {
		return f.Severity == report.Error && clash().MatchString(f.Message) && slices.ContainsFunc(f.Notes, inLibrary)
	})
}
