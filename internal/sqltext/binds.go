package sqltext

import "strings"

// binds finds the :name variables of a statement.
func (s *splitter) binds(stmt *Statement) []Bind {
	l := s.d.lex(stmt.Text)
	binds, native := l.binds(stmt.Verb == "DO")
	// In a definition or a PREPARE, $1 is that object's own parameter.
	if native.kind == param && stmt.Verb != "PREPARE" && !strings.HasPrefix(stmt.Verb, "CREATE") {
		s.fail(stmt.Offset+native.pos, brief(native.text)+" is the database's own kind of placeholder; write :name and declare the variable")
	}
	return binds
}

// binds also returns a placeholder of the engine's own, if there is one.
// If dollarCode, it reads dollar-quoted strings as code.
func (l *lexer) binds(dollarCode bool) (binds []Bind, native token) {
	var prev token
	subscripts := 0
	for t := l.next(); t.kind != eof; prev, t = t, l.next() {
		switch {
		case t.isChar('['):
			subscripts++
		case t.isChar(']'):
			subscripts--
		case t.kind == str && dollarCode && t.text[0] == '$':
			tag := len(dollarTag(t))
			body := l.d.lex(l.src[:t.end()-tag])
			body.pos = t.pos + tag
			inner, _ := body.binds(false)
			binds = append(binds, inner...)
		case t.text[0] == ':' && isLetter(l.at(t.pos+1)):
			end := l.nameEnd(t.pos + 1)
			name := strings.ToLower(l.src[t.pos+1 : end])
			row := (name == "new" || name == "old") && l.at(end) == '.'
			if end < t.end() {
				native = t
			} else if name != "" && !row && !l.d.separates(prev, t, subscripts > 0) {
				binds = append(binds, Bind{Name: name, Start: t.pos, End: end})
				t, l.pos = token{kind: param, pos: t.pos, text: l.src[t.pos:end]}, end
			}
		case t.kind == param:
			native = t
		}
	}
	return binds, native
}

// separates reports whether the colon after prev parts two things: the bounds
// of a slice, a JSON key from its value, or a label from its statement.
func (d *Dialect) separates(prev, colon token, inSubscript bool) bool {
	switch prev.kind {
	case str, quoted:
		return true
	case word:
		return (inSubscript || prev.end() == colon.pos) && !lookup(d.reserved, prev.text) && !prev.isAny("between", "by", "limit", "offset")
	case number, param:
		return inSubscript
	default:
		return inSubscript && (prev.isChar(')') || prev.isChar(']'))
	}
}
