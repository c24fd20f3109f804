package confine

import (
	"errors"
	"io"
	"net"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// SocketPair makes a connection whose other end is to be given to another process.
func SocketPair() (ours *net.UnixConn, theirs *os.File, err error) {
	// A fork elsewhere in this process would inherit the sockets before they are marked.
	syscall.ForkLock.RLock()
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err == nil {
		unix.CloseOnExec(ends[0])
		unix.CloseOnExec(ends[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, err
	}
	theirs = os.NewFile(uintptr(ends[1]), "the other end of a socket")
	if ours, err = SocketOf(os.NewFile(uintptr(ends[0]), "a socket")); err != nil {
		return nil, nil, errors.Join(err, theirs.Close())
	}
	return ours, theirs, nil
}

// SocketOf takes a file over.
func SocketOf(file *os.File) (*net.UnixConn, error) {
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	socket, ok := conn.(*net.UnixConn)
	if !ok {
		return nil, errors.Join(errors.New("it is not a local socket"), conn.Close())
	}
	return socket, nil
}

// Send writes a short message with open files, which stay open here too.
func Send(socket *net.UnixConn, message []byte, files ...*os.File) error {
	descriptors := make([]int, len(files))
	for i, file := range files {
		descriptors[i] = int(file.Fd())
	}
	_, _, err := socket.WriteMsgUnix(message, unix.UnixRights(descriptors...), nil)
	return err
}

// receive fills a message, and gives the file that came with it, if one did.
func receive(socket *net.UnixConn, message []byte) (file *os.File, err error) {
	rights := make([]byte, unix.CmsgSpace(4))
	size, rightsSize, _, _, err := socket.ReadMsgUnix(message, rights)
	if err != nil {
		return nil, err
	}
	if parts, _ := unix.ParseSocketControlMessage(rights[:rightsSize]); len(parts) == 1 {
		if descriptors, _ := unix.ParseUnixRights(&parts[0]); len(descriptors) == 1 {
			file = os.NewFile(uintptr(descriptors[0]), "from the launcher")
		}
	}
	_, err = io.ReadFull(socket, message[size:])
	return file, err
}
