package report

import (
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"unicode/utf16"
)

// object is a JSON object; SARIF nests too deeply for structs to read well.
type object = map[string]any

// SARIF gives the findings as a SARIF 2.1.0 log, to be written as JSON. Files
// under the folder root get relative names, which code review tools need.
func (r *Report) SARIF(toolVersion, root string) any {
	var kinds []Kind
	rules, results := []object{}, []object{}
	for _, finding := range r.Findings {
		if !slices.Contains(kinds, finding.Kind) {
			kinds = append(kinds, finding.Kind)
			rules = append(rules, object{"id": finding.Kind, "shortDescription": sarifText(finding.Kind.Summary())})
		}
		result := sarifResult(finding, root)
		result["ruleIndex"] = slices.Index(kinds, finding.Kind)
		results = append(results, result)
	}
	invocation := object{"executionSuccessful": r.Status != StatusCancelled}
	if r.Omitted > 0 {
		text := fmt.Sprintf("Only the first %d findings are listed, of %d.", len(r.Findings), len(r.Findings)+r.Omitted)
		invocation["toolExecutionNotifications"] = []object{{"level": Warning, "message": sarifText(text)}}
	}
	return object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool": object{"driver": object{
				"name": "simtbox", "version": toolVersion,
				"informationUri": "https://github.com/simtbox/simtbox", "rules": rules,
			}},
			"columnKind":  "utf16CodeUnits",
			"invocations": []object{invocation},
			"results":     results,
		}},
	}
}

func sarifText(text string) object { return object{"text": text} }

func sarifResult(f Finding, root string) object {
	result := object{
		"ruleId": f.Kind, "level": f.Severity, "message": sarifText(f.Message), "occurrenceCount": f.Count,
		"locations": []object{sarifLocation(f.Location, f.Source, root)},
	}
	var related, frames []object
	for i, note := range f.Notes {
		location := sarifLocation(note.Location, note.Source, root)
		location["id"], location["message"] = i, sarifText(note.Message)
		related = append(related, location)
	}
	if related != nil {
		result["relatedLocations"] = related
	}
	for _, frame := range f.Stack {
		frame.Column = 0 // it cannot be converted without the line's text
		frames = append(frames, object{"location": sarifLocation(frame, "", root)})
	}
	if len(frames) > 1 {
		result["stacks"] = []object{{"frames": frames}}
	}
	return result
}

func sarifLocation(at Location, source, root string) object {
	location := object{}
	if at.Function != "" {
		location["logicalLocations"] = []object{{"name": at.Function, "kind": "function"}}
	}
	if at.File == "" {
		return location
	}
	physical := object{"artifactLocation": object{"uri": fileURI(at.File, root)}}
	location["physicalLocation"] = physical
	if at.Line < 1 {
		return location
	}
	region := object{"startLine": at.Line}
	physical["region"] = region
	if at.Column > 0 && at.Column <= len(source)+1 {
		region["startColumn"] = 1 + len(utf16.Encode([]rune(source[:at.Column-1])))
	}
	if source != "" {
		physical["contextRegion"] = object{"startLine": at.Line, "snippet": sarifText(source)}
	}
	return location
}

func fileURI(file, root string) string {
	uri := url.URL{Path: filepath.Clean(file)}
	if relative, err := filepath.Rel(root, file); err == nil && filepath.IsLocal(relative) {
		uri.Path = relative
	} else if filepath.IsAbs(file) {
		uri.Scheme = "file"
	}
	return uri.String()
}
