package guards

import (
	"fmt"
	"net/http"
	"testing"

	h "sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

const listTools = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`

func TestADeniedPrincipalIsRefusedOnReload(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.AddPool(t, "db", testdb.New(t, testdb.SQLite))
	server, token := s.Serve(t), s.issuer.Token(t, "bob", nil)
	bob := server.Client(t, token)
	bob.SQL(t, "db", "SELECT 1").OK(t) // so that the token is in any cache

	s.Set(t, "mcp.security.denied.principals=eve, bob")
	h.Eventually(t, "the token to be refused", func() bool { return server.Post(t, token, listTools).Status != http.StatusOK })
	if got, err := bob.Try(t.Context(), "sql_run", h.Args{"sql": "SELECT 1"}); err == nil {
		t.Errorf("a client that was already connected got %s", got.Text())
	}
	s.client(t, server, "ada").SQL(t, "db", "SELECT 1").OK(t)

	s.Run(t, "config", "delete", "mcp.security.denied.principals")
	h.Eventually(t, "the token to work again", func() bool { return server.Post(t, token, listTools).Status == http.StatusOK })
}

func TestAnotherDatabasesNameIsNowhere(t *testing.T) {
	t.Parallel()
	s := newSite(t, "console.enabled=true")
	s.AddPool(t, "shop", testdb.New(t, testdb.SQLite))
	s.AddPool(t, "payroll", testdb.New(t, testdb.SQLite), "mcp.scope=payroll:read", "db.description=payroll")
	s.addTool(t, "anywhere", "SELECT 1", nil)
	s.addTool(t, "both", "SELECT 1", h.Args{"databases": []string{"shop", "payroll"}})
	s.addTool(t, "payroll_only", "SELECT 1", h.Args{"databases": []string{"payroll"}})
	server := s.Serve(t)

	post := func(token, tool, arguments string) string {
		reply := server.Post(t, token, fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":{%s}}}`, tool, arguments))
		return fmt.Sprintln(reply.Status, reply.Body)
	}
	seen := func(token string) string {
		return fmt.Sprint(server.Post(t, token, listTools), server.Post(t, "", listTools), *server.Client(t, token).InitializeResult(),
			server.Get(t, "/.well-known/oauth-protected-resource/mcp"), server.Get(t, "/readyz"), server.Get(t, "/healthz"),
			post(token, "database_list", `"show_details":true`), post(token, "database_list", `"name":"pay"`),
			post(token, "sql_run", `"sql":"SELECT 1"`), post(token, "sql_run", `"sql":"SELECT 1","database":"payrol"`),
			post(token, "both", `"nonesuch":1`), post(token, "payrol_only", ""))
	}
	token := s.issuer.Token(t, "ada", nil)
	h.Contains(t, seen(s.issuer.Token(t, "bob", h.Claims{"scope": h.GlobalScope + " payroll:read"})), "payroll")
	h.Contains(t, seen(token), "shop")
	h.Lacks(t, seen(token), "payroll")

	for tool, more := range map[string]string{"sql_run": `,"sql":"SELECT 1"`, "schema_information": "", "anywhere": "", "both": ""} {
		h.Equal(t, post(token, tool, `"database":"payroll"`+more), post(token, tool, `"database":"nowhere"`+more))
	}
	h.Equal(t, post(token, "payroll_only", ""), post(token, "nonesuch", ""))
}
