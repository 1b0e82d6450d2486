package deploy

import (
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	h "sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

func TestMetrics(t *testing.T) {
	t.Parallel()
	db, address := testdb.New(t, testdb.Postgres), "127.0.0.1:"+freePort(t)
	g := h.Init(t, "metrics.address="+address)
	g.AddPool(t, "hr", db, "jdbc.MaxLimit=1", "mcp.lockTimeout=none", "jdbc.ConnectionWaitTimeout=none", "mcp.audit.table=required")
	db.Exec(t, "CREATE TABLE t (n int)")
	s := g.Serve(t)
	c := s.Client(t, g.Token(t, "marked-user"))
	scrape := func() string { return (&h.Server{Base: "http://" + address, HTTP: s.HTTP}).Get(t, "/metrics").Body }
	shows := func(samples ...string) {
		t.Helper()
		for _, sample := range samples {
			h.Eventually(t, sample, func() bool { return strings.Contains(scrape(), "\nsqlgate_"+sample+"\n") })
		}
	}
	h.Equal(t, s.Get(t, "/metrics").Status, http.StatusNotFound)

	// One call waits for a lock, and another for the pool's one connection.
	holder := db.Session(t)
	_, err := holder.ExecContext(t.Context(), "BEGIN; LOCK t")
	must(t, err)
	var calls sync.WaitGroup
	for range 2 {
		calls.Go(func() {
			_, _ = c.Try(t.Context(), "sql_run", h.Args{"sql": "SELECT n FROM t", "model": "marked-model"}) // counted below
		})
	}
	shows(`pool_connections{database="hr",state="in_use"} 1`, `pool_waiting_calls{database="hr"} 1`)
	_, err = holder.ExecContext(t.Context(), "COMMIT")
	must(t, err)
	calls.Wait()
	shows(`pool_connections{database="hr",state="idle"} 1`, `pool_waiting_calls{database="hr"} 0`,
		`calls_total{database="hr",outcome="ok",tool="sql_run"} 2`, `call_duration_seconds_count{database="hr"} 2`)

	c.SQL(t, "hr", "SELECT marked_column").Failed(t)
	c.SQL(t, "hr", "DELETE FROM t").Failed(t)
	c.SQL(t, "marked-database", "SELECT 1").Failed(t)
	if _, err := c.Try(t.Context(), "marked-tool", nil); err == nil {
		t.Error("an unknown tool answered")
	}
	s.Post(t, "marked-token", "{}")
	shows(`calls_total{database="hr",outcome="error",tool="sql_run"} 1`, `calls_total{database="hr",outcome="refused",tool="sql_run"} 1`,
		`denials_total 2`, `auth_failures_total{kind="malformed_token"} 1`, `audit_table_failures_total{database="hr"} 0`, `journal_up 1`)

	db.Exec(t, "ALTER TABLE dbtools$mcp_log ADD CHECK (false) NOT VALID")
	c.SQL(t, "hr", "SELECT 1").Failed(t)
	shows(`audit_table_failures_total{database="hr"} 1`, `unrecorded_calls_total 1`)

	must(t, os.RemoveAll(g.JournalDir()))
	write(t, g.JournalDir(), "a file in the folder's place", 0o644)
	h.Eventually(t, "a call to be refused", func() bool { return c.Call(t, "database_list", nil).IsError })
	shows(`journal_up 0`, `unrecorded_calls_total 2`)
	h.Equal(t, s.Get(t, "/readyz").Status, http.StatusServiceUnavailable)

	// With no calls coming, as a load balancer would see to, it must still become ready.
	must(t, os.Remove(g.JournalDir()))
	h.Eventually(t, "the server to be ready again", func() bool { return s.Get(t, "/readyz").Status == http.StatusOK })

	h.Lacks(t, scrape(), "marked", h.ClientName)
	h.Equal(t, names(`# TYPE (sqlgate_\w+)`, scrape()), names("(?m)^\\| `(sqlgate_\\w+)`", shipped(t, "docs/deploying.md")))
}

// names returns, sorted, what the pattern's group matches in text.
func names(pattern, text string) []string {
	found := map[string]bool{}
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found[match[1]] = true
	}
	return slices.Sorted(maps.Keys(found))
}

// logLine is a line of the JSON log.
type logLine struct{ Level, Msg, ECID, Traceparent, Principal, Outcome string }

// logged returns the lines about one request. Every line of the log must be JSON.
func logged(t *testing.T, s *h.Server, ecid string) (lines []logLine) {
	t.Helper()
	for text := range strings.Lines(s.Log(t)) {
		var line logLine
		if must(t, json.Unmarshal([]byte(text), &line)); line.ECID == ecid {
			lines = append(lines, line)
		}
	}
	return lines
}

func TestOneECIDFromReplyToSession(t *testing.T) {
	t.Parallel()
	const trace = "00-0123456789abcdef0123456789abcdef-0123456789abcdef-01"
	ask := map[testdb.Kind]string{
		testdb.SQLite:   "sys_context('CLIENTCONTEXT', 'REQUEST_ECID')",
		testdb.Postgres: "current_setting('clientcontext.request_ecid')",
		testdb.MariaDB:  "@clientcontext_request_ecid",
	}
	testdb.Each(t, func(t *testing.T, db *testdb.DB) {
		g := h.Init(t, "log.format=json")
		g.AddPool(t, "hr", db, "mcp.audit.table=required")
		s, token := g.Serve(t), g.Token(t, "ana")
		call := func(token, database string) (ecid, body string) {
			reply := s.Post(t, token, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"sql_run","arguments":{"database":"`+
				database+`","sql":"SELECT `+ask[db.Kind]+` AS ecid"}}}`, "traceparent: "+trace, "Request-Id: the-callers-own")
			h.Lacks(t, reply.Header.Get("Request-Id"), "callers")
			return reply.Header.Get("Request-Id"), reply.Body
		}

		ecid, _ := call(token, "hr")
		h.Equal(t, logged(t, s, ecid), nil)
		ecid, _ = call(token, "payroll")
		h.Equal(t, logged(t, s, ecid), []logLine{{"INFO", "call", ecid, trace, "ana", "denied"}})
		ecid, _ = call("stale", "hr")
		h.Equal(t, logged(t, s, ecid), []logLine{{"WARN", "token refused", ecid, trace, "", ""}})

		g.Set(t, "log.level=FINE")
		var body string
		h.Eventually(t, "calls to be logged", func() bool {
			ecid, body = call(token, "hr")
			return logged(t, s, ecid) != nil
		})
		h.Equal(t, logged(t, s, ecid), []logLine{{"DEBUG", "call", ecid, trace, "ana", "ok"}})
		h.Contains(t, body, `"ecid\n`+ecid)
		h.Contains(t, g.Run(t, "audit", "list", "--ecid", ecid, "--json"), `"principal":"ana"`, `"outcome":"ok"`, ask[db.Kind])
		h.Equal(t, db.Value(t, "SELECT principal FROM dbtools$mcp_log WHERE request_ecid = '"+ecid+"'"), "ana")
	}, slices.Sorted(maps.Keys(ask))...)
}
