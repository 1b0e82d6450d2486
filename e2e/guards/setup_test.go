package guards

import (
	"regexp"
	"strings"
	"testing"

	h "sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

const setupPassword = "chosen-by-the-DBA"

// setUp does as `db setup` says: a DBA runs its SQL with the engine's own
// client, and then each printed step is run. It returns the new account, the
// identity key if there is one, and what the last step, `verify`, printed.
func (s site) setUp(t *testing.T, pool string, db *testdb.DB) (account *testdb.DB, key, report string) {
	t.Helper()
	printed := s.Try(t, "", "db", "setup", pool)
	script, name := strings.ReplaceAll(printed.Stdout, "BY <password>", "BY '"+setupPassword+"'"), "sqlgate_"+pool
	db.Admin().LoadScript(t, script)
	account = db
	if db.Kind != testdb.SQLite {
		again := db.Admin().Client(t)
		again.Stdin = strings.NewReader(script + per[string]{pg: "ALTER ROLE " + name + " PASSWORD '" + setupPassword + "';"}.on(db))
		out, err := again.CombinedOutput()
		if err != nil {
			t.Fatalf("the script cannot be run twice: %v\n%s", err, out)
		}
		account, key = db.As(name, setupPassword), regexp.MustCompile(`[0-9a-f]{64}`).FindString(string(out))
	}

	for _, step := range regexp.MustCompile(`(?m)^ +sqlgate .* (config --db-pool .*)$`).FindAllStringSubmatch(printed.Stderr, -1) {
		args := strings.Fields(step[1])
		secret := map[string]string{"db.password": setupPassword, "mcp.identity.key": key}[args[len(args)-1]]
		out := s.Try(t, strings.Repeat(secret+"\n", 2), args...)
		if report = out.Stdout; out.Code != 0 {
			t.Fatalf("%s:\n%s%s", step[1], out.Stdout, out.Stderr)
		}
	}
	h.Contains(t, report, "audit table: the account may add to")
	return account, key, report
}

func TestDBSetup(t *testing.T) {
	t.Parallel()
	each(t, all, func(t *testing.T, db *testdb.DB) {
		addTable(t, db)
		s, pool := newSite(t), db.Name
		s.AddPool(t, pool, db.Admin())
		if db.Kind != testdb.SQLite {
			h.Contains(t, s.Run(t, "config", "verify"), "is a superuser", "can change tables", "can reach the server's files", "db setup "+pool)
		}
		account, _, report := s.setUp(t, pool, db)
		h.Lacks(t, report, "does not need")

		s.SetPool(t, pool, "mcp.writes=all") // from here on only the database protects itself
		c := s.serve(t)
		got := c.SQL(t, pool, "SELECT count(*) FROM t")
		h.Equal(t, got.Value(t), "3")
		h.Equal(t, db.Admin().Query(t, "SELECT principal, request_ecid FROM dbtools$mcp_log"), [][]string{{"ada", got.ECID}})
		fails := func(sql string) {
			if _, err := account.Session(t).ExecContext(t.Context(), sql); err == nil {
				t.Errorf("the account can run %s", sql)
			}
		}
		fails("UPDATE dbtools$mcp_log SET model = 'x'")
		if db.Kind == testdb.SQLite {
			return // it has no accounts
		}
		for _, sql := range []string{
			"DELETE FROM t", "CREATE TABLE made (n int)", "DELETE FROM dbtools$mcp_log", "TRUNCATE dbtools$mcp_log", "DROP TABLE dbtools$mcp_log",
			"ALTER TABLE dbtools$mcp_log DROP principal",
			"INSERT INTO dbtools$mcp_log (mcp_client, end_point_name, created_on) VALUES ('x', 'x', '2020-01-01')",
		} {
			fails(sql)
		}
		c.SQL(t, pool, per[string]{
			pg: "DO $$ BEGIN EXECUTE 'DELETE FROM dbtools' || chr(36) || 'mcp_log'; END $$",
			my: "SET @q = CONCAT('DELETE FROM dbtools', CHAR(36), 'mcp_log'); PREPARE p FROM @q; EXECUTE p",
		}.on(db)).Failed(t, "denied")

		db.Admin().Exec(t, "UPDATE dbtools$mcp_log SET created_on = '2020-01-01' WHERE request_ecid = '"+got.ECID+"'")
		_, forDBA, _ := strings.Cut(s.Run(t, "audit", "prune", "--older-than", "90d"), "A DBA can run:")
		h.Equal(t, db.Admin().Value(t, "SELECT count(*) FROM dbtools$mcp_log"), "2")
		db.Admin().LoadScript(t, forDBA)
		h.Equal(t, db.Admin().Value(t, "SELECT count(*) FROM dbtools$mcp_log"), "1")
	})
}
