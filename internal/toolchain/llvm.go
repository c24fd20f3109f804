package toolchain

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

const oldestLLVM = 19

// llvm is one installation. A path is empty where the part is missing.
type llvm struct {
	// root holds bin and lib.
	root    string
	version int

	clang, opt, llc, link, wasmLinker, linker string
	// resources has clang's own headers.
	resources string
	system    system
}

// Part is one thing that must be installed.
type Part struct {
	Name string
	// Path is where it was found, or empty if it is missing.
	Path string
}

// Survey looks for every part. If one is missing, install has the shell commands
// that install it on this system, of which any one will do.
func Survey() (parts []Part, install []string) {
	found := findLLVM("")
	if len(found.missing()) > 0 {
		install = found.installCommands()
	}
	return found.parts(), install
}

func (l *llvm) parts() []Part {
	return []Part{
		{fmt.Sprintf("clang %d or newer", oldestLLVM), l.clang}, {"opt", l.opt}, {"llc", l.llc}, {"llvm-link", l.link}, {"wasm-ld", l.wasmLinker},
		{"linker", l.linker}, {"C library headers", l.system.cHeader}, {"C++ library headers", l.system.cxxHeader},
	}
}

func (l *llvm) programs() []string {
	return []string{l.clang, l.opt, l.llc, l.link, l.wasmLinker, l.linker}
}

func (l *llvm) missing() (names []string) {
	for _, part := range l.parts() {
		if part.Path == "" {
			names = append(names, part.Name)
		}
	}
	return names
}

// condaFolder is where, below the home folder, conda-forge's LLVM is found without being on the PATH.
const condaFolder = ".local/share/simtbox/llvm"

func (l *llvm) installCommands() (commands []string) {
	if runtime.GOOS == "darwin" {
		return []string{"xcode-select --install; brew install llvm lld"}
	}
	if first("/usr/bin/apt-get") != "" {
		version := oldestLLVM
		if strings.HasPrefix(l.root, "/usr/lib/llvm-") {
			version = l.version
		}
		commands = append(commands, fmt.Sprintf("sudo apt-get install clang-%d lld-%[1]d llvm-%[1]d g++", version))
	}
	return append(commands, "micromamba create -y -p ~/"+condaFolder+" -c conda-forge clangxx=22 lld=22 llvm-tools=22")
}

// findLLVM picks the most complete installation, and of those the newest.
func findLLVM(chosen string) *llvm {
	roots := []string{cmp.Or(chosen, os.Getenv("SIMTBOX_LLVM"))}
	if roots[0] == "" {
		roots = glob("/usr/lib/llvm-*", "/usr/lib64/llvm*", "/opt/homebrew/opt/llvm*", "/usr/local/opt/llvm*")
		if home, err := os.UserHomeDir(); err == nil {
			roots = append(roots, filepath.Join(home, condaFolder))
		}
		if clang, err := exec.LookPath("clang"); err == nil {
			roots = append(roots, filepath.Dir(filepath.Dir(realPath(clang))))
		}
	}
	found := []*llvm{{system: findSystem("")}}
	for _, root := range roots {
		if l := inspectLLVM(realPath(root)); l.version >= oldestLLVM {
			found = append(found, l)
		}
	}
	return slices.MinFunc(found, func(a, b *llvm) int { return cmp.Or(len(a.missing())-len(b.missing()), b.version-a.version) })
}

func inspectLLVM(root string) *llvm {
	l := &llvm{root: root}
	for _, resources := range glob(root+"/lib/clang/*/include", root+"/lib64/clang/*/include") {
		if version, _ := strconv.Atoi(filepath.Base(filepath.Dir(resources))); version > l.version {
			l.version, l.resources = version, filepath.Dir(resources)
		}
	}
	if l.version < oldestLLVM {
		return l
	}
	l.system = findSystem(root)
	program := func(name string) string { return first(root + "/bin/" + name) }
	l.clang, l.opt, l.llc, l.link = program("clang"), program("opt"), program("llc"), program("llvm-link")
	// Homebrew keeps the linkers in a formula of their own.
	const brew, oldBrew = "/opt/homebrew", "/usr/local"
	l.wasmLinker = first(root+"/bin/wasm-ld", brew+"/bin/wasm-ld", oldBrew+"/bin/wasm-ld")
	if l.linker = program("ld.lld"); runtime.GOOS == "darwin" {
		l.linker = first("/usr/bin/ld")
	}
	return l
}

// identity changes when the installation, or the system's library, is upgraded.
func (l *llvm) identity() string {
	var stamps []string
	for _, file := range slices.Concat(l.programs(), l.system.versions) {
		stamps = append(stamps, stamp(file))
	}
	return strings.Join(stamps, "\n")
}

// stamp stands for the content of a file that is too large or too stable to read.
func stamp(file string) string {
	info, err := os.Stat(file)
	if err != nil {
		return file
	}
	return fmt.Sprint(file, " ", info.Size(), " ", info.ModTime().UnixNano())
}

func glob(patterns ...string) (matches []string) {
	for _, pattern := range patterns {
		found, _ := filepath.Glob(pattern) // a malformed pattern matches nothing
		matches = append(matches, found...)
	}
	return matches
}

// first gives the first match that is more than a dangling link.
func first(patterns ...string) string {
	for _, match := range glob(patterns...) {
		if _, err := os.Stat(match); err == nil {
			return match
		}
	}
	return ""
}

func realPath(name string) string {
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		name = resolved
	}
	if absolute, err := filepath.Abs(name); err == nil {
		return absolute
	}
	return name
}
