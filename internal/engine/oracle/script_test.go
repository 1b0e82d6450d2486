package oracle

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// reply is the server's answer to any statement that holds its key in the script.
// Without one, a query returns no rows and anything else succeeds.
type reply struct {
	result
	implicit []result
	changed  int
	out      []string // the values of output binds
	fails    oraError
	hangs    bool // until a break
	stalls   bool // for good
	drops    bool // the connection
}

type oraError struct {
	code, position int
	message        string
}

type col struct {
	name, object       string
	kind               byte
	size, scale, flags int
	national           bool
}

// result is a cursor's columns and rows. Each value is in Oracle's own encoding; "" is NULL.
type result struct {
	columns []col
	rows    [][]string
	nested  *result // the value of each CURSOR column
	then    *reply  // fails or hangs in place of the end of the rows
}

// emptyLOB stands for a LOB that has a locator and no data.
const emptyLOB = "EMPTY_LOB()"

func varchar(name string) col { return col{name: name, kind: typeVarchar, size: 100} }

var utf16BE = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)

// answer reports whether the session goes on.
func (l *link) answer(r *reader) bool {
	done := new(writer).raw(9).ints(1, 0)
	if r.byte() == 0x11 { // a cursor to close or LOBs to free, on the back of a ping
		if r.byte() == 0x69 {
			delete(l.cursors, r.skip("bbi").int())
		}
		l.send(done)
		return true
	}
	switch function := r.raw(2)[0]; function {
	case 0x5e:
		l.execute(r)
	case 0x05:
		l.fetch(r.int(), r.int())
	case 0x60:
		l.lob(r)
	case 0x0e, 0x0f, 0x09:
		what := map[byte]string{0x0e: "COMMIT", 0x0f: "ROLLBACK", 0x09: "LOGOFF"}[function]
		l.record(event{what: what, binds: []string{strconv.Itoa(len(l.cursors)) + " open"}})
		if !l.misbehave(0, l.script[what]) {
			l.send(done)
		}
		return what != "LOGOFF"
	default:
		panic(fmt.Sprintf("function %#x", function))
	}
	return true
}

func (l *link) misbehave(cursor int, re reply) bool {
	switch {
	case re.drops:
		panic(io.EOF)
	case re.stalls:
		for {
			l.read()
		}
	case re.hangs:
		if kind, _ := l.read(); kind == packetMarker {
			l.record(event{what: "BREAK"})
		}
		re.fails = oraError{code: 1013, message: "ORA-01013: user requested cancel of current operation"}
	case re.fails.code == 0:
		return false
	}
	l.fail(cursor, re.fails)
	return true
}

func (l *link) openCursor(r result) int {
	l.opened++
	l.cursors[l.opened] = &r
	return l.opened
}

func (l *link) execute(r *reader) {
	const parse, define, commit, notPLSQL = 0x1, 0x10, 0x100, 0x8000
	options, cursor := r.int(), r.int()
	prefetch := r.skip("bibibbi").int()
	bindCount := r.skip("ib").int()
	r.skip("bbbbb" + "bi" + "ibb" + "bibii" + "bib" + "bibib" + "bi")
	e := event{form: other}
	if options&parse != 0 {
		e.what = string(r.chunks())
	}
	var vector [13]int
	for i := range vector {
		vector[i] = r.int()
	}
	if options&(commit|define) != 0 {
		panic("a statement that commits by itself, or defines its columns")
	}
	if options&parse == 0 {
		l.fetch(cursor, vector[1])
		return
	}
	if vector[7] == 1 {
		e.form = query
	} else if options&notPLSQL == 0 {
		e.form = plsql
	}
	e.binds = l.binds(r, bindCount)
	l.record(e)

	re := reply{result: result{columns: []col{varchar("X")}}}
	if strings.HasPrefix(e.what, "SELECT DBTIMEZONE") {
		re.rows = [][]string{{cmp.Or(l.zone, "+00:00")}}
	}
	for key, scripted := range l.script {
		if strings.Contains(e.what, key) {
			re = scripted
		}
	}
	if cursor = l.openCursor(re.result); l.misbehave(cursor, re) {
		return
	}
	w := new(writer)
	switch {
	case e.form == query && prefetch+vector[1] > 0:
		panic("a query that fetches before its columns are known")
	case e.form == query:
		w.raw(16, 0).describe(re.columns)
	case len(re.out) > 0:
		w.raw(11, 0).ints(bindCount, 0, 1, 0, 0, 0).raw([]byte(strings.Repeat("\x10", bindCount))...).raw(7)
		for _, v := range re.out {
			w.chunks([]byte(v)).ints(0)
		}
	case len(re.implicit) > 0:
		w.raw(27).ints(len(re.implicit))
		for _, child := range re.implicit {
			w.raw(0).describe(child.columns).ints(l.openCursor(child))
		}
	}
	l.send(w.status(cursor, re.changed, oraError{}))
}

// binds returns the values of every row of binds. Those that are not VARCHAR2 start with their type.
func (l *link) binds(r *reader, count int) (values []string) {
	type bind struct {
		kind, form byte
		size       int
	}
	binds := make([]bind, count)
	for i := range binds {
		binds[i] = bind{kind: r.byte(), size: r.skip("bbb").int(), form: r.skip("iiiii").byte()}
		r.skip("ii")
	}
	for len(r.rest) > 0 {
		r.byte()
		for _, b := range binds {
			if b.kind == typeClob || b.kind == typeBlob {
				r.int()
			}
			switch v := r.chunks(); {
			case b.kind == typeClob:
				text, _ := utf16BE.NewDecoder().Bytes(l.lobs[binary.BigEndian.Uint32(v[36:])])
				values = append(values, "CLOB "+string(text))
			case b.kind == typeBlob:
				values = append(values, "BLOB "+string(l.lobs[binary.BigEndian.Uint32(v[36:])]))
			case len(v) > b.size || b.kind != typeVarchar && b.kind != typeRaw:
				panic(fmt.Sprintf("a bind of type %d and size %d holds %d bytes", b.kind, b.size, len(v)))
			case b.kind == typeRaw:
				values = append(values, "RAW "+string(v))
			case b.form == 2:
				text, _ := utf16BE.NewDecoder().Bytes(v)
				values = append(values, "N "+string(text))
			default:
				values = append(values, string(v))
			}
		}
	}
	return values
}

func (l *link) fetch(cursor, count int) {
	l.record(event{what: "FETCH", binds: []string{strconv.Itoa(count)}})
	c := l.cursors[cursor]
	if count == 0 {
		panic("a fetch of no rows")
	}
	if len(c.rows) < count && c.then != nil && l.misbehave(cursor, *c.then) {
		return
	}
	rows, end := c.rows[:min(count, len(c.rows))], oraError{}
	if c.rows = c.rows[len(rows):]; len(rows) < count {
		end = oraError{code: 1403, message: "ORA-01403: no data found"}
	}
	w := new(writer).raw(6, 0).ints(len(c.columns), 0, count, 0, 0, 0)
	for _, row := range rows {
		w.raw(7)
		for i, v := range row {
			switch kind := c.columns[i].kind; {
			case kind == typeCursor:
				w.raw(1).describe(c.nested.columns).ints(l.openCursor(*c.nested))
			case kind == typeLong:
				w.chunks([]byte(v)).ints(0, 0)
			case v != "" && (kind == typeClob || kind == typeBlob || kind == typeVector):
				w.ints(40).chunks(l.locator([]byte(strings.TrimPrefix(v, emptyLOB))))
			default:
				w.chunks([]byte(v))
			}
		}
	}
	l.send(w.status(cursor, len(rows), end))
}

func (l *link) locator(data []byte) []byte {
	l.lobs = append(l.lobs, data)
	locator := make([]byte, 36)
	locator[6] = 0x80 // a CLOB's characters are UTF-16
	return binary.BigEndian.AppendUint32(locator, uint32(len(l.lobs)-1))
}

func (l *link) lob(r *reader) {
	const read, write, create = 0x2, 0x40, 0x110
	hasCharset := r.skip("bibiii").byte() == 1
	operation := r.skip("bb").int()
	hasAmount := r.skip("biii").byte() == 1
	locator := r.skip("bibibi").raw(40)
	w := new(writer)
	switch id := binary.BigEndian.Uint32(locator[36:]); operation {
	case create:
		locator = l.locator(nil)
	case read:
		w.raw(14).chunks(l.lobs[id])
	case write:
		for r.rest[0] != 14 { // the character set and the amount
			r.int()
		}
		l.lobs[id] = r.skip("b").chunks()
	}
	w.raw(8).raw(locator...)
	for _, asked := range []bool{hasCharset, hasAmount, operation == create} {
		if asked {
			w.ints(873)
		}
	}
	l.send(w.status(0, 0, oraError{}))
}
