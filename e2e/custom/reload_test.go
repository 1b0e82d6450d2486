package custom

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

func TestToolsComeChangeAndGo(t *testing.T) {
	g := harness.Init(t)
	g.AddPool(t, "db", named(t, "db"))
	s := g.Serve(t)
	c := s.Client(t, g.Token(t, "ada"))
	await := func(want ...string) {
		t.Helper()
		harness.Eventually(t, fmt.Sprint("the tools ", want), func() bool { return slices.Equal(offered(t, c), want) })
	}
	path := filepath.Join(g.Dir, "global/mcp_tools/a.json")

	define(t, g, "a", "SELECT 1", nil)
	await("a")
	must(t, os.WriteFile(path, []byte(definition(t, "a", "SELECT 2", nil)), 0o600)) // in place, and of the same size
	harness.Eventually(t, "the new source", func() bool { return call(t, c, "a", nil).Value(t) == "2" })
	define(t, g, "a", "SELECT 2", object{"access": object{"scope": "more"}})
	await()
	unknown(t, c, "a", nil)
	define(t, g, "a", "SELECT 3", nil)
	await("a")
	g.WriteFile(t, "global/mcp_tools/a.json", `{"id": `)
	await()
	s.WaitLog(t, "a.json")
	define(t, g, "a", "SELECT 4", nil)
	await("a")
	must(t, os.Remove(path))
	await()
}

func TestKubernetesSwapsItsLinks(t *testing.T) {
	g := harness.Init(t)
	g.AddPool(t, "db", named(t, "db"))
	tools := filepath.Join(g.Dir, "global/mcp_tools")
	publish := func(version string) {
		g.WriteFile(t, "global/mcp_tools/..v"+version+"/a.json", definition(t, "a", "SELECT "+version, nil))
		must(t, os.Symlink("..v"+version, filepath.Join(tools, "..data_tmp")))
		must(t, os.Rename(filepath.Join(tools, "..data_tmp"), filepath.Join(tools, "..data")))
	}
	publish("1")
	must(t, os.Symlink("..data/a.json", filepath.Join(tools, "a.json")))
	c := g.Serve(t).Client(t, g.Token(t, "ada"))
	harness.Equal(t, call(t, c, "a", nil).Value(t), "1")
	publish("2")
	harness.Eventually(t, "the new version", func() bool { return call(t, c, "a", nil).Value(t) == "2" })
}

func TestACallInFlightFinishesOnTheOldPool(t *testing.T) {
	g, db := harness.Init(t), testdb.New(t, testdb.Postgres)
	g.AddPool(t, "db", db, "mcp.lockTimeout=none")
	s := g.Serve(t)
	c := s.Client(t, g.Token(t, "ada"))
	holder := db.Session(t)
	_, err := holder.ExecContext(t.Context(), "SELECT pg_advisory_lock(1)")
	must(t, err)
	answer := make(chan string)
	go func() {
		r, err := c.Try(t.Context(), "sql_run", harness.Args{"sql": "SELECT 'done' AS v FROM pg_advisory_xact_lock(1)"})
		answer <- fmt.Sprint(r.Text(), err)
	}()
	sessions := func(where string) string {
		return db.Value(t, "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND "+where)
	}
	harness.Eventually(t, "the call to wait", func() bool { return sessions("wait_event = 'advisory'") == "1" })

	g.WriteFile(t, "databases/db/pool.xml", strings.Replace(read(t, g, "databases/db/pool.xml"), harness.GlobalScope, "others", 1))
	harness.Eventually(t, "the grant to go", func() bool { return c.SQL(t, "db", "SELECT 1").IsError })
	_, err = holder.ExecContext(t.Context(), "SELECT pg_advisory_unlock(1)")
	must(t, err)
	harness.Equal(t, <-answer, "v\ndone\n<nil>")
	harness.Eventually(t, "the old pool to close", func() bool { return sessions("application_name = 'sqlgate'") == "0" })
}

func TestSecretsAndBrokenFiles(t *testing.T) {
	g, db := harness.Init(t), testdb.New(t, testdb.Postgres)
	g.AddPool(t, "db", db)
	db.Admin().Exec(t, "ALTER ROLE "+db.Name+" PASSWORD 'changed'")
	s := g.Serve(t)
	c := s.Client(t, g.Token(t, "ada"))
	c.SQL(t, "db", "SELECT 1").Failed(t, "cannot connect")
	harness.Equal(t, g.Try(t, "changed\n", "config", "--db-pool", "db", "secret", "--password-stdin", "db.password").Code, 0)
	harness.Eventually(t, "the new password", func() bool { return !c.SQL(t, "db", "SELECT 1").IsError })

	for _, path := range []string{"databases/db/pool.xml", "global/settings.xml"} {
		g.WriteFile(t, path, read(t, g, path)[:200])
		s.WaitLog(t, path)
		c.SQL(t, "db", "SELECT 1").OK(t)
	}
}

// Each reload replaces the pool and the tool, and is seen before the next is made.
func TestAHundredReloadsUnderLoadFailNoCall(t *testing.T) {
	g, db := harness.Init(t), testdb.New(t, testdb.Postgres)
	db.Exec(t, "CREATE TABLE t (n int)")
	g.AddPool(t, "db", db, "mcp.writes=tools", "mcp.audit.table=required", "db.description=VERSION", "jdbc.MaxLimit=3")
	pool := read(t, g, "databases/db/pool.xml")
	publish := func(version int) {
		g.WriteFile(t, "databases/db/pool.xml", strings.Replace(pool, "VERSION", fmt.Sprint(version), 1))
		define(t, g, "add", fmt.Sprintf("INSERT INTO t VALUES (%d)", version), nil)
	}
	publish(0)
	c := g.Serve(t).Client(t, g.Token(t, "ada"))

	var calls atomic.Int64
	var load sync.WaitGroup
	busy, stop := context.WithCancel(t.Context())
	defer load.Wait()
	defer stop()
	for range 4 {
		load.Go(func() {
			for ; busy.Err() == nil; calls.Add(1) {
				if r, err := c.Try(t.Context(), "add", nil); err != nil || r.IsError {
					t.Errorf("a call failed: %v %s", err, r.Text())
					return
				}
			}
		})
	}
	reloads := harness.Scale(10, 100)
	for version := 1; version <= reloads; version++ {
		publish(version)
		harness.Eventually(t, "the reload", func() bool {
			return c.Call(t, "database_list", harness.Args{"show_details": true}).Rows(t)[0][1] == fmt.Sprint(version) &&
				db.Value(t, "SELECT coalesce(max(n), 0) FROM t") == fmt.Sprint(version)
		})
	}
	stop()
	load.Wait()
	t.Logf("%d reloads, %d calls", reloads, calls.Load())
	harness.Equal(t, db.Value(t, "SELECT count(*) FROM t"), fmt.Sprint(calls.Load()))
	harness.Equal(t, db.Value(t, "SELECT count(*) FROM dbtools$mcp_log"), fmt.Sprint(calls.Load()))
}

func read(t *testing.T, g *harness.Gate, path string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(g.Dir, path))
	must(t, err)
	return string(text)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
