// Package say words findings and advice in English and Chinese. The English
// stands where it is used, and is the key to the Chinese in zh.json.
package say

import (
	"fmt"
	"strings"
)

// Phrase is English with the verbs of package fmt. A test finds every constant
// of this type and demands its translation, so make none from a variable.
type Phrase string

// Text is something said in both languages. Chinese is empty if any part has no
// translation, so that a reader gets one language or the other.
type Text struct {
	Message string `json:"message"`
	Chinese string `json:"message_zh,omitempty"`
}

// String gives the English.
func (t Text) String() string { return t.Message }

// IsZero tells that nothing is said.
func (t Text) IsZero() bool { return t.Message == "" }

// Sayer is an argument that has words of its own.
type Sayer interface{ Say() Text }

// Say makes a Text a Sayer.
func (t Text) Say() Text { return t }

// Say words a phrase without arguments.
func (p Phrase) Say() Text { return F(p) }

// F is fmt.Sprintf in both languages. An argument that is a Sayer, as Text and
// Phrase are, is translated too. Any other, such as a user's name, stays as it is.
func F(format Phrase, args ...any) Text {
	return fill(string(format), translation(string(format)), args)
}

// Name is text that is the same in every language, such as code or a number.
func Name(name string) Text { return Text{name, name} }

// English is text that has no translation, such as clang's.
func English(text string) Text { return Text{Message: text} }

// Library translates a text that arrives as a string, from our C++ headers or in a kernel module.
// It may stand in one of some frames, each with one %s for a name or another such text.
func Library(text string, frames ...Phrase) Text {
	if !strings.Contains(text, " ") {
		// One word is never ours, and may be the user's.
		return English(text)
	}
	for _, frame := range frames {
		before, after, _ := strings.Cut(string(frame), "%s")
		rest, starts := strings.CutPrefix(text, before)
		if inner, ends := strings.CutSuffix(rest, after); starts && ends && catalogue()[text] == "" {
			if !strings.Contains(inner, " ") {
				return F(frame, inner)
			}
			return F(frame, Library(inner))
		}
	}
	return Text{text, catalogue()[text]}
}

// Noun is what Count counts, in the singular. Its key in the catalogue is "%d " and the noun.
type Noun string

// Count writes "1 byte" or "2 bytes".
func Count[N ~int | ~int64 | ~uint32 | ~uint64](n N, noun Noun) Text {
	key, ending := "%d "+string(noun), "s"
	switch {
	case n == 1:
		ending = ""
	case strings.HasSuffix(key, "ch"), strings.HasSuffix(key, "ss"):
		ending = "es"
	}
	return fill(key+ending, translation(key), []any{n})
}

// Append adds a phrase at the end.
func (t Text) Append(format Phrase, args ...any) Text { return F("%s%s", t, F(format, args...)) }

// Join puts a phrase such as ", " between texts.
func Join(texts []Text, separator Phrase) (all Text) {
	for i, text := range texts {
		if i > 0 {
			text = F("%s%s", separator, text)
		}
		all = F("%s%s", all, text)
	}
	return all
}

func fill(english, chinese string, args []any) Text {
	inEnglish, inChinese := make([]any, len(args)), make([]any, len(args))
	for i, arg := range args {
		inEnglish[i], inChinese[i] = arg, arg
		if sayer, ok := arg.(Sayer); ok {
			text := sayer.Say()
			inEnglish[i], inChinese[i] = text.Message, text.Chinese
			if text.Chinese == "" && text.Message != "" {
				chinese = ""
			}
		}
	}
	return Text{fmt.Sprintf(english, inEnglish...), fillChinese(chinese, inChinese)}
}
