package verify

import (
	"context"
	"errors"
	"fmt"
	"time"

	"sqlgate/internal/config"
	"sqlgate/internal/engine"
	"sqlgate/internal/sqltext"
)

const (
	connectTimeout = 15 * time.Second
	checkTimeout   = time.Minute
)

// probe is a connection to a pool's database, outside any server.
type probe struct {
	pool    *config.Pool
	driver  engine.Driver
	db      engine.Database
	dialect *sqltext.Dialect
	conn    engine.Conn
}

// Connect reports whether the pool's account can sign in, with the next step if not.
func Connect(ctx context.Context, driver engine.Driver, pool *config.Pool) error {
	p, err := connect(ctx, driver, pool)
	if err == nil {
		p.conn.Close()
	}
	return err
}

func connect(ctx context.Context, driver engine.Driver, pool *config.Pool) (p *probe, err error) {
	p = &probe{pool: pool, driver: driver}
	if p.db, err = driver.Open(pool.Target); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	if p.conn, err = p.db.Connect(ctx, false); err != nil {
		return nil, fmt.Errorf("cannot connect: %w", err)
	}
	if p.dialect, err = p.db.Dialect(ctx); err != nil {
		p.conn.Close()
		return nil, err
	}
	return p, nil
}

func identity() *engine.Identity {
	return &engine.Identity{Model: "none", Tool: "verify", Principal: "sqlgate verify", Subject: "it's \"text\" \\ é",
		Issuer: "urn:sqlgate", Mode: "local", ECID: "0", Roles: "a,b", Scopes: "c,d"}
}

// transact runs f in a transaction that is rolled back, on a new connection if the last is spent.
func (p *probe) transact(ctx context.Context, readOnly bool, f func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	if !p.conn.Reusable() {
		conn, err := p.db.Connect(ctx, false)
		if err != nil {
			return err
		}
		p.conn.Close()
		p.conn = conn
	}
	err := p.conn.Begin(ctx, &engine.Txn{Identity: identity(), ReadOnly: readOnly, LockTimeout: p.pool.LockTimeout})
	if err == nil {
		err = f(ctx)
	}
	return errors.Join(err, engine.End(ctx, p.conn, false))
}

func (p *probe) read(ctx context.Context, f func(engine.Query) error) error {
	return p.transact(ctx, true, func(ctx context.Context) error { return f(engine.QueryOn(ctx, p.conn, p.dialect)) })
}

// rows runs one of the driver's fixed statements.
func (p *probe) rows(ctx context.Context, file string) (rows [][]string, err error) {
	sql, err := p.driver.Script(file, engine.Fields{})
	if err != nil {
		return nil, err
	}
	err = p.read(ctx, func(q engine.Query) (err error) {
		rows, err = q.Strings(sql, nil)
		return err
	})
	return rows, err
}
