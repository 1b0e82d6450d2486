package mysql

import (
	"strings"
	"testing"

	"sqlgate/internal/engine"
	"sqlgate/internal/testdb"
)

func script(t *testing.T, name string, fields engine.Fields) string {
	t.Helper()
	text, err := Driver().Script(name, fields)
	must(t, err)
	return text
}

func TestSamples(t *testing.T) {
	onBoth(t, func(t *testing.T, db *testdb.DB) {
		c := connect(t, db)
		must(t, engine.Transact(t.Context(), c.conn, c.dialect, &c.txn, func(q engine.Query) error {
			return q(script(t, "samples.sql", engine.Fields{}), nil, func(row []engine.Value) {
				for i := 0; i < len(row); i += 2 {
					var r reply
					if r.Row(row[i : i+1]); r.String() != string(row[i+1].Data) {
						t.Errorf("got %s, want %s", &r, row[i+1].Data)
					}
				}
			})
		}))
	})
}

func TestAuditTable(t *testing.T) {
	onBoth(t, func(t *testing.T, db *testdb.DB) {
		fields := engine.Fields{Table: "`" + db.Name + "`.`dbtools$mcp_log`", Seconds: 60}
		c := connect(t, db)
		c.expect(script(t, "audit_find.sql", fields), fields.Table+",0,1")
		c.run(script(t, "audit_create.sql", fields))
		c.expect(script(t, "audit_find.sql", fields), fields.Table+",3,1")
		c.reconnect()
		must(t, c.conn.Append(t.Context(), fields.Table, []string{"mcp_client", "end_point_name"}, [][]string{{"old", "x"}, {"new", "x"}}))
		db.Exec(t, "UPDATE dbtools$mcp_log SET created_on = created_on - INTERVAL 1 HOUR WHERE id = 1")
		c.run(script(t, "audit_prune.sql", fields))
		c.expect("SELECT mcp_client, created_by FROM dbtools$mcp_log", "new,"+db.Name)
	})
}

func TestSetup(t *testing.T) {
	onBoth(t, func(t *testing.T, db *testdb.DB) {
		const password = "a@b%zz%41#/?: &$x"
		account := db.Name + "reader"
		fields := engine.Fields{Table: "`dbtools$mcp_log`", Account: "`" + account + "`"}
		setup := script(t, "setup.sql", fields)
		if out, err := ownClient(t, db.Admin(), setup); err == nil || !strings.Contains(out, "<password>") {
			t.Fatalf("the script ran with its placeholder: %s", out)
		}
		for range 2 {
			if out, err := ownClient(t, db.Admin(), strings.ReplaceAll(setup, "<password>", "'"+password+"'")); err != nil {
				t.Fatal(out)
			}
		}
		c := connect(t, db.As(account, password))
		must(t, c.conn.Append(t.Context(), fields.Table, []string{"mcp_client", "end_point_name", "principal"}, [][]string{{"c", "x", "p"}}))
		c.expect("SELECT COUNT(*) FROM t", "10")
		c.expect(script(t, "audit_find.sql", fields), "`"+db.Name+"`."+fields.Table+",3,1")
		c.expect(script(t, "powers.sql", fields), "")
		for _, sql := range []string{"DELETE FROM t", "DELETE FROM dbtools$mcp_log", "UPDATE dbtools$mcp_log SET model = ''", "SELECT * FROM mysql.user"} {
			c.refused(sql, "1142")
		}
		c.refused("INSERT INTO dbtools$mcp_log (mcp_client, end_point_name, created_by) VALUES ('', '', 'forged')", "1143")
		db.Exec(t, "DROP TABLE dbtools$mcp_log")
		c.expect(script(t, "audit_find.sql", fields), "`"+db.Name+"`."+fields.Table+",0,0")

		wrong, err := open(db.As(account, password+"!").Target())
		must(t, err)
		if _, err := wrong.Dialect(t.Context()); err == nil || !strings.Contains(err.Error(), "db.password") || strings.Contains(err.Error(), "zz%") {
			t.Errorf("a wrong password: %v", err)
		}
	})
}

func TestPowers(t *testing.T) {
	onBoth(t, func(t *testing.T, db *testdb.DB) {
		powers := script(t, "powers.sql", engine.Fields{})
		owner, admin := connect(t, db).run(powers), connect(t, db.Admin()).run(powers)
		if len(owner.rows) != 2 || !strings.Contains(owner.String(), "can change tables,write") {
			t.Errorf("the owner: %s", owner)
		}
		if len(admin.rows) != 9 {
			t.Errorf("the administrator: %s", admin)
		}
	})
}
