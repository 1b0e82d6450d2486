package oracle

import (
	"bytes"
	"encoding/binary"
)

// The encodings of Oracle's TTC protocol at field version 11, which go-ora
// speaks to 19c and later. They are written without the driver's help.

type writer struct{ bytes.Buffer }

func (w *writer) raw(b ...byte) *writer {
	w.Write(b)
	return w
}

func (w *writer) ints(ns ...int) *writer {
	for _, n := range ns {
		digits := bytes.TrimLeft(binary.BigEndian.AppendUint64(nil, uint64(n)), "\x00")
		w.raw(byte(len(digits))).raw(digits...)
	}
	return w
}

func (w *writer) chunks(b []byte) *writer {
	if len(b) <= 252 {
		return w.raw(byte(len(b))).raw(b...)
	}
	return w.raw(0xfe).ints(len(b)).raw(b...).ints(0)
}

func (w *writer) sized(s string) *writer {
	if w.ints(len(s)); s != "" {
		w.chunks([]byte(s))
	}
	return w
}

// pairs writes the parameters of a logon reply.
func (w *writer) pairs(flag int, kv ...string) *writer {
	w.raw(8).ints(len(kv) / 2)
	for i := 0; i < len(kv); i += 2 {
		w.sized(kv[i]).sized(kv[i+1]).ints(flag)
	}
	return w
}

// status ends a reply.
func (w *writer) status(cursor, rows int, e oraError) *writer {
	w.raw(4).ints(1, 0, rows, e.code, 0, 0, cursor, e.position).raw(0, 0).ints(0, 0).raw(0, 0)
	w.ints(0, 0).raw(0).ints(0, 0, 0).raw(0, 0).ints(0, 0, 0, 0, 0, 0, e.code, rows)
	if e.code != 0 {
		w.chunks([]byte(e.message + "\n"))
	}
	return w
}

func (w *writer) describe(columns []col) *writer {
	w.ints(0, len(columns)).raw(0)
	for _, c := range columns {
		w.raw(c.kind, 0, 0)
		if c.kind == typeNumber || c.kind >= typeTimestamp && c.kind != typeMonths && c.kind != typeBoolean {
			w.ints(c.scale)
		} else {
			w.raw(0)
		}
		charset, form := 873, byte(1)
		if c.national {
			charset, form = 2000, 2
		}
		w.ints(c.size, 0, 0, 0, 0, charset).raw(form).ints(c.size, 0).raw(1, 0)
		w.sized(c.name).sized("").sized(c.object).ints(0, c.flags)
	}
	return w.ints(0, 0, 0, 0, 0, 0)
}

type reader struct{ rest []byte }

func (r *reader) raw(n int) []byte {
	b := r.rest[:n]
	r.rest = r.rest[n:]
	return b
}

func (r *reader) byte() byte { return r.raw(1)[0] }

func (r *reader) int() (n int) {
	for _, b := range r.raw(int(r.byte())) {
		n = n<<8 | int(b)
	}
	return n
}

// skip skips fields: i for an integer, b for a byte.
func (r *reader) skip(fields string) *reader {
	for _, f := range fields {
		if f == 'i' {
			r.int()
		} else {
			r.byte()
		}
	}
	return r
}

func (r *reader) chunks() (b []byte) {
	n := int(r.byte())
	if n != 0xfe {
		return r.raw(n)
	}
	for n = r.int(); n > 0; n = r.int() {
		b = append(b, r.raw(n)...)
	}
	return b
}

func (r *reader) sized() string {
	if r.int() == 0 {
		return ""
	}
	return string(r.chunks())
}

// Oracle's numbers for types.
const (
	typeVarchar   = 1
	typeNumber    = 2
	typeLong      = 8
	typeDate      = 12
	typeRaw       = 23
	typeFloat     = 100
	typeDouble    = 101
	typeCursor    = 102
	typeObject    = 109
	typeClob      = 112
	typeBlob      = 113
	typeFile      = 114
	typeJSON      = 119
	typeVector    = 127
	typeTimestamp = 180
	typeZoned     = 181
	typeMonths    = 182
	typeSeconds   = 183
	typeLocal     = 231
	typeBoolean   = 252
)
