package sqldb

import (
	"context"
	"net"
	"sync/atomic"

	"sqlgate/internal/engine"
)

// readLimit is the most that one call of the driver may read: a row, its
// framing, and what the driver's buffer takes in ahead of it.
const readLimit = engine.MaxRowBytes + 1<<20

// Dialer dials for a driver and keeps the socket, so that a [Conn] can bound
// what the driver reads and free it from a stalled network.
type Dialer struct {
	last atomic.Pointer[socket] // a driver may dial again when it is redirected
}

// DialContext has the form of [net.Dialer.DialContext].
func (d *Dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	s := &socket{Conn: conn}
	d.last.Store(s)
	return s, nil
}

func (d *Dialer) hangUp() {
	if s := d.last.Load(); s != nil {
		_ = s.Close()
	}
}

// socket is the network connection under a driver, and under its TLS.
type socket struct {
	net.Conn
	dead atomic.Bool // closed, or a read or write failed
	read int         // bytes since the count was reset; only the goroutine that calls the driver touches it
}

func (s *socket) overflowed() bool { return s.read > readLimit }

func (s *socket) Read(p []byte) (int, error) {
	if s.overflowed() {
		_ = s.Close()
		return 0, engine.ErrRowTooLarge
	}
	n, err := s.Conn.Read(p[:min(len(p), readLimit+1-s.read)])
	s.read += n
	if err != nil {
		s.dead.Store(true)
	}
	return n, err
}

func (s *socket) Write(p []byte) (int, error) {
	n, err := s.Conn.Write(p)
	if err != nil {
		s.dead.Store(true)
	}
	return n, err
}

func (s *socket) Close() error {
	s.dead.Store(true)
	return s.Conn.Close()
}
