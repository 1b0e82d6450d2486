package schema

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// detail is how much is said about an object. Each level leaves out more than the one before.
type detail int

const (
	everything detail = iota
	outline           // columns, types, primary and foreign keys, the start of each comment
	types             // the same without comments
	names             // columns' names alone
)

// outlineComment is the most bytes of a comment in an outline.
const outlineComment = 120

type style struct {
	detail detail
	show   []bool // by column; nil shows all
}

// render appends the one line that describes o. docs/schema.md gives the format.
func (c *catalog) render(dst []byte, o *object, s style) []byte {
	w := writer{catalog: c, style: s, text: dst}
	w.add(o.kind, " ", o.sqlName)
	switch {
	case len(o.routines) > 0 && o.routines[0].member != "":
		w.members(o.routines)
	case len(o.routines) > 0:
		w.signature(o.routines[0])
	case o.kind == "PROCEDURE":
		w.add("()")
	case len(o.columns) > 0:
		w.body(o)
	}
	w.word(o.clause)
	if o.rows > 0 {
		w.add(" ROWS ~", round(o.rows))
	}
	w.comment(o.comment)
	if o.query != "" && s.detail == everything {
		w.add(" AS ", o.query)
	}
	return w.text
}

type writer struct {
	*catalog
	style
	text []byte
}

// add is the only way into the line, so nothing from the database can end it.
func (w *writer) add(texts ...string) {
	for _, t := range texts {
		w.text = append(w.text, escape(t)...)
	}
}

func (w *writer) word(text string) {
	if text != "" {
		w.add(" ", text)
	}
}

func (w *writer) comment(text string) {
	if w.detail == outline {
		text = clip(text, outlineComment)
	}
	if text != "" && w.detail <= outline {
		w.add(" COMMENT '", strings.ReplaceAll(text, "'", "''"), "'")
	}
}

func (w *writer) body(o *object) {
	keys := slices.DeleteFunc(slices.Clone(o.keys), func(k *key) bool {
		return w.detail == names || w.detail != everything && !k.joins()
	})
	separator, hidden := " (", 0
	for i := range o.columns {
		if w.show != nil && !w.show[i] {
			hidden++
			continue
		}
		w.add(separator)
		keys = w.column(o, &o.columns[i], keys)
		separator = ", "
	}
	for _, k := range keys {
		w.add(separator, k.kind)
		if len(k.parts) > 0 {
			w.add(" (", w.parts(k), ")")
		}
		w.keyTail(k)
	}
	if hidden > 0 {
		w.add(separator, fmt.Sprintf("... %s", count(hidden, "more column")))
	}
	w.add(")")
}

// column writes c with the keys that are on it alone, and returns the other keys.
func (w *writer) column(o *object, c *column, keys []*key) []*key {
	w.add(w.dialect.Ident(c.name))
	if w.detail == names {
		return keys
	}
	w.word(c.typ)
	if w.detail == everything {
		if c.notNull && !slices.ContainsFunc(o.primary(), func(p part) bool { return p.column == c.name }) {
			w.add(" NOT NULL")
		}
		w.word(c.value)
		w.word(c.clause)
	}
	keys = slices.DeleteFunc(keys, func(k *key) bool {
		alone := len(k.parts) == 1 && k.parts[0].column == c.name && !k.parts[0].descending
		if !alone || k.kind != foreignKey && (k.kind == indexKey || k.options != "") {
			return false
		}
		if k.kind != foreignKey {
			w.word(k.kind)
		}
		w.keyTail(k)
		return true
	})
	w.comment(c.comment)
	return keys
}

// keyTail writes what follows a key's columns. A target's columns go unsaid if
// they are its primary key and have the names of the key's own columns.
func (w *writer) keyTail(k *key) {
	if k.kind == foreignKey {
		w.add(" REFERENCES ", k.targetName)
		implied := k.target != nil && slices.EqualFunc(k.parts, k.target.primary(), func(own, primary part) bool {
			return own.target == primary.column && own.column == primary.column
		})
		if !implied && k.parts[0].target != "" {
			w.add("(", list(k.parts, func(p part) string { return w.dialect.Ident(p.target) }), ")")
		}
	}
	if w.detail == everything {
		w.word(k.options)
	}
}

// parts returns the columns and expressions of k.
func (c *catalog) parts(k *key) string {
	return list(k.parts, func(p part) string {
		text := unwrap(p.expression)
		if text == "" {
			text = c.dialect.Ident(p.column)
		}
		if p.descending {
			text += " DESC"
		}
		return text
	})
}

func (w *writer) members(routines []*routine) {
	separator := " ("
	for _, r := range routines {
		w.add(separator, w.dialect.Ident(r.member))
		if w.detail != names {
			w.signature(r)
		}
		separator = ", "
	}
	w.add(")")
}

func (w *writer) signature(r *routine) {
	w.add("(", list(r.arguments, func(a argument) string { return a.text }), ")")
	if r.result != "" {
		w.add(" RETURNS ", r.result)
	}
}

// round keeps two digits, so that nobody takes an estimate for a count.
func round(n int64) string {
	unit := int64(1)
	for n/unit >= 100 {
		unit *= 10
	}
	return strconv.FormatInt((n+unit/2)/unit*unit, 10)
}

// shorten returns as much about o as fits in room bytes, and says what was left out.
func (c *catalog) shorten(o *object, room int) (line, lost string) {
	for _, step := range []struct {
		detail detail
		lost   string
	}{
		{outline, "nullability, defaults, checks and indexes are left out, and long texts cut"},
		{types, "only columns, types and keys are shown"},
		{names, "only names are shown"},
	} {
		line = string(c.render(nil, o, style{detail: step.detail}))
		if len(line) > room {
			continue
		}
		if rest := room - len(line) - len(" AS "); o.query != "" && rest > len(ellipsis) {
			line += " AS " + clip(escape(o.query), rest)
		}
		return line, step.lost
	}
	show := make([]bool, len(o.columns))
	used := len(c.render(nil, o, style{names, show}))
	for i, col := range o.columns {
		used += len(escape(c.dialect.Ident(col.name))) + len(", ")
		show[i] = used <= room
	}
	return clip(string(c.render(nil, o, style{names, show})), room), "only its start is shown; search finds columns by name"
}
