package oracle

import (
	"context"
	"errors"
	"net"
	"os"
	"time"

	"github.com/sijms/go-ora/v2/configurations"

	"sqlgate/internal/engine/sqldb"
)

// wire is the socket as the driver sees it. It sends Oracle's break from the
// goroutine that is waiting for the reply: the driver's own break ignores
// fetches, races with its reader and can hit the next statement.
type wire struct {
	net.Conn
	sendBreak func() error
}

// dialer makes each socket that the driver dials, after a redirect too, the one in w.
func (w *wire) dialer(ctx context.Context, dialer *sqldb.Dialer) configurations.DialerContext {
	var holder configurations.SessionInfo
	holder.RegisterDial(func(_ context.Context, network, address string) (net.Conn, error) {
		socket, err := dialer.DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		w.Conn = socket
		return w, nil
	})
	return holder.Dialer
}

// interrupt makes the current or the next Read send a break. Any goroutine may call it.
func (w *wire) interrupt() { _ = w.Conn.SetReadDeadline(time.Now()) }

// SetReadDeadline ignores the driver, which clears the deadline before each read.
func (*wire) SetReadDeadline(time.Time) error { return nil }

func (w *wire) Read(p []byte) (int, error) {
	n, err := w.Conn.Read(p)
	if !errors.Is(err, os.ErrDeadlineExceeded) {
		return n, err
	}
	if err := errors.Join(w.Conn.SetReadDeadline(time.Time{}), w.sendBreak()); err != nil {
		return 0, err
	}
	return w.Conn.Read(p)
}
