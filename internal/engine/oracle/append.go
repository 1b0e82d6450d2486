package oracle

import (
	"context"
	"database/sql/driver"
	"fmt"
	"slices"
	"strings"
)

// Append sends each run of short rows as one array, and a row with a long value alone.
func (c *conn) Append(ctx context.Context, table string, columns []string, rows [][]string) error {
	if c.locked {
		if err := c.command(ctx, "ALTER SESSION SET READ_ONLY = FALSE"); err != nil {
			return err
		}
		c.locked = false
	}
	binds := make([]string, len(columns))
	for i := range binds {
		binds[i] = fmt.Sprint(":", i+1)
	}
	text := fmt.Sprintf("INSERT INTO %s (%s) VALUES (%s)", table, strings.Join(columns, ", "), strings.Join(binds, ", "))
	// Before 23ai only an error's place names a missing table, which the caller then makes again.
	r := &request{form: dml, text: text, source: text, spans: []span{{0, 0}}}
	c.pending = true
	for len(rows) > 0 {
		r.args, rows = nextBatch(rows)
		if _, err := c.run(ctx, r, nil); err != nil {
			_ = c.finish(ctx, false)
			return err
		}
	}
	return c.finish(ctx, true)
}

// nextBatch returns the binds for the first rows, and the rows that are left.
func nextBatch(rows [][]string) (args []driver.Value, rest [][]string) {
	n := 0
	for n < len(rows) && !slices.ContainsFunc(rows[n], func(v string) bool { return len(v) > maxInline }) {
		n++
	}
	for i, first := range rows[0] {
		if n <= 1 {
			args = append(args, lobIfLong(first))
			continue
		}
		values := make([]string, n)
		for j := range values {
			values[j] = rows[j][i]
		}
		args = append(args, values)
	}
	return args, rows[max(n, 1):]
}
