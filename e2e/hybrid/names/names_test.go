// Package names_test keeps the table of names that the playground's editor completes true to the headers.
package names_test

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/e2e/e2etest"
	"github.com/simtbox/simtbox/internal/toolchain"
)

var update = flag.Bool("update", false, "write the table again")

const (
	table = "testdata/names.tsv"
	// mostOverloads are listed for a name, and an ellipsis stands for the rest.
	mostOverloads = 4
)

var (
	namespaces = []string{"AscendC", "AscendC::Reg", "AscendC::Simt"}
	classes    = []string{"GlobalTensor<T>", "LocalTensor<T>", "LocalMemAllocator<M>", "TBuf<P>", "TBufPool<P>", "TPipe", "TQueBind<P, P, 1>"}

	// Of the global names, the others are the C library's.
	ofHybridKernels = regexp.MustCompile(`^(asc_|vector_|PIPE_(ALL|S|V|MTE[23])$|EVENT_ID\d|GM_ADDR|KERNEL_T|GET_TILING|REGISTER_TILING|TILING_KEY_IS|AscendC$|block_(idx|num)$)`)
	completion      = regexp.MustCompile(`(?m)^COMPLETION: ([a-zA-Z]\w*)(?: \(InBase\))? : (.*)$`)
	// What needs a cube core takes any arguments, or reads none, and is only declared to be refused.
	unwanted    = regexp.MustCompile(`\boperator\b|::$|::unread|const Arguments &\.\.\.`)
	enumeration = regexp.MustCompile(`enum class (\w+)[^{;]*\{([^}]*)\}`)
	enumerator  = regexp.MustCompile(`(?:^|,)\s*([A-Z]\w*)`)
	markup      = strings.NewReplacer("[# const#]", " const", "[#", "", "#]", " ", "<#", "", "#>", "", "{#", "", "#}", "", "::__simtbox::", "", "__simtbox::", "", "AscendC::", "")
	constraint  = regexp.MustCompile(`^\[#[^#]*\bwhen<[^#]*#\]`)
	baseClass   = regexp.MustCompile(`\[#[^#]*::#\]`)
)

// headers asks clang about them.
type headers struct {
	t     *testing.T
	flags []string
}

func (h headers) ask(source string, flags ...string) string {
	command := exec.CommandContext(h.t.Context(), e2etest.Clang(h.t), slices.Concat(h.flags, flags, []string{"a.asc"})...)
	command.Dir = e2etest.Folder(h.t, map[string]string{"a.asc": "#include \"kernel_operator.h\"\n" + source})
	return e2etest.MustSucceed(h.t, command)
}

// complete gives the declarations of each name that may follow some code.
func (h headers) complete(code string) map[string][]string {
	line := "template <class T, AscendC::TPosition P, AscendC::Hardware M> __aicore__ void f() { " + code
	answer := h.ask(line+"\n}", "-fsyntax-only", "-Xclang", "-code-completion-macros", "-Xclang", fmt.Sprint("-code-completion-at=a.asc:2:", len(line)+1))
	found := map[string][]string{}
	for _, match := range completion.FindAllStringSubmatch(answer, -1) {
		name, declaration := match[1], constraint.ReplaceAllString(baseClass.ReplaceAllString(match[2], ""), "[#void#]")
		if name != "Pattern" && !unwanted.MatchString(declaration) && !slices.Contains(found[name], declaration) {
			found[name] = append(found[name], declaration)
		}
	}
	return found
}

// rows has a name's scope, itself, its kind and its declarations.
func rows(scope string, names map[string][]string) (all []string) {
	for name, declarations := range names {
		// clang's order of overloads varies. The shortest is mostly the usual one.
		slices.SortFunc(declarations, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
		kind := "type"
		if typed := strings.HasPrefix(declarations[0], "[#"); typed && strings.Contains(declarations[0], "(") {
			kind = "function"
		} else if typed {
			kind = "variable"
		}
		if len(declarations) > mostOverloads {
			declarations = append(declarations[:mostOverloads], "…")
		}
		all = append(all, strings.Join([]string{scope, name, kind, markup.Replace(strings.Join(declarations, "\t"))}, "\t"))
	}
	return all
}

func TestTableHasTheNamesOfTheHeaders(t *testing.T) {
	tools, err := toolchain.New(toolchain.Config{})
	if err != nil {
		t.Fatal(err)
	}
	h := headers{t: t}
	if h.flags, err = tools.EditorFlags(t.Context()); err != nil {
		t.Fatal(err)
	}
	global := h.complete("")
	maps.DeleteFunc(global, func(name string, _ []string) bool { return !ofHybridKernels.MatchString(name) })
	all, types := rows("", global), map[string]bool{}
	for _, namespace := range namespaces {
		names := h.complete(namespace + "::")
		all = append(all, rows(namespace[strings.LastIndex(namespace, ":")+1:], names)...)
		for name := range names {
			types[name] = true
		}
	}
	for _, class := range classes {
		name, _, _ := strings.Cut(class, "<")
		members := h.complete("AscendC::" + class + " x; x.")
		all = append(all, slices.DeleteFunc(rows(name, members), func(row string) bool { return !strings.Contains(row, "\tfunction\t") })...)
	}
	for _, enum := range enumeration.FindAllStringSubmatch(h.ask("", "-E", "-P"), -1) {
		for _, value := range enumerator.FindAllStringSubmatch(enum[2], -1) {
			if types[enum[1]] {
				all = append(all, fmt.Sprintf("%[1]s\t%[2]s\tvariable\t%[1]s::%[2]s", enum[1], value[1]))
			}
		}
	}
	slices.Sort(all)
	text := strings.Join(slices.Compact(all), "\n") + "\n"

	if *update {
		if err := os.WriteFile(table, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if e2etest.Read(t, table) != text {
		t.Errorf("%s is stale: run `go test ./e2e/hybrid/names -update`, and then `make static`", table)
	}
}
