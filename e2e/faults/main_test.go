// Package faults tests what sqlgate promises under faults and load, on real
// servers. Tests wait for events, and log the times that they measure.
package faults

import (
	"cmp"
	"fmt"
	"html"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/Shopify/toxiproxy/v2/toxics"

	"sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

func TestMain(m *testing.M) {
	toxics.Register("tap", new(tap))
	os.Exit(harness.Main(m))
}

var (
	pg      = []testdb.Kind{testdb.Postgres}
	lite    = []testdb.Kind{testdb.SQLite}
	my      = []testdb.Kind{testdb.MariaDB, testdb.MySQL}
	servers = slices.Concat(pg, my)
	all     = slices.Concat(lite, servers)
)

// Statements on the table that each test's database has.
const (
	read = "SELECT n FROM t WHERE id = 1"
	bump = "UPDATE t SET n = n + 1 WHERE id = 1"
)

// patient lifts the time limits, for calls that the test holds up.
const patient = " jdbc.statementTimeout=10m jdbc.ConnectionWaitTimeout=10m mcp.lockTimeout=10m "

// each runs test, beside other tests, on a new database of each of kinds.
func each(t *testing.T, kinds []testdb.Kind, test func(*testing.T, database)) {
	t.Helper()
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *testdb.DB) { test(t, seed(t, db)) }, kinds...)
}

// site is an installation. Its files are written directly, which spares a process for each setting.
type site struct {
	*harness.Gate
	issuer *harness.Issuer
}

// install makes an installation whose pool "db" has these settings. Writes are
// on and the audit table is off, unless the settings say otherwise.
func install(t *testing.T, db database, settings string) site {
	t.Helper()
	s := site{harness.New(t), harness.NewIssuer(t)}
	s.WriteFile(t, "global/settings.xml", properties(append(s.issuer.Settings(), "metrics.address=127.0.0.1:0")))
	s.addPool(t, "db", db, settings)
	return s
}

func (s site) addPool(t *testing.T, name string, db database, settings string) {
	t.Helper()
	target := db.Target()
	pairs := []string{"db.connectionType=customurl", "db.customURL=" + target.URL, "mcp.scope=" + harness.GlobalScope, "mcp.audit.table=off"}
	if target.Password != "" {
		pairs = append(pairs, "db.password="+target.Password)
	}
	s.WriteFile(t, "databases/"+name+"/pool.xml", properties(append(pairs, strings.Fields(settings)...)))
}

// addTool adds a custom tool whose one variable is the integer :id.
func (s site) addTool(t *testing.T, name, source string) {
	t.Helper()
	s.WriteFile(t, "global/mcp_tools/"+name+".json", fmt.Sprintf(
		`{"id": %[1]q, "displayName": %[1]q, "description": "A tool.", "source": %q, "variables": [{"name": "id", "type": "INTEGER"}]}`, name, source))
}

// properties returns a settings file. Of two pairs with one key, the later counts.
func properties(pairs []string) string {
	values := map[string]string{}
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		values[key] = value
	}
	text := "<properties>\n"
	for key, value := range values {
		text += fmt.Sprintf("<entry key=%q>%s</entry>\n", key, html.EscapeString(value))
	}
	return text + "</properties>\n"
}

// fixture is a running server, and a client that calls its pool "db".
type fixture struct {
	site
	server *harness.Server
	client *harness.Client
	token  string
	pool   string
}

func serve(t *testing.T, db database, settings string) fixture {
	t.Helper()
	return install(t, db, settings).serve(t)
}

func (s site) serve(t *testing.T) fixture {
	t.Helper()
	return fixture{site: s, server: s.Serve(t), pool: "db"}.as(t, "ada")
}

func (f fixture) as(t *testing.T, user string) fixture {
	t.Helper()
	f.token = f.issuer.Token(t, user, nil)
	f.client = f.server.Client(t, f.token)
	return f
}

func (f fixture) on(pool string) fixture {
	f.pool = pool
	return f
}

func (f fixture) run(t *testing.T, sql string) harness.Result {
	t.Helper()
	return await(t, f.start(t, sql))
}

func (f fixture) callTool(t *testing.T, name string) harness.Result {
	t.Helper()
	return f.client.Call(t, name, harness.Args{"database": f.pool, "variables": harness.Args{"id": 1}})
}

// start begins a call for each statement. Their results come as they end.
func (f fixture) start(t *testing.T, statements ...string) <-chan harness.Result {
	results := make(chan harness.Result, len(statements))
	for _, sql := range statements {
		go func() {
			r, err := f.client.Try(t.Context(), "sql_run", harness.Args{"database": f.pool, "sql": sql})
			if err != nil {
				r = harness.Result{IsError: true, Blocks: []string{"no reply: " + err.Error()}}
			}
			results <- r
		}()
	}
	return results
}

func times(n int, sql string) []string { return slices.Repeat([]string{sql}, n) }

// works waits for a call to succeed, where a loaded machine may not meet a short time limit at once.
func (f fixture) works(t *testing.T) {
	t.Helper()
	harness.Eventually(t, "a call to succeed", func() bool { return !f.run(t, read).IsError })
}

// awaitQueue waits until the pool runs and queues so many calls.
func (f fixture) awaitQueue(t *testing.T, running, waiting int) {
	t.Helper()
	address := regexp.MustCompile(`http://\S+/metrics`).FindString(f.server.Log(t))
	harness.Eventually(t, fmt.Sprintf("%d calls to run and %d to wait", running, waiting), func() bool {
		resp, err := http.Get(address)
		must(t, err)
		defer resp.Body.Close()
		body, err := io.ReadAll(resp.Body)
		must(t, err)
		return strings.Contains(string(body), fmt.Sprintf("{database=%q,state=\"in_use\"} %d\n", f.pool, running)) &&
			strings.Contains(string(body), fmt.Sprintf("waiting_calls{database=%q} %d\n", f.pool, waiting))
	})
}

// outcomes counts the journal's calls by how they ended.
func (s site) outcomes(t *testing.T) map[string]int {
	t.Helper()
	counts := map[string]int{}
	for _, call := range s.Journal(t) {
		counts[string(call.Outcome)]++
	}
	return counts
}

// callBody is a request for sql_run, for tests that cannot use a client.
func callBody(id int, sql string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"sql_run","arguments":{"database":"db","sql":%q}}}`, id, sql)
}

// fails checks that r is an error that holds each of words, and names no host.
func fails(t *testing.T, r harness.Result, words ...string) {
	t.Helper()
	harness.Lacks(t, r.Failed(t, words...), "127.0.0.1", "localhost", "tcp", "no reply", os.TempDir())
}

func await[T any](t *testing.T, c <-chan T) (v T) {
	t.Helper()
	select {
	case v = <-c:
	case <-time.After(90 * time.Second):
		t.Fatal("still waiting after 90 s")
	}
	return v
}

// stopwatch returns a function that logs, and returns, the time since now.
func stopwatch(t *testing.T) func(what string) time.Duration {
	start := time.Now()
	return func(what string) time.Duration {
		t.Helper()
		took := time.Since(start)
		t.Logf("%s: %v", what, took.Round(time.Millisecond))
		return took
	}
}

func number(t *testing.T, text string) int {
	t.Helper()
	n, err := strconv.Atoi(strings.TrimSpace(text))
	must(t, err)
	return n
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := cmp.Or(errs...); err != nil {
		t.Fatal(err)
	}
}
