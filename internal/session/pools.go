// Package session runs permitted calls on pooled connections.
package session

import (
	"context"
	"fmt"
	"log/slog"
	"sync"

	"sqlgate/internal/audit"
	"sqlgate/internal/config"
	"sqlgate/internal/engine"
	"sqlgate/internal/sqltext"
)

// Pools holds the connections of every database. It is safe for concurrent use.
type Pools struct {
	live    *config.Live
	drivers map[string]engine.Driver
	log     *slog.Logger

	mu      sync.Mutex
	open    map[*config.Pool]*pool
	closing sync.WaitGroup
}

// NewPools returns Pools for the pools of live, which open on first use.
func NewPools(live *config.Live, drivers map[string]engine.Driver, log *slog.Logger) *Pools {
	return &Pools{live: live, drivers: drivers, log: log, open: map[*config.Pool]*pool{}}
}

// hold returns the pool of these settings, which stays open until drop. A call
// that began before a reload thus finishes on the old pool.
func (ps *Pools) hold(settings *config.Pool) (*pool, error) {
	ps.mu.Lock()
	p := ps.open[settings]
	if p == nil {
		p = &pool{settings: settings, asking: make(chan struct{}, 1)}
		ps.open[settings] = p
	}
	p.holders.Add(1)
	ps.mu.Unlock()
	// Outside the lock: opening reads files, and one slow disk must not stop other databases.
	if err := p.open(ps.drivers[settings.Target.Engine], ps.log); err != nil {
		ps.drop(p)
		return nil, unreachable(fmt.Errorf("pool %s: %w", settings.Name, err))
	}
	return p, nil
}

func (ps *Pools) drop(p *pool) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	p.holders.Add(-1)
	ps.retire(p)
}

func (ps *Pools) retire(p *pool) {
	if p.holders.Load() == 0 && ps.live.Current().Pool(p.settings.Name) != p.settings {
		delete(ps.open, p.settings)
		ps.closing.Go(p.close)
	}
}

// Sweep closes the pools that are no longer configured, once their calls have finished.
func (ps *Pools) Sweep() {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	for _, p := range ps.open {
		ps.retire(p)
	}
}

// Close writes pending audit rows and closes every connection. No call may be running.
func (ps *Pools) Close() {
	ps.mu.Lock()
	for settings, p := range ps.open {
		if p.holders.Load() == 0 {
			delete(ps.open, settings)
			ps.closing.Go(p.close)
		}
	}
	ps.mu.Unlock()
	ps.closing.Wait()
}

// Dialect implements [guard.Databases].
func (ps *Pools) Dialect(ctx context.Context, settings *config.Pool) (*sqltext.Dialect, error) {
	p, err := ps.hold(settings)
	if err != nil {
		return nil, err
	}
	defer ps.drop(p)
	dialect, err := p.dialect(ctx)
	if err != nil {
		return nil, unreachable(err)
	}
	return dialect, nil
}

// RecordRefusal implements [guard.Databases].
func (ps *Pools) RecordRefusal(ctx context.Context, settings *config.Pool, e *audit.Entry, message string) {
	if p, err := ps.hold(settings); err == nil {
		defer ps.drop(p)
		_ = p.addRow(e, message).Wait(ctx) // the table logs its own failures, and the call is refused anyway
	}
}

// Stat is the state of one pool that has been used.
type Stat struct {
	Name                 string
	Idle, InUse, Waiting int
	AuditFailures        int64 // rows that did not reach the audit table
}

// Stats returns the state of the open pools, one for each name.
func (ps *Pools) Stats() []Stat {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	var stats []Stat
	for _, settings := range ps.live.Current().Pools {
		if p := ps.open[settings]; p != nil && p.opened.Load() {
			stats = append(stats, p.stat())
		}
	}
	return stats
}
