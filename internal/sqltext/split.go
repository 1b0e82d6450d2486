package sqltext

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// MaxStatements is the most statements that one script may have.
const MaxStatements = 200_000

// Split cuts a script into classified statements. Comments and empty statements
// alone yield none. An error names the cause, line and column, and the next step.
func (d *Dialect) Split(script string) ([]Statement, error) {
	s := splitter{lexer: d.lex(script)}
	return s.split()
}

// SplitBinds is Split for trusted text with :name variables; it also fills Binds.
// On PostgreSQL the dollar-quoted body of a DO counts as code, not as a literal.
func (d *Dialect) SplitBinds(script string) ([]Statement, error) {
	s := splitter{lexer: d.lex(script), wantBinds: true}
	return s.split()
}

// splitter reads a script, and follows what its statements do to the session.
type splitter struct {
	lexer
	wantBinds bool
	embedded  bool // the script is the argument of a function

	saved     map[string]savedSetting // by MySQL user variable
	auditText bool                    // an earlier statement may have put the audit table's name in a variable
	exited    bool                    // an EXIT has been passed
}

func (s *splitter) split() ([]Statement, error) {
	s.checkEncoding()
	var stmts []Statement
	for s.pos < len(s.src) {
		stmt, ok := s.statement()
		if ok && len(stmts) == MaxStatements {
			s.fail(stmt.Offset, fmt.Sprintf("a script may have at most %d statements; send the rest in another call", MaxStatements))
		} else if ok {
			if len(stmts) == cap(stmts) {
				stmts = slices.Grow(stmts, len(stmts)) // append alone would copy a long script five times over
			}
			stmts = append(stmts, stmt)
		}
	}
	if s.problem != "" {
		line, column := LineColumn(s.src, s.problemAt)
		return nil, fmt.Errorf("line %d, column %d: %s", line, column, s.problem)
	}
	return stmts, nil
}

func (s *splitter) checkEncoding() {
	if i := strings.IndexByte(s.src, 0); i >= 0 {
		s.fail(i, "the text has a NUL byte; remove it, or convert the script from UTF-16 to UTF-8")
	}
	if utf8.ValidString(s.src) {
		return
	}
	for i, r := range s.src {
		if r == utf8.RuneError && !strings.HasPrefix(s.src[i:], string(utf8.RuneError)) {
			s.fail(i, "the text is not UTF-8; convert it")
			return
		}
	}
}

// statement reads up to the next terminator. It reports false if there was no statement.
func (s *splitter) statement() (Statement, bool) {
	s.kept, s.hinted, s.versions = -1, false, nil
	s.skipSpace()
	if s.kept < 0 && strings.HasPrefix(s.src[s.pos:], byteOrderMark) { // joined files have several
		s.pos += len(byteOrderMark)
		return Statement{}, false
	}
	start := s.pos
	if s.kept >= 0 {
		start = s.kept
	}
	first := s.next()
	switch {
	case s.codeEnd == 0 && (first.ends() || first.isChar('/')):
		return Statement{}, false
	case s.exited:
		s.fail(start, "this follows EXIT, so SQL*Plus would not run it; remove it or the EXIT")
		return Statement{}, false
	case s.d.has(sqlplusCommands):
		if stmt, ok := s.sqlplusCommand(first); ok {
			return stmt, true
		}
	case s.clientCommand(first):
		return Statement{}, false
	}
	return s.sql(start, first)
}

// sql reads and classifies the statement that starts with the token just taken.
func (s *splitter) sql(start int, first token) (Statement, bool) {
	body := scan{embedded: s.embedded}
	end := s.walk(first, &body)
	if s.problem != "" {
		return Statement{}, false
	}
	text := strings.TrimRight(s.src[start:end], spaces)
	v := s.classify(text, 0, &body)
	if len(s.versions) > 0 {
		s.otherReadings(&v)
	}
	v.Offset = start
	if s.wantBinds && !v.defines {
		v.Binds = s.binds(&v.Statement)
	}
	if v.copiesIn {
		s.skipCopyData()
	}
	s.d = v.after
	return v.Statement, true
}

// walk shows body each token from t to the end of the statement, and returns where its text ends.
func (s *splitter) walk(t token, body *scan) int {
	nest := s.nesting(t)
	if nest.style == foreignSource {
		return s.skipSource()
	}
	for ; t.kind != eof; t = s.next() {
		switch {
		case t.kind == terminator && s.codeEnd == 0 && !s.divides(body.prev):
			return t.pos
		case t.isChar(';') && s.codeEnd == 0 && nest.closed(&s.lexer):
			if nest.keepsSemicolon() {
				return t.end()
			}
			return t.pos
		case t.isChar('\\') && s.d.has(psqlCommands|mysqlCommands):
			s.refuseCommand(t)
		}
		body.visit(t, &s.lexer)
		if body.inlineCode && nest.style == flat {
			nest = nesting{style: inlineUnit, parens: body.depth}
		}
		if nest.style != flat {
			nest.visit(t, &s.lexer)
		}
	}
	return t.pos
}

// otherReadings makes v hold whichever of the statement's versioned comments the server runs.
func (s *splitter) otherReadings(v *verdict) {
	for skipped := uint8(1); skipped < 1<<len(s.versions); skipped++ {
		l := s.d.lex(v.Text)
		l.skipped = skipped
		var body scan
		for t := l.next(); t.kind != eof; t = l.next() {
			body.visit(t, &l)
		}
		if body.prev.kind == eof && !v.Kind.controlsTransaction() {
			v.doubtMode(s.d)
			continue // nothing is left to run
		}
		other := s.classify(v.Text, skipped, &body)
		v.merge(&other)
	}
}
