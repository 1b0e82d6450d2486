package sqltext

import "strings"

// role is what is known of a name that can be called.
type role uint8

const (
	unlisted   role = iota // may do anything that the transaction allows
	harmless               // a keyword, a type, or a function that only reads
	writes                 // changes data
	escapes                // acts outside the transaction
	lingers                // leaves state in the session
	connects               // escapes and lingers
	forbidden              // loads code into sqlgate's own process
	setsLastID             // lingers if it has an argument
	setsConfig             // changes the setting that its first argument names
	runsQuery              // runs its arguments as queries
)

// scan gathers what a statement's tokens show, wherever in it they stand.
type scan struct {
	embedded bool

	prev, prev2 token
	beforeName  token // what came before the latest name and its qualifiers
	qualifier   token // of the latest name
	depth       int
	forDepth    int  // the depth of SUBSTRING( or OVERLAY(, where FOR is not a lock
	operands    bool // an expression may follow a closing parenthesis

	calls           map[string]bool
	escape, refusal string
	writes, lingers bool
	inlineCode      bool // WITH FUNCTION
	semicolon       bool
	namesAudit      bool
}

// visit takes the token that l has just returned.
func (s *scan) visit(t token, l *lexer) {
	if t.kind == word && (s.prev.isChar('.') || s.prev.is("as") && t.isAny("as", "into")) {
		t.kind = quoted // even a reserved word is a name here
	}
	switch t.kind {
	case word, quoted:
		s.name(t, l)
	case punct:
		s.mark(t, l)
	case variable:
		host := s.prev2.isChar('=') && (s.prev.kind == quoted || s.prev.kind == str) // DEFINER=`user`@`host`
		s.lingers = s.lingers || !host
	case str:
		if l.d.has(stringNames) && takesTable(s.prev) && isAuditTable(l.d, t) {
			s.namesAudit = true
		}
	default:
	}
	s.prev2, s.prev = s.prev, t
}

func (s *scan) name(t token, l *lexer) {
	d := l.d
	s.namesAudit = s.namesAudit || isAuditTable(d, t)
	if s.prev.isChar('.') {
		s.qualifier = s.prev2
		if d.has(bareCalls) {
			if r := d.role(t); r > harmless && !l.peek().isChar('(') {
				s.apply(r, t, l)
			}
		}
		return
	}
	s.beforeName, s.qualifier = s.prev, token{}
	switch {
	case t.kind != word:
	case t.is("into"):
		s.into(l)
	case s.prev.is("for"):
		if t.isAny("update", "share", "no", "key") && (s.forDepth == 0 || s.forDepth != s.depth) {
			s.writes = s.writes || !l.peek().is("in") // not PIVOT (... FOR key IN ...)
		}
	case t.is("mode") && s.prev.is("share") && s.prev2.is("in"),
		t.is("for") && s.prev.is("value") && s.prev2.is("next"):
		s.writes = true
	case t.is("sql_calc_found_rows") && d.has(noReset):
		s.lingers = true
	case t.is("modify") && s.prev.is("external") && d.has(databaseLinks):
		s.escape = "EXTERNAL MODIFY"
	case s.prev.is("with") && d.has(plsql) && t.isAny("function", "procedure"):
		next := l.peek()
		s.inlineCode = s.inlineCode || next.isName() && !next.is("as")
	}
}

func (s *scan) into(l *lexer) {
	if !l.d.has(userVariables) {
		s.writes = true
		return
	}
	next := l.peek()
	s.writes = s.writes || next.kind != variable
	if next.isAny("outfile", "dumpfile") {
		s.escape = "INTO " + strings.ToUpper(next.text)
	}
}

func (s *scan) mark(t token, l *lexer) {
	switch t.text[0] {
	case '(':
		s.depth++
		if s.prev.isName() {
			s.call(s.prev, l)
		}
	case ')':
		if s.depth == s.forDepth {
			s.forDepth = 0
		}
		s.depth--
	case '.':
		if l.d.has(plsql) && s.prev.isName() && l.d.role(s.prev) == escapes { // a package
			s.apply(escapes, s.prev, l)
		}
	case '@':
		s.lingers = s.lingers || l.d.has(databaseLinks)
	case ';':
		s.semicolon = true
	}
}

// call takes a name that the parenthesis just taken follows.
func (s *scan) call(name token, l *lexer) {
	switch {
	case name.isAny("substring", "overlay"):
		s.forDepth = s.depth
	case name.is("operator"), name.is("on") && s.prev2.is("distinct"):
		s.operands = true
	case name.is("external") && l.d.has(databaseLinks):
		s.escape = "EXTERNAL"
	}
	r := l.d.role(name)
	ours := s.qualifier.kind == eof || s.qualifier.is("pg_catalog")
	if r == harmless && ours || (r == unlisted || r == harmless) && s.isColumnList(*l) {
		return
	}
	s.apply(r, name, l)
	if r == setsLastID && ours {
		return
	}
	if s.calls == nil {
		s.calls = map[string]bool{}
	}
	s.calls[l.d.folded(name)] = true
}

// isColumnList reports whether the latest name is a table, an alias or a type, and not a function.
func (s *scan) isColumnList(l lexer) bool {
	before := s.beforeName
	switch {
	case before.kind == eof, before.isAny("into", "as", "insert", "references"), before.text == "::", before.isChar(')') && !s.operands:
		return true
	case l.d.has(databaseLinks) && l.peek().isChar('+'): // an outer join: t.id(+)
		l.next()
		return l.next().isChar(')')
	case !before.isAny("with", "recursive") && !before.isChar(','):
		return false
	}
	t := l.next()
	for t.isName() || t.isChar(',') {
		t = l.next()
	}
	if !t.isChar(')') || !l.accept("as") {
		return false
	}
	l.accept("not")
	l.accept("materialized")
	return l.next().isChar('(') && (l.accept("select", "with") || l.accept("values") && l.next().isChar('('))
}

// role returns what is known of a function or package.
func (d *Dialect) role(t token) role { return lookup(d.builtins, d.name(t)) }

// apply notes what a built-in does. l stands after its opening parenthesis, if it has one.
func (s *scan) apply(r role, name token, l *lexer) {
	escaped := r == escapes || r == connects
	switch r {
	case writes:
		s.writes = true
	case lingers, connects:
		s.lingers = true
	case forbidden:
		s.refusal = otherFiles
	case setsLastID:
		s.lingers = s.lingers || !l.peek().isChar(')')
	case setsConfig:
		s.setConfig(*l)
	case runsQuery:
		escaped = s.embedded || !s.onlyReads(*l)
	default:
	}
	if escaped {
		s.escape = strings.ToLower(l.d.name(name))
	}
}

// onlyReads reports whether the arguments at l are numbers and literal queries that only read.
func (s *scan) onlyReads(l lexer) bool {
	for {
		argument, after := l.next(), l.next()
		if after.text == "::" && l.accept("text") {
			after = l.next()
		}
		if argument.kind == str {
			inner := splitter{lexer: l.d.lex(l.d.value(argument)), embedded: true}
			stmts, err := inner.split()
			if err != nil || len(stmts) != 1 || stmts[0].Kind != Query || stmts[0].Escape+stmts[0].Refusal != "" {
				return false
			}
			s.lingers = s.lingers || stmts[0].Lingers
		} else if argument.kind != number {
			return false
		}
		if !after.isChar(',') {
			return after.isChar(')')
		}
	}
}
