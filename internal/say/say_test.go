package say

import (
	"errors"
	"io"
	"testing"
)

func TestTexts(t *testing.T) {
	who := F("thread %v of block %v", "(1,0,0)", "(2,0,0)")
	const cube Phrase = "%s needs a cube core, and simtbox simulates vector cores only"
	for name, c := range map[string]struct{ got, want Text }{
		"order and nesting": {
			F("%s %s %s here", who, Phrase("writes"), "x[3]"),
			Text{"thread (1,0,0) of block (2,0,0) writes x[3] here", "线程块 (2,0,0) 的线程 (1,0,0) 在此处写入 x[3]"},
		},
		"a name that is a phrase": {F("%s is declared here", "memory"), Text{"memory is declared here", "memory 在此处声明"}},
		"a name with verbs":       {F("%s is declared here", "和a%d"), Text{"和a%d is declared here", "和a%d 在此处声明"}},
		"one":                     {Count(1, "launch"), Text{"1 launch", "1 次启动"}},
		"several":                 {Count(2, "launch"), Text{"2 launches", "2 次启动"}},
		"a list":                  {Join([]Text{Name("a"), F("a copy"), Name("b")}, ", "), Text{"a, a copy, b", "a、数据搬运、b"}},
		"an empty part":           {F("%s, in a buffer that was freed%s", "x", Text{}), Text{"x, in a buffer that was freed", "x，但它所在的缓冲区已被释放"}},
		"an English part":         {F("%s: %s", who, English("no such file")), English("thread (1,0,0) of block (2,0,0): no such file")},
		"an unknown phrase":       {F("%s is unheard of", who), English("thread (1,0,0) of block (2,0,0) is unheard of")},
		"a frame":                 {Library("Mmad needs a cube core, and simtbox simulates vector cores only", cube), F(cube, "Mmad")},
		"a text in a frame":       {Library(F(cube, "this form of DataCopy").Message, cube), F(cube, Phrase("this form of DataCopy"))},
		"a word of the user's":    {Library("memory"), English("memory")},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %#v, want %#v", name, c.got, c.want)
		}
	}
}

func TestErrorsKeepTheirWordsAndCauses(t *testing.T) {
	err := Errorf("loading %s: %w", "table", Errorf("a stack of %d bytes is too large", 9))
	if got, want := Cause(err), (Text{"loading table: a stack of 9 bytes is too large", "加载 table 时：9 字节的栈太大"}); got != want {
		t.Errorf("got %#v, want %#v", got, want)
	}
	if !errors.Is(Errorf("loading %s: %w", "table", io.EOF), io.EOF) || Cause(io.EOF) != English("EOF") {
		t.Error("an error of the system's is lost")
	}
}

func TestLocale(t *testing.T) {
	for variables, chinese := range map[[3]string]bool{
		{}: false, {2: "zh_CN.UTF-8"}: true, {2: "zh_TW.utf8@stroke"}: true, {2: "zh"}: true, {2: "zh_CN.GBK"}: false, {2: "zha_CN"}: false,
		{"C", "zh_CN", "zh_CN"}: false, {"", "zh_CN", "en_US"}: true, {"", "en_US", "zh_CN"}: false,
	} {
		for i, name := range []string{"LC_ALL", "LC_MESSAGES", "LANG"} {
			t.Setenv(name, variables[i])
		}
		if Locale().Chinese != chinese {
			t.Errorf("%q: want Chinese to be %v", variables, chinese)
		}
	}
}
