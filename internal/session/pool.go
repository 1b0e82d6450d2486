package session

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"sqlgate/internal/audit"
	"sqlgate/internal/config"
	"sqlgate/internal/engine"
	"sqlgate/internal/schema"
	"sqlgate/internal/sqltext"
)

// pool is the connections of one database under one version of its settings.
type pool struct {
	settings *config.Pool
	holders  atomic.Int32 // calls in flight; changed only under Pools.mu

	opened  atomic.Bool // the fields of this group are set
	driver  engine.Driver
	db      engine.Database
	turns   *turns
	catalog *schema.Reader
	table   *audit.Table // nil if off

	reached atomic.Bool   // a connection has been made
	asking  chan struct{} // until then, full while a call asks for the dialect

	mu     sync.Mutex
	idle   []idleConn // the longest idle first
	reaper *time.Timer
}

type idleConn struct {
	conn      engine.Conn
	principal string
	since     time.Time
}

// open prepares the pool, or says why not; a missing wallet or certificate may appear later.
func (p *pool) open(driver engine.Driver, log *slog.Logger) error {
	if p.opened.Load() {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.opened.Load() {
		return nil
	}
	db, err := driver.Open(p.settings.Target)
	if err != nil {
		return err
	}
	p.driver, p.db = driver, db
	p.turns = newTurns(p.settings.MaxConns, p.settings.MaxCallsPerUser)
	p.catalog = schema.NewReader(driver.SQL)
	if p.settings.AuditTable != config.AuditOff {
		p.table = audit.NewTable(p.settings, driver, db, log)
	}
	p.opened.Store(true)
	return nil
}

func (p *pool) addRow(e *audit.Entry, message string) *audit.Batch {
	if p.table == nil {
		return nil
	}
	return p.table.Add(e, message, int(p.holders.Load()))
}

// take returns an idle connection that is still alive, or nil if the caller, who has a turn, is to open one.
func (p *pool) take(principal string) engine.Conn {
	for {
		p.mu.Lock()
		i := p.choose(principal)
		if i < 0 {
			p.mu.Unlock()
			return nil
		}
		conn := p.idle[i].conn
		p.idle = slices.Delete(p.idle, i, i+1)
		p.mu.Unlock()
		if conn.Reusable() {
			return conn
		}
		conn.Close()
	}
}

// choose returns an index of p.idle, or -1. The latest is best, since its server
// process is still warm, unless a change of principal has a cost. One that would
// have to be reopened is taken only from a full pool, and then the longest idle.
func (p *pool) choose(principal string) int {
	latest := len(p.idle) - 1
	if latest < 0 || p.driver.Handover == engine.Free {
		return latest
	}
	for i, c := range slices.Backward(p.idle) {
		if c.principal == principal {
			return i
		}
	}
	if p.driver.Handover == engine.Reset {
		return latest
	}
	if running, _ := p.turns.counts(); running+len(p.idle) <= p.settings.MaxConns {
		return -1
	}
	return 0
}

func (p *pool) connect(ctx context.Context) (engine.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, p.connectTimeout())
	defer cancel()
	readOnly := p.settings.Writes == config.WritesNone
	conn, err := p.db.Connect(ctx, readOnly)
	if err != nil && ctx.Err() == nil && p.closeIdle() { // they may be all that the server allows
		conn, err = p.db.Connect(ctx, readOnly)
	}
	if err != nil {
		return nil, unreachable(err)
	}
	p.reached.Store(true)
	return conn, nil
}

// dialect returns the rules by which the server reads SQL. An engine may have to
// connect to learn them, so the first calls ask in turn and keep to jdbc.MaxLimit.
func (p *pool) dialect(ctx context.Context) (*sqltext.Dialect, error) {
	if p.reached.Load() {
		return p.db.Dialect(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, min(p.connectTimeout(), cmp.Or(p.settings.StatementTimeout, time.Hour)))
	defer cancel()
	select {
	case p.asking <- struct{}{}:
		defer func() { <-p.asking }()
		return p.db.Dialect(ctx)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (p *pool) connectTimeout() time.Duration { return max(p.settings.WaitTimeout, 10*time.Second) }

// put keeps a connection that is clean, and closes any other.
func (p *pool) put(conn engine.Conn, principal string) {
	if !conn.Reusable() {
		conn.Close()
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, idleConn{conn, principal, time.Now()})
	if p.reaper == nil && p.settings.IdleTimeout > 0 {
		p.reaper = time.AfterFunc(p.settings.IdleTimeout, p.reap)
	}
}

// reap closes what has been idle too long, down to jdbc.MinLimit.
func (p *pool) reap() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.reaper = nil
	for len(p.idle) > p.settings.MinConns {
		if left := p.settings.IdleTimeout - time.Since(p.idle[0].since); left > 0 {
			p.reaper = time.AfterFunc(left, p.reap)
			return
		}
		go p.idle[0].conn.Close()
		p.idle = slices.Delete(p.idle, 0, 1)
	}
}

func (p *pool) close() {
	if p.table != nil {
		p.table.Close()
	}
	p.closeIdle()
}

// closeIdle reports whether there were any.
func (p *pool) closeIdle() bool {
	p.mu.Lock()
	if p.reaper != nil {
		p.reaper.Stop()
	}
	idle := p.idle
	p.idle, p.reaper = nil, nil
	p.mu.Unlock()
	for _, c := range idle {
		c.conn.Close()
	}
	return len(idle) > 0
}

func (p *pool) stat() Stat {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := Stat{Name: p.settings.Name, Idle: len(p.idle)}
	s.InUse, s.Waiting = p.turns.counts()
	if p.table != nil {
		s.AuditFailures = p.table.Failures()
	}
	return s
}
