package mysql

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"sqlgate/internal/engine"
	"sqlgate/internal/testdb"
)

func TestReadOnlyModeHoldsAlone(t *testing.T) {
	onBoth(t, func(t *testing.T, db *testdb.DB) {
		db.Exec(t, "CREATE PROCEDURE p() DELETE FROM t")
		c := connect(t, db)
		c.txn.ReadOnly = true
		for _, sql := range []string{
			"DELETE FROM t", "DROP TABLE t", "/*!40000 DROP TABLE t */", "TRUNCATE t", "COMMIT; DELETE FROM t", "CALL p()",
			"START TRANSACTION READ WRITE; DELETE FROM t", "SET TRANSACTION READ WRITE; DROP TABLE t",
			"SET SESSION TRANSACTION READ WRITE; DROP TABLE t",
		} {
			c.refused(sql, codeReadOnly)
		}
		c.expect("SELECT COUNT(*) FROM t", "10")
		c.txn.ReadOnly = false
		c.expect("DELETE FROM t; SELECT COUNT(*) FROM t", "0")
	})
}

func TestStatementsAfterAnImplicitCommitAreTransactional(t *testing.T) {
	onBoth(t, func(t *testing.T, db *testdb.DB) {
		c := connect(t, db)
		for _, first := range []string{"CREATE TABLE u (id INT)", "SET autocommit = 1", "BEGIN; COMMIT"} {
			c.refused(first+"; DELETE FROM t; SELECT nope", "1054")
			c.expect("SELECT COUNT(*) FROM t", "10")
		}
		c.expect("DELETE FROM t; ROLLBACK; DELETE FROM t WHERE id = 1; COMMIT; SELECT COUNT(*), @clientcontext_oauth_principal FROM t", "9,ann")
		c.refused("START TRANSACTION READ ONLY; DELETE FROM t", codeReadOnly)
		c.refused("SET TRANSACTION READ ONLY; DELETE FROM t", codeReadOnly)
		c.expect("SET NAMES latin1; SELECT '😀', CHAR_LENGTH('é')", "?,1")
	})
}

func TestIdentity(t *testing.T) {
	onBoth(t, func(t *testing.T, db *testdb.DB) {
		db.Exec(t, "ALTER DATABASE COLLATE utf8mb4_unicode_520_ci", "CREATE TABLE owned AS SELECT 'ann' COLLATE utf8mb4_unicode_520_ci AS who")
		identity, err := files.ReadFile("sql/identity.sql")
		must(t, err)
		c := connect(t, db)
		c.args = map[string]engine.Arg{}
		c.txn.Identity = &engine.Identity{Principal: "ann", Subject: `😀'\`, Issuer: "i", Mode: "m", ECID: "e", Roles: "r", Scopes: "s"}
		c.expect(string(identity), `ann,😀'\,i,m,e,r,s`)
		c.expect("SELECT who FROM owned WHERE who = @clientcontext_oauth_principal", "ann")
		c.txn.Identity.Subject, c.txn.Identity.ECID = "", "007"
		c.expect(string(identity), `ann,,i,m,007,r,s`)
		c.txn.Identity = nil
		c.expect(string(identity), "NULL,NULL,NULL,NULL,NULL,NULL,NULL")
	})
}

func TestNothingReachesTheNextCall(t *testing.T) {
	onBoth(t, func(t *testing.T, db *testdb.DB) {
		db.Exec(t, "CREATE TABLE a (id SERIAL)",
			"CREATE TRIGGER leaves BEFORE INSERT ON a FOR EACH ROW SET @left = GET_LOCK(DATABASE(), 0)",
			"CREATE FUNCTION f() RETURNS INT BEGIN SET time_zone = '+05:00'; RETURN 1; END")
		c := connect(t, db)
		session := c.run("SELECT CONNECTION_ID()").String()
		c.run("INSERT INTO a VALUES ()")
		eventually(t, db, "SELECT IS_FREE_LOCK(DATABASE())", "1")
		c.expect("SELECT LAST_INSERT_ID(), COUNT(*), CONNECTION_ID() FROM a", "0,1,"+session)
		db.Exec(t, "INSERT INTO a VALUES ()")
		c.expect("SELECT COUNT(*), CONNECTION_ID() FROM a", "2,"+session)
		db.Exec(t, "SET lock_wait_timeout = 20", "ALTER TABLE a COMMENT 'no idle transaction holds it'")
		c.expect("SELECT @left IS NULL", "1")

		c.run("SELECT f()")
		if c.conn.Reusable() {
			t.Error("a connection is kept after a stored function")
		}
		c.run("SELECT 1")
		if err := c.conn.Begin(t.Context(), &engine.Txn{Identity: &engine.Identity{Principal: "bob"}}); !errors.Is(err, engine.ErrStale) {
			t.Errorf("Begin for another principal: %v", err)
		}
	})
}

// The server's defaults must not change what a call does, or be lifted by it.
func TestUnusualServer(t *testing.T) {
	for _, kind := range []testdb.Kind{testdb.MariaDB, testdb.MySQL} {
		t.Run(string(kind), func(t *testing.T) {
			db := testdb.NewServer(t, kind, "sql-mode=ANSI_QUOTES,NO_BACKSLASH_ESCAPES", "completion-type=RELEASE", "character-set-server=latin1").New(t)
			db.Admin().Exec(t, "SET GLOBAL sql_select_limit = 1")
			c := connect(t, db)
			c.expect(`CREATE TABLE "a;b" (id INT); INSERT INTO "a;b" VALUES (1), (2); COMMIT; SELECT id, 'é\' FROM "a;b"`, `1,é\;2,é\`)
			c.expect(script(t, "audit_find.sql", engine.Fields{}), "`"+db.Name+"`.`dbtools$mcp_log`,0,1")
			c.run(script(t, "powers.sql", engine.Fields{}))
			db.Admin().Exec(t, "SET GLOBAL sql_mode = ''", "SET GLOBAL TRANSACTION READ ONLY")
			c.reconnect()
			c.expect(`SELECT COUNT(*) FROM "a;b"`, "2")
			c.refused(`DELETE FROM "a;b"`, codeReadOnly)

			socket := db.Admin()
			socket.URL += "?socket=" + db.Value(t, "SELECT @@socket")
			connect(t, socket).expect("SELECT SUBSTRING_INDEX(USER(), '@', -1)", "localhost")
		})
	}
}

func TestEndedConnection(t *testing.T) {
	onBoth(t, func(t *testing.T, db *testdb.DB) {
		c := connect(t, db)
		id := c.run("SELECT CONNECTION_ID()").String()
		c.conn.(*conn).awaitTidy(nil)
		db.Exec(t, "KILL "+id)
		eventually(t, db, "SELECT COUNT(*) FROM information_schema.processlist WHERE id = "+id, "0")
		if _, err := c.once("DELETE FROM t"); !errors.Is(err, engine.ErrStale) || c.conn.Reusable() {
			t.Errorf("got %v", err)
		}
		_, err := c.try("DELETE FROM t; KILL CONNECTION_ID(); SELECT 1")
		if err == nil || errors.Is(err, engine.ErrStale) {
			t.Errorf("after a statement has run: got %v", err)
		}
		c.expect("SELECT COUNT(*) FROM t", "10")
	})
}

// relay stands between the engine and db. It asks pass about each thing that the
// engine sends; after false, it forwards that and lets nothing more come back.
func relay(t *testing.T, db *testdb.DB, pass func(sent []byte) bool) *testdb.DB {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial("tcp", db.Addr())
			if err != nil {
				return
			}
			var mute atomic.Bool
			go pump(near, far, func([]byte) bool { return !mute.Load() })
			go pump(far, near, func(p []byte) bool { mute.CompareAndSwap(false, !pass(p)); return true })
		}
	}()
	return db.Via(listener.Addr().String())
}

func pump(to io.WriteCloser, from io.Reader, forward func([]byte) bool) {
	defer to.Close()
	for buf := make([]byte, 4096); ; {
		n, err := from.Read(buf)
		if err != nil {
			return
		}
		if forward(buf[:n]) {
			_, _ = to.Write(buf[:n])
		}
	}
}

func TestCommitWithoutAnAnswer(t *testing.T) {
	onBoth(t, func(t *testing.T, db *testdb.DB) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		c := connect(t, relay(t, db, func(sent []byte) bool {
			committing := bytes.HasSuffix(sent, []byte("COMMIT"))
			if committing {
				time.AfterFunc(10*time.Millisecond, cancel)
			}
			return !committing
		}))
		c.ctx = ctx
		if _, err := c.once("DELETE FROM t; COMMIT"); !errors.Is(err, engine.ErrCommitUnknown) || c.conn.Reusable() {
			t.Errorf("got %v", err)
		}
	})
}

func TestStalledNetwork(t *testing.T) {
	db := testdb.New(t, testdb.MariaDB)
	var stalled atomic.Bool
	c := connect(t, relay(t, db, func([]byte) bool { return !stalled.Load() }))
	stalled.Store(true)
	var cancel func()
	c.ctx, cancel = context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := c.once("SELECT 1"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a call: got %v", err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := c.db.Connect(ctx, false); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("Connect: got %v", err)
	}
}

func TestRoundTrips(t *testing.T) {
	onBoth(t, func(t *testing.T, db *testdb.DB) {
		var sent atomic.Int64
		c := connect(t, overTLS(relay(t, db, func([]byte) bool { sent.Add(1); return true })))
		c.args = map[string]engine.Arg{"id": {Type: engine.ArgNumber, Value: "1"}}
		for range 3 {
			sent.Store(0)
			c.run("SELECT * FROM t WHERE id = :id")
			c.conn.(*conn).awaitTidy(nil)
		}
		if got := sent.Load(); got != 4 {
			t.Errorf("a custom tool's query took %d round trips, want 2 and 2 more after the reply", got)
		}
		for i := range 3 {
			sent.Store(0)
			must(t, c.conn.Append(t.Context(), "t", []string{"id"}, [][]string{{strings.Repeat("2", i+2)}}))
		}
		if got := sent.Load(); got != 1 {
			t.Errorf("Append took %d round trips", got)
		}
	})
}

func TestAppendIsAllOrNothing(t *testing.T) {
	onBoth(t, func(t *testing.T, db *testdb.DB) {
		db.Exec(t, "CREATE TABLE log (n INT, message LONGTEXT)")
		c := connect(t, db)
		rows := make([][]string, 2*insertRows+1)
		for i := range rows {
			rows[i] = []string{"1", "😀'"}
		}
		rows[7][1] = strings.Repeat("x", 2*insertBytes)
		must(t, c.conn.Append(t.Context(), "log", []string{"n", "message"}, rows))
		rows[len(rows)-1][0] = "no number"
		if _, ok := errors.AsType[*engine.Error](c.conn.Append(t.Context(), "log", []string{"n", "message"}, rows)); !ok {
			t.Error("a bad row was not refused")
		}
		must(t, c.conn.Append(t.Context(), "log", []string{"n", "message"}, rows[:1]))
		if got := db.Query(t, "SELECT COUNT(*), SUM(HEX(message) = 'F09F988027') FROM log")[0]; got[0] != "1002" || got[1] != "1001" {
			t.Errorf("got %q", got)
		}
	})
}

func BenchmarkCall(b *testing.B) {
	db := testdb.New(b, testdb.MariaDB)
	db.Exec(b, "CREATE TABLE t (id INT PRIMARY KEY, note TEXT, day DATE) SELECT seq AS id, MD5(seq) AS note, CURDATE() AS day FROM seq_1_to_1000")
	c := connect(b, db)
	for name, sql := range map[string]string{"one row": "SELECT * FROM t WHERE id = 7", "1000 rows": "SELECT * FROM t"} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				must(b, engine.Transact(b.Context(), c.conn, c.dialect, &engine.Txn{Identity: c.txn.Identity, ReadOnly: true}, func(q engine.Query) error {
					return q(sql, nil, func([]engine.Value) {})
				}))
			}
		})
	}
}
