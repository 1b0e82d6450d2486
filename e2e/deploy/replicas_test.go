package deploy

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	h "sqlgate/e2e/harness"
	"sqlgate/internal/server"
	"sqlgate/internal/testdb"
)

// replica has the configuration folder in common with the others, and nothing else.
type replica struct {
	*h.Server
	gate    *h.Gate
	journal *h.Gate
	port    string
}

func (r *replica) start(t *testing.T) {
	t.Helper()
	r.Server = r.gate.Serve(t, "--port", r.port, "--drain", "2s")
}

func (r *replica) journalBytes(t *testing.T) (total int64) {
	t.Helper()
	files, err := os.ReadDir(r.journal.JournalDir())
	must(t, err)
	for _, file := range files {
		info, err := file.Info()
		must(t, err)
		total += info.Size()
	}
	return total
}

func TestReplicasBehindNginx(t *testing.T) {
	t.Parallel()
	db := testdb.New(t, testdb.Postgres)
	db.Exec(t, "CREATE TABLE t (n int)") // no key, so that a repeated write would stay
	port, issuer := freePort(t), h.NewIssuer(t)
	origin := "https://localhost:" + port
	g := h.New(t)
	g.Set(t, append(issuer.Settings(), "mcp.publicUrl="+origin+"/sql/mcp", "mcp.security.jwt.profile.authorization.server.url="+issuer.URL)...)
	g.AddPool(t, "db", db, "mcp.writes=all", "mcp.audit.table=auto")
	var replicas []*replica
	for range 3 {
		r := &replica{gate: h.New(t), journal: h.New(t), port: freePort(t)}
		r.gate.Dir, r.gate.Env = g.Dir, []string{"SQLGATE_MCP_AUDIT_PATH=" + r.journal.JournalDir()}
		r.start(t)
		replicas = append(replicas, r)
	}
	front, token := startNginx(t, port, replicas), issuer.Token(t, "ana", nil)

	t.Run("discovery", func(t *testing.T) {
		const wellKnown = "/.well-known/oauth-protected-resource"
		challenge := front.Post(t, "", "{}")
		h.Equal(t, challenge.Status, http.StatusUnauthorized)
		h.Contains(t, challenge.Header.Get("WWW-Authenticate"), `resource_metadata="`+origin+"/sql"+wellKnown+`/mcp"`)
		site := &h.Server{Base: origin, HTTP: front.HTTP}
		for _, path := range []string{"/sql" + wellKnown + "/mcp", wellKnown + "/sql/mcp"} {
			h.Contains(t, site.Get(t, path).Body, `"resource":"`+front.URL+`"`, `"authorization_servers":["`+issuer.URL+`"]`)
		}
	})
	t.Run("origins and sizes", func(t *testing.T) {
		const ping = `{"jsonrpc":"2.0","id":1,"method":"ping"}`
		h.Equal(t, front.Post(t, token, ping, "Origin: "+origin).Status, http.StatusOK)
		h.Equal(t, front.Post(t, token, ping, "Origin: https://other.example").Status, http.StatusForbidden)
		h.Equal(t, front.Post(t, token, ping+strings.Repeat(" ", 3<<20)).Status, http.StatusOK)
	})

	// Each caller keeps one session through the restarts, and never retries.
	var sent atomic.Int64
	var done atomic.Bool
	var callers sync.WaitGroup
	stop := func() { done.Store(true); callers.Wait() }
	defer stop()
	for i := range h.Scale(6, 24) {
		c := front.ClientAt(t, token, h.Revisions()[i%3])
		callers.Go(func() {
			for !done.Load() {
				sql := fmt.Sprintf("INSERT INTO t SELECT %d FROM pg_sleep(0.05)", sent.Add(1))
				if r, err := c.Try(t.Context(), "sql_run", h.Args{"sql": sql}); err != nil || r.IsError {
					t.Errorf("%s: %v %s", sql, err, r.Text())
					return
				}
			}
		})
	}
	for i := range h.Scale(3, 30) {
		r := replicas[i%3]
		h.Equal(t, r.Stop(), 0)
		r.start(t)
		before := r.journalBytes(t)
		h.Eventually(t, "the new replica to get calls", func() bool { return t.Failed() || r.journalBytes(t) > before })
	}
	stop()

	n := strconv.FormatInt(sent.Load(), 10)
	t.Logf("%s writes", n)
	h.Equal(t, db.Query(t, "SELECT count(*), count(DISTINCT n), (SELECT count(*) FROM dbtools$mcp_log) FROM t"), [][]string{{n, n, n}})
	recorded := int64(0)
	for _, r := range replicas {
		r.journal.Run(t, "audit", "verify")
		for _, call := range r.journal.Journal(t) {
			if recorded++; call.Client != h.ClientName {
				t.Fatalf("the client's name did not reach a replica: %+v", call)
			}
		}
	}
	h.Equal(t, recorded, sent.Load())
}

// startNginx serves deploy/nginx.conf, with only its addresses and file names changed.
func startNginx(t *testing.T, port string, replicas []*replica) *service {
	t.Helper()
	dir := testdb.TempDir(t)
	cert, err := server.SelfSigned(filepath.Join(dir, "sqlgate.pem"), filepath.Join(dir, "sqlgate.key"), []string{"localhost"})
	must(t, err)
	changes := []string{"listen 443", "listen 127.0.0.1:" + port, "data.example.com", "localhost", "/etc/nginx/tls", dir}
	for i, r := range replicas {
		changes = append(changes, fmt.Sprintf(":%d", 8081+i), ":"+r.port)
	}
	config := "daemon off; pid nginx.pid; error_log stderr; worker_processes 2; events {} http { access_log off;\n"
	for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		config += kind + "_temp_path " + kind + ";\n"
	}
	write(t, filepath.Join(dir, "nginx.conf"), config+shipped(t, "deploy/nginx.conf", changes...)+"}\n", 0o644)

	trusted := x509.NewCertPool()
	trusted.AddCert(cert.Leaf)
	return supervise(t, testdb.Command(t, "nginx", "-p", dir, "-c", "nginx.conf", "-e", "stderr"), dir, "https://localhost:"+port+"/sql",
		&http.Transport{MaxIdleConnsPerHost: 64, TLSClientConfig: &tls.Config{RootCAs: trusted}})
}
