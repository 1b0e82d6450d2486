package mysql

import (
	"bytes"
	"context"

	"sqlgate/internal/engine"
	"sqlgate/internal/engine/sqldb"
)

// noteWarnings is called when a statement has succeeded. Asking for its warnings
// resets ROW_COUNT() and the like, so that waits until the next statement is
// known not to read them.
func (c *conn) noteWarnings(ctx context.Context, last bool) {
	if c.plainlyNoWarnings() {
		return
	}
	_, deaf := c.out.(engine.RowFunc)
	c.unwarned, c.noisy = !deaf, true
	if last {
		c.warn(ctx)
	}
}

// plainlyNoWarnings reports whether the server's last packet was a bare OK with
// a warning count of zero. The driver drops that count, and under TLS it cannot be seen.
func (c *conn) plainlyNoWarnings() bool {
	tail := c.link.Tail()
	// The length (3 bytes), sequence, header, rows, insert id, status (2) and warnings (2).
	packet := tail[len(tail)-11:]
	return bytes.HasPrefix(packet, []byte{7, 0, 0}) && bytes.HasSuffix(packet, []byte{0, 0})
}

// warn gives the last statement's sink the warnings that it is owed.
func (c *conn) warn(ctx context.Context) {
	if c.unwarned {
		c.unwarned = false
		c.noisy = c.warnings(ctx, func(code string) bool { return code != codeRewritten && code != codeInterrupted })
	}
}

// warnings pushes the wanted ones among the session's warnings, and reports whether it has any.
func (c *conn) warnings(ctx context.Context, wanted func(code string) bool) (found bool) {
	if c.link.Dead() {
		return false
	}
	_, err := c.link.Query(ctx, sqldb.Request{SQL: "SHOW WARNINGS LIMIT 20"}, engine.RowFunc(func(row []engine.Value) {
		found = true
		if level, code := string(row[0].Data), string(row[1].Data); wanted(code) {
			c.out.Notice(level + " " + code + ": " + withoutHosts(code, string(row[2].Data)))
		}
	}))
	return found || err != nil
}

// forgetWarnings clears old warnings, which MariaDB keeps until a statement uses a table.
func (c *conn) forgetWarnings(ctx context.Context) error {
	if !c.maria || !c.noisy {
		return nil
	}
	c.noisy = false
	return c.run(ctx, "DO (SELECT 1 FROM (SELECT 1) t)")
}
