package main

import (
	"fmt"

	"github.com/simtbox/simtbox/internal/report"
)

// exitStatus is the error of a command that has said all there is to say.
type exitStatus int

// The statuses that are not the program's own.
const (
	exitCompileError exitStatus = 120
	exitFault        exitStatus = 121
	exitLimit        exitStatus = 124
	exitFailure      exitStatus = 125
	exitCancelled    exitStatus = 130
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func statusOf(r *report.Report) exitStatus {
	switch r.Status {
	case report.StatusCancelled:
		return exitCancelled
	case report.StatusCompileError:
		return exitCompileError
	case report.StatusLimit:
		return exitLimit
	case report.StatusFault:
		return exitFault
	case report.StatusFailed:
		return exitStatus(*r.ExitCode)
	}
	return 0
}

// usageError is a mistake in the command line, which --help can put right.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }
