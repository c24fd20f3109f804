package acl

import (
	"slices"
	"strings"

	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/say"
)

// Code is an aclError.
type Code int32

// The codes that the calls give; acl/error_codes has their names.
const (
	success              Code = 0
	invalidParam         Code = 100000
	repeatInitialize     Code = 100002
	invalidFile          Code = 100003
	parseFile            Code = 100006
	repeatFinalize       Code = 100037
	runtimeParamInvalid  Code = 107000
	invalidDeviceID      Code = 107001
	contextNull          Code = 107002
	streamContext        Code = 107003
	timestampInvalid     Code = 107006
	timestampReversal    Code = 107007
	invalidHandle        Code = 107017
	threadSubscribe      Code = 107012
	streamSubscribe      Code = 107011
	noCallbackThread     Code = 107015
	waitTimeout          Code = 107019
	optionNotSet         Code = 107021
	streamNotCaptured    Code = 107029
	invalidSymbol        Code = 107043
	invalidFunction      Code = 107044
	badAlloc             Code = 200000
	notSupported         Code = 207000
	memoryAllocation     Code = 207001
	noEventResource      Code = 207007
	noStreamResource     Code = 207008
	noNotifyResource     Code = 207009
	runtimeInternalError Code = 507000
	coreTimeout          Code = 507034
	coreException        Code = 507035
	streamSyncTimeout    Code = 507046
	eventSyncTimeout     Code = 507047
)

// maxMessages bounds what a thread keeps for aclGetRecentErrMsg.
const maxMessages = 16

// failure is why a call did not succeed. Its message goes on from the call's name.
type failure struct {
	code    Code
	message say.Text
	// kind is that of the finding. It is empty if the failure is no mistake of
	// the caller's, or has been reported already.
	kind  report.Kind
	notes []report.Note
	// harmless failures leave the last error as it was.
	harmless bool
}

func fail(code Code, format say.Phrase, args ...any) *failure {
	return &failure{code: code, message: say.F(format, args...)}
}

func misuse(code Code, format say.Phrase, args ...any) *failure {
	return fail(code, format, args...).as(report.APIMisuse)
}

// unsupported refuses what the vendor's runtime does and simtbox does not.
func unsupported(what say.Phrase) *failure {
	return fail(notSupported, "%s, which simtbox does not simulate", what).as(report.Unsupported)
}

func (f *failure) as(kind report.Kind) *failure {
	f.kind = kind
	return f
}

func (f *failure) coded(code Code) *failure {
	f.code = code
	return f
}

func (f *failure) note(message say.Phrase, where report.Location) *failure {
	f.notes = append(f.notes, noteAt(message, where)...)
	return f
}

// record keeps a failure for the program to ask about, and reports its finding.
func (t *Thread) record(f *failure) {
	if f.harmless {
		return
	}
	message := machine.Does(t.subject, f.message)
	if f.kind != "" {
		t.device.Report(Finding(f.kind, say.F("%s (error %d)", message, f.code), t.stack(), f.notes...))
	}
	prefix := "EE1001: "
	if f.code >= runtimeInternalError {
		prefix = "EZ9999: Inner Error!\nEZ9999: "
	}
	t.lastError = f.code
	t.messages = slices.Insert(t.messages[:min(len(t.messages), maxMessages-1)], 0, prefix+message.Message+"\n")
}

// warn reports a misuse that does not make the call fail.
func (t *Thread) warn(format say.Phrase, args ...any) {
	t.device.Report(Finding(report.APIMisuse, machine.Does(t.subject, say.F(format, args...)), t.stack()))
}

func (t *Thread) peekAtLastError(a arguments) *failure {
	if a[0] != 0 {
		return misuse(invalidParam, "is given level %d; the only one is ACL_RT_THREAD_LEVEL", int32(a[0]))
	}
	return &failure{code: t.lastError, harmless: true}
}

func (t *Thread) getLastError(a arguments) *failure {
	last := t.peekAtLastError(a)
	t.lastError = success
	return last
}

func (t *Thread) getRecentMessages(a arguments) *failure {
	text := strings.Join(t.messages, "")
	t.messages = nil
	return t.putString(a[0], a[1], text)
}

// subject starts the sentences about a call, or about a launch of the kernel with that name.
type subject struct {
	name     string
	isLaunch bool
}

func (s subject) Say() say.Text {
	switch {
	case !s.isLaunch:
		return say.Name(s.name)
	case s.name == "":
		return say.F("the launch")
	}
	return say.F("the launch of %s", s.name)
}
