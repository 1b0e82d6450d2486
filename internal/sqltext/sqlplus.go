package sqltext

import (
	"fmt"
	"strings"
)

// command is what becomes of a SQL*Plus command.
type command uint8

const (
	noCommand command = iota
	remark            // free text to the end of the line
	layout            // only shapes what SQL*Plus prints
	setOption
	show
	exit
	execute
	describe
	connect
	local // uses the client's files or programs
	substitute
)

var sqlplus = table(map[command]string{
	remark:     "rem rema remar remark pro prom promp prompt pause",
	layout:     "col column break compute ttitle btitle repheader repfooter clear cl whenever timing undef undefine",
	setOption:  "set",
	show:       "sho show",
	exit:       "exit quit",
	execute:    "exec execu execut execute",
	describe:   "desc descr descri describ describe",
	connect:    "conn connect disc disconnect passw password",
	local:      "@ @@ ! sta start spo spool ho host get save store ed edit startup shutdown",
	substitute: "def define acc accept var variable print",
})

// sqlplusCommand reads the SQL*Plus command that first starts, if it starts one.
func (s *splitter) sqlplusCommand(first token) (Statement, bool) {
	cmd := lookup(sqlplus, first.text)
	switch {
	case cmd == noCommand, cmd == setOption && s.peekWord().isAny("transaction", "role", "constraint", "constraints"):
		return Statement{}, false
	case cmd == execute:
		return s.rewrite(first, s.execBlock()), true
	case cmd == describe:
		return s.rewrite(first, s.describeQuery(first)), true
	}
	option := s.peekWord()
	end := s.pos
	for carried := false; end < len(s.src); end++ {
		c := s.src[end]
		if c == '\n' && !carried || c == ';' && cmd != remark {
			break
		}
		carried = cmd != remark && (c == '-' && isSpace(s.src[end-1]) || carried && c != '\n' && isSpace(c))
	}
	s.pos = end
	stmt := Statement{
		Text: strings.TrimRight(s.src[first.pos:end], spaces), Offset: first.pos,
		Kind: Directive, Verb: strings.ToUpper(first.text),
	}
	s.exited = cmd == exit
	if stmt.Refusal = commandRefusal(cmd, option, stmt.Text); stmt.Refusal != "" {
		stmt.Kind, stmt.Refusal = Unknown, stmt.Verb+" "+stmt.Refusal
	}
	return stmt, true
}

// divides reports whether the / line just taken is a division, as formatters
// write it: what follows is an operand, and cannot start a statement.
func (s *splitter) divides(prev token) bool {
	if !s.d.has(sqlplusCommands) || prev.isChar(';') {
		return false
	}
	ahead := s.lexer
	t := ahead.next()
	for t.isChar('(') {
		t = ahead.next()
	}
	return t.kind == number || t.kind == quoted ||
		t.kind == word && !t.is("begin") && lookup(sqlplus, t.text) == noCommand && lookup(s.d.rules, t.text).verb == ""
}

// peekWord returns the next word, without lexing what may be free text.
func (s *splitter) peekWord() token {
	start := len(s.src) - len(strings.TrimLeft(s.src[s.pos:], spaces))
	return token{kind: word, pos: start, text: s.src[start:s.nameEnd(start)]}
}

func commandRefusal(cmd command, option token, text string) string {
	switch {
	case cmd == connect:
		return "is a SQL*Plus command, and each call runs as the database's configured account; remove this line"
	case cmd == local:
		return "is a SQL*Plus command for the client's own machine; remove this line, and send the SQL itself"
	case cmd == substitute:
		return "is a SQL*Plus command, and & and client variables mean nothing here; write the values into the SQL"
	case cmd == show && !option.isAny("err", "error", "errors"):
		return "is a SQL*Plus command; query the dictionary instead, such as USER_TABLES or V$PARAMETER"
	case cmd == exit && containsFold(text, "rollback"):
		return "ROLLBACK is a SQL*Plus command; write ROLLBACK as a statement, or use mode dry_run"
	case cmd == setOption && option.isAny("auto", "autocommit") && !containsFold(text, "off"):
		return "AUTOCOMMIT is a SQL*Plus command; remove it, since a call commits when all of it succeeds"
	case cmd == setOption && option.isAny("autot", "autotrace") && !containsFold(text, "off"):
		return "AUTOTRACE is a SQL*Plus command; remove it, and use mode explain for a plan"
	}
	return ""
}

// rewrite classifies the SQL that stands in for a command.
func (s *splitter) rewrite(command token, sql string) Statement {
	inner := splitter{lexer: s.d.lex(sql), wantBinds: s.wantBinds}
	stmt, _ := inner.statement()
	switch {
	case inner.problem != "":
		s.fail(command.pos, inner.problem)
	case inner.next().kind != eof:
		s.fail(command.pos, "EXEC takes one call; write anything more as BEGIN ... END;")
	}
	stmt.Offset = command.pos
	return stmt
}

// arguments returns the tokens' text up to a semicolon or the end of the line.
// An open parenthesis or a closing hyphen carries the command on to the next line.
func (s *splitter) arguments() string {
	var b strings.Builder
	for depth, carried := 0, false; ; {
		ahead := s.lexer
		t := ahead.next()
		gap := s.src[s.pos:t.pos]
		if t.ends() || depth <= 0 && !carried && b.Len() > 0 && strings.Contains(gap, "\n") {
			return strings.TrimLeft(b.String(), spaces)
		}
		s.lexer = ahead
		b.WriteString(gap)
		rest := strings.TrimLeft(s.src[s.pos:], " \t\r")
		if carried = t.isChar('-') && strings.HasPrefix(rest, "\n"); !carried {
			b.WriteString(t.text)
		}
		depth += t.nests()
	}
}

func (s *splitter) execBlock() string {
	immediate := s.peekWord().is("immediate")
	call := s.arguments()
	if immediate {
		call = "EXECUTE " + call
	}
	return "BEGIN " + call + "; END;"
}

// describeSQL takes an owner and a name. As in SQL, a table or view comes before a synonym.
const describeSQL = `SELECT column_name AS "Name", DECODE(nullable, 'N', 'NOT NULL') AS "Null?", data_type || CASE
  WHEN data_type IN ('CHAR', 'VARCHAR2') THEN '(' || char_length || DECODE(char_used, 'C', ' CHAR') || ')'
  WHEN data_type IN ('NCHAR', 'NVARCHAR2') THEN '(' || char_length || ')'
  WHEN data_type = 'RAW' THEN '(' || data_length || ')'
  WHEN data_type IN ('NUMBER', 'FLOAT') AND COALESCE(data_precision, data_scale) IS NOT NULL
    THEN '(' || NVL(data_precision, 38) || CASE WHEN data_scale <> 0 THEN ',' || data_scale END || ')'
  END AS "Type"
FROM all_tab_columns
WHERE (owner, table_name) IN (SELECT owner, table_name FROM (
  SELECT owner, table_name, 1 AS choice FROM all_tab_columns WHERE owner = %[1]s AND table_name = %[2]s
  UNION ALL
  SELECT table_owner, table_name, DECODE(owner, 'PUBLIC', 3, 2) FROM all_synonyms
  WHERE owner IN (%[3]s) AND synonym_name = %[2]s AND db_link IS NULL
  ORDER BY 3) WHERE ROWNUM = 1)
ORDER BY column_id`

func (s *splitter) describeQuery(command token) string {
	l := s.d.lex(s.arguments())
	literal := func(t token) string {
		if t.kind == word {
			return s.d.Literal(strings.ToUpper(t.text))
		}
		return s.d.Literal(s.d.value(t))
	}
	first, dot, second := l.next(), l.next(), l.next()
	switch {
	case first.isName() && dot.kind == eof:
		const current = "SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA')"
		return fmt.Sprintf(describeSQL, current, literal(first), current+", 'PUBLIC'")
	case first.isName() && dot.isChar('.') && second.isName() && l.next().kind == eof:
		return fmt.Sprintf(describeSQL, literal(first), literal(second), literal(first))
	}
	s.fail(command.pos, "DESC takes the name of one table or view, such as DESC hr.employees")
	return ""
}
