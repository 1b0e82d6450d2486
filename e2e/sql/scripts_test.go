package sql

import (
	"testing"

	"sqlgate/e2e/harness"
)

// Migration tools put the pragma after their other statements.
func TestRebuildingATableKeepsItsChildren(t *testing.T) {
	each(t, lite, "", "mcp.writes=all", func(t *testing.T, f fixture) {
		f.db.Exec(t, "CREATE TABLE child (id int REFERENCES t ON DELETE CASCADE)", "INSERT INTO child VALUES (1), (2)")
		f.run(t, `ALTER TABLE child ADD COLUMN more text;
			PRAGMA foreign_keys=OFF;
			CREATE TABLE new_t (id int PRIMARY KEY, note text); INSERT INTO new_t SELECT * FROM t;
			DROP TABLE t; ALTER TABLE new_t RENAME TO t;
			PRAGMA foreign_keys=ON;
			DELETE FROM t WHERE id = 1`).OK(t)
		harness.Equal(t, f.db.Query(t, "SELECT id FROM child"), [][]string{{"2"}})

		f.run(t, "SELECT 1; PRAGMA foreign_keys=OFF").OK(t)
		harness.Equal(t, f.run(t, "PRAGMA foreign_keys").Value(t), "1")
	})
}

func TestADumpLoadsAsWritten(t *testing.T) {
	each(t, pg, "", "mcp.writes=all", func(t *testing.T, f fixture) {
		const dump = "--\n\n\\restrict 9aZ\r\n\nSET statement_timeout = 0;\nINSERT INTO t VALUES (11, NULL);\n\n\\unrestrict 9aZ\n"
		harness.Equal(t, f.run(t, dump).Blocks, []string{"Set succeeded.", "1 row inserted."})
		f.run(t, "\\restrict 9aZ \\\\ DELETE FROM t\nSELECT 1").Failed(t, "remove this line")
	})
}

func TestADropNamesWhatItTakesAlong(t *testing.T) {
	each(t, pg, "", "mcp.writes=all", func(t *testing.T, f fixture) {
		f.db.Exec(t, "CREATE VIEW one AS TABLE t", "CREATE VIEW two AS TABLE t")
		harness.Contains(t, f.run(t, "DROP TABLE t CASCADE", "mode", "dry_run").OK(t), "view one", "view two")
	})
}

func TestACutResultLeavesRoomForTheNext(t *testing.T) {
	each(t, lite, "", "mcp.maxBytes=2000", func(t *testing.T, f fixture) {
		got := f.run(t, "SELECT a.id FROM t a, t b, t c; SELECT count(*) AS n FROM t")
		harness.Contains(t, got.Blocks[0], "mcp.maxBytes")
		harness.Equal(t, got.Blocks[1], "n\n10\n")
	})
}
