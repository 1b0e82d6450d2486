package clients

import (
	"os/user"
	"testing"

	h "sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

func TestStdioWithAURL(t *testing.T) {
	t.Parallel()
	db := testdb.New(t, testdb.Postgres)
	db.Exec(t, "CREATE TABLE t (revision text)")
	me, err := user.Current()
	must(t, err)
	for _, revision := range h.Revisions() {
		t.Run(revision, func(t *testing.T) {
			g := h.New(t) // with no set-up at all
			insert := "INSERT INTO t VALUES ('" + revision + "')"
			transport, _ := spawn(t, g.Command(t, "stdio", db.URL))
			c := h.Connect(t, transport, revision)
			h.Equal(t, c.Call(t, "database_list", nil).Value(t), "default")
			h.Contains(t, c.Call(t, "schema_information", h.Args{"level": "DETAILED"}).OK(t), "revision text")
			h.Equal(t, c.SQL(t, "default", "SELECT current_setting('clientcontext.oauth_sub')").Value(t), me.Username)
			c.SQL(t, "default", insert).Failed(t, "read")

			transport, _ = spawn(t, g.Command(t, "stdio", db.URL, "--writes", "all"))
			h.Connect(t, transport, revision).SQL(t, "default", insert).OK(t)
			h.Equal(t, db.Value(t, "SELECT count(*) FROM t WHERE revision = '"+revision+"'"), "1")

			calls := g.Journal(t)
			h.Equal(t, len(calls), 5)
			for _, call := range calls {
				h.Equal(t, []string{call.Principal, call.Client}, []string{me.Username, h.ClientName})
			}
		})
	}
}

func TestStdioServesEveryPool(t *testing.T) {
	t.Parallel()
	g := h.New(t)
	g.AddPool(t, "hr", testdb.New(t, testdb.SQLite), "mcp.scope=hr")
	g.AddPool(t, "shop", testdb.New(t, testdb.SQLite))
	g.WriteFile(t, "global/mcp_tools/next.json", `{"id": "next", "displayName": "next", "source": "SELECT :n + 1 AS n",
		"variables": [{"name": "n", "type": "INTEGER"}], "databases": ["hr"], "access": {"scope": "counting"}}`)
	for _, revision := range h.Revisions() {
		t.Run(revision, func(t *testing.T) {
			transport, _ := spawn(t, g.Command(t, "stdio"))
			c := h.Connect(t, transport, revision)
			h.Equal(t, toolNames(t, c), []string{"database_list", "schema_information", "sql_run", "next"})
			h.Equal(t, c.Call(t, "database_list", nil).Rows(t), [][]string{{"hr"}, {"shop"}})
			h.Equal(t, c.Call(t, "next", h.Args{"variables": h.Args{"n": int64(9007199254740994)}}).Value(t), "9007199254740995")
		})
	}
}
