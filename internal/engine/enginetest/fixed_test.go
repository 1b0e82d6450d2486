package enginetest

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"sqlgate/internal/engine"
)

var auditColumns = []string{"mcp_client", "model", "end_point_type", "end_point_name", "log_message", "principal", "request_ecid"}

func auditRow(message string) []string {
	return []string{"client", "model-1", "tool", "sql_run", message, "ada", "ecid"}
}

// findAudit returns the audit table's name, and the other two columns of audit_find.sql.
func (f *fixture) findAudit() (table string, state []string) {
	f.Helper()
	rows := f.fixed(&engine.Txn{}, "audit_find.sql", engine.Fields{})
	if len(rows) != 1 || len(rows[0]) != 3 {
		f.Fatalf("audit_find.sql gave %q", rows)
	}
	return rows[0][0], rows[0][1:]
}

func (f *fixture) createAudit() (table string) {
	f.Helper()
	table, _ = f.findAudit()
	f.fixed(&engine.Txn{Writes: true}, "audit_create.sql", engine.Fields{Table: table})
	return table
}

func TestAuditFind(t *testing.T) {
	each(t, all, func(f *fixture) {
		name, state := f.findAudit()
		f.equal("with no table", state, []string{"0", "1"})

		f.db.Exec(f, "CREATE TABLE dbtools$mcp_log (id int, mcp_client varchar(200), log_message varchar(200))")
		_, state = f.findAudit()
		f.equal("with ORDS's table", state, []string{"1", "1"})
		f.db.Exec(f, "DROP TABLE "+name)

		f.createAudit()
		again, state := f.findAudit()
		f.equal("with sqlgate's table", append(state, again), []string{"3", "1", name})
	})
}

func TestAppend(t *testing.T) {
	each(t, all, func(f *fixture) {
		table := f.createAudit()
		messages := []string{`it's "x" \ {a,b} NULL :v ? é漢😀`, "NULL", strings.Repeat("long é ", 20000)}
		var rows [][]string
		for _, message := range messages {
			rows = append(rows, auditRow(message))
		}
		f.must(f.connection().Append(f.Context(), table, auditColumns, rows))
		f.must(f.conn.Append(f.Context(), table, auditColumns, slices.Repeat([][]string{auditRow("many")}, 1000)))

		got := f.db.Query(f, "SELECT "+strings.Join(auditColumns, ", ")+" FROM dbtools$mcp_log ORDER BY id")
		f.equal("rows", len(got), 1003)
		for i, want := range rows {
			f.equal("row", got[i], want)
		}
		f.equal("rows with every default", f.db.Value(f, `SELECT count(DISTINCT id) FROM dbtools$mcp_log
			WHERE created_on IS NOT NULL AND created_by IS NOT NULL AND updated_on IS NOT NULL AND updated_by IS NOT NULL`), "1003")
	})
}

func TestAppendIsAllOrNothing(t *testing.T) {
	each(t, all, func(f *fixture) {
		f.db.Exec(f, "CREATE TABLE once (s varchar(9) PRIMARY KEY)")
		var refusal *engine.Error
		if err := f.connection().Append(f.Context(), "once", []string{"s"}, [][]string{{"a"}, {"b"}, {"a"}}); !errors.As(err, &refusal) {
			f.Errorf("got %v, want the database's error", err)
		}
		f.equal("rows", f.db.Value(f, "SELECT count(*) FROM once"), "0")
	})
}

func TestAuditPrune(t *testing.T) {
	each(t, all, func(f *fixture) {
		table := f.createAudit()
		f.must(f.connection().Append(f.Context(), table, auditColumns, [][]string{auditRow("old"), auditRow("recent")}))
		f.db.Exec(f, "UPDATE dbtools$mcp_log SET created_on = "+f.pick(by{
			lite: "datetime(created_on, '-2 hours')", servers: "created_on - INTERVAL '2' HOUR",
		})+" WHERE log_message LIKE 'old'")
		for _, step := range []struct {
			seconds int64
			want    [][]string
		}{{400 * 86400, [][]string{{"old"}, {"recent"}}}, {3600, [][]string{{"recent"}}}} {
			f.fixed(&engine.Txn{Writes: true}, "audit_prune.sql", engine.Fields{Table: table, Seconds: step.seconds})
			f.equal("rows left", f.db.Query(f, "SELECT log_message FROM dbtools$mcp_log ORDER BY id"), step.want)
		}
	})
}

func TestSamples(t *testing.T) {
	each(t, all, func(f *fixture) {
		pairs := 0
		for _, s := range f.statements(f.script("samples.sql", engine.Fields{})) {
			out := f.call(reading(), s.Text)
			if len(out.rows) != 1 || len(out.rows[0])%2 != 0 {
				f.Fatalf("want one row of pairs, got %v", out.rows)
			}
			for i := 0; i < len(out.rows[0]); i, pairs = i+2, pairs+1 {
				f.equal(out.results[0][i].Name, out.rows[0][i].shown(), out.rows[0][i+1].Text)
			}
		}
		if pairs < 5 {
			f.Errorf("only %d samples", pairs)
		}
	})
}

// powers returns when each of the account's powers matters.
func (f *fixture) powers() (matters []string) {
	f.Helper()
	for _, row := range f.fixed(reading(), "powers.sql", engine.Fields{}) {
		if len(row) != 2 || row[0] == "" || !slices.Contains([]string{"write", "identity", "always"}, row[1]) {
			f.Fatalf("powers.sql gave %q", row)
		}
		matters = append(matters, row[1])
	}
	return matters
}

func TestPowers(t *testing.T) {
	each(t, all, func(f *fixture) {
		owner := f.powers()
		f.equal("the owner can write", slices.Contains(owner, "write"), f.is != lite)
		f.equal("the owner has an administrator's powers", slices.Contains(owner, "always"), false)
		f.open(f.db.Admin())
		f.equal("the administrator has them", slices.Contains(f.powers(), "always"), f.is != lite)
		f.drop()
	})
}

func TestSetup(t *testing.T) {
	// Oracle's is for SQL*Plus and a DBA's own choice of password.
	each(t, all&^ora, func(f *fixture) {
		account := f.db.Name + "r"
		table, _ := f.findAudit()
		setup := f.script("setup.sql", engine.Fields{Table: table, Account: f.dialect.Ident(account), AccountLiteral: f.dialect.Literal(account)})
		for range 2 { // it is safe to run again
			f.db.Admin().LoadScript(f, strings.ReplaceAll(setup, "<password>", "'secret'"))
		}
		if f.is == pg {
			f.db.Admin().Exec(f, "ALTER ROLE "+account+" PASSWORD 'secret'")
		}
		if f.is != lite {
			f.open(f.db.As(account, "secret"))
			f.refusal(writing(), "UPDATE t SET note = 'new'")
			f.refusal(writing(), "DELETE FROM "+table)
		}
		f.equal("rows that the account reads", f.value(reading(), "SELECT count(*) FROM t"), "10")
		f.equal("its powers", f.powers(), []string(nil))
		name, state := f.findAudit()
		f.equal("its audit table", append(state, name), []string{"3", "1", table})
		f.must(f.connection().Append(f.Context(), table, auditColumns, [][]string{auditRow("kept")}))
		f.refusal(writing(), "UPDATE "+table+" SET log_message = 'forged'")
		f.equal("the audit row", f.db.Admin().Value(f, "SELECT log_message FROM "+table), "kept")
	})
}
