package e2e

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	h "sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

const (
	listTools    = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
	metadataPath = "/.well-known/oauth-protected-resource/mcp"
)

func decode[T any](t *testing.T, reply h.Reply) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(reply.Body), &value); err != nil || reply.Status != http.StatusOK {
		t.Fatalf("%v: %+v", err, reply)
	}
	return value
}

func TestORDSEndpoint(t *testing.T) {
	t.Parallel()
	g, issuer := trusting(t)
	db := testdb.New(t, testdb.SQLite)
	g.AddPool(t, "open", db)
	g.AddPool(t, "payroll", db, "mcp.scope=pay:read")
	g.SetPool(t, "rest-only", "db.customURL="+db.URL)
	s := g.Serve(t)
	token := issuer.Token(t, "ada", nil)

	t.Run("3.5 a request without a token is told where the metadata is", func(t *testing.T) {
		reply := s.Post(t, "", listTools)
		h.Equal(t, reply.Status, http.StatusUnauthorized)
		challenge := reply.Header.Get("WWW-Authenticate")
		if !regexp.MustCompile(`^Bearer .*resource_metadata="` + regexp.QuoteMeta(s.Base+metadataPath) + `"`).MatchString(challenge) {
			t.Errorf("the challenge is %q", challenge)
		}
		h.Equal(t, decode[struct{ Resource string }](t, s.Get(t, metadataPath)).Resource, s.URL)
	})
	t.Run("3.5 the metadata names the authorization server only if one is set", func(t *testing.T) {
		h.Lacks(t, s.Get(t, metadataPath).Body, "authorization_servers", issuer.URL)

		g, issuer := trusting(t)
		g.Set(t, jwtProfile+"authorization.server.url="+issuer.URL+"/login")
		metadata := decode[struct {
			Servers []string `json:"authorization_servers"`
		}](t, g.Serve(t).Get(t, metadataPath))
		h.Equal(t, metadata.Servers, []string{issuer.URL + "/login"})
	})
	t.Run("3.12 the global scope can be discovered and a pool's own cannot", func(t *testing.T) {
		metadata := s.Get(t, metadataPath).Body
		h.Contains(t, metadata, h.GlobalScope)
		h.Lacks(t, metadata+s.Post(t, "", listTools).Header.Get("WWW-Authenticate"), "pay:read")
	})
	t.Run("3.12 a token must match the profile", func(t *testing.T) {
		other := issuer.Token(t, "bob", nil)
		for fault, bad := range map[string]string{
			"issuer":    issuer.Token(t, "ada", h.Claims{"iss": issuer.URL + "/other"}),
			"audience":  issuer.Token(t, "ada", h.Claims{"aud": "other"}),
			"expiry":    issuer.Token(t, "ada", h.Claims{"exp": time.Now().Add(-time.Hour).Unix()}),
			"key":       h.NewIssuer(t).Token(t, "ada", h.Claims{"iss": issuer.URL}),
			"signature": token[:strings.LastIndex(token, ".")] + other[strings.LastIndex(other, "."):],
			"form":      "not-a-token",
		} {
			if reply := s.Post(t, bad, listTools); reply.Status != http.StatusUnauthorized {
				t.Errorf("a token with the wrong %s got %+v", fault, reply)
			}
		}
	})
	t.Run("3.4.2, 3.5, 3.12 a pool's scope is no use without the global one", func(t *testing.T) {
		reply := s.Post(t, issuer.Token(t, "ada", h.Claims{"scope": "pay:read"}), listTools)
		h.Equal(t, reply.Status, http.StatusForbidden)
		h.Contains(t, reply.Header.Get("WWW-Authenticate"), "insufficient_scope")
	})
	t.Run("3.5, 3.12 a database may need a scope of its own", func(t *testing.T) {
		h.Equal(t, s.Client(t, issuer.Token(t, "ada", scopes("pay:read"))).SQL(t, "payroll", "SELECT 7").Value(t), "7")
		s.Client(t, token).SQL(t, "payroll", "SELECT 7").Failed(t)
	})
	t.Run("3.9, 3.12 a forbidden database, one not set up for MCP and a missing one look alike", func(t *testing.T) {
		c := s.Client(t, token)
		h.Equal(t, databaseNames(t, c, nil), []string{"open"})
		for tool, args := range map[string]h.Args{"sql_run": {"sql": "SELECT 1"}, "schema_information": {}} {
			denial := func(database string) string {
				args["database"] = database
				return strings.ReplaceAll(c.Call(t, tool, args).Failed(t), database, "NAME")
			}
			h.Equal(t, denial("payroll"), denial("absent"))
			h.Equal(t, denial("rest-only"), denial("absent"))
		}
		h.Lacks(t, s.Post(t, token, listTools).Body, "payroll", "rest-only")
	})

	t.Run("3.1, 3.6 JSON-RPC is posted to the endpoint with the documented headers", func(t *testing.T) {
		const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"sql_run","arguments":{"database":"open","sql":"SELECT 7 AS n"}}}`
		for _, revision := range []string{"2025-06-18", "2025-11-25"} {
			reply := decode[struct {
				Result struct{ Content []struct{ Text string } }
			}](t, s.Post(t, token, call, "MCP-Protocol-Version: "+revision))
			h.Equal(t, reply.Result.Content, []struct{ Text string }{{"n\n7\n"}})
		}
	})
	t.Run("3.6 an unknown version header, a foreign origin and a batch are rejected", func(t *testing.T) {
		h.Equal(t, s.Post(t, token, listTools, "MCP-Protocol-Version: 2024-11-05").Status, http.StatusBadRequest)
		h.Equal(t, s.Post(t, token, listTools, "Origin: https://elsewhere.example").Status, http.StatusForbidden)
		h.Equal(t, s.Post(t, token, listTools, "Origin: "+s.Base).Status, http.StatusOK)
		h.Equal(t, s.Post(t, token, "["+listTools+"]").Status, http.StatusBadRequest)
		h.Equal(t, s.Post(t, token, "["+listTools+"]", "MCP-Protocol-Version: 2025-06-18").Status, http.StatusBadRequest)
	})
	t.Run("3.6 initialize with an unknown version gets the newest", func(t *testing.T) {
		for _, asked := range []string{"2024-11-05", "2099-01-01"} {
			reply := decode[struct {
				Result struct{ ProtocolVersion string }
			}](t, s.Post(t, token, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"`+asked+
				`","capabilities":{},"clientInfo":{"name":"old","version":"1"}}}`))
			h.Equal(t, reply.Result.ProtocolVersion, "2025-11-25")
		}
	})
	t.Run("3.2, 3.7, 3.8 a Streamable HTTP client finds the three tools and calls one", func(t *testing.T) {
		for _, revision := range h.Revisions() {
			c := s.ClientAt(t, token, revision)
			var names []string
			for _, tool := range c.ToolList(t) {
				names = append(names, tool.Name)
			}
			h.Equal(t, names, []string{"database_list", "schema_information", "sql_run"})
			h.Equal(t, c.SQL(t, "open", "SELECT 7").Value(t), "7")
		}
	})
}

func TestORDSDatabaseList(t *testing.T) {
	t.Parallel()
	g := h.Init(t)
	for _, name := range []string{"mcp-hr", "mcp-sales"} {
		db := testdb.New(t, testdb.SQLite)
		db.Exec(t, "CREATE TABLE here AS SELECT '"+name+"' AS name")
		g.AddPool(t, name, db)
	}
	g.SetPool(t, "mcp-hr", "db.description=People, and their pay")
	c := g.Serve(t).Client(t, g.Token(t, "ada"))

	t.Run("3.1, 3.2, 3.3 each listed name is a pool, and the other tools take it", func(t *testing.T) {
		names := databaseNames(t, c, nil)
		h.Equal(t, names, []string{"mcp-hr", "mcp-sales"})
		for _, name := range names {
			h.Equal(t, c.SQL(t, name, "SELECT name FROM here").Value(t), name)
		}
	})
	t.Run("3.9 name filters in any letter case", func(t *testing.T) {
		h.Equal(t, databaseNames(t, c, h.Args{"name": "SALES"}), []string{"mcp-sales"})
		h.Equal(t, databaseNames(t, c, h.Args{"name": "stock"}), nil)
	})
	t.Run("3.9 show_details adds the descriptions that there are", func(t *testing.T) {
		h.Equal(t, c.Call(t, "database_list", h.Args{"show_details": true}).Rows(t),
			[][]string{{"mcp-hr", "People, and their pay", "sqlite", "none"}, {"mcp-sales", "", "sqlite", "none"}})
	})
}
