package replay

import "fmt"

// RequestError is a question about something that the run does not have.
type RequestError struct {
	// Field is the request's, as JSON names it.
	Field, Problem string
}

func (e *RequestError) Error() string { return e.Problem }

func badRequest(field, format string, args ...any) error {
	return &RequestError{field, fmt.Sprintf(format, args...)}
}
