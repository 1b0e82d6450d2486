package oracle

import (
	"cmp"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	goora "github.com/sijms/go-ora/v2"

	"sqlgate/internal/engine"
	"sqlgate/internal/engine/sqldb"
)

const (
	// A fetch is sized to stay well within what sqldb lets one call read.
	fetchBytes   = engine.MaxRowBytes / 2
	maxFetchRows = 2000
	longBytes    = 32 << 10 // a guess, since a LONG has no declared size
	nestedRows   = 100      // in the first fetch of a cursor within a row, whose columns are not known yet
)

// cursor is one result, as [sqldb.Conn.Push] reads it.
type cursor struct {
	conn    *conn
	set     *goora.DataSet
	columns []column
	// latest holds the bytes of the row fetched last. It is nil for a cursor within a row, which is not read row by row.
	latest []goora.ParameterInfo
}

// newCursor checks the columns of stmt and sizes its fetches. The caller fills in set.
func (c *conn) newCursor(stmt goora.StmtInterface, maxRows int, executed bool) (*cursor, error) {
	described := columnsOf(stmt)
	rows := &cursor{conn: c, columns: make([]column, len(described)), latest: described}
	width := 0
	for i := range described {
		var err error
		if rows.columns[i], err = c.newColumn(&described[i]); err != nil {
			return nil, err
		}
		width += rows.columns[i].width
	}
	size := min(max(fetchBytes/max(width, 1), 1), maxFetchRows)
	if maxRows > 0 {
		size = min(size, maxRows+1)
	}
	fetchBy(stmt, size, executed)
	*c.prefetch = size
	return rows, nil
}

// describe is the [sqldb.Describer].
func describe(rows driver.Rows, i int) (string, sqldb.Encoder, error) {
	column := rows.(*cursor).columns[i]
	return column.typeName, column.encode, nil
}

func (r *cursor) Columns() []string { return r.set.Columns() }

// Close closes a cursor that PL/SQL or a row gave. A statement is closed by [conn.run].
func (r *cursor) Close() error { return r.set.Close() }

func (r *cursor) Next(row []driver.Value) error {
	*r.conn.prefetch = nestedRows
	err := r.set.Next(row)
	for i := range r.latest {
		// The driver gives nil for an empty CLOB too, but NULL has no locator.
		if d := &r.latest[i]; d.DataType == goora.OCIClobLocator && row[i] == nil && d.BValue != nil {
			row[i] = ""
		}
	}
	if err == nil || err == io.EOF && !r.conn.db.Dead() || serverError(err) != nil { //nolint:errorlint // only io.EOF itself is the end
		return err
	}
	lost := r.conn.db.Dead()
	r.conn.db.Abandon() // the driver may be part of the way through a reply
	if i := slices.IndexFunc(r.columns, func(c column) bool { return c.typeName == "VECTOR" }); i >= 0 && !lost {
		return unreadable(r.Columns()[i], "a VECTOR that is not dense FLOAT32, FLOAT64 or INT8", "VECTOR_SERIALIZE(%s RETURNING CLOB)")
	}
	return errors.Join(driver.ErrBadConn, err)
}

// appendCursor writes a cursor within a row as a JSON array of objects.
func (c *conn) appendCursor(dst []byte, v driver.Value) (_ []byte, _ engine.ValueKind, err error) {
	set := v.(*goora.DataSet)
	defer func() { err = cmp.Or(err, set.Close()) }()
	rows, err := c.newCursor(statementOf(set), 0, false)
	if err != nil {
		return dst, engine.Null, err
	}
	rows.set, rows.latest = set, nil
	names, row := rows.Columns(), make([]driver.Value, len(rows.columns))
	dst = append(dst, '[')
	for n := 0; len(dst) <= engine.MaxRowBytes; n++ {
		if err := rows.Next(row); err == io.EOF { //nolint:errorlint // as in Next
			return append(dst, ']'), engine.Text, nil
		} else if err != nil {
			return dst, engine.Null, err
		}
		if n > 0 {
			dst = append(dst, ',')
		}
		dst = append(dst, '{')
		for i, v := range row {
			if dst, err = rows.columns[i].appendJSON(append(appendQuoted(dst, names[i]), ':'), v); err != nil {
				return dst, engine.Null, err
			}
			dst = append(dst, ',')
		}
		dst[len(dst)-1] = '}'
	}
	return dst, engine.Null, engine.ErrRowTooLarge
}

func (c column) appendJSON(dst []byte, v driver.Value) ([]byte, error) {
	if v == nil {
		return append(dst, "null"...), nil
	}
	text, kind, err := c.encode(nil, v)
	switch {
	case err != nil:
		return dst, err
	case kind == engine.Binary:
		return fmt.Appendf(dst, `"0x%x"`, text), nil
	case (kind != engine.Text || c.typeName == "CURSOR") && json.Valid(text): // not NaN or Infinity
		return append(dst, text...), nil
	}
	return appendQuoted(dst, string(text)), nil
}

func appendQuoted(dst []byte, s string) []byte {
	quoted, _ := json.Marshal(s)
	return append(dst, quoted...)
}
