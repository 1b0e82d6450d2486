package e2e

// The ords*_test.go files hold what Oracle's chapter "Using ORDS Model Context
// Protocol (MCP)" promises. A subtest's number is the chapter's section.
// Section 3.7, on mcp-remote, is with the tests of real clients.

import (
	"net"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	h "sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

const jwtProfile = "mcp.security.jwt.profile."

// trusting returns an installation that trusts a new issuer.
func trusting(t *testing.T, settings ...string) (*h.Gate, *h.Issuer) {
	t.Helper()
	g, issuer := h.New(t), h.NewIssuer(t)
	g.Set(t, append(issuer.Settings(), settings...)...)
	return g, issuer
}

func scopes(extra ...string) h.Claims {
	return h.Claims{"scope": strings.Join(append(extra, h.GlobalScope), " ")}
}

func databaseNames(t *testing.T, c *h.Client, args h.Args) []string {
	t.Helper()
	return slices.Concat(c.Call(t, "database_list", args).Rows(t)...)
}

// pointAtNothing aims Oracle pools at a listener of the test's own, and checks that nothing calls it.
func pointAtNothing(t *testing.T, g *h.Gate, pools ...string) {
	t.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	var called atomic.Bool
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			called.Store(true)
			_ = conn.Close()
		}
	}()
	t.Cleanup(func() {
		_ = listener.Close()
		if called.Load() {
			t.Error("sqlgate connected to a database that no call needed")
		}
	})
	for _, pool := range pools {
		g.SetPool(t, pool, "db.hostname=127.0.0.1", "db.port="+strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	}
}

func TestORDSCommandLines(t *testing.T) {
	t.Parallel()
	chapter, err := os.ReadFile(testdb.Shared(t, "ords/using-ords-mcp.txt"))
	if err != nil {
		t.Fatal(err)
	}
	g := h.New(t)
	g.Env = []string{"SQLGATE_CONFIG="} // each line names the folder itself
	lines := regexp.MustCompile(`(?m)^ords (.* config .*)$`).FindAllStringSubmatch(string(chapter), -1)
	h.Equal(t, len(lines), 14)
	for _, line := range lines {
		var args []string
		for _, word := range regexp.MustCompile(`"[^"]*"|\S+`).FindAllString(line[1], -1) {
			args = append(args, strings.Replace(strings.Trim(word, `"`), "/path/to/conf", g.Dir, 1))
		}
		if out := g.Try(t, "tiger\ntiger\n", args...); out.Code != 0 {
			t.Fatalf("%s: %+v", line[0], out)
		}
		if verb := slices.Index(args, "set"); verb >= 0 {
			key, value := args[len(args)-2], args[len(args)-1]
			h.Equal(t, g.Run(t, slices.Concat(args[:verb], []string{"get", key})...), value)
		}
	}
	g.Env = nil
	list := g.Run(t, "config", "--db-pool", "mcp-hr", "list")
	h.Contains(t, list, "db.password")
	h.Lacks(t, list, "tiger")

	// With its example hosts replaced, the folder serves. Its pool has a scope and no role.
	issuer := h.NewIssuer(t)
	g.Set(t, issuer.Settings()...)
	g.Run(t, "config", "delete", jwtProfile+"role.claim.name")
	pointAtNothing(t, g, "mcp-hr")
	c := g.Serve(t).Client(t, issuer.Token(t, "ada", nil))
	h.Equal(t, c.Call(t, "database_list", h.Args{"show_details": true}).Rows(t),
		[][]string{{"mcp-hr", g.Run(t, "config", "--db-pool", "mcp-hr", "get", "db.description"), "oracle", "all"}})
}

func TestORDSSampleFolder(t *testing.T) {
	t.Parallel()
	g := h.New(t)
	if err := os.CopyFS(g.Dir, os.DirFS(testdb.Shared(t, "ords/sample-config"))); err != nil {
		t.Fatal(err)
	}
	for _, entry := range [][3]string{
		{"default", "db.servicename", "FREEPDB1"},
		{"sales-admin", "mcp.scope", "pools:read"},
		{"adb", "db.wallet.zip.service", "TEMPADB_LOW"},
	} {
		h.Equal(t, g.Run(t, "config", "--db-pool", entry[0], "get", entry[1]), entry[2])
	}
	h.Lacks(t, g.Run(t, "config", "--db-pool", "sales-admin", "list"), "CHANGE_ME")

	pointAtNothing(t, g, "default", "sales-admin")
	g.Run(t, "init")
	s := g.Serve(t)
	h.Equal(t, databaseNames(t, s.Client(t, g.Token(t, "ada", "--scope", "pools:read")), nil), []string{"sales-admin"})
	h.Equal(t, databaseNames(t, s.Client(t, g.Token(t, "bob")), nil), nil)

	// ORDS's own entries outlive sqlgate's writes.
	for path, key := range map[string]string{"global/settings.xml": "mongo.enabled", "databases/default/pool.xml": "plsql.gateway.mode"} {
		text, err := os.ReadFile(g.Dir + "/" + path)
		if err != nil {
			t.Fatal(err)
		}
		h.Contains(t, string(text), `<entry key="`+key+`">`)
	}
}

func TestORDSConfiguration(t *testing.T) {
	t.Parallel()
	t.Run("3.4.3 the endpoint is off until it is turned on, and shut until it can check tokens", func(t *testing.T) {
		g, issuer := h.New(t), h.NewIssuer(t)
		status := func() int { return g.Serve(t).Post(t, issuer.Token(t, "ada", nil), listTools).Status }
		g.Set(t, "log.level=INFO")
		h.Equal(t, status(), http.StatusNotFound)
		g.Set(t, "feature.mcp=true")
		h.Equal(t, status(), http.StatusServiceUnavailable)
		g.Set(t, issuer.Settings()...)
		h.Equal(t, status(), http.StatusOK)
	})

	g, issuer := trusting(t)
	db := testdb.New(t, testdb.SQLite)
	for pool, settings := range map[string][]string{
		"open":    {"mcp.scope=" + h.GlobalScope},
		"scoped":  {"mcp.scope=hr:read"},
		"by-role": {"mcp.role=analyst"},
		"neither": nil,
	} {
		g.SetPool(t, pool, append(settings, "db.connectionType=customurl", "db.customURL="+db.URL)...)
	}
	g.SetPool(t, "proxy", "db.servicename=orcl", "db.username=ords_public_user", "mcp.scope="+h.GlobalScope, "mcp.role=analyst")
	pointAtNothing(t, g, "proxy")
	everything := scopes("hr:read")
	everything["roles"] = []string{"analyst"}

	t.Run("3.4.4 a pool is served by its scope, and never through ORDS's runtime user", func(t *testing.T) {
		s := g.Serve(t)
		h.Equal(t, databaseNames(t, s.Client(t, issuer.Token(t, "ada", everything)), nil), []string{"open", "scoped"})
		h.Equal(t, databaseNames(t, s.Client(t, issuer.Token(t, "ada", nil)), nil), []string{"open"})
	})
	t.Run("3.4.3 with a role claim, pools are served by role", func(t *testing.T) {
		g.Set(t, jwtProfile+"role.claim.name=/roles")
		s := g.Serve(t)
		c := s.Client(t, issuer.Token(t, "ada", everything))
		h.Equal(t, databaseNames(t, c, nil), []string{"by-role"})
		h.Equal(t, c.SQL(t, "by-role", "SELECT sys_context('CLIENTCONTEXT', 'OAUTH_MODE'), sys_context('CLIENTCONTEXT', 'OAUTH_APP_ROLES')").Rows(t),
			[][]string{{"role", "analyst"}})

		other := s.Client(t, issuer.Token(t, "bob", h.Claims{"roles": []string{"clerk"}}))
		h.Equal(t, databaseNames(t, other, nil), nil)
		other.SQL(t, "by-role", "SELECT 1").Failed(t)

		// 3.12: a role does not replace the global scope.
		unscoped := issuer.Token(t, "ada", h.Claims{"roles": []string{"analyst"}, "scope": nil})
		h.Equal(t, s.Post(t, unscoped, listTools).Status, http.StatusForbidden)
	})
}
