package say

import (
	"cmp"
	"os"
	"strings"
)

// Language is what a reader reads. Its zero value is English.
type Language struct{ Chinese bool }

// Locale gives the language of the environment, by POSIX's order of variables.
// A locale that names an encoding other than UTF-8, such as zh_CN.GBK, could not show Chinese as we write it.
func Locale() Language {
	locale, _, _ := strings.Cut(strings.ToLower(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_MESSAGES"), os.Getenv("LANG"))), "@")
	name, encoding, _ := strings.Cut(locale, ".")
	language, _, _ := strings.Cut(strings.ReplaceAll(name, "-", "_"), "_")
	return Language{Chinese: language == "zh" && (encoding == "" || encoding == "utf-8" || encoding == "utf8")}
}

// Of gives a text in the language, or in English if it has no translation.
func (l Language) Of(text Text) string {
	if l.Chinese && text.Chinese != "" {
		return text.Chinese
	}
	return text.Message
}

// F words a phrase in the language.
func (l Language) F(format Phrase, args ...any) string { return l.Of(F(format, args...)) }
