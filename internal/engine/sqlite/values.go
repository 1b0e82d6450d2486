package sqlite

import (
	"bytes"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/ncruces/go-sqlite3"

	"sqlgate/internal/engine"
)

// rowBuffer is the memory that each row is read into.
type rowBuffer struct {
	values []engine.Value
	data   []byte
}

// stream runs s and pushes its rows to out.
func (b *rowBuffer) stream(s *sqlite3.Stmt, out engine.Sink) error {
	more := s.Step() // first, since it prepares s again if the schema has changed
	if err := s.Err(); err != nil {
		return err
	}
	columns := make([]engine.Column, s.ColumnCount())
	for i := range columns {
		columns[i] = engine.Column{Name: s.ColumnName(i), Type: s.ColumnDeclType(i)}
	}
	if len(columns) > 0 {
		out.Columns(columns)
	}
	b.values = slices.Grow(b.values[:0], len(columns))[:len(columns)]
	for wanted := true; more; more = s.Step() {
		if !wanted {
			continue
		}
		if err := b.read(s); err != nil {
			return err
		}
		if wanted = out.Row(b.values); !wanted && s.ReadOnly() {
			break
		}
	}
	return s.Err()
}

// read copies the current row, since the next call into SQLite may move its memory.
func (b *rowBuffer) read(s *sqlite3.Stmt) error {
	b.data = b.data[:0]
	for i := range b.values {
		start, kind := len(b.data), engine.Number
		var raw []byte
		switch s.ColumnType(i) {
		case sqlite3.INTEGER:
			b.data = strconv.AppendInt(b.data, s.ColumnInt64(i), 10)
		case sqlite3.FLOAT:
			b.data = engine.AppendFloat(b.data, s.ColumnFloat(i), 64)
			if !bytes.ContainsAny(b.data[start:], ".eI") {
				b.data = append(b.data, ".0"...) // as SQLite tells a REAL from an INTEGER
			}
		case sqlite3.TEXT:
			if kind, raw = engine.Text, s.ColumnRawText(i); !utf8.Valid(raw) {
				kind = engine.Binary
			}
		case sqlite3.BLOB:
			kind, raw = engine.Binary, s.ColumnRawBlob(i)
		default:
			kind = engine.Null
		}
		if len(b.data)+len(raw) > engine.MaxRowBytes {
			return engine.ErrRowTooLarge
		}
		b.data = append(b.data, raw...)
		b.values[i] = engine.Value{Kind: kind, Data: b.data[start:]}
	}
	return nil
}
