package confine

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"
)

// MaxThreads is how many threads a confined program may have.
const MaxThreads = 512

// ErrUnavailable is wrapped by the error of a program that this system cannot confine.
var ErrUnavailable = errors.New("this system cannot confine host code")

// Program says what a Launcher starts, and what that may use.
type Program struct {
	// Launcher is the executable of internal/toolchain/runtime/launcher/launcher.cpp.
	Launcher []byte
	// Image is the program's executable. Without one, Path names it.
	Image []byte
	Path  string
	// Args start with the program's name.
	Args, Env []string
	// Dir is its working directory.
	Dir string
	// Confined leaves it the files of Access, its shared libraries and threads.
	Confined bool
	Access   Access
	// AddressSpace and FileSize are limits in bytes. Zero is none.
	AddressSpace, FileSize uint64
}

// The descriptors that the launcher starts with.
const (
	launcherImage = 3 + iota
	launcherSocket
	programImage
)

// settings are the first message to the launcher. The filter's instructions follow.
type settings struct {
	AddressSpace, FileSize uint64
	// Key lets the launcher's last calls through the filter, in which OwnPID stands for the program's.
	Key                  uint64
	OwnPID, Instructions uint32
}

// message is any later one, in either direction.
type message struct{ Kind, Value int32 }

const (
	// To the launcher: start the program with the four descriptors that come along; send it a signal.
	messageStart = iota
	messageSignal
	// From it: the program's process id, with the listener of its filter; its wait status;
	// the errno of confining it; that of executing it.
	messageStarted
	messageEnded
	messageNotConfined
	messageNotExecuted
)

// Launcher is a small process that starts one program any number of times, one
// after the other. The rules are fixed when it is made, so its owner may give
// up the right to start programs afterwards. It takes the program along when it
// is closed, or when its owner dies.
type Launcher struct {
	socket  *net.UnixConn
	cleanUp []func()
}

// NewLauncher starts the launcher, but not yet the program.
func NewLauncher(p Program) (_ *Launcher, err error) {
	l := &Launcher{}
	defer func() {
		if err != nil {
			l.Close()
		}
	}()
	cmd := &exec.Cmd{Env: p.Env, Dir: p.Dir, ExtraFiles: make([]*os.File, 4)}
	defer func() {
		for _, file := range cmd.ExtraFiles {
			_ = file.Close() // the launcher has its own
		}
	}()
	var rules []byte
	if rules, cmd.ExtraFiles[3], err = p.rules(); err != nil {
		return nil, err
	}
	if cmd.Path, cmd.ExtraFiles[0], err = l.store(p.Launcher, launcherImage); err != nil {
		return nil, fmt.Errorf("storing the launcher: %w", err)
	}
	if p.Image != nil {
		if p.Path, cmd.ExtraFiles[2], err = l.store(p.Image, programImage); err != nil {
			return nil, fmt.Errorf("storing the program: %w", err)
		}
	}
	if l.socket, cmd.ExtraFiles[1], err = SocketPair(); err != nil {
		return nil, err
	}
	cmd.Args = append([]string{"simtbox-launcher", p.Path}, p.Args...)
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("starting the launcher: %w", err)
	}
	l.cleanUp = append(l.cleanUp, func() { _ = cmd.Wait() }) // it has nothing more to tell
	_, err = l.socket.Write(rules)
	return l, err
}

// rules gives the settings with the filter, and Landlock's rules.
func (p Program) rules() (encoded []byte, ruleset *os.File, err error) {
	// No process has this number, and no rule has it for anything else.
	s := settings{AddressSpace: p.AddressSpace, FileSize: p.FileSize, OwnPID: 0x7fff0123}
	var filter []byte
	if p.Confined {
		if err := Available(); err != nil {
			return nil, nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
		}
		for s.Key == 0 || uint32(s.Key) == s.OwnPID || uint32(s.Key>>32) == s.OwnPID {
			_ = binary.Read(rand.Reader, binary.NativeEndian, &s.Key) // it never fails
		}
		if filter, ruleset, err = programConfinement(p, s); err != nil {
			return nil, nil, err
		}
	}
	const instructionSize = 8
	s.Instructions = uint32(len(filter) / instructionSize)
	encoded, err = binary.Append(nil, binary.NativeEndian, s)
	return append(encoded, filter...), ruleset, err
}

// Close ends the launcher, and the program if that is running.
func (l *Launcher) Close() {
	if l.socket != nil {
		_ = l.socket.Close()
	}
	for _, cleanUp := range l.cleanUp {
		cleanUp()
	}
}

func (l *Launcher) send(m message, files ...*os.File) error {
	encoded, _ := binary.Append(nil, binary.NativeEndian, m) // its size is fixed
	return Send(l.socket, encoded, files...)
}

func (l *Launcher) receive() (m message, file *os.File, err error) {
	encoded := make([]byte, binary.Size(m))
	if file, err = receive(l.socket, encoded); err != nil {
		return m, nil, fmt.Errorf("the launcher has ended: %w", err)
	}
	return m, file, binary.Read(bytes.NewReader(encoded), binary.NativeEndian, &m)
}

// Process is one run of a Launcher's program.
type Process struct {
	launcher       *Launcher
	threadsRefused atomic.Bool
}

// Start gives the program its descriptors 0 to 3. Wait tells whether it started.
func (l *Launcher) Start(files [4]*os.File) (*Process, error) {
	return &Process{launcher: l}, l.send(message{Kind: messageStart}, files[:]...)
}

// Signal does nothing once the program has ended.
func (p *Process) Signal(signal syscall.Signal) {
	_ = p.launcher.send(message{messageSignal, int32(signal)}) // then Wait fails too
}

// ThreadsRefused reports whether the program has asked for more than MaxThreads.
func (p *Process) ThreadsRefused() bool { return p.threadsRefused.Load() }

// Wait must be called once, and from the start: until then the program can start no thread.
func (p *Process) Wait() (status syscall.WaitStatus, err error) {
	for {
		m, listener, failure := p.launcher.receive()
		switch {
		case failure != nil:
			return 0, failure
		case m.Kind == messageEnded:
			return syscall.WaitStatus(m.Value), err
		case m.Kind == messageNotConfined:
			err = fmt.Errorf("%w: %w", ErrUnavailable, syscall.Errno(m.Value))
		case m.Kind == messageNotExecuted:
			err = fmt.Errorf("starting the program: %w", syscall.Errno(m.Value))
		case listener != nil:
			go p.boundThreads(listener, int(m.Value))
		}
	}
}
