package report

import (
	"fmt"
	"slices"
	"strings"
)

// object is a JSON object; SARIF nests too deeply for structs to read well.
type object = map[string]any

const home = "https://github.com/simtbox/simtbox"

// sarifRun is the log of one report in the making.
type sarifRun struct {
	files                         sarifFiles
	kinds                         []Kind
	rules, results, notifications []object
}

// SARIF gives the findings as a SARIF 2.1.0 log that GitHub accepts, to be
// written as JSON. Files are found from the folder dir, and read through read.
func (r *Report) SARIF(toolVersion, dir string, read func(file string) ([]byte, error)) any {
	run := sarifRun{files: sarifFiles{dir, NewSources(read)}, rules: []object{}, results: []object{}}
	for _, finding := range run.distinct(r.Findings) {
		run.add(finding)
	}
	if r.Omitted > 0 {
		text := fmt.Sprintf("Only the first %d findings are listed, of %d.", len(r.Findings), len(r.Findings)+r.Omitted)
		run.notifications = append(run.notifications, object{"level": Warning, "message": sarifText(text)})
	}
	invocation := object{"executionSuccessful": r.Status != StatusCancelled}
	if run.notifications != nil {
		invocation["toolExecutionNotifications"] = run.notifications
	}
	return object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":        object{"driver": object{"name": "simtbox", "version": toolVersion, "informationUri": home, "rules": run.rules}},
			"columnKind":  "utf16CodeUnits",
			"invocations": []object{invocation},
			"results":     run.results,
		}},
	}
}

func sarifText(text string) object { return object{"text": text} }

func (l Location) hasLine() bool { return l.File != "" && l.Line > 0 }

// distinct joins the findings that a reader could not tell apart: those with the same words on one line.
func (s *sarifRun) distinct(findings []Finding) (kept []Finding) {
	for _, f := range findings {
		if i := slices.IndexFunc(f.Notes, func(note Note) bool { return note.hasLine() }); i >= 0 && !f.hasLine() {
			f.Location, f.Source = f.Notes[i].Location, f.Notes[i].Source
		}
		i := slices.IndexFunc(kept, func(k Finding) bool {
			return k.Kind == f.Kind && k.Severity == f.Severity && k.Message == f.Message && k.Line == f.Line && s.files.uri(k.File) == s.files.uri(f.File)
		})
		if i < 0 {
			kept = append(kept, f)
			continue
		}
		kept[i].absorb(&f)
		kept[i].Notes = slices.Concat(kept[i].Notes, f.Notes)
	}
	return kept
}

func (s *sarifRun) rule(kind Kind) (index int) {
	if !slices.Contains(s.kinds, kind) {
		manual := home + "/blob/main/docs/findings.md"
		s.kinds = append(s.kinds, kind)
		s.rules = append(s.rules, object{
			"id": kind, "shortDescription": sarifText(kind.Summary()), "fullDescription": sarifText(kind.Summary() + "."),
			"help": sarifText(fmt.Sprintf("%s explains the kind %s.", manual, kind)), "helpUri": manual,
		})
	}
	return slices.Index(s.kinds, kind)
}

// add makes a notification of a finding without a line, since GitHub refuses a whole log for one such result.
func (s *sarifRun) add(f Finding) {
	entry := object{"level": f.Severity, "message": sarifText(sarifMessage(&f))}
	if f.Test != "" {
		entry["properties"] = object{"tests": f.Tests()}
	}
	if !f.hasLine() {
		entry["associatedRule"] = object{"id": f.Kind, "index": s.rule(f.Kind)}
		s.notifications = append(s.notifications, entry)
		return
	}
	entry["ruleId"], entry["ruleIndex"], entry["occurrenceCount"] = f.Kind, s.rule(f.Kind), f.Count
	entry["locations"] = []object{s.files.location(f.Location, f.Source)}
	entry["partialFingerprints"] = object{"primaryLocationLineHash": s.files.fingerprint(f.Location, f.Source)}
	var related, frames []object
	for i, note := range f.Notes {
		isSame := func(other Note) bool { return other.Message == note.Message && other.Place() == note.Place() }
		if note.hasLine() && !slices.ContainsFunc(f.Notes[:i], isSame) {
			location := s.files.location(note.Location, note.Source)
			location["id"], location["message"] = len(related), sarifText(note.Message)
			related = append(related, location)
		}
	}
	if related != nil {
		entry["relatedLocations"] = related
	}
	for _, frame := range f.Stack {
		if frame.hasLine() {
			frames = append(frames, object{"location": s.files.location(frame, "")})
		}
	}
	if len(frames) > 1 {
		entry["stacks"] = []object{{"frames": frames}}
	}
	s.results = append(s.results, entry)
}

// sarifMessage also has what no location can hold.
func sarifMessage(f *Finding) string {
	parts := []string{f.Message}
	if !f.hasLine() && f.Place() != "" {
		parts = append(parts, "at "+f.Place())
	}
	if f.Test != "" {
		parts = append(parts, "in test "+strings.Join(f.Tests(), ", "))
	}
	for _, note := range f.Notes {
		if !note.hasLine() && !slices.Contains(parts, note.Message) {
			parts = append(parts, note.Message)
		}
	}
	return strings.Join(parts, "\n")
}
