package sqldb

import (
	"context"
	"database/sql/driver"
	"errors"
	"io"

	"sqlgate/internal/engine"
)

// keptBytes is the largest row buffer that a connection keeps between results.
const keptBytes = 64 << 10

// Encoder appends a column's value, which is not NULL, to dst in the form of [engine.Value.Data].
type Encoder func(dst []byte, v driver.Value) ([]byte, engine.ValueKind, error)

// Describer returns the type of column i of the current result, as DDL spells
// it, and its Encoder. An error refuses the result.
type Describer func(rows driver.Rows, i int) (typeName string, encode Encoder, err error)

// Query runs a statement and pushes each of its results to out. It returns the
// number of rows read, dropped ones too, or -1 if there was no result.
func (c *Conn) Query(ctx context.Context, r Request, out engine.Sink) (count int64, err error) {
	err = c.Do(ctx, func(driverCtx context.Context) error {
		rows, err := r.query(driverCtx, c.Driver)
		if err == nil {
			count, err = c.Push(ctx, rows, out, r.Enough)
		}
		return err
	})
	return count, err
}

// Push is Query for rows that the driver has already opened, such as a cursor's.
// It is called inside [Conn.Do], and closes rows. For enough, see [Request.Enough].
func (c *Conn) Push(ctx context.Context, rows driver.Rows, out engine.Sink, enough func() bool) (count int64, err error) {
	count = -1
	sets, _ := rows.(driver.RowsNextResultSet)
	for err == nil {
		if names := rows.Columns(); len(names) > 0 {
			var n int64
			n, err = c.pushResult(ctx, rows, names, out, enough)
			count = max(count, 0) + n
		}
		if err != nil || sets == nil || !sets.HasNextResultSet() {
			break
		}
		c.socket.read = 0
		if err = sets.NextResultSet(); errors.Is(err, io.EOF) {
			err = nil
			break
		}
	}
	if cap(c.buf) > keptBytes {
		c.buf = nil
	}
	if errors.Is(err, engine.ErrRowTooLarge) {
		c.Abandon() // or Close might read the rest of the result
	}
	if closeErr := rows.Close(); err == nil {
		err = closeErr
	}
	return count, err
}

func (c *Conn) pushResult(ctx context.Context, rows driver.Rows, names []string, out engine.Sink, enough func() bool) (count int64, err error) {
	columns := make([]engine.Column, len(names))
	encoders := make([]Encoder, len(names))
	for i, name := range names {
		columns[i].Name = name
		if columns[i].Type, encoders[i], err = c.Describe(rows, i); err != nil {
			return 0, err
		}
	}
	out.Columns(columns)

	raw := make([]driver.Value, len(names))
	values := make([]engine.Value, len(names))
	for wanted := true; ; {
		c.socket.read = 0
		// Only io.EOF itself is the end: a lost connection may wrap it.
		if err := rows.Next(raw); err == io.EOF { //nolint:errorlint // see above
			return count, nil
		} else if err != nil {
			return count, err
		}
		// An interrupted statement may still give a row, as MySQL's SLEEP does.
		if err := ctx.Err(); err != nil {
			return count, err
		}
		count++
		if !wanted {
			continue
		}
		if err := c.encode(values, raw, encoders); err != nil {
			return count, err
		}
		if wanted = out.Row(values); !wanted && enough != nil && enough() {
			return count, nil
		}
	}
}

func (c *Conn) encode(values []engine.Value, raw []driver.Value, encoders []Encoder) (err error) {
	c.buf = c.buf[:0]
	for i, v := range raw {
		values[i] = engine.Value{}
		if v == nil {
			continue
		}
		start := len(c.buf)
		if c.buf, values[i].Kind, err = encoders[i](c.buf, v); err != nil {
			return err
		}
		values[i].Data = c.buf[start:]
	}
	if len(c.buf) > engine.MaxRowBytes {
		return engine.ErrRowTooLarge
	}
	return nil
}
