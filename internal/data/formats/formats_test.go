package formats

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/simtbox/simtbox/internal/data/dtypes"
)

func elements(a *Array) string {
	var texts []string
	for i := range a.Len() {
		texts = append(texts, a.Element(i))
	}
	return strings.Join(texts, " ")
}

func asType(dtype dtypes.DType) Want { return Want{Type: dtype, Room: 1 << 20} }

func TestCSVAsPeopleSaveIt(t *testing.T) {
	const want = "1.5 -2 3000.25 4"
	for name, file := range map[string]string{
		"plain":                "1.5,-2\n3000.25,4\n",
		"one row":              "1.5,-2,3000.25,4",
		"one column":           "x\n1.5\n-2\n3000.25\n4\n",
		"Excel":                "\ufeffa,b\r\n1.5,-2\r\n\"3,000.25\",4\r\n,\r\n",
		"classic Mac":          "1.5,-2\r3000.25,4\r",
		"German":               "Länge;Höhe\n1,5;-2\n3.000,25;4\n",
		"French":               "1,5;\u22122\n3\u202f000,25;4\n",
		"Swiss":                "1.5;-2\n3'000.25;4\n",
		"quoted commas":        "\"1,5\",-2\n\"3000,25\",4\n",
		"sep line":             "sep=;\n1.5;-2\n3000.25;4\n",
		"tabs":                 "a\tb\n1.5\t-2\n3000.25\t4\n",
		"numpy.savetxt":        "# a b\n1.5e+00 -2.0e+00\n3.00025e+03  4.0e+00\n",
		"title and gaps":       "Results of 2024,,\n,,\n,a,b\n,1.5, -2 ,\n\n,3000.25,+4,\n",
		"GBK heading":          "\xb3\xa4,\xbf\xed\n1.5,-2\n3000.25,4\n",
		"full-width":           "１．５，－２\n3000.25，4\n",
		"UTF-16":               "\xff\xfe" + strings.Join(strings.Split("1.5\t-2\r\n3000.25\t4\r\n", ""), "\x00") + "\x00",
		"accounting":           "1.50 ,(2.00)\n\"3,000.25 \",4.00 \n",
		"double spaced":        "Run 1\r\r\n1.5\r\r\n-2\r\r\n3000.25\r\r\n4\r\r\n",
		"comments":             "1.5\n# more\n-2\n3000.25\n4\n\n",
		"banner":               "#####\n# run 2\n#####\n#x,y\n1.5,-2\n3000.25,4\n",
		"column named #":       "#,y\n1.5,-2\n3000.25,4\n",
		"units":                "a,b\n-,%\n1.5,-2\n3000.25,4\n",
		"one unit":             "a,b\n,mm\n1.5,-2\n3000.25,4\n",
		"title alone":          "Results,\n,\n1.5,-2\n3000.25,4\n",
		"title in the margin":  "Results,,\n,1.5,-2\n,3000.25,4\n",
		"title of one column":  "Results\n\"\"\nx\n1.5\n-2\n3000.25\n4\n",
		"heading of two lines": "\"length\nin mm\"\n1.5\n-2\n3000.25\n4\n",
		"grouped column":       "1.5\n-2\n3\u00a0000.25\n4\n",
		"numbered titles":      "x1,x2\n1.5,-2\n3000.25,4\n",
	} {
		array, err := readCSV([]byte(file), asType(dtypes.Float32))
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := elements(array); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestUnclearCSVIsRefused(t *testing.T) {
	for file, want := range map[string]string{
		"":                           "no numbers",
		"a,b\n":                      "no numbers",
		"1,2\n3\n":                   "line 2 has 1 values, but line 1 has 2",
		"1,,3\n4,5,6\n":              "line 1: value 2 is empty",
		"x\n1\n\"\"\n3\n":            "line 3 is a row of missing values",
		"x\n\"\"\n3\n":               "line 2 is a row of missing values",
		"#N/A\n1\n":                  `line 1, value 1: "#N/A" is not a number`,
		"1O\n2\n":                    `line 1, value 1: "1O" is not a number`,
		"$1.50\n2\n":                 `line 1, value 1: "$1.50" is not a number`,
		"1\n2\ntotal\n":              `line 3, value 1: "total" is not a number`,
		"\"1,234\",5\n":              "decimal mark or a thousands mark",
		"1.234;5\n":                  "decimal mark or a thousands mark",
		"1.5;2,5\n":                  "different decimal marks",
		"1\n2\n\n4\n":                "line 3 is empty, so a value may be missing",
		"x\n\n2\n3\n":                "line 2 is empty",
		"about 1.5\n2\n":             "may be a heading or a value",
		"x\nabout 1\n2\n":            "may be a heading or a value",
		"a,b,c\n1,2,\n3,4,\n":        "line 1 names 3 columns, but line 2 has values for only 2",
		"x\n1,5\n2,25\n":             "a decimal comma",
		",a\n0,1.5\n1,2.5\n":         "row numbers",
		"a,b\n1,2\n,\n3,4\n":         "line 3 is a row of missing values",
		"a,b\n,\n3,4\n":              "line 2 is a row of missing values",
		"1\t2\n\t\n3\t4\n":           "line 2 is a row of missing values",
		"1;2\n\"\";\"\"\n3;4\n":      "line 2 is a row of missing values",
		",1\n,\n,3\n":                "line 2 is a row of missing values",
		"\"\"\n3\n":                  "line 1 is a row of missing values",
		"3\n\"\"\n":                  "line 2 is a row of missing values",
		"1\n\n2\n\n3\n":              "line 2 is empty",
		"a,b\n,1\n,2\n":              "line 1 names 2 columns, but line 2 has values for only 1",
		"1\n####\n2\n":               `line 2, value 1: "####" is not a number; widen the column`,
		"####\n2\n":                  `line 1, value 1: "####"`,
		"1\n#\n":                     `line 2, value 1: "#"`,
		"1,2\n####,3\n4,5\n":         `line 2, value 1: "####"`,
		"1 2\n#### 3\n4 5\n":         `line 2, value 1: "####"`,
		"1\t2\n#\t3\n4\t5\n":         `line 2, value 1: "#"`,
		"1,2\n#n/a,3\n":              `line 2, value 1: "#n/a" is not a number; fill it in`,
		"1\n#div/0!\n":               `line 2, value 1: "#div/0!"`,
		"#ЗНАЧ!\n1\n":                `line 1, value 1: "#ЗНАЧ!"`,
		"a,b\n<NA>,<NA>\n1,2\n":      `line 2, value 1: "<NA>"`,
		"x\nErr:502\n1\n":            `line 2, value 1: "Err:502"`,
		"a,b\n-,-\n1,2\n":            `line 2: "-" may be a heading or a value`,
		"?\n1\n":                     `line 1: "?" may be a heading or a value`,
		"1,NA\n2,NA\n":               `line 1, value 2: "NA"`,
		"1,2\n3,4\nTotal,6\n":        `line 3, value 1: "Total" is not a number; remove it`,
		"1,2\n3,4\n(2 rows)\n":       "line 3",
		"\"a,b\n1,2\n\"3\",4\n5,6\n": "line 1 has a quote that runs on",
		"0,1,2\n1.5,2.5,3.0\n":       "line 1 may be the column numbers that pandas writes",
		"0;1\n7;2,5\n":               "line 1 may be the column numbers",
		"Title\n0,1\nTrue,False\n":   "line 2 may be the column numbers",
		"0\n1.5\n2.0\n":              "line 1 may be the column numbers",
		",0,1\n0,1,2\n1,3,4\n":       "the first column has no name on line 1",
		",0\n0,1.5\n":                "the first column has no name on line 1",
		"Unnamed: 0,a\n0,1.5\n":      "row numbers",
		"\"a\" \"b\"\n\"1\" 0.5 2\n\"2\" 1.5 3\n": "row numbers",
		"PK\x03\x04workbook":                      "save the sheet as CSV",
		"\x00\x00\x80\x3f\x00":                    "not text",
	} {
		if _, err := readCSV([]byte(file), asType(dtypes.Float32)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want ...%s...", file, err, want)
		}
	}
}

func TestCSVSaysWhatItLeftOut(t *testing.T) {
	for file, want := range map[string]string{
		"0\n1\n2\n":               "0 1 2 ()",
		"0\n0.5\n1\n":             "0 0.5 1 ()",
		"0,1,2\n":                 "0 1 2 ()",
		"0.0,1\n2.5,3\n":          "0 1 2.5 3 ()",
		"0,1\n2,3\n":              "0 1 2 3 (line 1 is taken for values, not column numbers; commas are taken to separate values)",
		"a,b\n0,1\n2.5,3\n":       "0 1 2.5 3 (after the heading on line 1)",
		"1,2\n# 3,4\n5,6\n,\n,\n": "1 2 5 6 (without the empty rows from line 4 on; commas are taken to separate values; without the comments on line 2)",
		",\n1,2\n":                "1 2 (after the empty row on line 1; commas are taken to separate values)",
	} {
		if array, err := readCSV([]byte(file), asType(dtypes.Float32)); err != nil {
			t.Errorf("%q: %v", file, err)
		} else if got := fmt.Sprintf("%s (%s)", elements(array), array.Remark); got != want {
			t.Errorf("%q: got %s, want %s", file, got, want)
		}
	}
}

// A table with one cell or row spoilt, wherever that is, is never read as a smaller one.
func TestNoSpoiltCellIsDropped(t *testing.T) {
	spoilers := []string{"NA", "#N/A", "#DIV/0!", "####", "#NAME?", "null", "-", "?", "1.#INF"}
	for _, separator := range []string{",", ";", "\t", "|", " "} {
		for _, heading := range []bool{false, true} {
			for columns := 1; columns <= 3; columns++ {
				for at := range 3 * columns {
					for i := range 2 * len(spoilers) {
						cells := slices.Repeat([]string{"7.5"}, 3*columns)
						cells[at] = spoilers[i/2]
						if wholeRow := i%2 == 1; wholeRow {
							copy(cells[at-at%columns:], slices.Repeat(cells[at:at+1], columns))
						}
						if heading {
							cells = append(slices.Repeat([]string{"name"}, columns), cells...)
						}
						var file string
						for row := range slices.Chunk(cells, columns) {
							file += strings.Join(row, separator) + "\n"
						}
						if array, err := readCSV([]byte(file), asType(dtypes.Float32)); err == nil {
							t.Errorf("%q was read as %s", file, elements(array))
						} else if !strings.Contains(err.Error(), "line ") {
							t.Errorf("%q is refused without a line: %v", file, err)
						}
					}
				}
			}
		}
	}
}

func TestWrittenCSVIsNotTakenForPandas(t *testing.T) {
	for _, file := range []string{"0.0\n0.25\n0.5\n", "0.0,1\n2,3.5\n", "0\n0.5\n1\n", "0,1\n2,3\n", "1.0,5\n2,25\n"} {
		if array, err := readCSV([]byte(file), asType(dtypes.Float32)); err != nil {
			t.Errorf("%q: %v", file, err)
		} else if written := writeCSV(array); string(written) != file {
			t.Errorf("%q is written as %q", file, written)
		}
	}
}

func TestJSONNamesAreGivenOnce(t *testing.T) {
	for object, want := range map[string]string{
		`{"a": 1, "A": null}`:      "<nil>",
		`{"a": null, "\u0061": 2}`: `has "a" twice`,
		`null`:                     "must be a JSON object",
		`{"a": 1} {"b": 2}`:        "is not JSON: invalid character '{' after top-level value, at byte 10",
	} {
		if _, err := JSONMembers([]byte(object)); fmt.Sprint(err) != want {
			t.Errorf("%s: got %v, want %s", object, err, want)
		}
	}
}

func npyFile(descr string, fortran bool, shape, data string) []byte {
	order := map[bool]string{false: "False", true: "True"}[fortran]
	header := fmt.Sprintf("{'descr': %s, 'fortran_order': %s, 'shape': (%s), }\n", descr, order, shape)
	return append(binary.LittleEndian.AppendUint16([]byte(npyMagic+"\x01\x00"), uint16(len(header))), header+data...)
}

func TestNPY(t *testing.T) {
	for _, c := range []struct {
		file  []byte
		dtype dtypes.DType
		want  string
	}{
		{npyFile("'<i2'", false, "2,", "\x01\x00\xff\xff"), dtypes.Int16, "1 -1"},
		{npyFile("'>i2'", false, "2,", "\x01\x00\xff\xfe"), dtypes.Int16, "256 -2"},
		{npyFile("'|u1'", true, "2, 3", "\x01\x04\x02\x05\x03\x06"), dtypes.Int32, "1 2 3 4 5 6"},
		{npyFile("'<f8'", false, "", "\x9a\x99\x99\x99\x99\x99\xb9\x3f"), dtypes.Float32, "0.1"},
		{npyFile("'<f4'", false, "0, 3", ""), dtypes.Float32, ""},
		{npyFile("'<i2'", false, "2,", "\x01\x00\xff\xff"), dtypes.Uint32, "element 1 is -1, which uint32 cannot hold"},
		{npyFile("'<u2'", false, "1,", "\x80\x3f"), dtypes.Bfloat16, "it holds uint16, but the kernel takes bfloat16"},
		{npyFile("'<i2'", false, "2,", "\x01\x00"), dtypes.Int16, "its header promises 4 bytes of data, but it has 2"},
		{npyFile("'<i2'", false, "1,", "\x01\x00\x02\x00"), dtypes.Int16, "its header promises 2 bytes of data, but it has 4"},
		{bytes.Repeat(npyFile("'<i2'", false, "1,", "\x01\x00"), 2), dtypes.Int16, "it holds several arrays, one after another; save each to a file of its own"},
		{npyFile("'|O'", false, "1,", ""), dtypes.Int16, `its elements, of NumPy type "O", are not integers or real floats`},
		{npyFile("'<i2'", false, "4294967296, 4294967296", ""), dtypes.Int16, `its shape, "4294967296, 4294967296", is not that of an array`},
	} {
		array, err := readNPY(c.file, asType(c.dtype))
		got := fmt.Sprint(err)
		if err == nil {
			got = elements(array)
		}
		if got != c.want {
			t.Errorf("%q: got %s, want %s", c.file, got, c.want)
		}
	}
}

func TestNPYIsWrittenAsNumPyDoes(t *testing.T) {
	const header = "\x93NUMPY\x01\x00v\x00{'descr': '<f4', 'fortran_order': False, 'shape': (2, 1), }"
	want := header + strings.Repeat(" ", 127-len(header)) + "\n\x00\x00\x80\x3f\x00\x00\x00\xc0"
	got := writeNPY(&Array{Type: dtypes.Bfloat16, Data: []byte{0x80, 0x3f, 0x00, 0xc0}, Shape: []int{2, 1}})
	if string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// fuzzFormat checks that whatever is read is also read back from its own encoding.
func fuzzFormat(f *testing.F, extension string) {
	f.Helper()
	format := ByEnding[extension]
	f.Fuzz(func(t *testing.T, which uint8, file []byte) {
		e := asType(dtypes.All()[int(which)%len(dtypes.All())])
		array, err := format.Read(file, e)
		if err != nil {
			return
		}
		again, err := format.Read(format.Write(array), e)
		if err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(again.Data, array.Data) && elements(again) != elements(array) || !slices.Equal(again.Shape, array.Shape) {
			t.Errorf("%s in %v came back as %s in %v", elements(array), array.Shape, elements(again), again.Shape)
		}
	})
}

func FuzzCSV(f *testing.F) {
	f.Add(uint8(11), []byte("\ufeffa;b\r\n1,5;-2e3\r\n\"3.000,25\";nan\r\n"))
	f.Add(uint8(3), []byte("sep=,\n1,0x10\n3.0,true\n"))
	f.Add(uint8(11), []byte("# c\nT,,\n,,\n,a,b\n,0,1\n,2.5,(3)\n,,\n"))
	fuzzFormat(f, "csv")
}

func FuzzBin(f *testing.F) {
	f.Add(uint8(3), []byte("\x01\x00\xff\xfe"))
	fuzzFormat(f, "bin")
}

func FuzzNPY(f *testing.F) {
	f.Add(uint8(3), npyFile("'>i2'", true, "2, 1", "\x01\x00\xff\xfe"))
	f.Add(uint8(10), npyFile("'<f4'", false, "1,", "\x00\x00\x80\x3f"))
	fuzzFormat(f, "npy")
}
