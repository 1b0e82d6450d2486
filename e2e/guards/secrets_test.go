package guards

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	h "sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

// Every secret in these tests holds mark, but for the password that is hard to put in a URL.
const (
	mark          = "Zq7marked"
	nastyPassword = "a@b%zz%41#/?: &$x"
)

// watched is a site at its most talkative, which keeps all that it has said.
type watched struct {
	site
	server *h.Server
	said   strings.Builder
}

func newWatched(t *testing.T) *watched {
	t.Helper()
	return &watched{site: newSite(t, "log.level=FINE", "metrics.address=127.0.0.1:"+fmt.Sprint(testdb.FreePort(t)))}
}

func (w *watched) command(t *testing.T, stdin string, args ...string) int {
	t.Helper()
	out := w.Try(t, stdin, args...)
	w.said.WriteString(out.Stdout + out.Stderr)
	return out.Code
}

// everything returns the commands' output, the log, the metrics and the journal.
func (w *watched) everything(t *testing.T) string {
	t.Helper()
	log := w.server.Log(t)
	listener := h.Server{Base: regexp.MustCompile(`(http://[\d.:]+)/metrics`).FindStringSubmatch(log)[1], HTTP: http.DefaultClient}
	metrics := listener.Get(t, "/metrics").Body
	h.Contains(t, metrics, "sqlgate_calls_total")
	h.Contains(t, log, "DEBUG")
	text := w.said.String() + log + w.server.Stdout(t) + metrics
	files, _ := filepath.Glob(filepath.Join(w.JournalDir(), "*"))
	for _, path := range files {
		lines, err := os.ReadFile(path)
		must(t, err)
		text += string(lines)
	}
	h.Contains(t, text, `"event":"end"`)
	return text
}

// lacks names each line of text that holds one of secrets.
func lacks(t *testing.T, text string, secrets ...string) {
	t.Helper()
	for line := range strings.Lines(text) {
		h.Lacks(t, line, secrets...)
	}
}

func TestAPoolsPasswordIsNowhere(t *testing.T) {
	t.Parallel()
	each(t, servers, func(t *testing.T, db *testdb.DB) {
		addTable(t, db)
		w, account := newWatched(t), newAccount(t, db, nastyPassword)
		wrong := db.As(db.Name, mark)
		h.Equal(t, w.command(t, "", "db", "add", "encoded", account.URL), 0)
		h.Equal(t, w.command(t, "", "db", "add", "stored", account.Target().URL, "--no-verify"), 0)
		h.Equal(t, w.command(t, nastyPassword+"\n", "config", "--db-pool", "stored", "secret", "--password-stdin", "db.password"), 0)
		h.Equal(t, w.command(t, "", "db", "add", "wrong", wrong.URL), 1)
		h.Equal(t, w.command(t, "", "db", "add", "wrong", wrong.URL, "--no-verify"), 0)
		w.command(t, "", "db", "add", "typed", strings.Replace(account.Target().URL, "@", ":"+nastyPassword+"@", 1), "--no-verify")
		h.Equal(t, w.command(t, "", "db", "add", "malformed", strings.Replace(wrong.URL, db.Addr(), "127.0.0.1:port", 1)), 1)
		h.Equal(t, w.command(t, "", "db", "add", "misspelt", "x"+wrong.URL), 1)
		h.Equal(t, w.command(t, "", "config", "--db-pool", "wrong", "set", "db.password", mark), 1)
		w.command(t, "", "config", "--db-pool", "wrong", "set", "db.customURL", wrong.URL)
		w.command(t, "", "config", "--db-pool", "wrong", "get", "db.password")
		w.command(t, "", "config", "--db-pool", "wrong", "list")
		h.Equal(t, w.command(t, "", "config", "--db-pool", "wrong", "verify"), 1)

		w.server = w.Serve(t)
		c := w.client(t, w.server, "ada")
		for _, pool := range []string{"encoded", "stored"} {
			h.Equal(t, c.SQL(t, pool, "SELECT count(*) FROM t").Value(t), "3")
		}
		replies := c.SQL(t, "wrong", "SELECT 1").Failed(t, "cannot connect") + c.Call(t, "database_list", h.Args{"show_details": true}).OK(t)
		h.Lacks(t, replies, "127.0.0.1")
		lacks(t, replies+w.everything(t), mark, "%zz", "%25zz", "&$x", "a%40b")
	})
}

func TestPasswordsInSQLAreNotRecorded(t *testing.T) {
	t.Parallel()
	each(t, servers, func(t *testing.T, db *testdb.DB) {
		addTable(t, db)
		w := newWatched(t)
		w.AddPool(t, "all", db.Admin(), "mcp.writes=all", "mcp.audit.table=required")
		w.AddPool(t, "none", db.Admin(), "mcp.audit.table=required")
		w.server = w.Serve(t)
		c := w.client(t, w.server, "ada")
		statements := per[[]string]{
			pg: []string{
				"CREATE USER {user} PASSWORD '{mark}'", "alter role {user} with encrypted password /* c */ E'it\\'s {mark}'",
				"ALTER ROLE {user} PASSWORD $p${mark}$p$", "ALTER ROLE {user} PASSWORD 'a'\n'{mark}'", "ALTER ROLE {user} PASSWORD U&'{mark}'",
				"DO $$ BEGIN EXECUTE 'ALTER ROLE {user} PASSWORD ''{mark}'''; END $$",
				"DO $$ BEGIN EXECUTE format('ALTER ROLE %I PASSWORD %L', '{user}', '{mark}'); END $$",
				"CREATE USER MAPPING FOR {user} SERVER nowhere OPTIONS (user 'u', password '{mark}')",
				"SELECT no_such_link('dbname=d password={mark}')", "SELECT no_such_link('postgres://u:{mark}@/d')",
				"ALTER ROLE {user} PASSWORD '{mark}", "ALTER ROLE {user} PASSWORD {mark}", `ALTER ROLE {user} PASSWORD "{mark}"`,
				"ALTER ROLE {user} PASSWORD = '{mark}'", "ALTER USER {user} IDENTIFIED BY '{mark}'", "CRATE USER {user} PASSWORD '{mark}'",
			},
			my: []string{
				"CREATE USER {user} IDENTIFIED BY '{mark}'", `alter user {user} identified /* c */ by "it\"s {mark}"`,
				"ALTER USER {user} IDENTIFIED WITH caching_sha2_password BY '{mark}'", "ALTER USER {user} IDENTIFIED VIA ed25519 USING PASSWORD('{mark}')",
				"SET PASSWORD FOR {user} = '{mark}'", "SET PASSWORD FOR {user} = PASSWORD('{mark}')", "GRANT USAGE ON *.* TO {user} IDENTIFIED BY '{mark}'",
				"/*!50000 ALTER USER {user} IDENTIFIED BY '{mark}' */", "PREPARE p FROM 'ALTER USER {user} IDENTIFIED BY ''{mark}'''",
				"ALTER SERVER nowhere OPTIONS (USER 'u', PASSWORD '{mark}')",
				"ALTER USER {user} IDENTIFIED BY '{mark}", "ALTER USER {user} IDENTIFIED BY {mark}", "ALTER USER {user} IDENTIFIED '{mark}'",
				"ALTER USER {user} WITH PASSWORD '{mark}'", "CRATE USER {user} IDENTIFIED BY '{mark}'",
			},
		}.on(db)
		user, replies := db.Name+"new", ""
		for i, sql := range statements {
			sql = strings.NewReplacer("{user}", user, "{mark}", mark).Replace(sql)
			got := c.SQL(t, "all", sql)
			if i == 0 { // the database itself gets the password
				got.OK(t)
				db.Admin().Exec(t, "GRANT SELECT ON t TO "+user)
				db.As(user, mark).Exec(t, "SELECT 1")
			}
			replies += fmt.Sprintln(got.Text(), c.SQL(t, "none", sql).Failed(t), c.SQL(t, "unknown", sql).Failed(t, "Access denied"),
				c.Call(t, "sql_run", h.Args{"database": "all", "sql": sql, "mode": "nonesuch"}).Failed(t))
		}
		w.command(t, "", "audit", "list", "--limit", "0", "--json")
		var table string
		for _, row := range db.Admin().Query(t, auditRows) {
			table += row[1] + "\n"
		}
		h.Contains(t, table, "CREATE USER "+user, "***")
		lacks(t, replies+table+w.everything(t), mark)
	})
}

func TestTokensAndValuesAreNotRecorded(t *testing.T) {
	t.Parallel()
	each(t, all, func(t *testing.T, db *testdb.DB) {
		db.Exec(t, "CREATE TABLE t (note varchar(50) PRIMARY KEY, n int)")
		w := newWatched(t)
		w.AddPool(t, "db", db, "mcp.writes=tools", "mcp.audit.table=required")
		w.addTool(t, "keep", "INSERT INTO t VALUES (:note, :n)", h.Args{"variables": []h.Args{{"name": "note", "type": "VARCHAR2"}, {"name": "n", "type": "INTEGER"}}})
		w.server = w.Serve(t)
		good := w.issuer.Token(t, "ada", nil)
		c := w.server.Client(t, good)

		values := h.Args{"variables": h.Args{"note": mark, "n": 1}}
		c.Call(t, "keep", values).OK(t)
		c.Call(t, "keep", values).Failed(t) // the database's message may quote the key, to the caller who sent it
		h.Equal(t, c.SQL(t, "db", "SELECT note FROM t").Value(t), mark)
		replies := c.Call(t, "keep", h.Args{"variables": h.Args{"note": "x", "n": mark}}).Failed(t) + c.Call(t, "keep", h.Args{"variables": mark}).Failed(t)
		_, err := c.Try(t.Context(), "nonesuch", values)
		replies += fmt.Sprint(err) + w.server.Post(t, good, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"keep","arguments":{"variables":{"note":"`+mark).Body

		secrets := []string{mark}
		for _, token := range []string{
			good + "x", w.issuer.Token(t, "ada", h.Claims{"exp": 1}), w.issuer.Token(t, "ada", h.Claims{"aud": "other"}),
			w.issuer.Token(t, "ada", h.Claims{"scope": nil}), h.NewIssuer(t).Token(t, "ada", nil), mark,
		} {
			reply := w.server.Post(t, token, listTools)
			h.Equal(t, reply.Status/100, 4)
			replies += fmt.Sprint(reply, w.server.Get(t, "/mcp?access_token="+token))
			secrets = append(secrets, strings.Split(strings.TrimSuffix(token, "x"), ".")[1:]...)
		}
		w.command(t, good, "access")
		lacks(t, replies+w.everything(t)+fmt.Sprint(db.Query(t, "SELECT * FROM dbtools$mcp_log")), secrets...)
	})
}
