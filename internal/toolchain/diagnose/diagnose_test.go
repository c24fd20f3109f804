package diagnose

import (
	"io/fs"
	"testing"

	"github.com/simtbox/simtbox/internal/debuginfo"
	"github.com/simtbox/simtbox/internal/toolchain/source"
)

func FuzzExplain(f *testing.F) {
	f.Add("f:1:3: error: use of undeclared identifier 'atomicAdd'\n/usr/include/x.h:2:1: note: candidate function", "x；atomicAdd(1L);")
	f.Add("/usr/include/x.h:9:9: error: no matching function for call to 'g'\nf:1:99: note: call to __host__ function from __global__ function", "")
	f.Add("wasm-ld: error: 7.o: undefined symbol: g<int>(int)\nwasm-ld: error: duplicate symbol: g", "g g")
	f.Fuzz(func(t *testing.T, output, text string) {
		files := source.NewSet(func(name string) ([]byte, error) {
			return []byte(text), map[bool]error{false: fs.ErrNotExist}[name == "f"]
		}, nil, nil)
		if _, err := files.Add("f"); err != nil {
			t.Fatal(err)
		}
		files.Respell()
		program := Program{Files: files}
		for _, finding := range append(program.Explain(Parse(output)), program.Link(output, []string{"f"})...) {
			if finding.File != "" && !debuginfo.IsUserFile(finding.File) {
				t.Errorf("a finding stands in %s", finding.File)
			}
		}
	})
}
