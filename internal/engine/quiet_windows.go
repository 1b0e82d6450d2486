package engine

import (
	"errors"
	"net"
	"os"
	"time"
)

// Quiet reports whether an idle connection is open and has nothing to read. A
// server that ends a session fails one of the two. Windows has no peek that
// does not block, so this waits a millisecond, and a false answer spoils conn.
func Quiet(conn net.Conn) bool {
	if conn.SetReadDeadline(time.Now().Add(time.Millisecond)) != nil {
		return false
	}
	_, err := conn.Read(make([]byte, 1))
	return errors.Is(err, os.ErrDeadlineExceeded) && conn.SetReadDeadline(time.Time{}) == nil
}
