package engine

import (
	"context"

	"sqlgate/internal/sqltext"
)

// Sink receives what a statement returns, as it arrives.
type Sink interface {
	// Columns starts a result. A procedure may start several.
	Columns(columns []Column)
	// Row takes a row, which is valid only during the call, and reports whether
	// more are wanted. After false, the engine pushes no more of this result:
	// it stops a query that only reads, and runs anything else to its end.
	Row(values []Value) (more bool)
	// Notice takes a notice, a warning, a compile error or a line of output.
	Notice(text string)
}

// Column is one column of a result.
type Column struct {
	Name string
	Type string // as the engine's DDL spells it; empty if not known
}

// ValueKind says how to read [Value.Data].
type ValueKind uint8

// The kinds of value.
const (
	Null   ValueKind = iota
	Text             // UTF-8; dates and all other types in their final spelling
	Number           // decimal text with a digit before any point, or NaN, Infinity, -Infinity
	Bool             // "true" or "false"
	Binary           // the bytes themselves
)

// Value is one field of a row.
type Value struct {
	Kind ValueKind
	Data []byte
}

// RowFunc is a [Sink] that wants every row and nothing else.
type RowFunc func(values []Value)

// Columns implements [Sink].
func (RowFunc) Columns([]Column) {}

// Notice implements [Sink].
func (RowFunc) Notice(string) {}

// Row implements [Sink].
func (f RowFunc) Row(values []Value) bool {
	f(values)
	return true
}

// Query runs sqlgate's own SQL, which may hold several statements and :name
// binds, in a transaction that is already open.
type Query func(sql string, args map[string]Arg, row RowFunc) error

// QueryOn returns a Query that uses conn.
func QueryOn(ctx context.Context, conn Conn, dialect *sqltext.Dialect) Query {
	return func(sql string, args map[string]Arg, row RowFunc) error {
		statements, err := dialect.SplitBinds(sql)
		if err != nil {
			return err
		}
		for _, s := range statements {
			if _, err := conn.Exec(ctx, &Statement{Statement: s, Args: args, Trusted: true}, row); err != nil {
				return err
			}
		}
		return nil
	}
}

// Strings runs sql and returns its rows, with NULL as the empty string.
func (q Query) Strings(sql string, args map[string]Arg) (rows [][]string, err error) {
	err = q(sql, args, func(values []Value) {
		row := make([]string, len(values))
		for i, v := range values {
			row[i] = string(v.Data)
		}
		rows = append(rows, row)
	})
	return rows, err
}
