package schema

import (
	"bytes"
	"testing"

	"sqlgate/internal/sqltext"
	"sqlgate/internal/testdb"
)

func TestSQLiteDetail(t *testing.T) {
	db := testdb.New(t, testdb.SQLite)
	db.Exec(t, `
		CREATE TABLE p (y INT, x INT, PRIMARY KEY (x, y)) WITHOUT ROWID;
		CREATE TABLE c ( -- Children, it's said
			id INTEGER PRIMARY KEY AUTOINCREMENT, -- The key
			-- Two lines
			-- above.
			m INT,
			n NUMERIC(5,2) NOT NULL CHECK (n > 0 AND n <> ')') /* Inside */,
			"a,--b" TEXT DEFAULT '--' UNIQUE,
			twice AS (n *
				2),
			boss REFERENCES C,
			FOREIGN KEY (n, m) REFERENCES p ON DELETE CASCADE,
			CONSTRAINT sane CHECK (m < n)
		);
		CREATE INDEX plain ON c (m DESC, n);
		CREATE INDEX somewhere ON c (n);
		CREATE UNIQUE INDEX partial ON c (m) WHERE m > 1;
		CREATE INDEX computed ON c (lower("a,--b"));
		CREATE VIEW v AS -- A view
			SELECT x -- the first
			FROM p;
		CREATE TABLE gone (a);
		CREATE VIEW broken AS SELECT a FROM gone;
		DROP TABLE gone;
		CREATE TABLE "new
TABLE line" (a REFERENCES nowhere (id));
		CREATE TABLE "DBTOOLS$MCP_LOG" (id);
		INSERT INTO p VALUES (1, 1), (2, 2);
		ANALYZE;
		PRAGMA writable_schema = ON;
		INSERT INTO sqlite_schema VALUES ('table', 'alien', 'alien', 0, 'CREATE VIRTUAL TABLE alien USING absent(a, b)')`)
	equal(t, connect(t, db).detail(t, ""),
		`TABLE c (id INTEGER AUTOINCREMENT PRIMARY KEY COMMENT 'The key', m INT COMMENT 'Two lines above.', `+
			`n NUMERIC(5,2) NOT NULL COMMENT 'Inside', "a,--b" TEXT DEFAULT '--' UNIQUE, twice GENERATED ALWAYS AS (n * 2), boss REFERENCES c(id), `+
			`UNIQUE (m) WHERE m > 1, INDEX (lower("a,--b")), INDEX (m DESC, n), INDEX (n), `+
			`FOREIGN KEY (n, m) REFERENCES p(x, y) ON DELETE CASCADE, CHECK (m < n), CHECK (n > 0 AND n <> ')')) COMMENT 'Children, it''s said'`,
		`TABLE "new\nTABLE line" (a REFERENCES nowhere(id))`,
		`TABLE p (y INT, x INT, PRIMARY KEY (x, y)) WITHOUT ROWID ROWS ~2`,
		`VIRTUAL TABLE alien USING absent(a, b) INVALID`,
		`VIEW broken INVALID AS SELECT a FROM gone`,
		`VIEW v (x INT) COMMENT 'A view' AS SELECT x /* the first */ FROM p`)
}

func FuzzStoredDDL(f *testing.F) {
	f.Add("CREATE TABLE t ( -- c\n a INT CHECK (a > 0) /* d */, b AS (a\n+1), CHECK (b)) STRICT")
	f.Add("CREATE UNIQUE INDEX i ON t (lower(a)) WHERE a")
	f.Add("CREATE VIEW v AS -- c\nSELECT q'[it's\n]'")
	f.Fuzz(func(t *testing.T, ddl string) {
		c := &catalog{dialect: sqltext.SQLite}
		o := &object{kind: "TABLE", sqlName: "t", columns: []column{{name: "a"}, {name: "b"}}}
		o.readDDL(ddl)
		if line := c.render(nil, o, style{}); bytes.ContainsAny(line, "\r\n") {
			t.Errorf("more than one line: %q", line)
		}
	})
}
