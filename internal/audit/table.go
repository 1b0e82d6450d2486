package audit

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"sqlgate/internal/config"
	"sqlgate/internal/engine"
)

const (
	// writeTimeout bounds a write that holds up calls, under `required`, or the end of the process.
	writeTimeout = 5 * time.Second
	// Under `auto`, calls stop waiting for a write that has taken lateAfter, as on
	// a locked table. It goes on for lateTimeout, and later rows queue behind it.
	lateAfter   = 3 * time.Second
	lateTimeout = time.Minute
	// maxPause is the longest that `auto` leaves alone a table that keeps refusing
	// its rows. One refusal, which may be a passing fault, starts no pause.
	maxPause = 30 * time.Second
	// busyRetry is how soon rows are tried again when SQLite's file was busy.
	busyRetry = 100 * time.Millisecond
	// maxLinger is how long a row waits for others to share its commit.
	maxLinger  = 2 * time.Millisecond
	maxBacklog = 16 << 20 // bytes of SQL waiting to be written
)

var (
	errBacklog = errors.New("too many audit rows are waiting to be written")
	errLate    = errors.New("the audit row will be written later")
)

// Table writes one pool's DBTOOLS$MCP_LOG on a connection of its own. Rows that
// arrive during one write share the next. It is safe for concurrent use.
type Table struct {
	pool *config.Pool
	log  *slog.Logger
	conn tableConn // used by the writing goroutine alone

	found    atomic.Bool
	failures atomic.Int64
	wake     chan struct{}
	linger   *time.Timer
	closed   chan struct{}
	abort    context.CancelFunc

	mu          sync.Mutex
	next        *Batch
	writing     time.Time // since when; zero between writes
	pausedUntil time.Time
	pause       time.Duration // the next one
	failing     bool
}

// Batch is rows that are committed together.
type Batch struct {
	rows  [][]string
	bytes int
	due   time.Time // when calls stop waiting; zero under `required`
	done  chan struct{}
	err   error
}

// Wait returns once the batch has been tried or is late, with the reason if it
// is not in the table. A nil Batch holds nothing to wait for.
func (b *Batch) Wait(ctx context.Context) error {
	if b == nil {
		return nil
	}
	var late <-chan time.Time
	if !b.due.IsZero() {
		late = time.After(time.Until(b.due))
	}
	select {
	case <-b.done:
		return b.err
	case <-late:
		return errLate
	case <-ctx.Done():
		return ctx.Err()
	}
}

// NewTable returns the writer of a pool whose table is not off. It connects on first use.
func NewTable(pool *config.Pool, driver engine.Driver, db engine.Database, log *slog.Logger) *Table {
	ctx, abort := context.WithCancel(context.Background())
	t := &Table{pool: pool, log: log, conn: tableConn{driver: driver, db: db}, wake: make(chan struct{}, 1), closed: make(chan struct{}), abort: abort}
	t.linger = time.NewTimer(math.MaxInt64)
	go t.serve(ctx)
	return t
}

// Add queues the row of a call, with message as its log_message. calls is how
// many are in flight on the pool. A commit costs the database as much as several
// queries, so a batch gathers half of them: the other half keep it busy meanwhile.
func (t *Table) Add(e *Entry, message string, calls int) *Batch {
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
	if 2*len(b.rows) >= calls {
		select {
		case t.wake <- struct{}{}:
		default:
		}
	} else if len(b.rows) == 1 {
		t.linger.Reset(maxLinger)
	}
	return b
}

func (t *Table) queue() *Batch {
	if t.next == nil {
		t.next = &Batch{done: make(chan struct{})}
		if !t.required() {
			t.next.due = cmp.Or(t.writing, time.Now()).Add(lateAfter)
		}
	}
	return t.next
}

func (t *Table) required() bool { return t.pool.AuditTable == config.AuditRequired }

// Found reports whether the table is known to exist.
func (t *Table) Found() bool { return t.found.Load() }

// Failures is how many rows never reached the table.
func (t *Table) Failures() int64 { return t.failures.Load() }

// Close gives the rows that are waiting a last few seconds. Add must not be called again.
func (t *Table) Close() {
	defer time.AfterFunc(writeTimeout, t.abort).Stop()
	close(t.wake)
	<-t.closed
}

func (t *Table) serve(ctx context.Context) {
	defer close(t.closed)
	defer t.conn.close()
	timer := time.NewTimer(math.MaxInt64)
	for open, again := true, false; open; {
		select {
		case _, open = <-t.wake:
		case <-t.linger.C:
		case <-timer.C:
			if !again { // idle for jdbc.InactivityTimeout
				t.conn.close()
				continue
			}
		}
		runtime.Gosched() // for calls that are ready to add their rows
		if again = t.flush(ctx); again {
			timer.Reset(busyRetry)
		} else {
			timer.Reset(cmp.Or(t.pool.IdleTimeout, math.MaxInt64))
		}
	}
	for t.flush(ctx) {
		time.Sleep(busyRetry)
	}
}

// flush writes the waiting rows. again is true if they are still waiting.
func (t *Table) flush(ctx context.Context) (again bool) {
	t.mu.Lock()
	b := t.next
	if b == nil {
		t.mu.Unlock()
		return false
	}
	t.next, t.writing = nil, time.Now()
	t.linger.Stop()
	t.mu.Unlock()
	defer close(b.done)
	timeout := lateTimeout
	if t.required() {
		timeout = writeTimeout
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for b.err = t.conn.write(ctx, b.rows); t.required() && isBusy(b.err); {
		b.err = t.conn.write(ctx, b.rows)
	}
	t.found.Store(t.conn.table != "")

	t.mu.Lock()
	defer t.mu.Unlock()
	t.writing = time.Time{}
	switch {
	case b.err == nil:
		if t.failing {
			t.log.Info("the audit table is being written again", "database", t.pool.Name)
		}
		t.failing, t.pause = false, 0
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
		if _, refused := errors.AsType[*engine.Error](b.err); !t.required() && (refused || errors.Is(b.err, errNotAllowed)) {
			t.pausedUntil, t.pause = time.Now().Add(t.pause), min(2*t.pause+time.Second, maxPause)
		}
	}
	return false
}

func isBusy(err error) bool {
	var e *engine.Error
	return errors.As(err, &e) && e.Busy
}
