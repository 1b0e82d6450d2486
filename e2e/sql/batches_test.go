package sql

import (
	"fmt"
	"strings"
	"testing"

	"sqlgate/e2e/harness"
)

// inserts returns a line for each id, from first to last.
func inserts(first, last int) string {
	var b strings.Builder
	for id := first; id <= last; id++ {
		fmt.Fprintf(&b, "INSERT INTO t VALUES (%d, 'new');\n", id)
	}
	return b.String()
}

func TestEachChangeOfAScriptHasItsOwnOutcome(t *testing.T) {
	each(t, all, "", "mcp.writes=all", func(t *testing.T, f fixture) {
		got := f.run(t, `SELECT 1 AS a; UPDATE t SET note = 'a' WHERE id < 4; DELETE FROM t WHERE id > 8; DELETE FROM t WHERE id = 0;
			SELECT count(*) AS n FROM t; INSERT INTO t VALUES (11, 'returning'); INSERT INTO t VALUES (12, NULL), (13, NULL)`)
		harness.Equal(t, got.Blocks, []string{"a\n1\n", "3 rows updated.", "2 rows deleted.", "0 rows deleted.", "n\n8\n", "1 row inserted.", "2 rows inserted."})
	})
}

func TestALongScriptNamesTheChangeThatFailed(t *testing.T) {
	each(t, all, "", "mcp.writes=all", func(t *testing.T, f fixture) {
		f.run(t, inserts(11, 1510)+"DELETE FROM missing;\n"+inserts(1511, 2500)).Failed(t, "tatement 1501", "missing", "nothing was committed")
		harness.Equal(t, f.count(t, "id > 0"), "10")

		f.run(t, inserts(11, 20)+"COMMIT;\n"+inserts(21, 30)+inserts(30, 40)).Failed(t, "tatement 22", "up to statement 10 was already committed")
		harness.Equal(t, f.count(t, "id > 0"), "20")
	})
}

func TestBatchedChangesKeepRowsPositionsAndIdentity(t *testing.T) {
	each(t, pg, "", "mcp.writes=all", func(t *testing.T, f fixture) {
		harness.Contains(t, f.run(t, inserts(11, 12)+"DELETE FROM t WHERE id = 12 Returning id").Blocks[2], "id\n12\n")
		f.run(t, inserts(21, 22)+"UPDATE t SET note = nome").Failed(t, "line 3, column 21")

		const sign = "UPDATE t SET note = current_setting('clientcontext.oauth_sub') WHERE id = "
		f.run(t, sign+"1; "+sign+"2; COMMIT; "+sign+"3; "+sign+"4; BEGIN; "+sign+"5; "+sign+"6; ROLLBACK").OK(t)
		harness.Equal(t, f.count(t, "note = 'ada'"), "4")
	})
}

// Each side has more to send than the sockets hold, so neither may wait for the other.
func TestALargeBatchRunsThoughTheServerTalksBack(t *testing.T) {
	each(t, pg, "", "mcp.writes=all", func(t *testing.T, f fixture) {
		f.db.Exec(t, "CREATE FUNCTION shout() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE NOTICE '%', repeat('x', 1000000); RETURN NEW; END $$",
			"CREATE TRIGGER shout BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION shout()")
		f.run(t, inserts(11, 60)+"DELETE FROM t WHERE note = '"+strings.Repeat("x", 4_100_000)+"'").OK(t)
		harness.Equal(t, f.count(t, "id > 0"), "60")
	})
}
