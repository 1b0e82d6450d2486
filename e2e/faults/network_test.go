package faults

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

func TestDatabaseRestartNeedsNoRestartOfOurs(t *testing.T) {
	t.Parallel()
	for _, kind := range servers {
		t.Run(string(kind), func(t *testing.T) {
			server := testdb.NewServer(t, kind)
			db := seed(t, server.New(t))
			f := serve(t, db, patient+"mcp.audit.table=auto")
			db.awaitAuditRow(t, f.run(t, bump))
			for _, stop := range []func(){server.Stop, server.Kill} {
				result := f.start(t, db.bumpAndHang()) // MySQL's SLEEP would succeed when the shutdown interrupts it
				db.awaitSlow(t, true)
				stop()
				fails(t, await(t, result), "rolled back")
				fails(t, f.run(t, bump), "cannot connect", "Nothing ran.")
				server.Start(t)
				db.awaitAuditRow(t, f.run(t, bump))
			}
			harness.Equal(t, db.n(t), 3)
		})
	}
}

// countSent counts how often sqlgate sends text through p.
func countSent(t *testing.T, p *proxy, text string) *atomic.Int64 {
	t.Helper()
	sent := new(atomic.Int64)
	p.filter(t, "upstream", func(data string) bool {
		sent.Add(int64(strings.Count(data, text)))
		return true
	})
	return sent
}

func TestCutConnectionFailsTheCallAndSendsNothingAgain(t *testing.T) {
	each(t, servers, func(t *testing.T, db database) {
		p := newProxy(t, db)
		sent := countSent(t, p, "AS slow")
		f := serve(t, p.db, patient)
		f.run(t, bump).OK(t) // only a kept connection is ever replaced
		result := f.start(t, db.sleep())
		db.awaitSlow(t, true)
		p.cut(t)
		fails(t, await(t, result), "connection to the database was lost")
		harness.Equal(t, sent.Load(), 1)
		f.run(t, bump).OK(t)
		harness.Equal(t, db.n(t), 2)
	})
}

func TestCutDuringCommitSaysTheOutcomeIsUnknown(t *testing.T) {
	each(t, servers, func(t *testing.T, db database) {
		var (
			armed, arrives, silent atomic.Bool
			sent                   atomic.Int64
		)
		p := newProxy(t, db)
		p.filter(t, "downstream", func(string) bool { return !silent.Load() })
		p.filter(t, "upstream", func(data string) bool {
			sent.Add(int64(strings.Count(data, bump)))
			if strings.Contains(data, "COMMIT") && armed.Swap(false) {
				silent.Store(true)
				return arrives.Load()
			}
			return true
		})
		f := serve(t, p.db, patient)
		for _, c := range []struct {
			sql     string
			commits int
		}{{bump, 1}, {bump, 0}, {bump + "; COMMIT; " + bump, 1}} {
			f.run(t, bump).OK(t)
			want := db.n(t) + c.commits
			sent.Store(0)
			arrives.Store(c.commits == 1)
			armed.Store(true)
			result := f.start(t, c.sql)
			harness.Eventually(t, "the COMMIT", func() bool { return silent.Load() && db.n(t) == want })
			p.cut(t)
			silent.Store(false)
			r := await(t, result)
			fails(t, r, "whether the call committed is unknown")
			harness.Lacks(t, r.Text(), "rolled back")
			harness.Equal(t, []int{int(sent.Load()), db.n(t)}, []int{1, want})
		}
	})
}

func TestStalledConnectionTimesOutAndRecovers(t *testing.T) {
	each(t, servers, func(t *testing.T, db database) {
		p := newProxy(t, db)
		f := serve(t, p.db, "jdbc.MaxLimit=1 jdbc.statementTimeout=1s mcp.audit.table=auto")
		f.works(t)
		resume := p.stall(t)
		for _, connection := range []string{"kept", "new"} {
			lap := stopwatch(t)
			fails(t, f.run(t, bump))
			lap("reply on a " + connection + " connection, under a limit of 1 s")
		}
		resume()
		var r harness.Result
		harness.Eventually(t, "a call to succeed", func() bool {
			r = f.run(t, read)
			return !r.IsError
		})
		db.awaitAuditRow(t, r)
		harness.Equal(t, db.n(t), 0)
	})
}

func TestSickDatabaseDoesNotHoldUpAnother(t *testing.T) {
	each(t, servers, func(t *testing.T, db database) {
		const flood, settings = 30, patient + "jdbc.MaxLimit=1 mcp.audit.table=auto"
		p := newProxy(t, db)
		s := install(t, db, settings)
		s.addPool(t, "sick", p.db, settings)
		s.addPool(t, "neverreached", p.db, settings)
		f := s.serve(t)
		db.awaitAuditRow(t, f.on("sick").run(t, bump))
		median := func() time.Duration {
			took := make([]time.Duration, harness.Scale(11, 501))
			for i := range took {
				start := time.Now()
				f.run(t, bump).OK(t)
				took[i] = time.Since(start)
			}
			slices.Sort(took)
			return took[len(took)/2]
		}
		before := median()
		p.stall(t)
		unreached := f.on("neverreached").start(t, times(flood, bump)...)
		stalled := f.on("sick").start(t, times(flood, bump)...)
		f.on("sick").awaitQueue(t, 1, flood-1)
		t.Logf("median call: %v, and %v beside %d stalled calls", before, median(), 2*flood)
		if len(stalled) > 0 || len(unreached) == flood { // the server gives up on a handshake now and then
			t.Error("the sick pools' calls were not waiting meanwhile")
		}
	})
}

func TestReadOnlyStandbyServesReadsAndSaysOnceThatItHasNoAuditTable(t *testing.T) {
	t.Parallel()
	for _, kind := range servers {
		t.Run(string(kind), func(t *testing.T) {
			server := testdb.NewServer(t, kind)
			db := seed(t, server.New(t))
			if kind == testdb.Postgres {
				db = db.via(server.Standby(t).Addr())
			} else {
				db.Admin().Exec(t, "SET GLOBAL read_only = 1")
			}
			s := install(t, db, "mcp.audit.table=auto mcp.maxRows=1")
			s.addPool(t, "readonly", db, "mcp.writes=none")
			s.addPool(t, "required", db, "mcp.audit.table=required")
			s.addTool(t, "lookup", "SELECT n FROM t WHERE id = :id")
			f := s.serve(t)
			for _, f := range []fixture{f, f.on("readonly")} {
				const session = "SELECT pg_backend_pid()"
				harness.Equal(t, f.run(t, read).Value(t), "0")
				harness.Equal(t, f.callTool(t, "lookup").Value(t), "0")
				harness.Contains(t, f.client.Call(t, "schema_information", harness.Args{"database": f.pool}).OK(t), "TABLE,t")
				if kind == testdb.Postgres { // the reset works there too
					harness.Equal(t, f.run(t, session).Value(t), f.run(t, session).Value(t))
				}
			}
			harness.Contains(t, f.run(t, read+" UNION ALL "+read+" UNION ALL "+read).OK(t), "truncated:")
			fails(t, f.run(t, bump), "read-only", "rolled back")
			f.server.WaitLog(t, "the audit table cannot be written")
			harness.Equal(t, strings.Count(f.server.Log(t), "the audit table cannot be written"), 1)
			fails(t, f.on("required").run(t, read), "mcp.audit.table=required", "Nothing ran.")
		})
	}
}

func TestChangesOfAScriptShareRoundTrips(t *testing.T) {
	each(t, pg, func(t *testing.T, db database) {
		p := newProxy(t, db)
		syncs := countSent(t, p, "S\x00\x00\x00\x04")
		f := serve(t, p.db, patient)
		f.run(t, strings.Repeat(bump+";", 1500)).OK(t)
		harness.Equal(t, db.n(t), 1500)
		if n := syncs.Load(); n == 0 || n > 20 {
			t.Errorf("1,500 changes took %d round trips", n)
		}
	})
}

func TestCutDuringABatchNamesTheRunningChange(t *testing.T) {
	each(t, pg, func(t *testing.T, db database) {
		p := newProxy(t, db)
		answered := new(atomic.Int64)
		p.filter(t, "downstream", func(data string) bool {
			answered.Add(int64(strings.Count(data, "UPDATE 1")))
			return true
		})
		f := serve(t, p.db, patient)
		result := f.start(t, strings.Repeat(bump+";", 20)+bump+" AND ("+db.sleep()+") IS NOT NULL;"+bump)
		db.awaitSlow(t, true)
		harness.Eventually(t, "the answers so far", func() bool { return answered.Load() == 20 })
		f.run(t, read).OK(t) // by now the proxy has passed them on
		p.cut(t)
		fails(t, await(t, result), "Statement 21 of 22", "rolled back")
		harness.Equal(t, db.n(t), 0)
	})
}
