package mysql

import (
	"context"
	"strings"

	"sqlgate/internal/engine"
	"sqlgate/internal/engine/sqldb"
)

// One INSERT stays well under the limits on placeholders and on max_allowed_packet.
const (
	insertRows  = 500
	insertBytes = 1 << 20
)

// Append takes one round trip for rows that fit one INSERT, which then commits by itself.
func (c *conn) Append(ctx context.Context, table string, columns []string, rows [][]string) error {
	if err := c.Begin(ctx, &engine.Txn{Bare: fitting(rows) == len(rows)}); err != nil {
		return err
	}
	defer func() { c.call = call{} }()
	if err := c.apply(ctx, c.settings()); err != nil {
		return c.stale(ctx, err)
	}
	c.noisy = true
	head := "INSERT INTO " + table + " (" + strings.Join(columns, ", ") + ") VALUES "
	tuple := "(?" + strings.Repeat(", ?", len(columns)-1) + ")"
	for len(rows) > 0 {
		n := fitting(rows)
		if err := c.insert(ctx, head+tuple+strings.Repeat(", "+tuple, n-1), rows[:n]); err != nil {
			c.tidy(ctx, []string{"ROLLBACK"})
			return err
		}
		rows = rows[n:]
	}
	return c.finish(ctx, true)
}

func (c *conn) insert(ctx context.Context, sql string, rows [][]string) error {
	request := sqldb.Request{SQL: sql}
	for _, row := range rows {
		for _, value := range row {
			request.Bind(value)
		}
	}
	if err := c.keep(ctx, &request); err != nil {
		return c.translate(err)
	}
	_, err := c.link.Exec(ctx, request)
	if c.txn.Bare {
		return c.commitError(err)
	}
	return c.translate(err)
}

// fitting returns how many of the first rows go in one INSERT.
func fitting(rows [][]string) int {
	size := 0
	for n, row := range rows {
		for _, value := range row {
			size += len(value)
		}
		if n == insertRows || n > 0 && size > insertBytes {
			return n
		}
	}
	return len(rows)
}
