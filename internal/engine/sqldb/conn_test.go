package sqldb

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"testing"

	"sqlgate/internal/engine"
)

// scripted is a driver's connection whose every statement is answered by query.
type scripted struct {
	DriverConn
	socket net.Conn
	query  func(ctx context.Context, socket net.Conn) (driver.Rows, error)
	sent   int
}

func (s *scripted) QueryContext(ctx context.Context, _ string, _ []driver.NamedValue) (driver.Rows, error) {
	s.sent++
	return s.query(ctx, s.socket)
}

// Close waits for an answer, as a driver that logs off does.
func (s *scripted) Close() error {
	_, err := s.socket.Read(make([]byte, 1))
	return err
}

// connect returns a Conn to a server that writes what serve does, and otherwise stalls.
func connect(t *testing.T, s *scripted, serve func(net.Conn)) *Conn {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	go func() {
		defer listener.Close()
		if peer, err := listener.Accept(); err == nil {
			defer peer.Close()
			serve(peer)
			<-t.Context().Done()
		}
	}()
	describe := func(driver.Rows, int) (string, Encoder, error) {
		return "INT", func(dst []byte, v driver.Value) ([]byte, engine.ValueKind, error) {
			return fmt.Append(dst, v), engine.Number, nil
		}, nil
	}
	c, err := Connect(t.Context(), describe, func(d *Dialer) (_ driver.Conn, err error) {
		s.socket, err = d.DialContext(t.Context(), "tcp", listener.Addr().String())
		return s, err
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

func stall(net.Conn) {}

// results has three rows in each of its sets, and ends the last with end.
type results struct {
	sets, row int
	end       error
}

func (r *results) Columns() []string      { return []string{"n", "nothing"} }
func (r *results) Close() error           { return nil }
func (r *results) HasNextResultSet() bool { return r.sets > 1 }

func (r *results) NextResultSet() error {
	r.sets, r.row = r.sets-1, 0
	return nil
}

func (r *results) Next(dest []driver.Value) error {
	switch r.row++; {
	case r.row <= 3:
		dest[0], dest[1] = r.row, nil
		return nil
	case r.sets > 1:
		return io.EOF
	}
	return r.end
}

// firstRows is a sink that wants one row of each result.
type firstRows []string

func (*firstRows) Notice(string)                     {}
func (f *firstRows) Columns(columns []engine.Column) { *f = append(*f, columns[0].Type) }

func (f *firstRows) Row(values []engine.Value) bool {
	*f = append(*f, fmt.Sprintf("%s %t", values[0].Data, values[1].Kind == engine.Null))
	return false
}

func TestUnwantedRows(t *testing.T) {
	c := connect(t, &scripted{query: func(context.Context, net.Conn) (driver.Rows, error) {
		return &results{sets: 2, end: io.EOF}, nil
	}}, stall)
	for leave, want := range map[bool]int64{false: 6, true: 2} {
		var got firstRows
		count, err := c.Query(t.Context(), Request{Enough: func() bool { return leave }}, &got)
		if err != nil || count != want || !slices.Equal(got, firstRows{"INT", "1 true", "INT", "1 true"}) {
			t.Errorf("leave %t: got %q, %d rows read, %v", leave, got, count, err)
		}
	}
}

func TestFailures(t *testing.T) {
	lost := fmt.Errorf("read: %w", io.EOF)
	read := func(_ context.Context, socket net.Conn) (driver.Rows, error) {
		_, _ = io.Copy(io.Discard, socket)
		return nil, driver.ErrBadConn
	}
	for name, tc := range map[string]struct {
		query  func(context.Context, net.Conn) (driver.Rows, error)
		serve  func(net.Conn)
		cancel bool
		want   string
		dead   bool
	}{
		"a bad connection": {serve: stall, want: driver.ErrBadConn.Error(),
			query: func(context.Context, net.Conn) (driver.Rows, error) { return nil, driver.ErrBadConn }},
		"a result cut off": {serve: stall, want: lost.Error(),
			query: func(context.Context, net.Conn) (driver.Rows, error) { return &results{sets: 1, end: lost}, nil }},
		"a panic": {serve: stall, want: "the driver failed: oops", dead: true,
			query: func(context.Context, net.Conn) (driver.Rows, error) { panic("oops") }},
		"a huge row": {query: read, want: engine.ErrRowTooLarge.Error(), dead: true,
			serve: func(peer net.Conn) { _, _ = peer.Write(make([]byte, 2*engine.MaxRowBytes)) }},
		"a cancel on a stalled network": {query: read, serve: stall, cancel: true, want: context.Canceled.Error(), dead: true},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			s := &scripted{query: func(ctx context.Context, socket net.Conn) (driver.Rows, error) {
				if tc.cancel {
					cancel()
				}
				return tc.query(ctx, socket)
			}}
			c := connect(t, s, tc.serve)
			if _, err := c.Query(ctx, Request{}, new(firstRows)); err == nil || err.Error() != tc.want || s.sent != 1 || c.Dead() != tc.dead {
				t.Errorf("got %v after %d statements; dead: %t", err, s.sent, c.Dead())
			}
			if tc.dead {
				if _, err := c.Query(t.Context(), Request{}, new(firstRows)); !errors.Is(err, driver.ErrBadConn) || s.sent != 1 {
					t.Errorf("the next statement: %v", err)
				}
			}
		})
	}
}
