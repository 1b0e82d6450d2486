package postgres

import (
	"encoding/hex"
	"slices"
	"strconv"

	"sqlgate/internal/engine"
)

// render returns stmt's text with a placeholder for each bind, and the values.
// A DO block takes no parameters, so its values are bound to a setting of the
// transaction, from which the block reads them.
func (c *conn) render(stmt *engine.Statement) (text string, params [][]byte) {
	var names []string
	text = stmt.Render(func(name string, arg engine.Arg) string {
		i := slices.Index(names, name)
		if i < 0 {
			i, names, params = len(names), append(names, name), append(params, encode(arg))
		}
		source := "$" + strconv.Itoa(i+1)
		if stmt.Verb == "DO" {
			source = "(pg_catalog.current_setting('sqlgate.binds')::text[])[" + source[1:] + "]"
		}
		return "(" + source + "::" + typeOf(arg) + ")"
	})
	if stmt.Verb == "DO" && len(params) > 0 {
		c.queue(`SELECT pg_catalog.set_config('sqlgate.binds', $1, true)`, nil,
			textArray(len(params), func(i int) (string, bool) { return string(params[i]), params[i] != nil }))
		params = nil
	}
	return text, params
}

func encode(arg engine.Arg) []byte {
	switch {
	case arg.Null:
		return nil
	case arg.Type == engine.ArgBinary:
		return hex.AppendEncode([]byte(`\x`), []byte(arg.Value))
	}
	return append([]byte{}, arg.Value...)
}

func typeOf(arg engine.Arg) string {
	switch arg.Type {
	case engine.ArgNumber:
		// As a literal is typed. An integer column compared with a numeric could not use its index.
		n, err := strconv.ParseInt(arg.Value, 10, 64)
		switch {
		case arg.Divides:
		case arg.Null || err == nil && n == int64(int32(n)): //nolint:gosec // the test for overflow
			return "int4"
		case err == nil:
			return "int8"
		}
		return "numeric"
	case engine.ArgFloat:
		if arg.TypeName == "BINARY_FLOAT" {
			return "float4"
		}
		return "float8"
	case engine.ArgDate:
		return "date"
	case engine.ArgTimestamp:
		return "timestamp"
	case engine.ArgTimestampTZ:
		return "timestamptz"
	case engine.ArgBinary:
		return "bytea"
	case engine.ArgJSON:
		return "jsonb"
	case engine.ArgXML:
		return "xml"
	case engine.ArgCustom:
		return arg.TypeName
	default:
		return "varchar" // unlike text, it compares with char(n) as users expect
	}
}

// textArray returns the literal of an array of n elements; one that is not ok is NULL.
func textArray(n int, element func(i int) (s string, ok bool)) []byte {
	b := append(make([]byte, 0, 32*n+2), '{')
	for i := range n {
		if i > 0 {
			b = append(b, ',')
		}
		s, ok := element(i)
		if !ok {
			b = append(b, "NULL"...)
			continue
		}
		b = append(b, '"')
		for j := range len(s) {
			if s[j] == '"' || s[j] == '\\' {
				b = append(b, '\\')
			}
			b = append(b, s[j])
		}
		b = append(b, '"')
	}
	return append(b, '}')
}
