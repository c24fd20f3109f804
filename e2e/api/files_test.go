package api_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
)

func (c client) postFile(path, file string) answer {
	c.t.Helper()
	return c.with("Content-Type", "application/octet-stream").post(path, file)
}

func TestFilesAreReadAndWritten(t *testing.T) {
	c := serve(t)
	var written struct{ Base64 []byte }
	a := c.post("files/write?format=npy", object{"dtype": "int64", "values": []any{-1, "9007199254740993"}})
	if err := json.Unmarshal(a.body, &written); err != nil || a.code != http.StatusOK {
		t.Fatal(a)
	}
	npy := string(written.Base64)
	for _, e := range []struct{ path, file, want string }{
		{"read?format=npy", npy, `{"buffer":{"dtype":"int64","values":[-1,"9007199254740993"]},"shape":[2]}`},
		{"read?format=bin&dtype=float16", "\x00\x3c\x00\x80", `{"buffer":{"dtype":"float16","values":[1,-0.0]},"shape":[2]}`},
		{
			"read?format=csv&dtype=float32", "\xb3\xa4;\xbf\xed\r\n1,5;2\r\n3;nan\r\n",
			`{"buffer":{"dtype":"float32","shape":[2,2],"values":[1.5,2,3,"NaN"]},"shape":[2,2],"remark":"after the heading on line 1"}`,
		},
		{"text", "// \xba\xba\xd7\xd6\r\n", `{"text":"// 汉字\n"}`},
	} {
		if a := c.postFile("files/"+e.path, e.file); strings.TrimSpace(string(a.body)) != e.want {
			t.Errorf("%s with %q: got %v, want %s", e.path, e.file, a, e.want)
		}
	}
	if a := c.postFile("files/read?format=bin", strings.Repeat("a", 1<<21+1)); !strings.HasPrefix(string(a.body), `{"buffer":{"dtype":"uint8","base64":"YWFh`) {
		t.Errorf("a large file gave %.100s", a.body)
	}
	for _, e := range []struct{ path, file, want string }{
		{"read?format=csv&dtype=int32", "a,b\n1,2\n,\n3,4\n", "body: line 3 is a row of missing values"},
		{"read?format=csv", "1\n", "dtype: nothing says"},
		{"read?format=csv&dtype=int", "1\n", `dtype: "int" is not an element type`},
		{"read?format=xlsx", "", "format: must be"},
		{"read?format=npy&dtype=float32", npy, "dtype: it holds int64"},
		{"read?format=npy&dtype=int32", npy, "body: element 1 is 9007199254740993"},
		{"read?format=npy", npy[:20], "body: it ends within"},
		{"write?format=csv", `{"values": [1]}`, `body: must be a buffer with its "dtype"`},
		{"write?format=csv", `{"dtype": "int8", "values": [1, 300]}`, "body: values[1]"},
	} {
		if a := c.postFile("files/"+e.path, e.file); a.code != http.StatusBadRequest || !strings.HasPrefix(a.Detail, e.want) {
			t.Errorf("%s with %q: got %v, want %s", e.path, e.file, a, e.want)
		}
	}
}

func TestFilesMeetTheLimits(t *testing.T) {
	c := serve(t, "--max-request", "1MiB", "--max-source", "1KiB", "--max-answer", "1MiB", "--max-device-memory", "16MiB")
	for limit, a := range map[string]answer{
		"--max-source":        c.postFile("files/text", strings.Repeat("a", 2<<10)),
		"--max-request":       c.postFile("files/read?format=bin", strings.Repeat("a", 1<<20+1)),
		"--max-answer":        c.postFile("files/read?format=bin", strings.Repeat("a", 1<<19)),
		"--max-device-memory": c.post("files/write?format=npy", object{"dtype": "int64", "length": 1 << 61}),
	} {
		if a.Limit != limit {
			t.Errorf("want the limit %s, got %.300v", limit, a.String())
		}
	}
}

func TestRequestsAreDecodedLikeSources(t *testing.T) {
	c := serve(t)
	module := c.upload()
	request := `{"module": "` + module + `", "kernel": "?", "grid": 1, "block": 1}`
	for name, body := range map[string]string{
		"a mark": "\ufeff" + strings.Replace(request, "?", "汉字", 1),
		"GBK":    strings.Replace(request, "?", "\xba\xba\xd7\xd6", 1),
		"UTF-16": "\xff\xfe" + strings.Replace(strings.Join(strings.Split(request, ""), "\x00")+"\x00", "?\x00", "\x49\x6c\x57\x5b", 1),
	} {
		if a := c.post("launches", body); !strings.Contains(a.Detail, `no kernel "汉字"`) {
			t.Errorf("%s: %v", name, a)
		}
	}
}
