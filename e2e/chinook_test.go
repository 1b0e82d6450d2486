package e2e

import (
	"slices"
	"strings"
	"testing"
	"time"

	h "sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

// Chinook's own scripts, by Luis Rocha, go through sql_run whole, each in one call.
func TestChinook(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, db *testdb.DB) {
		file := "Chinook_" + spelling{testdb.SQLite: "Sqlite", testdb.Postgres: "PostgreSql", testdb.MySQL: "MySql"}.on(db) + ".sql"
		script := testdb.Script(t, testdb.Shared(t, "data/chinook/"+file))
		g := h.Init(t)
		g.AddPool(t, "chinook", db, "mcp.scope=music", "mcp.writes=all", "mcp.audit.table=auto", "jdbc.statementTimeout=10m")
		g.AddPool(t, "ledger", testdb.New(t, testdb.SQLite), "mcp.scope=money")
		s := g.Serve(t)
		ada, bob := s.Client(t, g.Token(t, "ada", "--scope", "music")), s.Client(t, g.Token(t, "bob", "--scope", "money"))

		var ecids []string
		call := func(tool string, args h.Args) h.Result {
			args["database"] = "chinook"
			result := ada.Call(t, tool, args)
			ecids = append(ecids, result.ECID)
			return result
		}
		value := func(sql string) string { return call("sql_run", h.Args{"sql": sql}).Value(t) }

		start := time.Now()
		reply := call("sql_run", h.Args{"sql": script}).OK(t)
		t.Logf("%s: %d bytes loaded in %v, with a reply of %d bytes", file, len(script), time.Since(start).Round(time.Millisecond), len(reply))

		tables := strings.Count(call("schema_information", h.Args{}).OK(t), ",TABLE,")
		tracks := value("SELECT count(*) FROM " + chinookName(db, "Track"))
		total := value(spelling{
			testdb.SQLite:   "SELECT printf('%.2f', sum(Total)) FROM Invoice", // its amounts are floats
			testdb.Postgres: "SELECT sum(total) FROM invoice",
			testdb.MySQL:    "SELECT sum(Total) FROM Invoice",
		}.on(db))
		t.Logf("%d tables, %s tracks, invoices summing to %s", tables, tracks, total)
		h.Equal(t, tables, 11)
		h.Equal(t, []string{tracks, total}, []string{"3503", "2328.60"})

		// Every row is as the engine's own client would have left it.
		twin := testdb.New(t, db.Kind)
		twin.LoadScript(t, script)
		for _, table := range []string{"Album", "Artist", "Customer", "Employee", "Genre", "Invoice", "InvoiceLine", "MediaType", "Playlist", "PlaylistTrack", "Track"} {
			all := "SELECT * FROM " + chinookName(db, table) + " ORDER BY 1, 2"
			if !slices.EqualFunc(db.Query(t, all), twin.Query(t, all), slices.Equal) {
				t.Errorf("%s differs from a load by the engine's own client", table)
			}
		}

		var journalled []string
		for _, c := range g.Journal(t) {
			h.Equal(t, []string{c.Principal, c.Database, string(c.Outcome)}, []string{"ada", "chinook", "ok"})
			journalled = append(journalled, c.ECID)
		}
		audited := slices.Concat(db.Query(t, "SELECT request_ecid FROM dbtools$mcp_log ORDER BY id")...)
		t.Logf("%d calls, %d in the journal, %d in the audit table", len(ecids), len(journalled), len(audited))
		h.Equal(t, journalled, ecids)
		h.Equal(t, audited, ecids)

		h.Equal(t, databaseNames(t, ada, nil), []string{"chinook"})
		h.Equal(t, databaseNames(t, bob, nil), []string{"ledger"})
		denied := bob.SQL(t, "chinook", "SELECT 1")
		denied.Failed(t)
		journal := g.Journal(t)
		last := journal[len(journal)-1]
		h.Equal(t, []string{last.ECID, last.Principal, string(last.Outcome)}, []string{denied.ECID, "bob", "denied"})
	}, testdb.SQLite, testdb.Postgres, testdb.MariaDB, testdb.MySQL)
}

// chinookName spells a table's name as db's script does.
func chinookName(db *testdb.DB, table string) string {
	if db.Kind != testdb.Postgres {
		return table
	}
	return strings.NewReplacer("eLine", "e_line", "aType", "a_type", "tTrack", "t_track").Replace(table)
}
