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
// coming, it is killed; its transaction lives on.
func (c *conn) query(ctx context.Context, s *statement, out engine.Sink) error {
	var (
		request = s.Request
		timer   *time.Timer
		killed  chan struct{}
	)
	request.Enough = func() bool {
		if s.stoppable && timer == nil {
			var unproven string
			if !c.applied.readOnly {
				unproven = s.SQL
			}
			killed = make(chan struct{})
			timer = time.AfterFunc(drainTime, func() {
				defer close(killed)
				c.kill("QUERY", unproven)
			})
		}
		return false
	}
	_, err := c.link.Query(ctx, request, out)
	if timer == nil || timer.Stop() {
		return err
	}
	if err != nil && codeOf(err) != codeInterrupted {
		c.spoiled = true // the KILL may still be on its way
		return err
	}
	select {
	case <-killed:
	case <-ctx.Done():
		c.link.Abandon()
		return ctx.Err()
	}
	// A KILL that came after the last row may be left for the next statement.
	c.noisy = true
	if err := c.run(ctx, "DO SLEEP(0)"); codeOf(err) != codeInterrupted {
		return err
	}
	return nil
}

// kill ends this session's CONNECTION or QUERY from another session. A query
// given as unproven is spared if it writes, as a view can through a function:
// a read-only session refuses to prepare it.
func (c *conn) kill(what, unproven string) {
	ctx, cancel := context.WithTimeout(context.Background(), aside)
	defer cancel()
	other, err := c.db.dial(ctx)
	if err != nil {
		return
	}
	defer other.Close()
	if unproven != "" {
		mode := "SET " + c.readOnlyName + " = 1, lock_wait_timeout = 1, sql_mode = '" + *c.db.sqlMode.Load() + "'"
		if _, err = other.Exec(ctx, sqldb.Request{SQL: mode}); err == nil {
			_, err = prepare(ctx, other, unproven)
		}
		if codeOf(err) == codeReadOnly {
			return
		}
	}
	// Behind a load balancer this may be another server, where the id is a stranger's.
	_, _ = other.Exec(ctx, sqldb.Request{SQL: fmt.Sprintf("KILL %s IF(%s = '%s', %s, 0)", what, instance, c.instance, c.sessionID)})
}
