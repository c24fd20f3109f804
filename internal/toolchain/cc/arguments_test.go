package cc

import (
	"fmt"
	"strings"
	"testing"
)

func TestFlagsReachWhoNeedsThem(t *testing.T) {
	c, err := parse(strings.Fields(`--npu-arch dav-3510 --npu-soc=Ascend950PR --cce-ftz=true -o app -Iinc -I more -isystem sys -DA=1 -D B -UA
		-O3 -Wall -fPIC -fopenmp -Wl,-rpath,/lib main.cpp -x asc k.txt -x none util.c old.o -L /lib -lascendcl -l m -MMD -MT a -MQ $b`))
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(c.output, c.request.IncludeDirs, c.options.SystemDirs, c.request.Defines, c.options.Flags, c.inputs, c.deps.targets)
	want := "app[inc more] [sys] [B] [-UA -O3 -Wall -fopenmp] " +
		"[{-fopenmp } {-Wl,-rpath,/lib } {main.cpp c++} {k.txt asc} {util.c c} {old.o } {-L/lib } {-lm }] [a $$b]"
	if got != want {
		t.Errorf(" got %s\nwant %s", got, want)
	}
}

func TestOtherSpellingsOfFlags(t *testing.T) {
	c, err := parse(strings.Fields("--shared -includea.h -include b.h --include=c.h k.asc"))
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(c.options.Includes, c.linkerArgs()); got != "[a.h b.h c.h] [-shared k.asc]" {
		t.Error(got)
	}
}

func TestBadCommandLines(t *testing.T) {
	for line, want := range map[string]string{
		"k.asc --npu-archs=x": "unknown flag --npu-archs=x", "k.asc -o": "-o needs a value", "-x cuda k.cu": "unknown language",
		"-S k.asc": "-S is not supported", "-O2": "no file to compile", "-c a.asc b.asc -o a.o": "cannot name them all",
		"-lib a.o": "-lib needs -o", "@absent": "reading @absent", "-Xhost-start k.asc": "-Xhost-start has no -Xhost-end",
		"-Xaicore-end": "has no start", "-Xhost-start -Xaicore-end": "comes before -Xhost-end", "-Wp,-bad": "unknown flag -bad",
		"k.asc --sanitizer -fsanitize=undefined,address": "choose one", "-include-pch k.pch": "-include-pch is not supported",
	} {
		c, err := parse(strings.Fields(line))
		if err == nil {
			err = c.check()
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

func FuzzCommandLine(f *testing.F) {
	f.Add("-c -x asc k.txt -o k.o --npu-arch=dav-3510 -MD -MF k.d -Xlinker -z")
	f.Fuzz(func(t *testing.T, line string) {
		// A response file could be any file of this machine.
		c, err := parse(strings.Fields(strings.ReplaceAll(line, "@", "")))
		if (c == nil) == (err == nil) {
			t.Fatalf("got %v and %v", c, err)
		}
	})
}
