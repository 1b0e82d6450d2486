package sqltext

import (
	"cmp"
	"strings"
)

// guard is what a change to a setting puts at risk.
type guard uint8

const (
	free           guard = iota
	protective           // read-only mode, a timeout, logging, or the server itself
	encoding             // must stay UTF-8
	stringSyntax         // must stay on
	quoting              // sql_mode
	commitMode           // cannot change
	reachesFiles         // cannot be set
	corrupts             // cannot be set
	outsideTxn           // a pragma that works only outside a transaction
	pragmaReads          // a pragma that reads, with or without an argument
	pragmaActs           // a pragma that writes with no argument
	pragmaPersists       // a pragma whose value is stored in the file
)

var (
	utf8Names = set("utf8 utf-8 utf8mb3 utf8mb4 unicode")
	onNames   = set("on true yes 1 default")
)

// judge says what is wrong with giving a setting a value, which is "" if it is not a literal.
func (d *Dialect) judge(name, value string) (escape, refusal string) {
	switch lookup(d.settings, name) {
	case protective:
		return strings.ToLower(name), ""
	case encoding:
		// PostgreSQL's default is the value that the connection started with.
		if !lookup(utf8Names, value) && (!d.has(postgresStrings) || !equalFold(value, "default")) {
			return "", otherEncoding
		}
	case stringSyntax:
		if !lookup(onNames, value) {
			return "", otherStrings
		}
	case commitMode:
		return "", autocommit
	default:
	}
	return "", ""
}

func (v *verdict) set(d *Dialect, name, value string) {
	escape, refusal := d.judge(name, value)
	v.Escape, v.Refusal = cmp.Or(v.Escape, escape), cmp.Or(v.Refusal, refusal)
}

// postgresSet reads what follows SET or RESET.
func (v *verdict) postgresSet(l *lexer) {
	t := l.next()
	if t.isAny("session", "local") && l.peek().isName() {
		t = l.next()
	}
	name := l.d.value(t)
	switch {
	case l.peek().isChar('.'), strings.Contains(name, "."):
		v.Lingers = true // a custom parameter stays defined, as the empty string
	case t.isAny("characteristics", "transaction"):
		if l.finds("write") {
			v.Escape = "READ WRITE"
		}
	case t.is("all"):
		v.Escape = "RESET ALL"
	default:
		value := l.next()
		if value.is("to") || value.isChar('=') {
			value = l.next()
		}
		if value.kind == eof {
			value.text = "default"
		}
		v.set(l.d, name, l.d.value(value))
	}
}

// setConfig reads the arguments of PostgreSQL's set_config.
func (s *scan) setConfig(l lexer) {
	literal := func() string {
		t, after := l.next(), l.next()
		if after.text == "::" && l.accept("text") {
			after = l.next()
		}
		if t.kind == str && after.isChar(',') {
			return l.d.value(t)
		}
		return ""
	}
	name := literal()
	escape, refusal := l.d.judge(name, literal())
	if name == "" {
		escape = "set_config with a computed name"
	}
	s.escape, s.refusal = cmp.Or(s.escape, escape), cmp.Or(s.refusal, refusal)
	s.lingers = s.lingers || name == "" || strings.Contains(name, ".")
}

// alterSession reads what follows Oracle's ALTER SESSION.
func (v *verdict) alterSession(l *lexer) {
	v.defines = true
	for t := l.next(); t.kind != eof; t = l.next() {
		if name := l.d.name(t); t.isName() {
			v.set(l.d, name, "")
			if strings.HasPrefix(name, "_") { // a hidden parameter
				v.Escape = brief(name)
			}
		}
	}
}

// checkHints finds MySQL's SET_VAR hint of a guarded setting.
func (d *Dialect) checkHints(v *verdict) {
	if !containsFold(v.Text, "set_var") {
		return
	}
	for name := range strings.FieldsFuncSeq(plain(v.Text), func(r rune) bool { return r > 0x7f || !isNamePart(byte(r&0x7f)) }) {
		if lookup(d.settings, name) == protective {
			v.set(d, name, "")
		}
	}
}

// pragma reads what follows SQLite's PRAGMA.
func (v *verdict) pragma(l *lexer) {
	t, after := l.next(), l.next()
	if after.isChar('.') {
		t, after = l.next(), l.next()
	}
	name := l.d.value(t)
	g := lookup(l.d.settings, name)
	v.Calls = nil
	switch {
	case g == pragmaActs:
		v.Kind, v.Alone = Write, equalFold(name, "wal_checkpoint")
		return
	case g == pragmaReads, after.kind == eof:
		v.Kind = Query
		return
	case g == pragmaPersists:
		v.Kind = Write
	case g == outsideTxn:
		v.Kind, v.Alone = Write, true
	}
	v.Lingers = true
	v.set(l.d, name, "")
	v.refuseIf(g == reachesFiles, otherFiles)
	v.refuseIf(g == corrupts, writableSchema)
}
