package oracle

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"sqlgate/internal/engine"
)

// The driver by itself misjudges most of these.
func TestStatementsGoAsWritten(t *testing.T) {
	s := &server{script: map[string]reply{"UPDATE t": {changed: 3}}}
	c := s.begin(t, engine.Txn{})
	for sql, want := range map[string]form{
		"SELECT 1 FROM dual":                                                        query,
		"((SELECT '5%s ? :a $1 &x' FROM dual))":                                     query,
		"-- it's here\nSELECT q'[it's]' FROM dual":                                  query,
		"WITH a AS (SELECT 1 FROM dual) SELECT * FROM a FOR UPDATE":                 query,
		"WITH FUNCTION f RETURN NUMBER IS BEGIN RETURN 1; END;\nSELECT f FROM dual": query,
		"<<outer>> BEGIN NULL; END;":                                                plsql,
		"DECLARE n NUMBER; BEGIN n := 1; END;":                                      plsql,
		"CALL p(1)":                                                                 plsql,
		"UPDATE t SET note = 'x'":                                                   other,
		"CREATE FUNCTION f RETURN NUMBER IS n NUMBER; BEGIN SELECT 1 INTO n FROM dual; RETURN n; END;": other,
		"CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW BEGIN :NEW.id := 1; END;":                    other,
	} {
		stmt := statement(t, sql)
		stmt.Comment = "/* LLM in use is m */ "
		changed, err := c.Exec(t.Context(), stmt, new(sink))
		must(t, err)
		log := slices.DeleteFunc(s.take(), func(e event) bool { return !strings.HasPrefix(e.what, stmt.Comment) })
		same(t, log, []event{{what: stmt.Comment + stmt.Text, form: want}})
		if (changed == 3) != (stmt.Verb == "UPDATE") || changed != 3 && changed != -1 {
			t.Errorf("%s: changed %d rows", sql, changed)
		}
	}
}

func letters(n int) result {
	r := result{columns: []col{varchar("A")}}
	for i := range n {
		r.rows = append(r.rows, []string{string(rune('a' + i%26))})
	}
	return r
}

func TestFetch(t *testing.T) {
	s := &server{script: map[string]reply{"FROM t": {result: letters(10)}, "FROM big": {result: letters(4000)}}}
	c := s.begin(t, engine.Txn{})
	for sql, fetches := range map[string]int{"SELECT a FROM t": 1, "SELECT writing_fn(a) FROM t": 3} {
		stmt, out := statement(t, sql), &sink{most: 4}
		stmt.MaxRows = 4
		_, err := c.Exec(t.Context(), stmt, out)
		must(t, err)
		same(t, out.lines, []string{"A VARCHAR2", "a", "b", "c", "d"})
		same(t, strings.Count(strings.Join(s.trail(), " "), "FETCH 5"), fetches)
	}
	lines, err := run(t, c, "SELECT a FROM big")
	must(t, err)
	same(t, len(lines), 4001)
	same(t, s.trail()[1:], []string{"FETCH 2000", "FETCH 2000", "FETCH 2000"})
}

func TestRowTooLarge(t *testing.T) {
	megabyte := []string{strings.Repeat("x", 1<<20)}
	lobs := func(rows ...[]string) reply {
		return reply{result: result{columns: []col{{name: "B", kind: typeBlob, size: 4000}}, rows: rows}}
	}
	c := (&server{script: map[string]reply{
		"many": lobs(slices.Repeat([][]string{megabyte}, 12)...),
		"huge": lobs([]string{strings.Repeat(megabyte[0], 12)}),
	}}).begin(t, engine.Txn{})
	rows := 0
	_, err := c.Exec(t.Context(), statement(t, "SELECT b FROM many"), engine.RowFunc(func([]engine.Value) { rows++ }))
	must(t, err)
	same(t, rows, 12)
	if _, err := run(t, c, "SELECT b FROM huge"); !errors.Is(err, engine.ErrRowTooLarge) {
		t.Errorf("got %v, want ErrRowTooLarge", err)
	}
}

func TestImplicitResults(t *testing.T) {
	second := result{columns: []col{varchar("P"), {name: "Q", kind: typeNumber, size: 22}}, rows: [][]string{{"p", "\xc1\x03"}}}
	broken := result{columns: second.columns, then: &reply{fails: oraError{code: 1476, message: "ORA-01476: divisor is equal to zero"}}}
	s := &server{script: map[string]reply{"report": {implicit: []result{letters(2500), second}}, "broken": {implicit: []result{broken}}}}
	c := s.begin(t, engine.Txn{})
	lines, err := run(t, c, "EXEC report")
	must(t, err)
	same(t, slices.Concat(lines[:2], lines[2500:]), []string{"A VARCHAR2", "a", "d", "P VARCHAR2|Q NUMBER", "p|2"})
	must(t, c.Restart(t.Context(), false))
	same(t, slices.ContainsFunc(s.take(), func(e event) bool { return e.what == "ROLLBACK" && e.binds[0] == "0 open" }), true)

	_, err = run(t, c, "EXEC broken")
	same(t, engineError(t, err).Code, "ORA-01476")
}

func TestOutput(t *testing.T) {
	noData := oraError{code: 1403, message: "ORA-01403: no data found\nORA-06512: at line 1"}
	s := &server{script: map[string]reply{"GET_LINE": {out: []string{"one\n\nthree\n", "", ""}}, "missing": {fails: noData}}}
	c := s.begin(t, engine.Txn{})
	want := []string{"notice: one", "notice: ", "notice: three"}
	lines, err := run(t, c, "BEGIN p; END;")
	must(t, err)
	same(t, lines, want)

	// The driver takes this error for success.
	lines, err = run(t, c, "BEGIN missing; END;")
	same(t, engineError(t, err), engine.Error{Code: "ORA-01403", Message: "no data found\nORA-06512: at line 1"})
	same(t, lines, want)
}

func TestEndlessOutput(t *testing.T) {
	c := (&server{script: map[string]reply{"GET_LINE": {out: []string{"a\n", "b", "Y"}}}}).begin(t, engine.Txn{})
	lines, err := run(t, c, "BEGIN p; END;")
	must(t, err)
	same(t, lines[2*maxOutputReads-2:], []string{"notice: a", "notice: b", "notice: truncated: DBMS_OUTPUT beyond this point was not read."})
}

func TestCompileErrors(t *testing.T) {
	number := col{name: "N", kind: typeNumber, size: 22}
	s := &server{script: map[string]reply{
		"PACKAGE BODY": {fails: oraError{code: 24344, message: "ORA-24344: success with compilation error"}},
		"all_errors": {result: result{
			columns: []col{varchar("T"), varchar("A"), number, number, varchar("M")},
			rows:    [][]string{{"PACKAGE BODY", "ERROR", "\xc1\x03", "\xc1\x08", "PLS-00201: identifier 'X' must be declared"}},
		}},
	}}
	c := s.begin(t, engine.Txn{})
	lines, err := run(t, c, "CREATE OR REPLACE EDITIONABLE PACKAGE BODY hr.\"Pay\" AS\nBEGIN x; END;")
	must(t, err)
	same(t, lines, []string{"notice: PACKAGE BODY Pay has compilation errors or warnings:", "notice: ERROR at line 2, column 7: PLS-00201: identifier 'X' must be declared"})
	same(t, s.take()[2].binds, []string{"HR", "Pay", "PACKAGE", "PACKAGE BODY"})
}

func TestErrors(t *testing.T) {
	const comment = "/* LLM in use is m */ "
	for _, test := range []struct {
		sql, at string // the fault is where at starts
		code    int
		message string
		want    engine.Error
	}{
		{"SELECT 'é', :n FROM emps", "emps", 942, "ORA-00942: table or view does not exist",
			engine.Error{Code: "ORA-00942", Message: "table or view does not exist", MissingTable: "EMPS"}},
		{"SELECT 1 FROM emps", "emps", 942, "ORA-00942: table or view \"HR\".\"EMPS\" does not exist\nHelp: https://docs.oracle.com/error-help/db/ora-00942/",
			engine.Error{Code: "ORA-00942", Message: `table or view "HR"."EMPS" does not exist`, MissingTable: "HR.EMPS"}},
		{"SELECT e.nme, :n FROM e", "e.nme", 904, `ORA-00904: "E"."NME": invalid identifier`,
			engine.Error{Code: "ORA-00904", Message: `"E"."NME": invalid identifier`, MissingColumn: "E.NME"}},
		{`BEGIN DELETE FROM "Emps"; END;`, `"Emps"`, 6550, "ORA-06550: line 1, column 41:\nPL/SQL: ORA-00942: table or view does not exist",
			engine.Error{Code: "ORA-06550", Message: "line 1, column 41:\nPL/SQL: ORA-00942: table or view does not exist", MissingTable: "Emps"}},
		{"SELECT 1 FROM t@far", "", 12541, "ORA-12541: Cannot connect. No listener at host db.internal port 1521.\nORA-02063: preceding line from FAR",
			engine.Error{Code: "ORA-12541", Message: "a connection to another server failed\nORA-02063: preceding line from FAR"}},
	} {
		stmt := statement(t, test.sql)
		stmt.Comment, stmt.Args = comment, map[string]engine.Arg{"n": {Type: engine.ArgNumber, Value: "1"}}
		fault := oraError{code: test.code, message: test.message}
		if test.at != "" {
			fault.position = strings.Index(comment+strings.Replace(test.sql, ":n", "TO_NUMBER(:1)", 1), test.at)
			test.want.Position = strings.Index(test.sql, test.at) + 1
		}
		c := (&server{script: map[string]reply{comment: {fails: fault}}}).begin(t, engine.Txn{})
		_, err := c.Exec(t.Context(), stmt, new(sink))
		same(t, engineError(t, err), test.want)
		must(t, c.End(t.Context(), false))
		same(t, c.Reusable(), true)
	}
}

func TestYoungTableHasAHint(t *testing.T) {
	young := oraError{code: 1466, message: "ORA-01466: unable to read data - table definition has changed"}
	c := (&server{script: map[string]reply{"FROM t": {fails: young}}}).begin(t, engine.Txn{ReadOnly: true})
	_, err := run(t, c, "SELECT * FROM t")
	same(t, strings.Contains(engineError(t, err).Hint, "Try again"), true)
}

func TestReturningIntoIsRefused(t *testing.T) {
	s := new(server)
	_, err := run(t, s.begin(t, engine.Txn{}), "UPDATE t SET a = 1 RETURNING a, b INTO :a, :b")
	mentions(t, err, "RETURNING INTO")
	same(t, s.trail(), nil)
}

func TestExplain(t *testing.T) {
	s := &server{script: map[string]reply{"DBMS_XPLAN": {result: letters(1)}}}
	c := s.begin(t, engine.Txn{ReadOnly: true})
	stmt, out := statement(t, "DELETE FROM t"), new(sink)
	stmt.Action = engine.Explain
	_, err := c.Exec(t.Context(), stmt, out)
	must(t, err)
	same(t, out.lines, []string{"A VARCHAR2", "a"})
	same(t, s.trail(), []string{"ROLLBACK", "begin, read-only false", "EXPLAIN PLAN SET STATEMENT_ID = 'sqlgate' FOR DELETE FROM t",
		planSQL, "FETCH 2000", "ROLLBACK", "begin, read-only true"})
}

func TestCheckRunsNothing(t *testing.T) {
	s := new(server)
	c := s.begin(t, engine.Txn{ReadOnly: true})
	for sql, want := range map[string][]event{
		"DELETE FROM t WHERE a = :a":             {{checkSQL, plsql, []string{"DELETE FROM t WHERE a = :1"}}},
		"BEGIN p; END;":                          {{checkSQL, plsql, []string{"BEGIN p; END;"}}},
		"DROP TABLE t":                           nil,
		"CREATE TABLE u AS SELECT * FROM t":      nil,
		"CREATE PROCEDURE p IS BEGIN NULL; END;": nil,
		"ALTER SESSION SET CURRENT_SCHEMA = x":   nil,
	} {
		stmt, out := statement(t, sql), new(sink)
		stmt.Action = engine.Check
		_, err := c.Exec(t.Context(), stmt, out)
		must(t, err)
		same(t, s.take(), want)
		same(t, len(out.lines), 1-len(want))
	}
}
