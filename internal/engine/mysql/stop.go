package mysql

import (
	"context"
	"fmt"
	"time"

	"sqlgate/internal/engine"
	"sqlgate/internal/engine/sqldb"
)

// drainTime is how long unwanted rows are dropped before their query is killed.
const drainTime = 20 * time.Millisecond

// query pushes the results of s. If s only reads and its unwanted rows keep
// coming, as under a LIMIT of its own, it is killed; its transaction lives on.
func (c *conn) query(ctx context.Context, s *statement, out engine.Sink) error {
	var (
		request = s.Request
		timer   *time.Timer
		killed  chan struct{}
	)
	request.Enough = func() bool {
		if s.stoppable && timer == nil {
			killed = make(chan struct{})
			timer = time.AfterFunc(drainTime, func() {
				defer close(killed)
				c.kill("QUERY")
			})
		}
		return false
	}
	count, err := c.link.Query(ctx, request, out)
	cut := count > 0 && count == int64(c.applied.limit)
	if timer != nil && !timer.Stop() {
		cut = cut || err != nil
		err = c.afterKill(ctx, killed, err)
	}
	if err == nil && cut && !c.applied.readOnly && c.writes(ctx, s.SQL) {
		return &engine.Error{Code: codeInterrupted, Message: "the query was stopped at the limit, but it changes data through a view",
			Hint: "Send it in a call of its own, where it runs to its end."}
	}
	return err
}

// afterKill waits for a KILL QUERY, so that it cannot strike a later statement.
func (c *conn) afterKill(ctx context.Context, killed <-chan struct{}, err error) error {
	if err != nil && codeOf(err) != codeInterrupted {
		c.spoiled = true
		return err
	}
	select {
	case <-killed:
	case <-ctx.Done():
		return ctx.Err()
	}
	c.noisy = true
	if err := c.run(ctx, "DO SLEEP(0)"); codeOf(err) != codeInterrupted { // takes a KILL that came after the last row
		return err
	}
	return nil
}

// writes reports whether a read-only session refuses to prepare sql.
func (c *conn) writes(ctx context.Context, sql string) bool {
	other, err := c.db.dial(ctx)
	if err != nil {
		return false
	}
	defer other.Close()
	mode := "SET " + c.readOnlyName + " = 1, lock_wait_timeout = 1, sql_mode = '" + *c.db.sqlMode.Load() + "'"
	if _, err = other.Exec(ctx, sqldb.Request{SQL: mode}); err == nil {
		_, err = prepare(ctx, other, sql)
	}
	return codeOf(err) == codeReadOnly
}

// kill ends this session's CONNECTION or QUERY from another session. Behind a
// load balancer that one may be on another server, where the id is a stranger's.
func (c *conn) kill(what string) {
	ctx, cancel := context.WithTimeout(context.Background(), aside)
	defer cancel()
	other, err := c.db.dial(ctx)
	if err != nil {
		return
	}
	defer other.Close()
	_, _ = other.Exec(ctx, sqldb.Request{SQL: fmt.Sprintf("KILL %s IF(%s = '%s', %s, 0)", what, instance, c.instance, c.sessionID)})
}
