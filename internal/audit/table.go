package audit

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"sqlgate/internal/config"
	"sqlgate/internal/engine"
)

const (
	writeTimeout = 5 * time.Second
	// pause is how long `auto` leaves alone a table that it could not write.
	pause = 30 * time.Second
	// busyRetry is how soon rows are tried again when SQLite's file was busy.
	busyRetry  = 100 * time.Millisecond
	maxBacklog = 16 << 20 // bytes of SQL waiting to be written
)

var errBacklog = errors.New("too many audit rows are waiting to be written")

// Table writes one pool's DBTOOLS$MCP_LOG on a connection of its own. Rows that
// arrive during one write share the next. It is safe for concurrent use.
type Table struct {
	pool *config.Pool
	log  *slog.Logger
	conn tableConn // used by the writing goroutine alone

	found    atomic.Bool
	failures atomic.Int64
	wake     chan struct{}
	closed   chan struct{}

	mu          sync.Mutex
	next        *Batch
	pausedUntil time.Time
	failing     bool
}

// Batch is rows that are committed together.
type Batch struct {
	rows  [][]string
	bytes int
	done  chan struct{}
	err   error
}

// Wait returns once the batch has been tried, with the reason if it is not in
// the table. A nil Batch holds nothing to wait for.
func (b *Batch) Wait(ctx context.Context) error {
	if b == nil {
		return nil
	}
	select {
	case <-b.done:
		return b.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// NewTable returns the writer of a pool whose table is not off. It connects on first use.
func NewTable(pool *config.Pool, driver engine.Driver, db engine.Database, log *slog.Logger) *Table {
	t := &Table{pool: pool, log: log, conn: tableConn{driver: driver, db: db}, wake: make(chan struct{}, 1), closed: make(chan struct{})}
	go t.serve()
	return t
}

// Add queues the row of a call, with message as its log_message.
func (t *Table) Add(e *Entry, message string) *Batch {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.failing && time.Now().Before(t.pausedUntil) {
		t.failures.Add(1)
		return nil
	}
	if t.next != nil && t.next.bytes > maxBacklog {
		t.failures.Add(1)
		refused := &Batch{done: make(chan struct{}), err: errBacklog}
		close(refused.done)
		return refused
	}
	b := t.queue()
	b.rows, b.bytes = append(b.rows, row(e, message)), b.bytes+len(message)+200
	select {
	case t.wake <- struct{}{}:
	default:
	}
	return b
}

func (t *Table) queue() *Batch {
	if t.next == nil {
		t.next = &Batch{done: make(chan struct{})}
	}
	return t.next
}

// Found reports whether the table is known to exist.
func (t *Table) Found() bool { return t.found.Load() }

// Failures is how many rows never reached the table.
func (t *Table) Failures() int64 { return t.failures.Load() }

// Close makes a last try at the rows that are waiting. Add must not be called again.
func (t *Table) Close() {
	close(t.wake)
	<-t.closed
}

func (t *Table) serve() {
	defer close(t.closed)
	defer t.conn.close()
	var retry <-chan time.Time
	for open := true; open; {
		select {
		case _, open = <-t.wake:
		case <-retry:
		}
		if t.flush() {
			retry = time.After(busyRetry)
		}
	}
}

// flush writes the waiting rows. again is true if they are still waiting.
func (t *Table) flush() (again bool) {
	t.mu.Lock()
	b := t.next
	t.next = nil
	t.mu.Unlock()
	if b == nil {
		return false
	}
	defer close(b.done)
	ctx, cancel := context.WithTimeout(context.Background(), writeTimeout)
	defer cancel()
	required := t.pool.AuditTable == config.AuditRequired
	for b.err = t.conn.write(ctx, b.rows); required && isBusy(b.err); {
		b.err = t.conn.write(ctx, b.rows)
	}
	t.found.Store(t.conn.table != "")

	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case b.err == nil:
		if t.failing {
			t.log.Info("the audit table is being written again", "database", t.pool.Name)
		}
		t.failing = false
	case isBusy(b.err):
		next := t.queue()
		next.rows, next.bytes = append(b.rows, next.rows...), next.bytes+b.bytes
		return true
	default:
		t.failures.Add(int64(len(b.rows)))
		if !t.failing {
			t.log.Warn("the audit table cannot be written; the journal still records every call. `sqlgate db setup` prints the SQL that makes it writable, and mcp.audit.table=off stops trying",
				"database", t.pool.Name, "error", b.err)
		}
		t.failing = true
		// A database that is down needs no pause: its calls fail anyway, and the first after it is back is recorded.
		if !required && !errors.Is(b.err, errUnreachable) {
			t.pausedUntil = time.Now().Add(pause)
		}
	}
	return false
}

func isBusy(err error) bool {
	var e *engine.Error
	return errors.As(err, &e) && e.Busy
}
