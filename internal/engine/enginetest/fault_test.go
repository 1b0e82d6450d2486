package enginetest

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"sqlgate/internal/engine"
)

var running = by{
	pg:  `SELECT count(*) FROM pg_stat_activity WHERE usename = '$NAME' AND state = 'active' AND query LIKE '%LLM in use%'`,
	my:  `SELECT count(*) FROM information_schema.processlist WHERE user = '$NAME' AND info LIKE '%LLM in use%'`,
	ora: `SELECT count(*) FROM v$session WHERE username = '$NAME' AND status = 'ACTIVE'`,
}

// promptly runs work and, meanwhile, interrupt. It fails the test if work then goes on for long.
func (f *fixture) promptly(work func() error, interrupt func()) error {
	f.Helper()
	done := make(chan error, 1)
	go func() { done <- work() }()
	interrupt()
	select {
	case err := <-done:
		return err
	case <-time.After(patience):
		f.conn = nil // still in use
		f.Fatalf("no return after %v", patience)
		return nil
	}
}

func TestCancel(t *testing.T) {
	each(t, all, func(f *fixture) {
		f.must(f.connection().Begin(f.Context(), writing()))
		f.exec("UPDATE t SET note = 'new'")
		slow, out := f.statements(f.script("slow.sql", engine.Fields{}))[0], &output{}
		ctx, cancel := context.WithCancel(f.Context())
		defer cancel()
		err := f.promptly(func() error {
			_, err := f.conn.Exec(ctx, slow, out)
			return err
		}, func() {
			if f.is == lite {
				time.Sleep(50 * time.Millisecond)
			} else {
				f.eventually("the statement to start", "1", running)
			}
			cancel()
		})
		if !errors.Is(err, context.Canceled) || len(out.rows) > 0 {
			f.Errorf("got %v and rows %v, want the context's error", err, out.rows)
		}
		f.must(engine.End(ctx, f.conn, false))
		if f.is != lite {
			f.eventually("the statement to stop on the server", "0", running)
		}
		f.equal("rows changed", f.changedRows(), "0")
	})
}

func TestDeadline(t *testing.T) {
	each(t, all, func(f *fixture) {
		f.connection()
		ctx, cancel := context.WithTimeout(f.Context(), 200*time.Millisecond)
		defer cancel()
		out, err := f.try(ctx, reading(), f.script("slow.sql", engine.Fields{}))
		if !errors.Is(err, context.DeadlineExceeded) || len(out.rows) > 0 {
			f.Errorf("got %v and rows %v, want the context's error", err, out.rows)
		}
		if f.is != lite {
			f.eventually("the statement to stop on the server", "0", running)
		}
	})
}

func TestServerEndsAnIdleConnection(t *testing.T) {
	each(t, servers, func(f *fixture) {
		id := f.value(reading(), f.pick(by{pg: "SELECT pg_backend_pid()", my: "SELECT connection_id()", ora: "SELECT SYS_CONTEXT('USERENV', 'SID') FROM dual"}))
		if f.is == ora {
			id = f.db.Admin().Value(f, "SELECT sid || ',' || serial# FROM v$session WHERE sid = "+id)
		}
		f.db.Admin().Exec(f, f.pick(by{pg: "SELECT pg_terminate_backend(" + id + ")", my: "KILL " + id, ora: "ALTER SYSTEM KILL SESSION '" + id + "' IMMEDIATE"}))
		f.eventually("the session to end", "0", by{
			pg:  "SELECT count(*) FROM pg_stat_activity WHERE pid = " + id,
			my:  "SELECT count(*) FROM information_schema.processlist WHERE id = " + id,
			ora: "SELECT count(*) FROM v$session WHERE username = '$NAME' AND status <> 'KILLED'",
		})
		if !f.conn.Reusable() {
			f.drop()
		}
		f.call(writing(), "INSERT INTO t VALUES (11, 'new')")
		f.equal("rows inserted", f.changedRows(), "1")
	})
}

// link is a proxy on the way to the database that can stop passing replies.
type link struct{ stall atomic.Pointer[func() bool] }

// stallWhen drops each later reply for which stall reports true.
func (l *link) stallWhen(stall func() bool) { l.stall.Store(&stall) }

func (f *fixture) throughLink() *link {
	f.Helper()
	l := &link{}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	f.must(err)
	context.AfterFunc(f.Context(), func() { _ = listener.Close() })
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go l.carry(client, f.db.Addr())
		}
	}()
	f.open(f.db.Via(listener.Addr().String()))
	return l
}

func (l *link) carry(client net.Conn, addr string) {
	defer client.Close()
	server, err := net.Dial("tcp", addr)
	if err != nil {
		return
	}
	defer server.Close()
	go func() { _, _ = io.Copy(unlessStalled{l, client}, server) }()
	_, _ = io.Copy(server, client)
}

type unlessStalled struct {
	*link
	w io.Writer
}

func (u unlessStalled) Write(p []byte) (int, error) {
	if stall := u.stall.Load(); stall != nil && (*stall)() {
		return len(p), nil
	}
	return u.w.Write(p)
}

func TestStalledNetwork(t *testing.T) {
	each(t, servers, func(f *fixture) {
		link := f.throughLink()
		f.must(f.connection().Begin(f.Context(), writing()))
		f.exec("SELECT 1 FROM t")
		link.stallWhen(func() bool { return true })
		ctx, cancel := context.WithTimeout(f.Context(), 200*time.Millisecond)
		defer cancel()
		update, reusable := f.statements("UPDATE t SET note = 'new'")[0], false
		err := f.promptly(func() error {
			_, err := f.conn.Exec(ctx, update, &output{})
			_ = engine.End(ctx, f.conn, false)
			reusable = f.conn.Reusable()
			f.drop()
			return err
		}, func() {})
		if !errors.Is(err, context.DeadlineExceeded) || reusable {
			f.Errorf("got %v, reusable %v", err, reusable)
		}
		f.equal("rows changed", f.changedRows(), "0")
	})
}

func TestUnansweredCommit(t *testing.T) {
	each(t, servers, func(f *fixture) {
		link := f.throughLink()
		f.must(f.connection().Begin(f.Context(), writing()))
		f.exec("UPDATE t SET note = 'new'")
		ctx, cancel := context.WithCancel(f.Context())
		defer cancel()
		link.stallWhen(func() bool {
			if ctx.Err() == nil && f.changedRows() == "10" {
				cancel()
			}
			return ctx.Err() != nil
		})
		err := f.promptly(func() error { return f.conn.End(ctx, true) }, func() {})
		if !errors.Is(err, engine.ErrCommitUnknown) || f.conn.Reusable() {
			f.Errorf("got %v, reusable %v", err, f.conn.Reusable())
		}
		f.equal("rows changed", f.changedRows(), "10")
	})
}

func TestPassword(t *testing.T) {
	const password = "a@b%zz%41#/?: &$x"
	each(t, servers, func(f *fixture) {
		database, err := f.driver.Open(f.db.As(f.db.Name, password).Target())
		f.must(err)
		_, err = database.Connect(f.Context(), false)
		if err == nil || strings.Contains(err.Error(), "%zz") || strings.Contains(err.Error(), "%25zz") {
			f.Errorf("a wrong password gave: %v", err)
		}

		f.db.Admin().Exec(f, f.pick(by{
			pg:  "ALTER ROLE $NAME PASSWORD '" + password + "'",
			my:  "ALTER USER $NAME IDENTIFIED BY '" + password + "'",
			ora: `ALTER USER $NAME IDENTIFIED BY "` + password + `"`,
		}))
		f.db = f.db.As(f.db.Name, password)
		f.open(f.db)
		f.equal("rows", f.value(reading(), "SELECT count(*) FROM t"), "10")
	})
}
