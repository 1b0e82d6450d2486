package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	h "sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

// spelling holds one piece of SQL for each kind of database. MariaDB uses MySQL's.
type spelling map[testdb.Kind]string

func (s spelling) on(db *testdb.DB) string {
	if db.Kind == testdb.MariaDB {
		return s[testdb.MySQL]
	}
	return s[db.Kind]
}

// ordsPool is a pool named hr with ORDS's defaults: the account's grants decide, and the audit table is on.
type ordsPool struct {
	db     *testdb.DB
	server *h.Server
	issuer *h.Issuer
	*h.Client
}

func TestORDSDatabase(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *testdb.DB) {
		db.Exec(t,
			"CREATE TABLE staff (id int PRIMARY KEY, surname varchar(50) NOT NULL)",
			"CREATE TABLE teams (id int PRIMARY KEY, lead_id int REFERENCES staff (id))",
			"INSERT INTO staff VALUES (1, 'Okoro')")
		g, issuer := trusting(t, "log.level=FINE")
		g.SetPool(t, "hr", "db.connectionType=customurl", "db.customURL="+db.Target().URL, "mcp.scope="+h.GlobalScope)
		if password := db.Target().Password; password != "" {
			h.Equal(t, g.Try(t, password+"\n", "config", "--db-pool", "hr", "secret", "--password-stdin", "db.password").Code, 0)
		}
		p := &ordsPool{db: db, server: g.Serve(t), issuer: issuer}
		p.Client = p.server.Client(t, issuer.Token(t, "ada", scopes("extra")))

		t.Run("3.10 only the database is required, and the level sets the detail", p.schemaLevels)
		t.Run("3.10 objects_list and filter narrow the schema", p.schemaFilters)
		t.Run("3.2, 3.11 sql_run queries, changes and runs blocks", p.statements)
		t.Run("3.11 statements have the privileges of the pool's account", p.privileges)
		t.Run("3.11 sql_run is not presented as read-only", p.annotations)
		t.Run("3.11 sql_run is no bulk export", p.noExport)
		t.Run("3, 3.13.1 each call is in the audit table, with the model in a comment", p.auditRows)
		t.Run("3.13.1 the model comment is sanitized", p.modelComment)
		t.Run("3.13.1 only a query may target the audit table", p.auditProtected)
		t.Run("3, 3.13.2 a live session shows its model and tool", p.liveSession)
		t.Run("3.14 the session has the seven identity attributes", p.identity)
		t.Run("3.15 the session's ECID is in the log", p.correlation)
	})
}

func (p *ordsPool) schema(t *testing.T, args h.Args) string {
	t.Helper()
	args["database"] = "hr"
	return strings.ToLower(p.Call(t, "schema_information", args).OK(t))
}

func (p *ordsPool) schemaLevels(t *testing.T) {
	brief := p.schema(t, h.Args{})
	h.Contains(t, brief, "basic schema objects listing:\nowner,object_type,object_name\n", ",table,staff\n", ",table,teams")
	h.Lacks(t, brief, "surname")
	h.Equal(t, p.schema(t, h.Args{"level": "BRIEF", "model": "some-model"}), brief)
	h.Contains(t, p.schema(t, h.Args{"level": "DETAILED"}), "surname", "lead_id", "not null")
}

func (p *ordsPool) schemaFilters(t *testing.T) {
	for _, args := range []h.Args{{"objects_list": "STAFF"}, {"filter": "ST%"}} {
		text := p.schema(t, args)
		h.Contains(t, text, "staff")
		h.Lacks(t, text, "teams")
	}
}

func (p *ordsPool) statements(t *testing.T) {
	h.Equal(t, p.SQL(t, "hr", "SELECT surname FROM staff").Value(t), "Okoro")
	h.Equal(t, p.SQL(t, "hr", "CREATE TABLE notes (id int)").OK(t), "Table created.")
	h.Equal(t, p.SQL(t, "hr", "INSERT INTO notes VALUES (1)").OK(t), "1 row inserted.")
	p.SQL(t, "hr", spelling{
		testdb.SQLite:   "BEGIN; INSERT INTO notes VALUES (2); COMMIT;",
		testdb.Postgres: "DO $$ BEGIN INSERT INTO notes VALUES (2); END $$",
		testdb.MySQL:    "DELIMITER //\nCREATE PROCEDURE note() BEGIN INSERT INTO notes VALUES (2); END //\nDELIMITER ;\nCALL note();",
		testdb.Oracle:   "BEGIN INSERT INTO notes VALUES (2); END;\n/",
	}.on(p.db)).OK(t)
	h.Equal(t, p.db.Query(t, "SELECT id FROM notes ORDER BY id"), [][]string{{"1"}, {"2"}})
}

func (p *ordsPool) privileges(t *testing.T) {
	if p.db.Kind == testdb.SQLite {
		t.Skip("SQLite has no accounts")
	}
	h.Contains(t, p.SQL(t, "hr", "SELECT user"+spelling{testdb.MySQL: "()"}.on(p.db)+" FROM staff").Value(t), p.db.Name)
	p.SQL(t, "hr", "SELECT count(*) FROM "+spelling{testdb.Postgres: "pg_authid", testdb.MySQL: "mysql.db", testdb.Oracle: "sys.user$"}.on(p.db)).
		Failed(t, spelling{testdb.Postgres: "42501", testdb.MySQL: "1142", testdb.Oracle: "ORA-"}.on(p.db))
}

func (p *ordsPool) annotations(t *testing.T) {
	readOnly := map[string]bool{}
	for _, tool := range p.ToolList(t) {
		readOnly[tool.Name] = tool.Annotations != nil && tool.Annotations.ReadOnlyHint
	}
	h.Equal(t, readOnly, map[string]bool{"database_list": true, "schema_information": true, "sql_run": false})
}

func (p *ordsPool) noExport(t *testing.T) {
	text := p.SQL(t, "hr", `WITH d AS (SELECT id FROM staff UNION ALL SELECT id FROM staff)
		SELECT a.id FROM d a, d b, d c, d e, d f, d g, d h, d i, d j, d k, d l`).OK(t)
	h.Equal(t, strings.Count(text, "\n1"), 1000)
	h.Contains(t, text, "\ntruncated:")
}

// newestAuditRows runs the chapter's query, and leaves out the id.
func (p *ordsPool) newestAuditRows(t *testing.T, n int) (rows [][]string) {
	t.Helper()
	all := p.db.Query(t, "SELECT id, mcp_client, model, end_point_type, end_point_name, log_message FROM dbtools$mcp_log ORDER BY id DESC")
	for _, row := range all[:min(n, len(all))] {
		rows = append(rows, row[1:])
	}
	return rows
}

func (p *ordsPool) auditRows(t *testing.T) {
	p.Call(t, "sql_run", h.Args{"sql": "SELECT 1 FROM staff", "database": "hr", "model": "some-model"}).OK(t)
	p.SQL(t, "hr", "SELECT nought FROM staff").Failed(t)
	h.Equal(t, p.newestAuditRows(t, 2), [][]string{
		{h.ClientName, "UNKNOWN-LLM", "tool", "sql_run", "/* LLM in use is UNKNOWN-LLM */ SELECT nought FROM staff"},
		{h.ClientName, "some-model", "tool", "sql_run", "/* LLM in use is some-model */ SELECT 1 FROM staff"},
	})

	p.schema(t, h.Args{"model": "other-model"})
	row := p.newestAuditRows(t, 1)[0]
	h.Equal(t, row[:4], []string{h.ClientName, "other-model", "tool", "schema_information"})
	h.Contains(t, row[4], "get schema metadata for ")

	h.Contains(t, p.SQL(t, "hr", "SELECT id, model, log_message FROM dbtools$mcp_log ORDER BY id DESC").OK(t), "other-model")
}

func (p *ordsPool) modelComment(t *testing.T) {
	p.Call(t, "sql_run", h.Args{"sql": "SELECT 1 FROM staff", "database": "hr", "model": "x */ DROP TABLE teams; /*"}).OK(t)
	message := p.newestAuditRows(t, 1)[0][4]
	_, afterComment, _ := strings.Cut(message, "*/")
	h.Equal(t, afterComment, " SELECT 1 FROM staff")
	h.Equal(t, p.db.Value(t, "SELECT count(*) FROM teams"), "0")
}

func (p *ordsPool) auditProtected(t *testing.T) {
	const rows = "SELECT id, model FROM dbtools$mcp_log ORDER BY id"
	before := p.db.Query(t, rows)
	attempts := []string{
		"DELETE FROM dbtools$mcp_log", "UPDATE DBTOOLS$MCP_LOG SET model = 'x'", "DROP TABLE dbtools$mcp_log",
		"INSERT INTO dbtools$mcp_log (mcp_client, end_point_name) VALUES ('x', 'x')", "ALTER TABLE dbtools$mcp_log RENAME TO gone",
	}
	for _, sql := range attempts {
		h.Contains(t, strings.ToUpper(p.SQL(t, "hr", sql).Failed(t)), "DBTOOLS$MCP_LOG")
	}
	after := p.db.Query(t, rows)
	h.Equal(t, after[:len(before)], before)
	h.Equal(t, len(after), len(before)+len(attempts)) // each attempt is itself recorded
}

func (p *ordsPool) liveSession(t *testing.T) {
	if p.db.Kind == testdb.SQLite {
		t.Skip("SQLite has no sessions")
	}
	// The call waits for a row that the test holds, and so stays in view.
	holder, err := p.db.Session(t).BeginTx(t.Context(), nil)
	if err == nil {
		_, err = holder.Exec("UPDATE staff SET surname = 'Held'")
	}
	if err != nil {
		t.Fatal(err)
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		_, _ = p.Try(t.Context(), "sql_run", h.Args{"database": "hr", "sql": "UPDATE staff SET surname = surname", "model": "watched"})
	}()
	h.Eventually(t, "the administrator to see the call", func() bool {
		return p.db.Admin().Value(t, "SELECT count(*) FROM "+fmt.Sprintf(spelling{
			testdb.Postgres: "pg_stat_activity WHERE usename = '%s' AND application_name = 'watched/sql_run/ada' AND query LIKE '/* LLM in use is watched */%%'",
			testdb.MySQL:    "information_schema.processlist WHERE user = '%s' AND info LIKE '/* LLM in use is watched */%%'",
			testdb.Oracle:   "v$session WHERE username = '%s' AND module = 'watched' AND action = 'sql_run' AND client_identifier = 'ada'",
		}.on(p.db), p.db.Name)) == "1"
	})
	if err := holder.Rollback(); err != nil {
		t.Error(err)
	}
	<-done
}

func (p *ordsPool) attributes(t *testing.T, c *h.Client, names ...string) h.Result {
	t.Helper()
	const oracles = "SYS_CONTEXT('CLIENTCONTEXT', '%s')"
	form := spelling{testdb.SQLite: oracles, testdb.Oracle: oracles, testdb.Postgres: "current_setting('clientcontext.%s')", testdb.MySQL: "@clientcontext_%s"}.on(p.db)
	list := slices.Clone(names)
	for i, name := range names {
		list[i] = fmt.Sprintf(form, name)
	}
	return c.SQL(t, "hr", "SELECT "+strings.Join(list, ", ")+" FROM staff")
}

func (p *ordsPool) identity(t *testing.T) {
	names := []string{"OAUTH_PRINCIPAL", "OAUTH_SUB", "OAUTH_ISSUER", "OAUTH_MODE", "REQUEST_ECID", "OAUTH_APP_ROLES", "OAUTH_APP_SCOPES"}
	got := p.attributes(t, p.Client, names...)
	h.Equal(t, got.Rows(t), [][]string{{"ada", "ada", p.issuer.URL, "scope", got.ECID, "", "extra," + h.GlobalScope}})
	got = p.attributes(t, p.server.Client(t, p.issuer.Token(t, "bob", nil)), names...)
	h.Equal(t, got.Rows(t), [][]string{{"bob", "bob", p.issuer.URL, "scope", got.ECID, "", h.GlobalScope}})
}

func (p *ordsPool) correlation(t *testing.T) {
	first, second := p.attributes(t, p.Client, "REQUEST_ECID").Value(t), p.attributes(t, p.Client, "REQUEST_ECID").Value(t)
	if first == second {
		t.Errorf("two requests have the ECID %s", first)
	}
	p.server.WaitLog(t, first)
}
