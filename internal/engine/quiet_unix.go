//go:build unix

package engine

import (
	"crypto/tls"
	"errors"
	"net"
	"syscall"
)

// Quiet reports, without waiting, whether an idle connection is open and has
// nothing to read. A server that ends a session fails one of the two.
func Quiet(conn net.Conn) bool {
	if t, ok := conn.(*tls.Conn); ok {
		conn = t.NetConn()
	}
	socket, ok := conn.(syscall.Conn)
	if !ok {
		return true
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return false
	}
	var peeked error
	err = raw.Control(func(fd uintptr) {
		var b [1]byte
		_, _, peeked = syscall.Recvfrom(int(fd), b[:], syscall.MSG_PEEK) // Go's sockets never block
	})
	return err == nil && errors.Is(peeked, syscall.EAGAIN)
}
