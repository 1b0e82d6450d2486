package sqltext

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// verdict is a statement while it is classified.
type verdict struct {
	Statement
	after    *Dialect // how the server reads what follows
	code     bool     // its strings may be run as SQL
	dynamic  bool     // it runs SQL that a variable may hold
	defines  bool     // it is Oracle DDL, where :name is never a bind
	copiesIn bool     // rows follow it in the script
}

// classify judges text, whose tokens body has seen. skipped selects a reading
// of its versioned comments.
func (s *splitter) classify(text string, skipped uint8, body *scan) verdict {
	v := verdict{after: s.d}
	v.Text, v.Escape, v.Refusal, v.Lingers = text, body.escape, body.refusal, body.lingers
	if body.calls != nil {
		v.Calls = slices.Sorted(maps.Keys(body.calls))
	}

	l := s.d.lex(text)
	l.skipped = skipped
	s.head(&v, &l, body, 0)
	v.code = v.code || body.inlineCode
	switch {
	case body.inlineCode && (v.Kind == Query || v.Kind == Change || v.Kind == Unknown):
		v.Kind, v.Verb = Block, "WITH FUNCTION"
	case body.semicolon && v.Kind != Block && !v.code:
		v.Kind = Unknown
	case body.writes && v.Kind == Setting && s.d.has(userVariables): // SET @n = NEXTVAL(s)
		v.Kind = Write
	}
	if s.hinted && s.d.has(mysqlComments) {
		s.d.checkHints(&v)
	}
	s.protectAudit(&v, body)
	s.aftermath(&v, body)
	return v
}

// maxPrefixes bounds how many statements may wrap another, as EXPLAIN does.
const maxPrefixes = 3

// head classifies the statement at l by its first words.
func (s *splitter) head(v *verdict, l *lexer, body *scan, prefixes int) {
	start := *l
	r := l.rule()
	if prefixes > maxPrefixes {
		r = rule{verb: r.verb}
	}
	v.Kind, v.Verb = r.kind, r.verb
	v.Refusal = cmp.Or(v.Refusal, r.refusal)
	v.Alone, v.dynamic = r.traits&alone != 0, r.traits&dynamic != 0
	v.Commits = r.traits&commits != 0 && s.d.has(implicitCommits)
	v.Lingers = v.Lingers || r.traits&lingering != 0
	if r.traits&escaping != 0 {
		v.Escape = r.verb
	}
	inner := func() { s.head(v, l, body, prefixes+1) }
	switch r.form {
	case queryForm:
		v.query(body)
	case changeForm:
		v.change(l)
	case withForm:
		v.with(start, body)
	case explainForm:
		v.explain(l, inner)
	case analyzeForm:
		v.analyze(l, inner)
	case cursorForm:
		v.cursor(l, inner)
	case copyForm:
		v.copy(l)
	case definitionForm:
		v.definition(l)
	case maintenanceForm:
		v.maintenance(l)
	case beginForm:
		v.begin(l)
	case endForm:
		v.end(l)
	case postgresSetForm:
		v.postgresSet(l)
	case mysqlSetForm:
		s.mysqlSet(v, l, false)
	case setStatementForm:
		s.mysqlSet(v, l, true)
		after := v.after
		inner()
		v.doubtMode(after)
	case alterSessionForm:
		v.alterSession(l)
	case pragmaForm:
		v.pragma(l)
	case vacuumForm:
		v.refuseIf(l.finds("into"), otherFiles)
	case loadForm:
		l.accept("low_priority", "concurrent")
		v.refuseIf(l.accept("local"), loadLocal)
	case whole:
	}
}

// rule takes the first word or two of a statement and returns their rule.
func (l *lexer) rule() rule {
	first := l.next()
	if first.kind != word && first.kind != punct {
		return rule{}
	}
	if !first.is("select") {
		if l.d.has(compounds) && l.opensCompound(first) || l.d.has(plsql) && (first.is("begin") || first.isChar('<')) {
			return rule{kind: Block, verb: "BEGIN"}
		}
		ahead := *l
		if r := lookup(l.d.rules, first.text, ahead.next().text); r.verb != "" {
			*l = ahead
			return r
		}
	}
	r := lookup(l.d.rules, first.text)
	if r.verb == "" && first.kind == word {
		r.verb = strings.ToUpper(brief(first.text))
	}
	return r
}

func (v *verdict) refuseIf(refused bool, why string) {
	if refused && v.Refusal == "" {
		v.Refusal = why
	}
}

// aftermath adds what follows from a statement's kind on this engine.
func (s *splitter) aftermath(v *verdict, body *scan) {
	opaque := v.Kind == Block || v.Kind == Unknown
	if s.d.has(implicitCommits) && opaque {
		v.Commits = true
	}
	if s.d.has(noReset) {
		ordinary := v.Kind == Query || v.Kind == Change
		switch {
		case ordinary && s.d.has(userVariables): // a stored function can set one
			v.Lingers = v.Lingers || len(v.Calls) > 0
		case !ordinary && (!v.Kind.controlsTransaction() || v.Kind == SetTransaction):
			v.Lingers = true
		}
	}
	if !s.d.has(userVariables) {
		return
	}
	if v.dynamic || opaque && containsFold(v.Text, "sql_mode") {
		v.after = mysqlUnknown
	}
	if opaque || body.lingers && v.Kind != Setting && !v.code {
		clear(s.saved)
	}
}

func (k Kind) controlsTransaction() bool { return Begin <= k && k <= Savepoint }

// doubtMode notes that what follows may be read by other instead.
func (v *verdict) doubtMode(other *Dialect) {
	if v.after != other {
		v.after = mysqlUnknown
		v.Escape = cmp.Or(v.Escape, "sql_mode")
	}
}

// merge makes v true of another reading of the same text as well.
func (v *verdict) merge(other *verdict) {
	if v.Kind != other.Kind {
		v.refuseIf(v.Kind.controlsTransaction() || other.Kind.controlsTransaction(), versionedControl)
		v.Kind = Unknown
	}
	v.Calls = slices.Compact(slices.Sorted(slices.Values(append(v.Calls, other.Calls...))))
	v.Refusal, v.Escape = cmp.Or(v.Refusal, other.Refusal), cmp.Or(v.Escape, other.Escape)
	v.Commits = v.Commits || other.Commits
	v.Lingers = v.Lingers || other.Lingers
	v.doubtMode(other.after)
}
