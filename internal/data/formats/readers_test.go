package formats

import (
	"archive/zip"
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/internal/data/dtypes"
)

func npzFile(tb testing.TB, names ...string) string {
	tb.Helper()
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for _, name := range names {
		member, err := archive.Create(name + ".npy")
		if err == nil {
			_, err = member.Write(npyFile("'<f8'", false, "1,", "\x00\x00\x00\x00\x00\x00\xf8\x3f"))
		}
		if err != nil {
			tb.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		tb.Fatal(err)
	}
	return file.String()
}

func TestEachEndingIsReadOrRefused(t *testing.T) {
	for _, c := range []struct{ ending, file, want string }{
		{".npz", npzFile(t, "x"), "1.5 [] (converted from float64)"},
		{".npz", npzFile(t, "y", "x"), `it holds 2 arrays, "x, y"`},
		{".npz", "1,2", "not an archive"},
		{".bin", npzFile(t, "x"), "it is an archive"},
		{".JSON", "\ufeff[[1, 2.5], [NaN, -Infinity]]\r\n", "1 2.5 NaN -Infinity [2 2]"},
		{".json", `["NaN", 3]`, "NaN 3 []"},
		{".json", "[[1, 2], [3]]", "item [1] has another shape"},
		{".json", "[1, [2]]", "item [1] has another shape"},
		{".json", "[1, null]", `item [1]: "null" is not a number`},
		{".json", `{"x": [1]}`, "not a list"},
		{".json", "[1]\n[2]\n", "not JSON"},
		{".json", "[]", "no numbers"},
		{".dat", "1.5 2\n3 4.5\n", "1.5 2 3 4.5 [2 2] (read as a table)"},
		{".dat", "\xff\xfe1\x00\n\x002\x00", "1 2 [] (read as a table)"},
		{".dat", "\x00\x00\xc8\x42\x00\x00\x48\x43", "100 200 [] (read as raw elements)"},
		{".dat", "nan\nnan\n", "NaN NaN [] (read as a table)"},
		{".dat", "", "no numbers"},
		{".dat", "1 2\n3 x\n", `read as a table: line 2, value 2: "x"`},
		{".txt", "1.000000000000000000e+00\n2.500000000000000000e+01\n", "1 25 []"},
		{".csv", "1,5\n2,25\n", "line 1 may be two values, or one with a decimal comma"},
		{".csv", "1,2\n3,07\n", "decimal comma"},
		{".csv", "1,2\n-0,7\n", "decimal comma"},
		{".csv", "0,3\n0,71\n", "decimal comma"},
		{".csv", "3,141593\n2,718282\n", "decimal comma"},
		{".csv", "1.0,5\n2,25\n", "1 5 2 25 [2 2] ()"},
		{".csv", "a,b\n1,5\n2,25\n", "1 5 2 25 [2 2]"},
		{".csv", "1,2\n3,4\n", "1 2 3 4 [2 2] (commas are taken to separate values)"},
	} {
		read, _ := ReaderOf(c.ending)
		array, err := read([]byte(c.file), asType(dtypes.Float32))
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%s %v (%s)", elements(array), array.Shape, array.Remark)
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s %q: got %s, want %s", c.ending, c.file, got, c.want)
		}
	}
}

func FuzzReaders(f *testing.F) {
	f.Add([]byte(npzFile(f, "x")))
	f.Add([]byte(`[[1, NaN], ["2", 3e1]]`))
	f.Add([]byte("1 2\n3 4\n"))
	f.Fuzz(func(t *testing.T, file []byte) {
		for _, read := range []Reader{readNPZ, readJSON, readDat} {
			array, err := read(file, asType(dtypes.Float32))
			if err != nil || array.Shape == nil {
				continue
			}
			count := 1
			for _, extent := range array.Shape {
				count *= extent
			}
			if count != array.Len() {
				t.Errorf("%d elements have the shape %v", array.Len(), array.Shape)
			}
		}
	})
}
