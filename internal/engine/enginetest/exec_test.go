package enginetest

import (
	"slices"
	"strings"
	"testing"

	"sqlgate/internal/engine"
)

func TestRowsChanged(t *testing.T) {
	each(t, all, func(f *fixture) {
		for _, c := range []struct {
			sql  string
			want int64
		}{
			{"INSERT INTO t SELECT id + 10, note FROM t WHERE id <= 3", 3},
			{"UPDATE t SET note = 'old' WHERE id <= 4", 4}, // though no value differs
			{"DELETE FROM t WHERE id > 10", 3},
			{"DELETE FROM t WHERE id > 10", 0},
			{"SELECT * FROM t", -1},
		} {
			f.equal(c.sql, f.call(writing(), c.sql).changed, c.want)
		}
		f.equal("connections opened", f.opened, 1)
	})
}

// huge is a query of ten billion rows, which no engine gathers before it sends.
const huge = "SELECT a.id FROM t a, t b, t c, t d, t e, t f, t g, t h, t i, t j"

func TestFullSinkStopsAQuery(t *testing.T) {
	each(t, all, func(f *fixture) {
		for _, txn := range []*engine.Txn{reading(), writing()} {
			f.equal("rows", len(f.call(txn, huge, limit(3)).rows), 3)
			f.equal("a later statement's value", f.value(txn, huge+"; SELECT 'later' FROM t WHERE id = 1", limit(3)), "later")
		}
		f.call(writing(), "UPDATE t SET note = 'new'; "+huge, limit(3))
		f.equal("rows changed before the query", f.changedRows(), "10")

		// A sink that fills by bytes has no MaxRows to warn of it.
		statement, out := f.statements(huge)[0], &output{limit: 3}
		statement.MaxRows, statement.Last = 1000, true
		f.must(f.connection().Begin(f.Context(), reading()))
		_, err := f.conn.Exec(f.Context(), statement, out)
		f.must(err)
		f.must(engine.End(f.Context(), f.conn, false))
		f.equal("rows before MaxRows", len(out.rows), 3)
	})
}

func TestFullSinkNeverCutsAChange(t *testing.T) {
	each(t, lite|pg|maria, func(f *fixture) {
		out := f.call(writing(), "INSERT INTO t SELECT id + 10, 'new' FROM t RETURNING id", limit(3))
		f.equal("rows shown and changed", []int64{int64(len(out.rows)), out.changed}, []int64{3, 10})
		f.equal("rows committed", f.changedRows(), "10")
	})
}

func TestFullSinkNeverCutsAWritingFunction(t *testing.T) {
	each(t, pg|my, func(f *fixture) {
		f.create("CREATE TABLE seen (id int)", f.pick(by{
			pg: "CREATE FUNCTION see(n int) RETURNS int LANGUAGE plpgsql AS 'BEGIN IF n > 5 THEN INSERT INTO seen VALUES (n); END IF; RETURN n; END'",
			my: "CREATE FUNCTION see(n int) RETURNS int BEGIN IF n > 5 THEN INSERT INTO seen VALUES (n); END IF; RETURN n; END",
		}), "CREATE VIEW seeing AS SELECT see(a.id) AS n FROM t a, t b, t c, t d")
		for _, sql := range []string{"SELECT see(a.id) FROM t a, t b, t c, t d", "SELECT * FROM seeing"} {
			f.db.Exec(f, "DELETE FROM seen")
			f.equal("rows shown", len(f.call(&engine.Txn{Identity: identity("ada")}, sql, limit(3)).rows), 3)
			f.equal("writes of "+sql, f.db.Value(f, "SELECT count(*) FROM seen"), "5000")
		}
	})
}

func TestProcedureWithSeveralResults(t *testing.T) {
	each(t, my|ora, func(f *fixture) {
		f.create(f.pick(by{
			my: "CREATE PROCEDURE two() BEGIN SELECT 1 AS p; SELECT 'b' AS q; END",
			ora: `CREATE PROCEDURE two AS a SYS_REFCURSOR; b SYS_REFCURSOR; BEGIN
				OPEN a FOR SELECT 1 AS p FROM dual; DBMS_SQL.RETURN_RESULT(a);
				OPEN b FOR SELECT 'b' AS q FROM dual; DBMS_SQL.RETURN_RESULT(b); END;`,
		}))
		out := f.call(writing(), f.pick(by{my: "CALL two()", ora: "BEGIN two; END;"}))
		f.equal("results", len(out.results), 2)
		f.equal("rows", out.rows, [][]field{{number("1")}, {text("b")}})
	})
}

func TestNotices(t *testing.T) {
	each(t, servers, func(f *fixture) {
		out := f.call(writing(), f.pick(by{
			pg:  "DO $$ BEGIN RAISE NOTICE 'hello'; END $$",
			my:  "SELECT CAST('hello' AS SIGNED)",
			ora: "BEGIN DBMS_OUTPUT.PUT_LINE('hello'); END;",
		}))
		if len(out.notices) != 1 || !strings.Contains(out.notices[0], "hello") {
			f.Errorf("notices: %q", out.notices)
		}
		f.equal("the next call's notices", f.call(writing(), "SELECT 1 FROM t").notices, []string(nil))
	})
}

func TestErrors(t *testing.T) {
	each(t, all, func(f *fixture) {
		for _, c := range []struct {
			sql           string
			code          by
			at            string  // the text at the error's position
			located       engines // those that must give the position
			table, column string
		}{
			{
				sql: "SELECT 'é漢' FROM t WHERE id = = 1", at: "= 1", located: lite | pg | ora,
				code: by{lite: "SQLITE_ERROR", pg: "42601", my: "1064", ora: "ORA-00936"},
			},
			{
				sql: "SELECT 'é漢' FROM nowhere", at: "nowhere", located: pg | ora, table: "nowhere",
				code: by{lite: "SQLITE_ERROR", pg: "42P01", my: "1146", ora: "ORA-00942"},
			},
			{
				sql: "SELECT id,\n  nought FROM t", at: "nought", located: lite | pg | ora, column: "nought",
				code: by{lite: "SQLITE_ERROR", pg: "42703", my: "1054", ora: "ORA-00904"},
			},
			{
				sql:  "INSERT INTO t VALUES (1, 'again')",
				code: by{lite: "SQLITE_CONSTRAINT", pg: "23505", my: "1062", ora: "ORA-00001"},
			},
		} {
			e := f.refusal(writing(), c.sql)
			f.equal("code of "+c.sql, e.Code, f.pick(c.code))
			f.equal("missing names of "+c.sql, []string{lastName(e.MissingTable), lastName(e.MissingColumn)}, []string{c.table, c.column})
			if f.is&c.located != 0 || e.Position != 0 && c.at != "" {
				f.equal("position in "+c.sql, e.Position, strings.Index(c.sql, c.at)+1)
			}
			if e.Message == "" || strings.Contains(e.Message+e.Detail+e.Hint, "LLM in use") {
				f.Errorf("%s: the message is empty or quotes sqlgate's comment: %+v", c.sql, e)
			}
		}
		f.equal("connections opened", f.opened, 1)
	})
}

func lastName(qualified string) string {
	return strings.ToLower(qualified[strings.LastIndex(qualified, ".")+1:])
}

func TestErrorAfterSomeRows(t *testing.T) {
	each(t, all, func(f *fixture) {
		overflow := f.pick(by{lite: "abs(-9223372036854775798 - id)", my: "9223372036854775798 + id", pg | ora: "1 / (10 - id)"})
		f.refusal(reading(), "SELECT "+overflow+" FROM t")
	})
}

func TestExplain(t *testing.T) {
	each(t, all, func(f *fixture) {
		f.create("CREATE TABLE wanted (n int)", "INSERT INTO wanted VALUES (1)", "INSERT INTO wanted VALUES (2)")
		for sql, txn := range map[string]*engine.Txn{"SELECT n FROM wanted": reading(), "UPDATE wanted SET n = 0": writing()} {
			plan := slices.Concat(f.call(txn, sql, action(engine.Explain)).rows...)
			if !slices.ContainsFunc(plan, func(v field) bool { return strings.Contains(strings.ToLower(v.Text), "wanted") }) {
				f.Errorf("the plan of %s does not name its table: %v", sql, plan)
			}
		}
		f.equal("sum after explaining an UPDATE", f.db.Value(f, "SELECT sum(n) FROM wanted"), "3")
		f.call(reading(), strings.Replace(huge, "a.id", "sum(a.id * j.id)", 1), action(engine.Explain))
		f.refusal(reading(), "SELECT * FROM nowhere", action(engine.Explain))
	})
}

func TestCheck(t *testing.T) {
	each(t, all, func(f *fixture) {
		check, id := action(engine.Check), bound("id", engine.Arg{Type: engine.ArgNumber, TypeName: "NUMBER", Null: true})
		for _, sql := range []string{"SELECT note FROM t WHERE id = :id", "UPDATE t SET note = 'new'", "DROP TABLE t"} {
			f.call(writing(), sql, check, id)
			f.equal("rows changed by checking "+sql, f.changedRows(), "0")
		}
		for _, sql := range []string{"SELECT FROM FROM t", "SELECT * FROM nowhere", "UPDATE t SET nought = :id"} {
			f.refusal(writing(), sql, check, id)
		}
	})
}
