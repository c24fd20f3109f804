package api_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"
)

func changed(request object, name string, value any) object {
	request = maps.Clone(request)
	request[name] = value
	return request
}

func TestWrongRequestsNameTheirField(t *testing.T) {
	c := serve(t)
	module := assemble(t, plainModule)
	run, launch := object{"files": source("int main() {}")}, fill(c.upload(), 0)
	named := func(names ...string) object {
		files := source("")
		for _, name := range names {
			files[name] = ""
		}
		return changed(run, "files", files)
	}
	buffer := func(buffer object) object { return changed(launch, "args", []any{buffer, 0}) }
	for _, wrong := range []struct {
		path  string
		body  any
		field string
	}{
		{"runs", "", "body"},
		{"runs", `{"files":`, "body"},
		{"runs", `[]`, "body"},
		{"runs", `null`, "body"},
		{"runs", `{"files": {"a.asc": ""}, "seed": 1, "seed": 2}`, "body"},
		{"runs", `{"files": {"a.asc": "int main() {}", "a.asc": ""}}`, "files"},
		{"runs", `{"files": {"a.asc": ""}, "defines": {"N": 1, "N": 2}}`, "defines"},
		{"runs", `{"files": {"a.asc": ""}, "seed": 4.0000000000000001}`, "seed"},
		{"runs", object{}, "files"},
		{"runs", changed(run, "files", []string{"a"}), "files"},
		{"runs", changed(run, "files", object{"a.h": ""}), "files"},
		{"runs", named("../a.h"), "files"},
		{"runs", named("a/../../a.h"), "files"},
		{"runs", named("/a.h"), "files"},
		{"runs", named(""), "files"},
		{"runs", named(`a\b.h`), "files"},
		{"runs", named("a\n.h"), "files"},
		{"runs", named("-o.asc"), "files"},
		{"runs", named("@flags.asc"), "files"},
		{"runs", named("a", "a/b"), "files"},
		{"runs", named("./main.asc"), "files"},
		{"runs", named(strings.Repeat("a", 300)), "files"},
		{"runs", changed(run, "defines", object{"N -o": "1"}), "defines"},
		{"runs", changed(run, "defines", object{"N": "1\n#define M"}), "defines"},
		{"runs", changed(run, "defines", object{"N": []int{}}), "defines"},
		{"runs", changed(run, "inputs", object{"../x": ""}), "inputs"},
		{"runs", changed(run, "inputs", object{"x": "!"}), `inputs["x"]`},
		{"runs", changed(run, "mode", "fast"), "mode"},
		{"runs", changed(run, "seed", -1), "seed"},
		{"runs", changed(run, "timeout_ms", 1.5), "timeout_ms"},
		{"runs", changed(run, "args", []int{1}), "args"},
		{"runs", changed(run, "args", make([]string, 100_000)), "args"},
		{"runs", changed(run, "stdin", 1), "stdin"},
		{"runs", changed(run, "host", "native"), "host"},
		{"runs", changed(run, "flags", []string{"-O0"}), "flags"},
		{"runs?wait=perhaps", run, "wait"},
		{"launches", changed(launch, "files", source("")), "module"},
		{"launches", changed(launch, "module", nil), "module"},
		{"launches", changed(launch, "defines", object{"N": 1}), "defines"},
		{"launches", changed(launch, "kernel", nil), "kernel"},
		{"launches", changed(launch, "kernel", "empty"), "kernel"},
		{"launches", changed(launch, "grid", nil), "grid"},
		{"launches", changed(launch, "grid", []int{1, 1, 1, 1}), "grid"},
		{"launches", changed(launch, "block", -1), "block"},
		{"launches", changed(launch, "block", 1<<32+1), "block"},
		{"launches", changed(launch, "args", []any{1}), "args"},
		{"launches", buffer(object{"dtype": "float128", "length": 1}), "args[0].dtype"},
		{"launches", buffer(object{"dtype": "int8", "values": []int{1, 200}}), "args[0].values[1]"},
		{"launches", changed(launch, "args", json.RawMessage(`[{"dtype": "int8", "values": [1], "values": [2]}, 0]`)), "args[0]"},
		{"modules", []byte{}, "module"},
		{"modules", []byte("not a module"), "module"},
		{"modules", module[:len(module)-3], "module"},
		{"modules", string(module), "Content-Type"},
		{"modules", assemble(t, `(module (import "env" "system" (func)) (memory 1) (func (export "k")))`), "module"},
		{"shares", object{"title": "no files"}, "files"},
	} {
		if a := c.post(wrong.path, wrong.body); a.code != http.StatusBadRequest || a.Field != wrong.field || !strings.HasPrefix(a.Detail, wrong.field+": ") {
			t.Errorf("%s with %.200q: want a 400 for %s, got %v", wrong.path, fmt.Sprint(wrong.body), wrong.field, a)
		}
	}
}

func TestUnknownThingsAreNotFound(t *testing.T) {
	c := serve(t)
	for _, id := range []string{strings.Repeat("a", 26), "*", "a.b", "%3E"} {
		for _, a := range []answer{
			c.get("runs/" + id), c.cancel(id), c.get("runs/" + id + "/events"), c.get("runs/" + id + "/trace"),
			c.post("runs/"+id+"/replay", object{}), c.get("modules/" + id + "/listing"), c.get("shares/" + id),
			c.post("launches", fill(id, 0)), c.get("nothing/" + id),
		} {
			if a.code != http.StatusNotFound || a.header.Get("Content-Type") != "application/problem+json" {
				t.Errorf("with the id %s: %v", id, a)
			}
		}
	}
}

func TestRefusalsNameTheirLimit(t *testing.T) {
	c := serve(t, "--max-request", "16MiB")
	many := object{}
	for i := range 65 {
		many[fmt.Sprint(i, ".asc")] = ""
	}
	for flag, a := range map[string]answer{
		"--max-files":   c.post("runs", object{"files": many}),
		"--max-source":  c.post("modules", object{"files": source(strings.Repeat(" ", 1<<20+1))}),
		"--max-module":  c.post("modules", make([]byte, 8<<20+1)),
		"--max-request": c.post("runs", object{"files": source(""), "stdin": strings.Repeat("x", 16<<20)}),
		"--max-share":   c.post("shares", object{"files": source(""), "notes": strings.Repeat("x", 4<<20)}),
	} {
		if a.code != http.StatusRequestEntityTooLarge || a.Limit != flag || !strings.Contains(a.Detail, flag) {
			t.Errorf("want a 413 for %s, got %v", flag, a)
		}
	}
	if info := c.get("info"); !strings.Contains(string(info.body), `"max-request":16777216`) {
		t.Errorf("the limit is not in %v", info)
	}
}
