package postgres

import (
	"bytes"
	"encoding/hex"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5/pgproto3"

	"sqlgate/internal/engine"
)

// maxUnwanted is how many bytes of rows past the limit are worth reading to keep a connection.
const maxUnwanted = 1 << 20

// rowReader passes the answer to a caller's statement on to a sink.
type rowReader struct {
	conn       *conn
	out        engine.Sink
	mayAbandon bool // nothing else needs the connection

	kinds     []engine.ValueKind
	asked     int // rows
	full      bool
	unwanted  int
	started   bool // the statement was bound, so it may have run
	suspended bool
	changed   int64
}

func (r *rowReader) read(msg pgproto3.BackendMessage) bool {
	switch m := msg.(type) {
	case *pgproto3.DataRow:
		if !r.full {
			r.full = !r.out.Row(r.decode(m.Values))
			return true
		}
		r.unwanted += 7 // as on the wire, so that empty rows count
		for _, v := range m.Values {
			r.unwanted += 4 + len(v)
		}
		return !r.mayAbandon || r.unwanted < maxUnwanted
	case *pgproto3.RowDescription:
		r.started = true
		columns := make([]engine.Column, len(m.Fields))
		r.kinds = make([]engine.ValueKind, len(m.Fields))
		for i, f := range m.Fields {
			columns[i] = engine.Column{Name: string(f.Name), Type: r.conn.types[f.DataTypeOID]}
			r.kinds[i] = kindOf(f.DataTypeOID)
		}
		r.out.Columns(columns)
	case *pgproto3.NoData:
		r.started = true
	case *pgproto3.NoticeResponse:
		if m.Code != "25001" { // a script's BEGIN comes inside ours
			r.out.Notice(m.Severity + ": " + m.Message)
			if m.Detail != "" { // such as what a DROP cascades to
				r.out.Notice("Detail: " + m.Detail)
			}
			if m.Hint != "" {
				r.out.Notice("Hint: " + m.Hint)
			}
		}
	case *pgproto3.PortalSuspended:
		r.suspended = true
	case *pgproto3.CommandComplete:
		switch verb, _, _ := bytes.Cut(m.CommandTag, []byte(" ")); string(verb) {
		case "INSERT", "UPDATE", "DELETE", "MERGE":
			r.changed, _ = strconv.ParseInt(string(m.CommandTag[bytes.LastIndexByte(m.CommandTag, ' ')+1:]), 10, 64)
		}
	}
	return true
}

// decode labels the server's text. Only booleans and bytea are spelt differently.
func (r *rowReader) decode(fields [][]byte) []engine.Value {
	values := slices.Grow(r.conn.values[:0], len(fields))[:len(fields)]
	r.conn.values = values
	for i, data := range fields {
		kind := r.kinds[i]
		switch {
		case data == nil:
			kind = engine.Null
		case kind == engine.Bool:
			data = strconv.AppendBool(nil, data[0] == 't')
		case kind == engine.Binary:
			digits, ok := bytes.CutPrefix(data, []byte(`\x`))
			if !ok { // the caller chose bytea_output
				kind = engine.Text
				break
			}
			n, _ := hex.Decode(data, digits)
			data = data[:n]
		}
		values[i] = engine.Value{Kind: kind, Data: data}
	}
	return values
}

// kindOf knows the built-in types by their OIDs, which never change.
func kindOf(oid uint32) engine.ValueKind {
	switch oid {
	case 16:
		return engine.Bool
	case 17:
		return engine.Binary
	case 20, 21, 23, 26, 700, 701, 1700: // int8, int2, int4, oid, float4, float8, numeric
		return engine.Number
	}
	return engine.Text
}
