package faults

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"sqlgate/e2e/harness"
)

func TestTimeoutStopsTheStatementAndRollsBack(t *testing.T) {
	each(t, all, func(t *testing.T, db database) {
		s := install(t, db, "jdbc.statementTimeout=1s")
		s.addPool(t, "readonly", db, "jdbc.statementTimeout=1s mcp.writes=none")
		f := s.serve(t)
		for pool, sql := range map[string]string{"db": db.bumpAndHang(), "readonly": db.sleep()} {
			f := f.on(pool)
			f.works(t)
			lap := stopwatch(t)
			r := f.run(t, sql)
			lap(pool + ": reply under a limit of 1 s")
			fails(t, r, "timed out after 1s")
			harness.Lacks(t, r.Text(), "slow")
			db.awaitSlow(t, false)
			lap(pool + ": out of the process list")
			f.works(t)
		}
		harness.Equal(t, db.n(t), 0)
	})
}

// stopped checks that the slow statement, which is about to start, is ended by stop and rolled back.
func stopped(t *testing.T, s site, db database, how string, stop func()) {
	t.Helper()
	db.awaitSlow(t, true)
	before := s.outcomes(t)["cancelled"]
	lap := stopwatch(t)
	stop()
	db.awaitSlow(t, false)
	lap(how + ": out of the process list")
	harness.Eventually(t, "the journal to show a cancelled call", func() bool { return s.outcomes(t)["cancelled"] == before+1 })
	harness.Equal(t, db.n(t), 0)
}

// A client would also drop the request, so this test posts by hand.
func TestCancelNotificationStopsTheStatementAndRollsBack(t *testing.T) {
	each(t, all, func(t *testing.T, db database) {
		f := serve(t, db, patient)
		for _, revision := range harness.Revisions()[:2] { // the last cancels only by dropping the request
			req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, f.server.URL, strings.NewReader(callBody(7, db.bumpAndHang())))
			must(t, err)
			req.Header = http.Header{"Authorization": {"Bearer " + f.token}, "Content-Type": {"application/json"}, "Mcp-Protocol-Version": {revision}}
			reply := make(chan string, 1)
			go func() {
				defer close(reply)
				if resp, err := f.server.HTTP.Do(req); err == nil {
					defer resp.Body.Close()
					body, _ := io.ReadAll(resp.Body)
					reply <- string(body)
				}
			}()
			stopped(t, f.site, db, revision, func() {
				f.server.Post(t, f.token, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":7}}`, "Mcp-Protocol-Version: "+revision)
			})
			body := await(t, reply)
			harness.Contains(t, body, `"isError":true`, "The call was cancelled.", "rolled back")
			harness.Lacks(t, body, "slow")
		}
		f.run(t, bump).OK(t)
	})
}

func TestCancelByAClientOfAnyRevisionOrOverStdioRollsBack(t *testing.T) {
	each(t, all, func(t *testing.T, db database) {
		f := serve(t, db, patient)
		for _, revision := range harness.Revisions() {
			for transport, c := range map[string]*harness.Client{
				"http":  f.server.ClientAt(t, f.token, revision),
				"stdio": harness.Connect(t, &mcp.CommandTransport{Command: f.Command(t, "stdio")}, revision),
			} {
				ctx, cancel := context.WithCancel(t.Context())
				go func() { _, _ = c.Try(ctx, "sql_run", harness.Args{"sql": db.bumpAndHang()}) }() // it ends with ctx's error
				stopped(t, f.site, db, transport+" "+revision, cancel)
				harness.Equal(t, c.SQL(t, "db", read).Value(t), "0")
			}
		}
	})
}

func TestDroppedRequestStopsTheStatementAndRollsBack(t *testing.T) {
	each(t, all, func(t *testing.T, db database) {
		f := serve(t, db, patient)
		body := callBody(1, db.bumpAndHang())
		conn := f.dial(t, len(body), body)
		stopped(t, f.site, db, "dropped", func() { must(t, conn.Close()) })
		f.run(t, bump).OK(t)
	})
}

func TestLockTimeoutEndsAWaitAndRollsBack(t *testing.T) {
	each(t, all, func(t *testing.T, db database) {
		const limits = "mcp.lockTimeout=1s jdbc.statementTimeout=30s" // below the servers' own limits
		s := install(t, db, limits)
		s.addPool(t, "readonly", db, limits+" mcp.writes=none")
		f, code := s.serve(t), db.pick("SQLITE_BUSY", "55P03", "1205")

		release, lap := db.lockRow(t), stopwatch(t)
		fails(t, f.run(t, "INSERT INTO t VALUES (2, 0); "+bump), code, "rolled back")
		lap("a locked row, under a limit of 1 s")
		release()
		harness.Equal(t, db.count(t, "t"), 1)

		release, lap = db.lockTable(t, "t"), stopwatch(t)
		fails(t, f.on("readonly").run(t, read), code)
		lap("a locked table")
		release()
		f.run(t, bump).OK(t)
		harness.Equal(t, f.on("readonly").run(t, read).Value(t), "1")
	})
}

func TestATimeoutStopsABatchOfChanges(t *testing.T) {
	each(t, pg, func(t *testing.T, db database) {
		f := serve(t, db, "jdbc.statementTimeout=1s")
		slowBump := bump + " AND (" + db.sleep() + ") IS NOT NULL;"
		fails(t, f.run(t, bump+";"+bump+";"+strings.Repeat(slowBump, 3000)), "jdbc.statementTimeout", "rolled back")
		db.awaitSlow(t, false)
		harness.Equal(t, db.n(t), 0)
	})
}
