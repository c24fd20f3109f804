package command

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/e2e/e2etest"
	"github.com/simtbox/simtbox/internal/report"
)

func TestExitStatuses(t *testing.T) {
	for name, test := range map[string]struct {
		source, flags string
		exit          int
		status        report.Status
		exitCode      string
		line          int
	}{
		"ok":                {program("", launchWarp), "", 0, report.StatusOK, "0", 0},
		"return":            {program("", "return 3;"), "", 3, report.StatusFailed, "3", 0},
		"exit":              {program("", "exit(7);"), "", 7, report.StatusFailed, "7", 0},
		"return -1":         {program("", "return -1;"), "", 255, report.StatusFailed, "255", 0},
		"compile error":     {program("undeclared();", ""), "", 120, report.StatusCompileError, "null", kernelLine},
		"fault, then 0":     {program("data[1] = 1 / data[0];", launchWarp), "", 121, report.StatusFault, "0", kernelLine},
		"wild pointer":      {program("*(volatile int*)16 = 1;", launchWarp), "", 121, report.StatusFault, "0", kernelLine},
		"endless kernel":    {program("for (;;) {}", launchWarp), "--timeout 3s", 124, report.StatusLimit, "null", kernelLine},
		"endless host":      {program("", "for (;;) {}"), "--timeout 3", 124, report.StatusLimit, "null", hostLine},
		"large grid":        {program("", "k<<<70000, 1, 0, nullptr>>>(data);"), "", 121, report.StatusFault, "0", hostLine},
		"large grid lifted": {program("", "k<<<70000, 1, 0, nullptr>>>(data);"), "--max-blocks 70000", 0, report.StatusOK, "0", 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result, r := e2etest.Report(t, folderWith(t, test.source), "run", strings.Fields(test.flags+" main.asc")...)
			exitCode, _ := json.Marshal(r.ExitCode)
			if result.Status != test.exit || r.Status != test.status || string(exitCode) != test.exitCode {
				t.Errorf("status %s, exit code %s, %v", r.Status, exitCode, result)
			}
			if test.line > 0 && !strings.HasPrefix(result.Stderr, fmt.Sprintf("main.asc:%d:", test.line)) {
				t.Errorf("want a finding at line %d, got %v", test.line, result)
			}
		})
	}
}

func TestStreamsAndArgumentsPassThrough(t *testing.T) {
	dir := folderWith(t, program("", `for (int i = 1; i < argc; ++i) fprintf(stderr, "[%s]", argv[i]);
		for (int c; (c = getchar()) != EOF;) putchar(c);`))
	const input = "bytes \xff\x00\x1b[1m\r\nand no line end"
	command := e2etest.Command(t, dir, e2etest.Binary(t), "run", "main.asc", "--report", "r.json", "--", "--seed", "", "两 个", "--")
	command.Stdin = strings.NewReader(input)
	if result := e2etest.Finish(t, command); result != (e2etest.Result{Stdout: input, Stderr: "[--seed][][两 个][--]"}) {
		t.Errorf("got %q", result)
	}
	if text := e2etest.Read(t, dir, "r.json"); !strings.Contains(text, "\"stdout\": \"bytes \ufffd\\u0000") {
		t.Errorf("the report is %s", text)
	}
}

func TestSeveralFilesWithIncludesAndDefines(t *testing.T) {
	dir := e2etest.Folder(t, map[string]string{
		"main.asc":       "#include <size.h>\nint twice(int);\n" + program(`printf("%d %s\n", SIZE + N, PAIR);`, "k<<<1, twice(1) - 1, 0, nullptr>>>(data);"),
		"lib/twice.cpp":  "int twice(int n) { return 2 * n; }",
		"include/size.h": "#define SIZE 40",
	})
	if result := expect(t, dir, `run -Iinclude -DN=2 -D PAIR="a,b" main.asc lib/twice.cpp`, 0); result.Stdout != "42 a,b\n" || result.Stderr != "" {
		t.Error(result)
	}
}

func TestProgramSeesOnlyItsFolder(t *testing.T) {
	dir := e2etest.Folder(t, map[string]string{
		"main.asc":    program("", `for (int i = 1; i < argc; ++i) putchar(fopen(argv[i], "r") ? 'y' : 'n');`),
		"data/in.txt": "", "beside.txt": "",
	})
	if result := expect(t, dir, "run --dir data main.asc -- in.txt ../beside.txt "+dir+"/beside.txt", 0); result.Stdout != "ynn" {
		t.Error(result)
	}
}

func TestReportHasTheDocumentedFields(t *testing.T) {
	dir := folderWith(t, program("data[0] = threadIdx.x;", launchWarp))
	expect(t, dir, "check --report r.json main.asc", 121)
	var whole map[string]any
	if err := json.Unmarshal([]byte(e2etest.Read(t, dir, "r.json")), &whole); err != nil {
		t.Fatal(err)
	}
	first := func(object map[string]any, list string) map[string]any {
		return object[list].([]any)[0].(map[string]any)
	}
	for fields, object := range map[string]map[string]any{
		"version status exit_code stdout stderr findings launches":               whole,
		"kind severity message count file line column kernel block thread notes": first(whole, "findings"),
		"message file line": first(first(whole, "findings"), "notes"),
		"kernel grid block dyn_ubuf_size ms counters lines": first(whole, "launches"),
	} {
		for field := range strings.FieldsSeq(fields) {
			if object[field] == nil {
				t.Errorf("%s is missing among %v", field, slices.Sorted(maps.Keys(object)))
			}
		}
	}
}

func TestInterruptNamesTheLine(t *testing.T) {
	for name, test := range map[string]struct{ source, place string }{
		"kernel": {program("for (;;) {}", launchWarp+` puts("go"); fflush(stdout);`), "main.asc:"},
		"host":   {program("", `puts("go"); fflush(stdout); for (;;) {}`), fmt.Sprintf("main.asc:%d:", hostLine)},
		"input":  {program("", `puts("go"); fflush(stdout); getchar();`), ""},
	} {
		t.Run(name, func(t *testing.T) {
			dir := folderWith(t, test.source)
			command := e2etest.Command(t, dir, e2etest.Binary(t), "run", "--report", "r.json", "main.asc")
			var stderr bytes.Buffer
			command.Stderr = &stderr
			_, _ = command.StdinPipe()
			stdout, _ := command.StdoutPipe()
			if err := command.Start(); err != nil {
				t.Fatal(err)
			}
			if line, err := bufio.NewReader(stdout).ReadString('\n'); line != "go\n" {
				t.Fatalf("got %q, %v", line, err)
			}
			_ = command.Process.Signal(os.Interrupt)
			_, _ = io.Copy(io.Discard, stdout)
			_ = command.Wait()
			if status := command.ProcessState.ExitCode(); status != 130 || !strings.HasPrefix(stderr.String(), test.place) {
				t.Errorf("exit status %d: %s", status, &stderr)
			}
			if text := e2etest.Read(t, dir, "r.json"); !strings.Contains(text, `"status": "cancelled"`) {
				t.Errorf("the report is %s", text)
			}
		})
	}
}

func TestProgressLineShowsOnlyOnATerminal(t *testing.T) {
	dir := folderWith(t, program("for (;;) {}", launchWarp))
	const onTerminal = "import pty, sys; pty.spawn(sys.argv[1:])"
	command := e2etest.Command(t, dir, "python3", "-c", onTerminal, e2etest.Binary(t), "run", "--timeout", "5s", "main.asc")
	command.Env = append(os.Environ(), "TERM=xterm", "NO_COLOR=")
	screen := e2etest.Finish(t, command).Stdout
	_, afterProgress, _ := strings.Cut(screen[max(0, strings.LastIndex(screen, "0/1 blocks")):], "\r\x1b[K")
	if !strings.Contains(screen, "0/1 blocks") || !strings.HasPrefix(afterProgress, "\x1b[1mmain.asc:4:") {
		t.Errorf("the terminal got %q", screen)
	}
	if result := expect(t, dir, "run --timeout 2s main.asc", 124); strings.ContainsAny(result.Stderr, "\r\x1b") {
		t.Errorf("a pipe got %q", result.Stderr)
	}
}
