package say

import "strings"

type saidError struct {
	text   Text
	causes []error
}

func (e *saidError) Error() string   { return e.text.Message }
func (e *saidError) Say() Text       { return e.text }
func (e *saidError) Unwrap() []error { return e.causes }

// Errorf is fmt.Errorf for an error that may become a finding. It wraps each argument that is an error.
func Errorf(format Phrase, args ...any) error {
	e := &saidError{text: fill(strings.ReplaceAll(string(format), "%w", "%v"), strings.ReplaceAll(translation(string(format)), "%w", "%v"), args)}
	for _, arg := range args {
		if cause, ok := arg.(error); ok {
			e.causes = append(e.causes, cause)
		}
	}
	return e
}

// Error makes an error of a phrase. Unlike Errorf it does no work, so it suits a package's variable.
type Error Phrase

func (e Error) Error() string { return string(e) }

// Say words the error.
func (e Error) Say() Text { return F(Phrase(e)) }

// Cause gives the words of an error. One from the system has only its English.
func Cause(err error) Text {
	if sayer, ok := err.(Sayer); ok {
		return sayer.Say()
	}
	return English(err.Error())
}
