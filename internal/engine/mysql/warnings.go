package mysql

import (
	"context"
	"regexp"

	"sqlgate/internal/engine"
	"sqlgate/internal/engine/sqldb"
)

var asksOfPrevious = regexp.MustCompile(`(?i)\b(row_count|found_rows)\s*\(|warning_count|\bshow\s+(count\S*\s+)?warnings|\bget\s+(\w+\s+)?diagnostics`)

// looksBack reports whether stmt may read the row count or the warnings of the
// statement before it, so that nothing of ours may come between the two.
func looksBack(stmt *engine.Statement) bool {
	return mentions(stmt, "_count", "found_rows", "warnings", "diagnostics") && asksOfPrevious.MatchString(stmt.Text)
}

// noteWarnings is called when a statement has succeeded. Asking for its warnings
// resets ROW_COUNT() and the like, so that waits until the next statement is
// known not to read them.
func (c *conn) noteWarnings(ctx context.Context, last bool) {
	if plainlyNoWarnings(c.link.Driver) {
		return
	}
	_, deaf := c.out.(engine.RowFunc)
	c.unwarned, c.noisy = !deaf, true
	if last {
		c.warn(ctx)
	}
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
		level, code := string(row[0].Data), string(row[1].Data)
		// A dump can draw the same warning for each of its values.
		if text := level + " " + code + ": " + withoutHosts(code, string(row[2].Data)); wanted(code) && text != c.lastWarning {
			c.lastWarning = text
			c.out.Notice(text)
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
