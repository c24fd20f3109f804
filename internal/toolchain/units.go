package toolchain

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/md5"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/simtbox/simtbox/internal/report"
	"github.com/simtbox/simtbox/internal/toolchain/cache"
	"github.com/simtbox/simtbox/internal/toolchain/device"
	"github.com/simtbox/simtbox/internal/toolchain/source"
)

// An object's host code refers to its kernel module by a weak symbol, and the
// object carries its device code as IR too. When objects need each other's
// device code, Link finds that IR in what the system's linker made, builds one
// module of it, and links again with strong symbols. So the system's linker
// alone decides which objects and members of archives take part.

// unitMark starts a deviceUnit, as gzipped JSON. It is put together here so
// that simtbox's own executable does not contain it.
var unitMark = []byte(strings.Join([]string{"\x7fsimtbox", "device", "code\x00"}, " "))

const unitVersion = 1

// clang's host code expects these, each with a unit's suffix.
const (
	moduleSymbol = "__hip_fatbin_"
	handleSymbol = "__hip_gpubin_handle_"
)

type deviceUnit struct {
	Version int `json:"version"`
	// Symbol ends the names by which the host code finds its module.
	Symbol string `json:"symbol"`
	// Join is set if it must share a module with the other units.
	Join bool   `json:"join"`
	IR   string `json:"ir"`
}

// symbolSuffix is the digest that clang makes of a -cuid.
func symbolSuffix(id string) string {
	digest := md5.Sum([]byte(id))
	return strconv.FormatUint(binary.LittleEndian.Uint64(digest[:]), 16)
}

// offerSymbol is the host symbol by which the linker finds the object that has a symbol of the device.
func offerSymbol(symbol string) string { return "__simtbox_offers_" + cache.Key(symbol) }

func symbolPrefix() string { return map[string]string{"darwin": "_"}[runtime.GOOS] }

// assembly writes what differs between ELF and Mach-O.
type assembly struct{ strings.Builder }

func (a *assembly) line(elf, machO string, args ...any) {
	if runtime.GOOS == "darwin" {
		elf = machO
	}
	fmt.Fprintf(a, elf+"\n", args...)
}

func (a *assembly) label(symbol string, weak bool) {
	if weak {
		a.line(".weak %s\n.hidden %[1]s\n%[1]s:", ".globl _%s\n.weak_definition _%[1]s\n.private_extern _%[1]s\n_%[1]s:", symbol)
	} else {
		a.line(".globl %s\n.hidden %[1]s\n%[1]s:", ".globl _%s\n.private_extern _%[1]s\n_%[1]s:", symbol)
	}
}

// kernelData starts a section that the linker keeps although nothing refers to it.
func (a *assembly) kernelData() {
	a.line(`.pushsection .rodata.simtbox,"aR"`, ".pushsection __TEXT,__simtbox,regular,no_dead_strip")
	a.WriteString(".balign 8\n")
}

func (a *assembly) contents(file string, data []byte) error {
	fmt.Fprintf(a, ".incbin %s\n.popsection\n", strconv.Quote(file))
	return os.WriteFile(file, data, 0o600)
}

func sized(module []byte) []byte {
	return append(binary.LittleEndian.AppendUint64(nil, uint64(len(module))), module...)
}

// embed gives a header that puts a unit and its module into an object.
func (b *build) embed(unit deviceUnit, module []byte) (string, error) {
	unit.Version = unitVersion
	data := bytes.NewBuffer(append(sized(module), unitMark...))
	packer, _ := gzip.NewWriterLevel(data, gzip.BestSpeed) // the level is valid
	if err := errors.Join(json.NewEncoder(packer).Encode(unit), packer.Close()); err != nil {
		return "", err
	}
	var a assembly
	a.WriteString(".data\n.balign 8\n")
	a.label(handleSymbol+unit.Symbol, true)
	a.WriteString(".quad 0\n.text\n")
	a.kernelData()
	for _, symbol := range device.Offered([]byte(unit.IR)) {
		a.label(offerSymbol(symbol), true)
	}
	a.label(moduleSymbol+unit.Symbol, true)
	err := a.contents(b.path("unit.bin"), data.Bytes())
	header := fmt.Sprintf("#pragma clang system_header\n__asm__(R\"simtbox(%s)simtbox\");\n", a.String())
	return b.path("unit.h"), errors.Join(err, os.WriteFile(b.path("unit.h"), []byte(header), 0o600))
}

func findUnits(linked []byte) (units []deviceUnit, err error) {
	for _, piece := range bytes.Split(linked, unitMark)[1:] {
		var unit deviceUnit
		unpacker, err := gzip.NewReader(bytes.NewReader(piece))
		if err == nil {
			unpacker.Multistream(false)
			err = json.NewDecoder(unpacker).Decode(&unit)
		}
		if err != nil || unit.Version != unitVersion {
			return nil, errors.New("an object's device code is damaged, or from a newer simtbox; compile it again")
		}
		units = append(units, unit)
	}
	return units, nil
}

// Link makes a native program or shared library. The arguments are those of a
// C++ compiler that links, and printed is what that said. If the linker or the
// findings refuse the program, the error is ErrRefused and there is no output.
func (t *Toolchain) Link(ctx context.Context, kit Kit, args []string, output string) (printed string, findings []report.Finding, err error) {
	args = slices.Concat([]string{"--driver-mode=g++", "-Qunused-arguments", "-o", output}, args, kit.replacementFlags(args), kit.runtimeFlags(), runtimeLinkFlags())
	b := &build{Toolchain: t, request: Request{Target: WholeProgram}, files: source.NewSet(nil, nil, nil)}
	defer b.close()
	var joined string
	// Device code that is missing may be in a member of an archive that no host code needs.
	for asked := -1; asked < len(args); {
		if printed, err = t.Driver(ctx, args...); err != nil {
			return t.explainMissingRuntime(printed), nil, err
		}
		var wanted []string
		joined, wanted, err = b.joinDeviceCode(ctx, output)
		asked = len(args)
		for _, symbol := range wanted {
			if flag := "-Wl,-u," + symbolPrefix() + offerSymbol(symbol); !slices.Contains(args, flag) {
				args = append(args, flag)
			}
		}
	}
	if err == nil && joined != "" {
		printed, err = t.Driver(ctx, append(args, "-x", "assembler", joined)...)
	}
	if err != nil {
		os.Remove(output)
	}
	if errors.Is(err, errRejected) {
		err = ErrRefused
	}
	return printed, b.findings, err
}

// joinDeviceCode gives a file of assembly with one module for all the units in a linked file, if they need one.
func (b *build) joinDeviceCode(ctx context.Context, output string) (file string, wanted []string, err error) {
	b.findings = nil
	linked, err := os.ReadFile(output)
	if err != nil {
		return "", nil, err
	}
	units, err := findUnits(linked)
	if err != nil || !slices.ContainsFunc(units, func(u deviceUnit) bool { return u.Join }) {
		return "", nil, err
	}
	if err := b.makeScratch(); err != nil {
		return "", nil, err
	}
	var a assembly
	a.line(`.section .note.GNU-stack,"",%%progbits`, "")
	a.kernelData()
	var code [][]byte
	for _, unit := range units {
		a.label(moduleSymbol+unit.Symbol, false)
		code = append(code, []byte(unit.IR))
	}
	steps := b.newDeviceBuild()
	module, err := b.linkKernels(ctx, steps, code)
	// Compiling has already given the warnings.
	b.report(slices.DeleteFunc(slices.Concat(steps.Findings, steps.Undefined), func(f report.Finding) bool { return f.Severity != report.Error })...)
	if err != nil {
		return "", steps.Wanted, err
	}
	err = a.contents(b.path("joined.bin"), sized(module))
	return b.path("joined.s"), nil, errors.Join(err, os.WriteFile(b.path("joined.s"), []byte(a.String()), 0o600))
}
