// Package result turns rows into CSV or JSON as they arrive, under a pool's limits.
package result

import (
	"fmt"
	"slices"
	"sort"
	"unicode/utf8"

	"sqlgate/internal/engine"
)

// Room that rows leave, so that what must survive the byte limit also fits in it.
const (
	closingBytes = 300 // the truncated line and the notes
	outcomeBytes = 30  // for each statement
	resultBytes  = 45  // what surrounds each further result that has rows
	shareBytes   = 500 // for each later statement, so that a count after a cut result still shows
)

// Format is how a reply is written.
type Format uint8

// The formats.
const (
	CSV Format = iota
	JSON
)

// Writer collects the reply of one call. It is the [engine.Sink] of each of its statements.
type Writer struct {
	format            Format
	maxRows, maxBytes int
	room              int // for headers, rows and notices
	reserved, share   int // room kept for later statements, and for each of them

	results        []*result
	open           *result // the one that takes rows
	first          int     // index in results of the running statement's first
	statement      int     // how many have finished
	notices        []string
	droppedNotices int
	notes          []string
	rows           int64
	cut            bool
}

// result is the outcome of a statement, or one of several from a procedure.
type result struct {
	statement int // from 1
	outcome   string
	changed   int64
	hasRows   bool
	head      int // length of the header in body
	body      []byte
	rows      int
	cut       string // why rows are missing
}

// NewWriter returns a Writer for a call of so many statements. A limit of zero is no limit.
func NewWriter(format Format, maxRows, maxBytes, statements int) *Writer {
	w := &Writer{format: format, maxRows: maxRows, maxBytes: maxBytes, room: 1 << 30}
	if maxBytes > 0 {
		w.room = max(maxBytes/2, maxBytes-closingBytes-outcomeBytes*statements)
		w.share = min(shareBytes, w.room/4/max(statements, 1))
		w.reserved = w.share * max(statements-1, 0)
		w.room -= w.reserved
	}
	return w
}

// RowsWanted is how many rows of a result the Writer needs to see, or zero for
// all: one more than it keeps, to know that there were more.
func (w *Writer) RowsWanted() int {
	if w.maxRows == 0 {
		return 0
	}
	return w.maxRows + 1
}

// Columns implements [engine.Sink].
func (w *Writer) Columns(columns []engine.Column) {
	r := &result{statement: w.statement + 1, changed: -1, hasRows: true}
	if len(w.results) > 0 {
		w.room -= resultBytes // a procedure may return any number of results
	}
	if w.format == JSON {
		r.body = appendJSONColumns(make([]byte, 0, 512), columns)
	} else {
		r.body = appendCSVHeader(make([]byte, 0, 512), columns)
	}
	fits := len(r.body) <= w.room
	if !fits && w.open != nil && w.open.head == 0 {
		return // the statement's last result stands for all that are left out
	}
	w.results, w.open = append(w.results, r), r
	if !fits {
		r.body = nil
		w.truncate(fmt.Sprintf("not even the header fits in mcp.maxBytes (%d). Select fewer columns, or send this statement alone.", w.maxBytes))
	}
	r.head = len(r.body)
	w.room -= r.head
}

// Row implements [engine.Sink].
func (w *Writer) Row(values []engine.Value) bool {
	r := w.open
	switch {
	case r.cut != "":
		return false
	case w.maxRows > 0 && r.rows == w.maxRows:
		return w.truncate(fmt.Sprintf("only the first %d rows are shown (mcp.maxRows). Filter or aggregate, or page with ORDER BY and OFFSET.", r.rows))
	case w.appendRow(values):
		return true
	case r.rows == 0 && w.appendCutRow(values):
		return w.truncate(fmt.Sprintf("long values in this row were cut to fit mcp.maxBytes (%d), and any later rows left out. Read a value in parts with substr.", w.maxBytes))
	}
	return w.truncate(fmt.Sprintf("only %d rows fit in mcp.maxBytes (%d). Select fewer columns or rows, or aggregate.", r.rows, w.maxBytes))
}

func (w *Writer) truncate(why string) (more bool) {
	if w.cut { // closingBytes holds only the first
		w.room -= len(why)
	}
	w.open.cut, w.cut = why, true
	return false
}

// appendRow adds a row if it fits.
func (w *Writer) appendRow(values []engine.Value) bool {
	size := 0
	for _, v := range values {
		size += len(v.Data)
	}
	if size > w.room {
		return false
	}
	r := w.open
	before := len(r.body)
	if cap(r.body)-before < size+len(values) {
		r.body = slices.Grow(r.body, min(3*before, w.room)+size) // append's own growth is slow on large replies
	}
	r.body = w.encode(r.body, values)
	if len(r.body)-before > w.room {
		r.body = r.body[:before]
		return false
	}
	w.room -= len(r.body) - before
	r.rows++
	w.rows++
	return true
}

func (w *Writer) encode(dst []byte, values []engine.Value) []byte {
	if w.format == JSON {
		return appendJSONRow(dst, values, w.open.rows == 0)
	}
	return appendCSVRow(dst, values)
}

// appendCutRow adds a row with its longest values cut to one length, the greatest that fits.
func (w *Writer) appendCutRow(values []engine.Value) bool {
	const shortest = 64 // keeps dates and ids whole
	cut := make([]engine.Value, len(values))
	var scratch []byte
	cutTo := func(length int) []engine.Value {
		for i, v := range values {
			cut[i] = v
			if len(v.Data) > length && v.Kind != engine.Number {
				end := length
				for v.Kind == engine.Text && end > 0 && !utf8.RuneStart(v.Data[end]) {
					end--
				}
				cut[i].Data = v.Data[:end]
			}
		}
		return cut
	}
	tooLong := sort.Search(w.room, func(length int) bool {
		scratch = w.encode(scratch[:0], cutTo(length))
		return len(scratch) > w.room
	})
	return tooLong > shortest && w.appendRow(cutTo(tooLong-1))
}

// Notice implements [engine.Sink].
func (w *Writer) Notice(text string) {
	if w.droppedNotices > 0 || len(text) >= w.room/2 { // they must not crowd out the rows
		w.droppedNotices++
		return
	}
	w.room -= len(text) + 1
	w.notices = append(w.notices, text)
}

// Done ends a statement that succeeded. changed is -1 if it has no count.
func (w *Writer) Done(verb string, changed int64) {
	w.statement++
	if w.reserved > 0 {
		w.room, w.reserved = w.room+w.share, w.reserved-w.share
	}
	if len(w.results) == w.first {
		w.results = append(w.results, &result{statement: w.statement, changed: -1})
	}
	r := w.results[w.first]
	if r.hasRows && !counted(verb) {
		changed = -1
	} else {
		r.outcome, r.changed = outcome(verb, changed), changed
	}
	w.rows += max(changed, 0)
	w.first, w.open = len(w.results), nil
}

// Abandon drops the rows of the running statement, which failed: they are no answer.
func (w *Writer) Abandon() {
	w.results, w.open = w.results[:w.first], nil
}

// Note adds a sentence about the whole call, which no limit cuts.
func (w *Writer) Note(text string) { w.notes = append(w.notes, text) }

// Rows is how many rows were returned or changed.
func (w *Writer) Rows() int64 { return w.rows }

// Cut reports whether a limit left anything out.
func (w *Writer) Cut() bool { return w.cut }

// remarks returns the notices and the notes.
func (w *Writer) remarks() []string {
	lines := w.notices
	if w.droppedNotices > 0 {
		lines = append(lines, fmt.Sprintf("truncated: %d more lines of output do not fit in mcp.maxBytes (%d).", w.droppedNotices, w.maxBytes))
	}
	return append(lines, w.notes...)
}
