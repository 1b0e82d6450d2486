package result

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/segmentio/encoding/json"

	"sqlgate/internal/engine"
)

func (w *Writer) appendJSON(dst []byte) []byte {
	dst = append(dst, `{"results":[`...)
	for i, r := range w.folded() {
		dst = append(comma(dst, i), '{')
		if r.head > 0 {
			dst = append(append(dst, `"columns":`...), r.body[:r.head]...)
			dst = append(append(dst, `,"rows":[`...), r.body[r.head:]...)
			dst = append(dst, "],"...)
		}
		if r.changed >= 0 {
			dst = append(strconv.AppendInt(append(dst, `"rowsAffected":`...), r.changed, 10), ',')
		}
		message := r.outcome
		if r.cut != "" {
			message = strings.TrimSpace(message + " " + truncated + " " + r.cut)
		}
		if message != "" {
			dst = append(appendString(append(dst, `"message":`...), message), ',')
		}
		dst = append(strconv.AppendBool(append(dst, `"truncated":`...), r.cut != ""), '}')
	}
	dst = append(dst, ']')
	if remarks := w.remarks(); len(remarks) > 0 {
		dst = append(dst, `,"notices":[`...)
		for i, line := range remarks {
			dst = appendString(comma(dst, i), line)
		}
		dst = append(dst, ']')
	}
	return append(dst, '}')
}

func appendJSONColumns(dst []byte, columns []engine.Column) []byte {
	dst = append(dst, '[')
	for i, c := range columns {
		dst = appendString(append(comma(dst, i), `{"name":`...), c.Name)
		dst = append(appendString(append(dst, `,"type":`...), c.Type), '}')
	}
	return append(dst, ']')
}

func appendJSONRow(dst []byte, values []engine.Value, first bool) []byte {
	if !first {
		dst = append(dst, ',')
	}
	dst = append(dst, '[')
	for i, v := range values {
		dst = comma(dst, i)
		switch {
		case v.Kind == engine.Null:
			dst = append(dst, "null"...)
		case v.Kind == engine.Binary:
			dst = append(appendHex(append(dst, '"'), v.Data), '"')
		case v.Kind == engine.Bool, v.Kind == engine.Number && fitsDouble(v.Data):
			dst = append(dst, v.Data...)
		default:
			dst = appendString(dst, string(v.Data))
		}
	}
	return append(dst, ']')
}

// fitsDouble reports whether a client that reads the number as a double gets its digits back.
func fitsDouble(number []byte) bool {
	if !json.Valid(number) { // NaN, Infinity, or padded with zeros
		return false
	}
	if len(number) <= 15 && !bytes.ContainsAny(number, "eE") {
		return true
	}
	if !bytes.ContainsAny(number, ".eE") {
		n, err := strconv.ParseInt(string(number), 10, 64)
		return err == nil && -1<<53 < n && n < 1<<53
	}
	_, exact := engine.ExactFloat(string(number))
	return exact
}

func appendString(dst []byte, s string) []byte { return json.AppendEscape(dst, s, 0) }

func comma(dst []byte, index int) []byte {
	if index > 0 {
		return append(dst, ',')
	}
	return dst
}
