package sqltext

import (
	"cmp"
	"strings"
)

// savedSetting is what SET @v = @@name put aside, as dumps do to restore it later.
type savedSetting struct {
	name    string
	dialect *Dialect
}

// mysqlSet reads the assignments that follow SET, or SET STATEMENT up to its FOR.
func (s *splitter) mysqlSet(v *verdict, l *lexer, oneStatement bool) {
	for more, afterGlobal := true, false; more; {
		target, global := l.settingName()
		if target.is("transaction") {
			if global || l.finds("write") {
				v.Escape = "SET TRANSACTION"
			}
			return
		}
		if target.isAny("character", "char") {
			l.accept("set")
		}
		var value [5]token
		value, more = l.assignedValue(oneStatement)
		name := strings.ToLower(l.d.name(target))
		switch {
		case global:
			v.Escape, afterGlobal = "SET GLOBAL", true
		case target.kind == variable:
			s.save(name, value)
		case target.is("password"):
			v.Kind, v.Escape, v.Commits = Write, "SET PASSWORD", true
		case oneStatement && name == "sql_mode": // the text has been parsed by then
		case afterGlobal && name == "sql_mode": // the scope may carry over
			v.after = mysqlUnknown
		default:
			s.assign(v, name, value)
		}
	}
	v.Lingers = true
}

// settingName takes a variable and its scope, as in GLOBAL x or @@session.x.
func (l *lexer) settingName() (name token, global bool) {
	if name = l.next(); name.text == "@@" {
		name = l.next()
	}
	if global = name.isAny("global", "persist", "persist_only"); global || name.isAny("session", "local") {
		if name = l.next(); name.isChar('.') {
			name = l.next()
		}
	}
	return name, global
}

// assignedValue takes the rest of an assignment. It returns the first tokens
// of the value, and whether another assignment follows.
func (l *lexer) assignedValue(stopAtFor bool) (value [5]token, more bool) {
	if t := l.peek(); t.isChar('=') || t.text == ":=" {
		l.next()
	}
	for n, depth := 0, 0; ; n++ {
		t := l.next()
		depth += t.nests()
		if t.kind == eof || depth <= 0 && (t.isChar(',') || stopAtFor && t.is("for")) {
			return value, t.isChar(',')
		}
		if n < len(value) {
			value[n] = t
		}
	}
}

// save notes what a user variable now holds, if that is a setting of the session.
func (s *splitter) save(variable string, value [5]token) {
	if strings.ContainsAny(variable, "'\"`") { // another spelling of some variable
		clear(s.saved)
		return
	}
	name := value[1:]
	if name[0].isAny("session", "local") && name[1].isChar('.') {
		name = name[2:]
	}
	if value[0].text != "@@" || name[1].kind != eof {
		delete(s.saved, variable)
		return
	}
	if s.saved == nil {
		s.saved = map[string]savedSetting{}
	}
	s.saved[variable] = savedSetting{strings.ToLower(s.d.name(name[0])), s.d}
}

func (s *splitter) assign(v *verdict, name string, value [5]token) {
	t, g := value[0], lookup(s.d.settings, name)
	single := value[1].kind == eof || name == "names" && value[1].is("collate")
	literal := single && (t.kind == str || t.kind == word && isLetter(t.text[0]) && !t.is("default"))
	saved := s.saved[strings.ToLower(plain(t.text))]
	switch {
	case single && saved.name == name && (g == quoting || g == encoding):
		v.Escape = cmp.Or(v.Escape, name) // a trigger may have changed the variable since
		if g == quoting {
			v.after = saved.dialect
		}
	case g == quoting:
		if v.after = mysqlUnknown; literal {
			v.after = MySQLMode(s.d.value(t))
		}
		if v.after != s.d || !literal {
			v.Escape = cmp.Or(v.Escape, name)
		}
	case literal:
		v.set(s.d, name, s.d.value(t))
	default:
		v.set(s.d, name, "")
	}
}
