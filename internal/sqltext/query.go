package sqltext

func (v *verdict) query(body *scan) {
	if body.writes {
		v.Kind = Write
	}
}

// change demotes SQLite's OR REPLACE, which deletes rows that it does not count.
func (v *verdict) change(l *lexer) {
	if l.accept("or") && l.accept("replace") {
		v.Kind = Write
	}
}

// with classifies a statement that starts with WITH or a parenthesis.
func (v *verdict) with(l lexer, body *scan) {
	r, nestedWrite := l.mainVerb()
	v.Kind, v.Verb = r.kind, r.verb
	switch {
	case r.verb == "":
		v.Verb = "WITH"
	case nestedWrite:
		v.Kind = Write
	case r.kind == Query:
		v.query(body)
	default:
		v.change(&l)
	}
}

// mainVerb moves past common table expressions to the verb that they serve,
// and reports whether any of them writes.
func (l *lexer) mainVerb() (r rule, nestedWrite bool) {
	var (
		lists = make([]int, 0, 8) // the depths of the open WITH lists
		depth int
		start = true // a statement may start here
		named bool   // the next word is a name, whatever it looks like
		prev  token
	)
	for t := l.next(); t.kind != eof; prev, t = t, l.next() {
		inList := len(lists) > 0 && lists[len(lists)-1] == depth
		wasStart, wasNamed := start, named
		start, named = false, false
		depth += t.nests()
		switch {
		case t.isChar('('):
			start = wasStart || inList && (prev.isAny("as", "materialized") || prev.isChar(')'))
			if inList && prev.isChar(')') {
				lists = lists[:len(lists)-1]
			}
		case t.isChar(')') && inList:
			return rule{}, false
		case wasNamed:
			named = t.is("recursive") && prev.is("with")
		case wasStart && t.is("with"):
			lists, named = append(lists, depth), true
		case inList && (t.isChar(',') || t.isAny("set", "using", "by", "cycle")):
			named = true
		case (wasStart || inList) && t.isAny("select", "values", "table", "insert", "update", "delete", "merge", "replace"):
			if inList {
				lists = lists[:len(lists)-1]
			}
			if r = lookup(l.d.rules, t.text); len(lists) == 0 {
				return r, nestedWrite
			}
			nestedWrite = nestedWrite || r.kind != Query
		case wasStart && len(lists) == 0, inList && prev.isChar(')') && t.kind == word && !t.isAny("as", "search"):
			return rule{}, false
		}
	}
	return rule{}, false
}

// explain takes the options of EXPLAIN or DESCRIBE, and has inner classify what follows.
func (v *verdict) explain(l *lexer, inner func()) {
	verb, runs := v.Verb, l.explainOptions()
	ahead := *l
	explainable := ahead.rule().explainable()
	if l.d.has(mysqlCommands) && !explainable && !runs {
		return // DESCRIBE table, or EXPLAIN FOR CONNECTION
	}
	inner()
	v.Verb = verb
	switch {
	case runs && v.Kind == Change:
		v.Kind = Write
	case !runs && explainable && v.Kind != Unknown:
		v.Kind = Query
	case v.Kind.controlsTransaction():
		v.Kind = Unknown
	}
}

func (r rule) explainable() bool {
	return r.form == queryForm || r.form == changeForm || r.form == withForm || r.verb == "REPLACE"
}

// explainOptions moves past the options, and reports whether they may have the statement run.
func (l *lexer) explainOptions() (runs bool) {
	for {
		ahead := *l
		switch t := ahead.next(); {
		case t.isAny("analyze", "analyse"):
			runs = true
		case t.isAny("verbose", "extended", "partitions", "query", "plan"):
		case t.is("format") && ahead.next().isChar('='), t.is("into"), t.is("for") && ahead.accept("schema", "database"):
			ahead.next()
		case t.isChar('(') && ahead.peek().isName() && !ahead.peek().isAny("select", "with", "values", "table"):
			for t = ahead.next(); t.kind != eof && !t.isChar(')'); t = ahead.next() {
				if name := l.d.value(t); equalFold(name, "analyze") || equalFold(name, "analyse") {
					runs = runs || !ahead.accept("false", "off")
				}
			}
		default:
			return runs
		}
		*l = ahead
	}
}

// analyze classifies MariaDB's ANALYZE, which runs the statement that follows.
func (v *verdict) analyze(l *lexer, inner func()) {
	l.explainOptions()
	inner()
	if v.Verb = "ANALYZE"; v.Kind != Query {
		v.Kind = Write
	}
}

// cursor classifies PostgreSQL's DECLARE by its query.
func (v *verdict) cursor(l *lexer, inner func()) {
	for t := l.next(); t.kind != eof && !t.is("for"); {
		t = l.next()
	}
	inner()
	if v.Verb = "DECLARE CURSOR"; v.Kind != Query {
		v.Kind = Write
	}
}

func (v *verdict) copy(l *lexer) {
	depth := 0
	for t := l.next(); t.kind != eof; t = l.next() {
		if depth += t.nests(); depth == 0 && t.isAny("from", "to") && l.accept("stdin", "stdout") {
			v.Refusal, v.copiesIn = copyClient, t.is("from")
		}
	}
}
