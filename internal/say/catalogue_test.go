package say

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"go/ast"
	"go/constant"
	"go/types"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

var update = flag.Bool("update", false, "give zh.json an empty entry for each new phrase, and drop those that are unused")

const module = "github.com/simtbox/simtbox"

func TestCatalogue(t *testing.T) {
	used := phrasesInGo(t)
	maps.Copy(used, phrasesInHeaders(t))
	entries := maps.Clone(catalogue())
	if *update {
		maps.DeleteFunc(entries, func(english, _ string) bool { return used[english] == "" })
		for english := range used {
			if needsTranslation(english) {
				entries[english] += ""
			}
		}
		writeCatalogue(t, entries)
	}
	for english, place := range used {
		if entries[english] == "" && needsTranslation(english) {
			t.Errorf("%s: zh.json has no translation of %q", place, english)
		}
	}
	for english, chinese := range entries {
		switch want, got := arguments(english), arguments(chinese); {
		case used[english] == "":
			t.Errorf("zh.json translates %q, which nothing says", english)
		case chinese != "" && !maps.Equal(want, got):
			t.Errorf("%q has the arguments %v, but %q has %v", english, want, chinese, got)
		}
	}
}

func writeCatalogue(t *testing.T, entries map[string]string) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(entries); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile("zh.json", out.Bytes(), 0o644); err != nil {
		t.Fatal(err)
	}
}

// arguments gives the verb of each argument.
func arguments(format string) map[int]string {
	verbs := map[int]string{}
	for _, p := range pieces(format) {
		if p.arg >= 0 {
			verbs[p.arg] = p.text
		}
	}
	return verbs
}

// phrasesInGo gives a place for each key that the product uses, and reports what would get round the catalogue.
func phrasesInGo(t *testing.T) map[string]string {
	config := &packages.Config{Mode: packages.NeedName | packages.NeedSyntax | packages.NeedTypes | packages.NeedTypesInfo}
	loaded, err := packages.Load(config, module, module+"/cmd/...", module+"/hostabi", module+"/internal/...", module+"/wasmrt/...")
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatal("the packages do not load: ", err)
	}
	used := map[string]string{}
	for _, p := range loaded {
		for _, file := range p.Syntax {
			for node := range ast.Preorder(file) {
				place := p.Fset.Position(node.Pos()).String
				if e, ok := node.(ast.Expr); ok {
					if key, ok := keyOf(p.TypesInfo.Types[e]); ok {
						used[key] = place()
					}
				}
				if problem := misuse(p.TypesInfo, node); problem != "" && p.Name != "say" {
					t.Errorf("%s: %s", place(), problem)
				}
			}
		}
	}
	return used
}

func isOurs(t types.Type, names ...string) bool {
	named, ok := t.(*types.Named)
	return ok && named.Obj().Pkg() != nil && named.Obj().Pkg().Name() == "say" && slices.Contains(names, named.Obj().Name())
}

func keyOf(e types.TypeAndValue) (key string, ok bool) {
	if e.Value == nil || !isOurs(e.Type, "Phrase", "Error", "Noun") {
		return "", false
	}
	if key = constant.StringVal(e.Value); key != "" && isOurs(e.Type, "Noun") {
		key = "%d " + key
	}
	return key, true
}

func misuse(info *types.Info, node ast.Node) string {
	switch node := node.(type) {
	case *ast.AssignStmt:
		for _, target := range node.Lhs {
			if field, ok := target.(*ast.SelectorExpr); ok && field.Sel.Name == "Message" && info.ObjectOf(field.Sel).Pkg().Name() == "say" {
				return "this changes the English alone; set the whole Text"
			}
		}
	case *ast.BinaryExpr:
		if e := info.Types[node]; e.Value == nil && isOurs(e.Type, "Phrase", "Noun") {
			return "this makes a phrase at run time; nest one in another with %s"
		}
	case *ast.CallExpr:
		if e := info.Types[node]; info.Types[node.Fun].IsType() && e.Value == nil && isOurs(e.Type, "Phrase", "Error", "Noun") {
			return "this makes a phrase of a variable"
		}
		return wrongArguments(info, node)
	}
	return ""
}

// wrongArguments stands in for go vet, which checks only formats of type string.
func wrongArguments(info *types.Info, call *ast.CallExpr) string {
	signature, ok := info.TypeOf(call.Fun).(*types.Signature)
	if !ok || !signature.Variadic() || signature.Params().Len() < 2 || call.Ellipsis.IsValid() {
		return ""
	}
	at := signature.Params().Len() - 2
	if !isOurs(signature.Params().At(at).Type(), "Phrase") || at >= len(call.Args) {
		return ""
	}
	format, known := keyOf(info.Types[call.Args[at]])
	verbs, args := arguments(format), call.Args[at+1:]
	if known && len(verbs) != len(args) {
		return fmt.Sprintf("%q gets %d arguments", format, len(args))
	}
	for i, arg := range args {
		e := info.Types[arg]
		basic, _ := e.Type.Underlying().(*types.Basic)
		isNumber := basic != nil && basic.Info()&types.IsNumeric != 0
		switch {
		case strings.HasSuffix(verbs[i], "d") && !isNumber, verbs[i] == "%s" && isNumber && types.NewMethodSet(e.Type).Len() == 0:
			return fmt.Sprintf("%s in %q gets a %s", verbs[i], format, e.Type)
		case e.Value != nil && e.Type == types.Typ[types.String] && strings.Contains(constant.StringVal(e.Value), " "):
			return fmt.Sprintf("%s would stay English; make it a Phrase", e.Value)
		}
	}
	return ""
}
