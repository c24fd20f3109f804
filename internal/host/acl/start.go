package acl

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strconv"

	"github.com/simtbox/simtbox/internal/data/textfile"
	"github.com/simtbox/simtbox/internal/say"
)

// configuration is the parts of aclInit's file that matter here.
type configuration struct {
	StackSize struct {
		Stack      *uint64 `json:"simt_stack_size"`
		Divergence *uint64 `json:"simt_divergence_stack_size"`
		SIMD       *uint64 `json:"aicore_stack_size"`
	}
	Print         *uint64 `json:"simt_printf_fifo_size"`
	SIMDPrint     *uint64 `json:"simd_printf_fifo_size_per_core"`
	DefaultDevice struct {
		ID *string `json:"default_device"`
	}
}

func parseConfiguration(text []byte) (file configuration, l limits, err error) {
	l = defaultLimits
	if text = bytes.TrimSpace(textfile.ToUTF8(text)); len(text) > 0 {
		err = json.Unmarshal(text, &file)
	}
	for limit, value := range []*uint64{
		simtStack: file.StackSize.Stack, divergenceStack: file.StackSize.Divergence, simdStack: file.StackSize.SIMD,
		simdPrintBuffer: file.SIMDPrint, simtPrintBuffer: file.Print,
	} {
		if value != nil && err == nil {
			err = l.set(uint64(limit), *value)
		}
	}
	if id := file.DefaultDevice.ID; id != nil && err == nil {
		if _, notNumber := strconv.ParseUint(*id, 10, 31); notNumber != nil {
			err = say.Errorf("default_device is %q, and no number", *id)
		}
	}
	return file, l, err
}

// initialize takes the file's text as its data, or else its name, and (whether it was read).
func (t *Thread) initialize(a arguments) *failure {
	if t.inits > 0 {
		t.inits++
		return &failure{code: repeatInitialize, harmless: true}
	}
	text, failed := t.data()
	if failed != nil {
		return failed
	}
	if opened := a[0] != 0; !opened {
		return misuse(invalidFile, "cannot read the file %q", text)
	}
	file, limits, err := parseConfiguration(text)
	switch id := file.DefaultDevice.ID; {
	case err != nil:
		return misuse(parseFile, "cannot use its file: %v", err)
	case t.firstFile != nil && *t.firstFile != string(text):
		return misuse(invalidParam, "is given another configuration than the first time; a process can have only one")
	case id != nil && *id != "0":
		return misuse(invalidDeviceID, "is given the default device %s; the only one is 0", *id)
	}
	t.inits, t.finalized, t.firstFile = 1, false, new(string(text))
	t.limits, t.hasDefaultDevice = limits, file.DefaultDevice.ID != nil
	return nil
}

func (t *Thread) finalize(arguments) *failure {
	if t.finalized {
		return misuse(repeatFinalize, "is called a second time")
	}
	t.inits, t.finalized, t.hasDefaultDevice = 0, true, false
	return nil
}

// finalizeReference undoes one aclInit. Its pointer may be null.
func (t *Thread) finalizeReference(a arguments) (failed *failure) {
	switch t.inits {
	case 0:
		failed = misuse(repeatFinalize, "is called more often than aclInit")
	case 1:
		failed = t.finalize(a)
	default:
		t.inits--
	}
	return cmp.Or(failed, t.putOptional(a[0], 8, t.inits))
}
