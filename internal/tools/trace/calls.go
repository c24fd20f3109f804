package trace

import (
	"fmt"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/pipes"
)

// describe gives the name of a call's slice, and the same as arguments for a program to read.
func describe(call *pipes.Call) (name string, args map[string]any) {
	const operation = "vector operation"
	switch bytes := call.Length * call.Rows; call.Import {
	case hostabi.Copy:
		return fmt.Sprintf("copy %d B", bytes), map[string]any{"kind": "copy", "bytes": bytes}
	case hostabi.Fill:
		if call.Kind() == machine.VectorOperation {
			return operation, map[string]any{"kind": "operation", "bytes": bytes}
		}
		return fmt.Sprintf("fill %d B", bytes), map[string]any{"kind": "fill", "bytes": bytes}
	case hostabi.VFCall:
		if call.Kind() == machine.VectorOperation {
			return operation, map[string]any{"kind": "operation"}
		}
		return call.Function.Name, map[string]any{"kind": "function", "function": call.Function.Name}
	case hostabi.SetFlag:
		return describeFlag(call.Flag, "set-flag", "SetFlag", "hand over")
	case hostabi.WaitFlag:
		return describeFlag(call.Flag, "wait-flag", "WaitFlag", "take over")
	case hostabi.Lock:
		return fmt.Sprint("Lock ", call.Mutex), map[string]any{"kind": "lock", "id": call.Mutex}
	case hostabi.Unlock:
		return fmt.Sprint("Unlock ", call.Mutex), map[string]any{"kind": "unlock", "id": call.Mutex}
	case hostabi.AwaitMemory:
		return "tensor access", map[string]any{"kind": "access"}
	case hostabi.SyncAll:
		return "SyncAll", map[string]any{"kind": "sync-all"}
	}
	if name = fmt.Sprint("PIPE_", call.Pipe); call.Pipe == machine.Scalar {
		name = "PIPE_ALL"
	}
	return name, map[string]any{"kind": "barrier"}
}

func describeFlag(flag pipes.Flag, kind, own, ofLibrary string) (name string, args map[string]any) {
	event := fmt.Sprintf("%v_%v", flag.Source, flag.Target)
	if flag.IsProgramsOwn() {
		return fmt.Sprintf("%s %s %d", own, event, flag.ID), map[string]any{"kind": kind, "flag": event, "id": flag.ID}
	}
	return ofLibrary + " " + event, map[string]any{"kind": kind, "flag": event}
}
