package result

import (
	"bytes"
	"encoding/hex"
	"strings"

	"sqlgate/internal/engine"
)

// The lines that may follow rows. A value that looks like one is quoted.
const (
	noRows    = "no rows selected"
	truncated = "truncated:"
)

// Blocks returns the reply as text: in CSV a block for each statement and one
// for any notices, in JSON a single block.
func (w *Writer) Blocks() []string {
	if w.format == JSON {
		return []string{string(w.appendJSON(nil))}
	}
	results := w.folded()
	blocks := make([]string, 0, len(results)+1)
	for _, r := range results {
		before, after := r.outcome, ""
		if before != "" && r.hasRows {
			before += "\n"
		}
		if r.cut != "" {
			after = truncated + " " + r.cut
		} else if r.hasRows && r.rows == 0 {
			after = noRows
		}
		blocks = append(blocks, before+string(r.body)+after)
	}
	if remarks := w.remarks(); len(remarks) > 0 {
		blocks = append(blocks, strings.Join(remarks, "\n"))
	}
	return blocks
}

func appendCSVHeader(dst []byte, columns []engine.Column) []byte {
	names := make([]engine.Value, len(columns))
	for i, c := range columns {
		names[i] = engine.Value{Kind: engine.Text, Data: []byte(c.Name)}
	}
	return appendCSVRow(dst, names)
}

// appendCSVRow is not encoding/csv's because that cannot tell NULL from the empty string.
func appendCSVRow(dst []byte, values []engine.Value) []byte {
	for i, v := range values {
		if i > 0 {
			dst = append(dst, ',')
		}
		switch {
		case v.Kind == engine.Null:
		case v.Kind == engine.Binary:
			dst = appendHex(dst, v.Data)
		case v.Kind == engine.Text && (needsQuotes(v.Data) || i == 0 && looksLikeMark(v.Data)):
			dst = append(dst, '"')
			for _, b := range v.Data {
				if b == '"' {
					dst = append(dst, '"')
				}
				dst = append(dst, b)
			}
			dst = append(dst, '"')
		default:
			dst = append(dst, v.Data...)
		}
	}
	return append(dst, '\n')
}

func appendHex(dst, data []byte) []byte { return hex.AppendEncode(append(dst, "0x"...), data) }

// Text returns a value as a caller sees it, before any quoting.
func Text(v engine.Value) string {
	if v.Kind == engine.Binary {
		return string(appendHex(nil, v.Data))
	}
	return string(v.Data)
}

func needsQuotes(text []byte) bool {
	if len(text) == 0 || text[0] == ' ' || text[len(text)-1] == ' ' {
		return true
	}
	for _, b := range text {
		if b <= ',' && (b == ',' || b == '"' || b == '\n' || b == '\r') {
			return true
		}
	}
	return false
}

func looksLikeMark(text []byte) bool {
	return string(text) == noRows || bytes.HasPrefix(text, []byte(truncated))
}

// Table returns a header and rows of text as CSV. An empty cell is NULL.
func Table(header []string, rows [][]string) string {
	var text []byte
	values := make([]engine.Value, len(header))
	for _, row := range append([][]string{header}, rows...) {
		for i, cell := range row {
			if values[i] = (engine.Value{Kind: engine.Text, Data: []byte(cell)}); cell == "" {
				values[i].Kind = engine.Null
			}
		}
		text = appendCSVRow(text, values)
	}
	if len(rows) == 0 {
		text = append(text, noRows...)
	}
	return string(text)
}
