package mysql

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"sqlgate/internal/engine"
	"sqlgate/internal/engine/sqldb"
)

const (
	// aside bounds the work that no caller waits for: a clean-up or a KILL.
	aside = 5 * time.Second
	// closeWait is how long Close waits for a clean-up, so as to sign off properly.
	closeWait = 100 * time.Millisecond
)

// conn is a session with autocommit off, so a transaction starts by itself with
// a call's first statement, and again after one that commits implicitly.
type conn struct {
	db   *database
	link *sqldb.Conn
	server
	readOnly bool
	prepared *simplelru.LRU[shape, sqldb.Prepared]

	owner   owner
	applied settings      // what the session has now; zero if not known
	spoiled bool          // the session may hold state that cannot be cleared
	noisy   bool          // the session may hold old warnings
	tidied  chan struct{} // closed when the last call's clean-up is over; nil if it is known to be

	call
}

// owner is the one person whom a session serves. A trigger or a view can leave
// user variables, which nothing but a new session clears.
type owner struct{ issuer, principal string }

// call is the state of the call in progress.
type call struct {
	txn       *engine.Txn
	inherited bool        // an earlier call has used the session
	ran       bool        // a statement has been sent
	unsettled bool        // the last statement may have changed the session's settings
	out       engine.Sink // of the last statement
	unwarned  bool        // out has yet to be given its warnings
	// lastWarning is not repeated.
	lastWarning string
	// final maps a name to a table behind it that cannot roll back; nil until it is needed.
	final map[string]string
}

// Begin sends nothing: the first Exec sets the identity along with its own needs.
func (c *conn) Begin(ctx context.Context, txn *engine.Txn) error {
	if !c.awaitTidy(ctx.Done()) {
		return ctx.Err()
	}
	if c.spoiled || c.link.Dead() {
		return engine.ErrStale
	}
	inherited := c.owner != owner{}
	if id := txn.Identity; id != nil {
		if inherited && c.owner != (owner{id.Issuer, id.Principal}) {
			return engine.ErrStale
		}
		c.owner = owner{id.Issuer, id.Principal}
		c.applied = settings{} // a trigger may have changed them
	}
	c.call = call{txn: txn, inherited: inherited}
	return nil
}

func (c *conn) Restart(ctx context.Context, commit bool) error {
	if !c.ran {
		return nil
	}
	err := c.finish(ctx, commit)
	c.applied = settings{}
	return err
}

// End waits only for what a caller could observe. The rest of the clean-up
// runs while the reply is on its way, and the next Begin waits for it.
func (c *conn) End(ctx context.Context, commit bool) error {
	defer func() { c.call = call{} }()
	if !c.ran {
		return nil
	}
	const unlock = "DO RELEASE_ALL_LOCKS()" // GET_LOCK outlives a transaction, and may hide in a view
	later := []string{unlock}
	if c.applied.readOnly && !c.spoiled {
		c.warn(ctx)
		later = []string{"ROLLBACK", unlock}
	} else if err := c.finish(ctx, commit); err != nil {
		c.link.Abandon()
		if commit {
			return err
		}
	}
	if c.spoiled || c.link.Dead() {
		c.tidy(ctx, later)
		return nil
	}
	tidied := make(chan struct{})
	c.tidied = tidied
	go func() {
		defer close(tidied)
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), aside)
		defer cancel()
		c.tidy(ctx, later)
	}()
	return nil
}

// finish commits or rolls back.
func (c *conn) finish(ctx context.Context, commit bool) error {
	c.warn(ctx)
	if commit && !c.txn.ReadOnly {
		if c.applied.autocommit {
			return nil
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		return c.commitError(c.run(ctx, "COMMIT"))
	}
	if err := c.run(ctx, "ROLLBACK"); err != nil {
		return c.translate(err)
	}
	if c.out != nil && !plainlyNoWarnings(c.link.Driver) {
		c.noisy = c.warnings(ctx, func(code string) bool { return code == codeNotRolledBack })
	}
	return nil
}

// commitError tells a commit that was refused, or never sent, from one that got no answer.
func (c *conn) commitError(err error) error {
	if err == nil || errors.Is(err, driver.ErrBadConn) {
		return err
	}
	if err = c.translate(err); c.link.Dead() {
		return fmt.Errorf("%w: %v", engine.ErrCommitUnknown, err) //nolint:errorlint // the cause must not pass for a plain cancel
	}
	return err
}

func (c *conn) tidy(ctx context.Context, statements []string) {
	for _, sql := range statements {
		if c.run(ctx, sql) != nil {
			c.link.Abandon()
		}
	}
}

// awaitTidy reports whether the last call's clean-up ended before giveUp was ready.
func (c *conn) awaitTidy(giveUp <-chan struct{}) bool {
	if c.tidied != nil {
		select {
		case <-c.tidied:
			c.tidied = nil
		case <-giveUp:
		}
	}
	return c.tidied == nil
}

func (c *conn) Reusable() bool {
	select {
	case <-c.tidied:
		c.tidied = nil
	default:
	}
	if c.tidied != nil {
		return !c.link.Dead() // Begin will know more
	}
	return !c.spoiled && c.link.Quiet()
}

func (c *conn) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), closeWait)
	defer cancel()
	if !c.awaitTidy(ctx.Done()) {
		c.link.Abandon()
		c.awaitTidy(nil)
	}
	c.link.Close()
}

// run runs a statement of our own that has no values and returns no rows.
func (c *conn) run(ctx context.Context, sql string) error {
	_, err := c.link.Exec(ctx, sqldb.Request{SQL: sql})
	return err
}
