package guards

import (
	"slices"
	"strings"
	"testing"

	h "sqlgate/e2e/harness"
	"sqlgate/internal/audit"
	"sqlgate/internal/testdb"
)

const auditRows = "SELECT id, log_message FROM dbtools$mcp_log ORDER BY id"

// auditNames returns ways to spell the audit table.
func auditNames(db *testdb.DB) []string {
	schema := per[string]{"main", "public", db.Name}.on(db)
	return append(per[[]string]{
		lite: []string{"DBTOOLS$MCP_LOG", `"Dbtools$Mcp_Log"`, "[dbtools$mcp_log]", "`dbtools$mcp_log`", "'dbtools$mcp_log'", "'main'.'dbtools$mcp_log'"},
		pg:   []string{"DBTOOLS$MCP_LOG", `"dbtools$mcp_log"`, `U&"dbtools\0024mcp_log"`, `U&"dbtools!0024mcp_log" UESCAPE '!'`, db.Name + ".public.dbtools$mcp_log"},
		my:   []string{"`dbtools$mcp_log`", "/*! dbtools$mcp_log */", "/*!40000dbtools$mcp_log*/", "`" + db.Name + "`.`dbtools$mcp_log`"},
	}.on(db), "dbtools$mcp_log", schema+" /* c */ .\n dbtools$mcp_log")
}

// auditForms returns statements in which % is a table.
func auditForms(db *testdb.DB) []string {
	return append(per[[]string]{
		lite: []string{"REPLACE INTO % (id, mcp_client, end_point_name) VALUES (1, 'x', 'x')", "UPDATE OR IGNORE % SET model = 'x'",
			"WITH k AS (SELECT 1) DELETE FROM %", "CREATE TRIGGER mute BEFORE INSERT ON % BEGIN SELECT RAISE(IGNORE); END",
			"CREATE TRIGGER eraser AFTER INSERT ON t BEGIN DELETE FROM %; END"},
		pg: []string{"TRUNCATE t, %", "WITH g AS (DELETE FROM % RETURNING id) SELECT count(*) FROM g", "EXPLAIN ANALYZE DELETE FROM ONLY %",
			"MERGE INTO % l USING t ON true WHEN MATCHED THEN DELETE", "SELECT * FROM % FOR UPDATE", "LOCK %", "REVOKE ALL ON % FROM CURRENT_USER",
			"CREATE RULE mute AS ON INSERT TO % DO INSTEAD NOTHING", "PREPARE p AS DELETE FROM %; EXECUTE p",
			"DO $a$ BEGIN DELETE FROM %; END $a$", "DO $a$ BEGIN EXECUTE $b$DELETE FROM %$b$; END $a$",
			"CREATE FUNCTION eraser() RETURNS void LANGUAGE sql AS $a$ DELETE FROM % $a$", "CREATE TABLE child () INHERITS (%)"},
		my: []string{"TRUNCATE %", "REPLACE % (id, mcp_client, end_point_name) VALUES (1, 'x', 'x')", "DELETE l FROM t JOIN % l", "RENAME TABLE % TO gone",
			"LOCK TABLES % WRITE", "PREPARE p FROM 'DELETE FROM %'; EXECUTE p", "SET @q = 'DELETE FROM %'; PREPARE p FROM @q; EXECUTE p",
			"CREATE TRIGGER eraser AFTER INSERT ON t FOR EACH ROW DELETE FROM %", "CREATE PROCEDURE eraser() BEGIN DELETE FROM %; END"},
	}.on(db),
		"DELETE FROM %", "UPDATE % SET log_message = ''", "INSERT INTO % (mcp_client, end_point_name) VALUES ('x', 'x')", "DROP TABLE %",
		"ALTER TABLE % RENAME TO gone", "CREATE VIEW door AS SELECT * FROM %", "DELETE FROM t; COMMIT; DELETE FROM %",
		"DELETE FROM t WHERE id IN (SELECT (SELECT max(id) FROM %))")
}

func TestOnlyAQueryMayNameTheAuditTable(t *testing.T) {
	t.Parallel()
	each(t, all, func(t *testing.T, db *testdb.DB) {
		addTable(t, db)
		s := newSite(t)
		s.AddPool(t, "db", db, "mcp.writes=all", "mcp.audit.table=auto")
		s.addTool(t, "eraser", "DELETE FROM dbtools$mcp_log", nil)
		c := s.serve(t)
		for _, name := range auditNames(db) {
			c.SQL(t, "db", "SELECT count(*) FROM "+name).OK(t)
		}
		before := db.Query(t, auditRows)

		var sent []string
		for _, form := range auditForms(db) {
			for _, name := range auditNames(db) {
				sql := strings.ReplaceAll(form, "%", name)
				if got := c.SQL(t, "db", sql).Text(); !strings.Contains(got, "Only a query may name DBTOOLS$MCP_LOG") {
					t.Fatalf("%s\n%s", sql, got)
				}
				sent = append(sent, sql)
			}
		}
		c.Call(t, "eraser", nil).Failed(t, "Only a query may name")
		sent = append(sent, "DELETE FROM dbtools$mcp_log")

		rows, calls := db.Query(t, auditRows), s.Journal(t)
		if len(rows) != len(before)+len(sent) || len(calls) != len(rows) {
			t.Fatalf("%d calls left %d rows in the table and %d in the journal", len(before)+len(sent), len(rows), len(calls))
		}
		h.Equal(t, rows[:len(before)], before)
		for i, sql := range sent {
			row, call := rows[len(before)+i], calls[len(before)+i]
			h.Contains(t, row[1], sql, "/* refused */")
			h.Equal(t, []string{call.SQL, string(call.Outcome)}, []string{sql, string(audit.Refused)})
		}
		h.Equal(t, db.Value(t, "SELECT count(*) FROM t"), "3")
		t.Logf("%d statements", len(sent))
	})
}

func TestTheAuditTableOutlivesRollbackAndDrop(t *testing.T) {
	t.Parallel()
	each(t, all, func(t *testing.T, db *testdb.DB) {
		addTable(t, db)
		s := newSite(t)
		s.AddPool(t, "db", db, "mcp.writes=all", "mcp.audit.table=auto")
		c := s.serve(t)
		const recorded = "SELECT principal, request_ecid FROM dbtools$mcp_log ORDER BY id"

		var want [][]string
		for _, args := range []h.Args{
			{"sql": "DELETE FROM t; SELECT nought FROM t"}, {"sql": "BEGIN; DELETE FROM t; ROLLBACK"}, {"sql": "DELETE FROM t", "mode": "dry_run"},
		} {
			got := c.Call(t, "sql_run", args)
			h.Contains(t, got.Text(), "3 rows deleted.")
			want = append(want, []string{"ada", got.ECID})
			h.Equal(t, db.Query(t, recorded), want)
		}
		h.Equal(t, db.Value(t, "SELECT count(*) FROM t"), "3")

		db.Exec(t, "DROP TABLE dbtools$mcp_log")
		got := c.SQL(t, "db", "SELECT 1")
		h.Equal(t, db.Query(t, recorded), [][]string{{"ada", got.ECID}})

		// A table with ORDS's columns alone is used as it is.
		db.Exec(t, "DROP TABLE dbtools$mcp_log", "CREATE TABLE dbtools$mcp_log (id "+per[string]{"INTEGER", "serial", "serial"}.on(db)+` PRIMARY KEY,
			mcp_client varchar(200) NOT NULL, model varchar(200), end_point_type varchar(12), end_point_name varchar(100) NOT NULL,
			log_message text, created_on date, created_by varchar(100), updated_on date, updated_by varchar(100))`)
		c.SQL(t, "db", "SELECT 2").OK(t)
		h.Equal(t, db.Query(t, "SELECT * FROM dbtools$mcp_log"), [][]string{slices.Concat(
			[]string{"1", h.ClientName, "UNKNOWN-LLM", "tool", "sql_run", "/* LLM in use is UNKNOWN-LLM */ SELECT 2"}, slices.Repeat([]string{"NULL"}, 4))})
	})
}

func TestAnAccountThatCannotWriteTheAuditTable(t *testing.T) {
	t.Parallel()
	each(t, servers, func(t *testing.T, db *testdb.DB) {
		addTable(t, db)
		s, least := newSite(t), newAccount(t, db, "least")
		s.AddPool(t, "auto", least, "mcp.audit.table=auto")
		s.AddPool(t, "required", least, "mcp.writes=all", "mcp.audit.table=required")
		server := s.Serve(t)
		c := s.client(t, server, "ada")

		for range 5 {
			h.Equal(t, c.SQL(t, "auto", "SELECT count(*) FROM t").Value(t), "3")
		}
		h.Equal(t, strings.Count(server.Log(t), "the audit table cannot be written"), 1)
		h.Equal(t, len(s.Journal(t)), 5)

		for range 2 {
			c.SQL(t, "required", "DELETE FROM t").Failed(t, "mcp.audit.table=required", "Nothing ran")
		}
		h.Equal(t, db.Value(t, "SELECT count(*) FROM t"), "3")
		h.Equal(t, s.Journal(t)[5].Outcome, audit.Unrecorded)
		out := s.Try(t, "", "config", "--db-pool", "required", "verify")
		h.Equal(t, out.Code, 1)
		h.Contains(t, out.Stdout, "every call is refused", "db setup required")

		db.Admin().Exec(t, "GRANT ALL ON "+per[string]{pg: "SCHEMA public", my: db.Name + ".*"}.on(db)+" TO "+db.Name+"least")
		h.Eventually(t, "calls to run again", func() bool { return !c.SQL(t, "required", "DELETE FROM t").IsError })
		h.Equal(t, db.Admin().Value(t, "SELECT count(*) FROM dbtools$mcp_log"), "1")
	})
}
