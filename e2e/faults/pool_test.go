package faults

import (
	"fmt"
	"os"
	"testing"

	"sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

func TestKeptConnectionSeesChangesFromOutside(t *testing.T) {
	each(t, all, func(t *testing.T, db database) {
		s := install(t, db, "jdbc.MaxLimit=1")
		s.addPool(t, "readonly", db, "jdbc.MaxLimit=1 mcp.writes=none")
		f := s.serve(t)
		for want := range 3 {
			for _, pool := range []string{"db", "readonly"} {
				harness.Equal(t, number(t, f.on(pool).run(t, "SELECT count(*) FROM t").Value(t)), want+1)
			}
			db.Exec(t, "INSERT INTO t SELECT max(id) + 1, 0 FROM t")
		}
	})
}

func TestTwoSQLitePoolsAnswerFromTheirOwnFiles(t *testing.T) {
	each(t, lite, func(t *testing.T, db database) {
		other := seed(t, testdb.New(t, testdb.SQLite))
		s := install(t, db, "")
		s.addPool(t, "other", other, "")
		f := s.serve(t)
		f.on("other").run(t, bump).OK(t)
		harness.Equal(t, []string{f.run(t, read).Value(t), f.on("other").run(t, read).Value(t)}, []string{"0", "1"})
		harness.Equal(t, []int{db.n(t), other.n(t)}, []int{0, 1})
	})
}

func TestCallWorksAfterTheDatabaseEndsIdleConnections(t *testing.T) {
	each(t, servers, func(t *testing.T, db database) {
		f := serve(t, db, "mcp.audit.table=required")
		f.run(t, bump).OK(t)
		db.awaitSessions(t, 2)
		for _, id := range db.sessions(t) {
			db.Admin().Exec(t, db.pick("", "SELECT pg_terminate_backend("+id[0]+")", "KILL "+id[0]))
		}
		db.awaitSessions(t, 0)
		f.run(t, bump).OK(t)
		harness.Equal(t, []int{db.n(t), db.count(t, auditTable)}, []int{2, 2})
	})
}

func TestIdleConnectionsAreClosedTheAuditOneToo(t *testing.T) {
	each(t, servers, func(t *testing.T, db database) {
		f := serve(t, db, "jdbc.InactivityTimeout=200ms mcp.audit.table=required")
		for range 2 {
			f.run(t, bump).OK(t)
			db.awaitSessions(t, 0)
		}
		harness.Equal(t, db.count(t, auditTable), 2)
	})
}

func TestMaxLimitBoundsConnectionsFromTheFirstCall(t *testing.T) {
	each(t, servers, func(t *testing.T, db database) {
		const limit, calls = 3, 30
		p := newProxy(t, db)
		f := serve(t, p.db, patient+"jdbc.MaxLimit=3 mcp.audit.table=required")
		release := db.lockRow(t)
		results := f.start(t, times(calls, bump)...)
		f.awaitQueue(t, limit, calls-limit)
		db.awaitSessions(t, limit+1)
		release()
		for range calls {
			await(t, results).OK(t)
		}
		harness.Equal(t, db.n(t), calls)
		// On MySQL two more come and go first: one reads sql_mode, and one creates the audit table.
		if opened := p.accepted.Load(); opened > limit+1+2 {
			t.Errorf("%d connections were opened", opened)
		}
	})
}

func TestUsersWhoTakeTurnsKeepTheirMySQLConnections(t *testing.T) {
	each(t, my, func(t *testing.T, db database) {
		f := serve(t, db, "jdbc.MaxLimit=2 mcp.audit.table=off")
		session := func(user string) string { return f.as(t, user).run(t, "SELECT CONNECTION_ID()").Value(t) }
		ann, bob := session("ann"), session("bob")
		harness.Equal(t, []string{session("bob"), session("ann")}, []string{bob, ann})

		// In a full pool, a third user's takes the place of the longest idle.
		if cy := session("cy"); cy == ann || cy == bob {
			t.Errorf("session %s served two users", cy)
		}
		harness.Equal(t, session("ann"), ann)
		db.awaitSessions(t, 2)
	})
}

func TestIdleConnectionsMakeWayWhenTheServerAllowsNoMore(t *testing.T) {
	each(t, my, func(t *testing.T, db database) {
		host := db.Admin().Value(t, "SELECT host FROM mysql.user WHERE user = '"+db.Name+"'")
		db.Admin().Exec(t, "ALTER USER '"+db.Name+"'@'"+host+"' WITH MAX_USER_CONNECTIONS 8")
		f := serve(t, db, "jdbc.MaxLimit=10")
		for user := range 20 {
			harness.Equal(t, f.as(t, fmt.Sprint("user", user)).run(t, read).Value(t), "0")
		}
	})
}

func TestOneUsersFloodDoesNotStarveAnother(t *testing.T) {
	each(t, all, func(t *testing.T, db database) {
		const flood = 30
		f := serve(t, db, patient+"jdbc.MaxLimit=1")
		release := db.lockRow(t)
		results := f.start(t, times(flood, bump)...)
		f.awaitQueue(t, 1, flood-1)
		bob := f.as(t, "bob").start(t, read)
		f.awaitQueue(t, 1, flood)
		release()
		harness.Equal(t, await(t, bob).Value(t), "2") // after the running call and one more
		for range flood {
			await(t, results).OK(t)
		}
	})
}

func TestMaxCallsPerUserLeavesConnectionsForOthers(t *testing.T) {
	each(t, all, func(t *testing.T, db database) {
		f := serve(t, db, patient+"jdbc.MaxLimit=3 mcp.maxCallsPerUser=2")
		release := db.lockRow(t)
		results := f.start(t, times(5, bump)...)
		f.awaitQueue(t, 2, 3)
		harness.Equal(t, f.as(t, "bob").run(t, read).Value(t), "0")
		release()
		for range 5 {
			await(t, results).OK(t)
		}
	})
}

func TestFullQueueAnswersBusyAtOnce(t *testing.T) {
	each(t, pg, func(t *testing.T, db database) {
		const queue = 100
		f := serve(t, db, patient+"jdbc.MaxLimit=1")
		release := db.lockRow(t)
		results := f.start(t, times(1+queue, bump)...)
		f.awaitQueue(t, 1, queue)
		lap := stopwatch(t)
		fails(t, f.run(t, bump), "busy", "too many calls are waiting", "Nothing ran.")
		lap("busy")
		bob := f.as(t, "bob").start(t, read) // one user cannot fill the queue for all
		f.awaitQueue(t, 1, queue+1)
		release()
		await(t, bob).OK(t)
		for range 1 + queue {
			await(t, results).OK(t)
		}
		harness.Equal(t, db.n(t), 1+queue)
		harness.Equal(t, f.outcomes(t), map[string]int{"ok": queue + 2, "busy": 1})
	})
}

func TestLongWaitForAConnectionAnswersBusy(t *testing.T) {
	each(t, lite, func(t *testing.T, db database) {
		f := serve(t, db, patient+"jdbc.MaxLimit=1 jdbc.ConnectionWaitTimeout=100ms")
		release := db.lockRow(t)
		first := f.start(t, bump)
		f.awaitQueue(t, 1, 0)
		fails(t, f.run(t, bump), "busy", "no connection came free", "Nothing ran.")
		release()
		await(t, first).OK(t)
		harness.Equal(t, db.n(t), 1)
	})
}

func TestShutdownFinishesAndRecordsCallsInFlight(t *testing.T) {
	each(t, all, func(t *testing.T, db database) {
		f := serve(t, db, patient+"jdbc.MaxLimit=2 mcp.audit.table=auto")
		f.run(t, read).OK(t)
		release := db.lockRow(t)
		results := f.start(t, times(3, bump)...)
		f.awaitQueue(t, 2, 1)
		status := make(chan int, 1)
		go func() { status <- f.server.Stop() }()
		harness.Eventually(t, "the port to close", f.portClosed)
		release()
		for range 3 {
			await(t, results).OK(t)
		}
		harness.Equal(t, await(t, status), 0)
		harness.Equal(t, f.outcomes(t), map[string]int{"ok": 4})
		harness.Equal(t, []int{db.n(t), db.count(t, auditTable)}, []int{3, 4})
	})
}

func TestCustomToolSurvivesAlterTable(t *testing.T) {
	each(t, all, func(t *testing.T, db database) {
		s := install(t, db, "jdbc.MaxLimit=1")
		s.addPool(t, "readonly", db, "jdbc.MaxLimit=1 mcp.writes=none")
		s.addTool(t, "lookup", "SELECT * FROM t WHERE id = :id")
		f := s.serve(t)
		for _, step := range []struct{ change, want string }{
			{read, "id,n\n1,0\n"},
			{"ALTER TABLE t ADD note varchar(9) DEFAULT 'new'", "id,n,note\n1,0,new\n"},
			{"ALTER TABLE t DROP COLUMN n", "id,note\n1,new\n"},
			{"ALTER TABLE t RENAME COLUMN note TO remark", "id,remark\n1,new\n"},
			{"DROP TABLE t; CREATE TABLE t (id int, remark decimal(2,1)); INSERT INTO t VALUES (1, 2.5)", "id,remark\n1,2.5\n"},
		} {
			db.Exec(t, step.change)
			for _, pool := range []string{"db", "db", "readonly", "readonly"} {
				harness.Equal(t, f.on(pool).callTool(t, "lookup").OK(t), step.want)
			}
		}
	})
}

func TestDatabaseDownAtStartRecoversUnaided(t *testing.T) {
	each(t, all, func(t *testing.T, db database) {
		down, bringUp := db, func() error { return os.Rename(db.Path()+".away", db.Path()) }
		if db.Kind == testdb.SQLite {
			must(t, os.Rename(db.Path(), db.Path()+".away"))
		} else {
			p := newProxy(t, db)
			p.Stop()
			down, bringUp = p.db, p.Start
		}
		s := install(t, down, "mcp.audit.table=auto")
		s.addPool(t, "other", seed(t, testdb.New(t, testdb.SQLite)), "")
		f := s.serve(t)
		fails(t, f.run(t, bump), "cannot connect")
		f.on("other").run(t, bump).OK(t)
		harness.Equal(t, f.server.Get(t, "/readyz").Status, 200)
		must(t, bringUp())
		db.awaitAuditRow(t, f.run(t, bump))
		harness.Equal(t, db.n(t), 1)
	})
}
