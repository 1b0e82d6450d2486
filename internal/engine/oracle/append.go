package oracle

import (
	"context"
	"database/sql/driver"
	"fmt"
	"strings"
)

// columnBytes returns the size of a column of the audit table, as ORDS and
// audit_create.sql make it, or 0 for the CLOB.
func columnBytes(column string) int {
	switch strings.ToLower(column) {
	case "log_message":
		return 0
	case "mcp_client", "model":
		return 200
	case "end_point_type":
		return 12
	case "request_ecid":
		return 64
	case "principal":
		return 1000
	}
	return 100
}

// Append sends each run of short rows as one array, and a row with a long message alone.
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
	c.pending = true
	for len(rows) > 0 {
		args, n := auditArgs(columns, rows)
		if _, err := c.run(ctx, &request{form: dml, text: text, args: args}, nil); err != nil {
			_ = c.finish(ctx, false)
			return err
		}
		rows = rows[n:]
	}
	return c.finish(ctx, true)
}

// auditArgs returns the binds for the first n rows.
func auditArgs(columns []string, rows [][]string) (args []driver.Value, n int) {
	isLong := func(row []string) bool {
		for i, v := range row {
			if columnBytes(columns[i]) == 0 && len(v) > maxInline {
				return true
			}
		}
		return false
	}
	for n < len(rows) && !isLong(rows[n]) {
		n++
	}
	n = max(n, 1)
	for i, column := range columns {
		values := make([]string, n)
		for j, row := range rows[:n] {
			values[j] = fit(column, row[i])
		}
		if n == 1 {
			args = append(args, lobIfLong(values[0]))
		} else {
			args = append(args, values)
		}
	}
	return args, n
}

func fit(column, value string) string {
	if value == "" && (strings.EqualFold(column, "mcp_client") || strings.EqualFold(column, "end_point_name")) {
		return "UNKNOWN" // the column is NOT NULL, and to Oracle the empty string is NULL
	}
	if size := columnBytes(column); size > 0 {
		return cut(value, size)
	}
	return value
}
