package command

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/e2e/e2etest"
)

func TestWrongUsageNamesTheCause(t *testing.T) {
	source := program("", "")
	dir := e2etest.Folder(t, map[string]string{"main.asc": source, "other.asc": source})
	for line, want := range map[string]string{
		"chek main.asc":                       "Did you mean this?",
		"main.asc":                            "simtbox run main.asc",
		"run":                                 "run needs a source file",
		"run -- main.asc":                     "run needs a source file",
		"run none.asc":                        "none.asc",
		"run main.asc 42":                     "arguments for the program go after --",
		"run --fast main.asc":                 "unknown flag: --fast",
		"run --cores 0 main.asc":              "from 1 to",
		"run --seed -1 main.asc":              "--seed",
		"run --seeds 1 main.asc":              "from 2 to",
		"run --timeout soon main.asc":         "such as 500ms",
		"run --host remote main.asc":          "want one of sandbox, native",
		"run --dir none main.asc":             `there is no folder "none"`,
		"run --report none/r.json main.asc":   "cannot write none/r.json",
		"run --report . main.asc":             "it is a folder",
		"run --report other.asc main.asc":     "would overwrite the source file other.asc",
		"run --report r --sarif ./r main.asc": "named for two outputs",
		"run --budget atomics=1 main.asc":     "unknown flag: --budget",
		"profile --budget speed=1 main.asc":   "speed",
		"build main.asc":                      "-o",
		"build main.asc -o main.asc":          "would overwrite",
		"version 2":                           "takes no arguments",
	} {
		if result := expect(t, dir, line, 125, want); result.Stdout != "" {
			t.Errorf("simtbox %s wrote to standard output: %v", line, result)
		}
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 2 || e2etest.Read(t, dir, "other.asc") != source {
		t.Errorf("the folder has changed: %v", entries)
	}
}

func TestEveryCommandHasExamples(t *testing.T) {
	for command := range strings.FieldsSeq("run check profile replay build launch cc serve worker doctor version") {
		if result := expect(t, "", command+" --help", 0); !strings.Contains(result.Stdout, "Examples:") {
			t.Errorf("simtbox %s --help: %v", command, result)
		}
	}
}

func TestCompletion(t *testing.T) {
	for line, want := range map[string]string{
		"completion bash":              "complete -o default",
		"completion zsh":               "#compdef simtbox",
		"completion fish":              "complete -c simtbox",
		"__complete ch":                "check\t",
		"__complete run --host=":       "sandbox\nnative\n",
		"__complete launch --mode=":    "run\ncheck\nprofile\n",
		"__complete profile --budget=": "ubuf_passes=",
	} {
		if result := expect(t, "", line, 0); !strings.Contains(result.Stdout, want) {
			t.Errorf("simtbox %s lacks %q: %v", line, want, result)
		}
	}
}

func TestVersionAndDoctor(t *testing.T) {
	version := expect(t, "", "version", 0).Stdout
	if !regexp.MustCompile(`^simtbox \S+ \w+/\w+\n$`).MatchString(version) || expect(t, "", "--version", 0).Stdout != version {
		t.Errorf("the version is %q", version)
	}
	if result := expect(t, "", "doctor", 0); !strings.Contains(result.Stdout, e2etest.Clang(t)) {
		t.Errorf("doctor does not name clang: %v", result)
	}
}
