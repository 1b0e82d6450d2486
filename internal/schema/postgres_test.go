package schema

import (
	"strings"
	"testing"

	"sqlgate/internal/testdb"
)

func TestPostgresDetail(t *testing.T) {
	db := testdb.New(t, testdb.Postgres)
	db.Admin().Exec(t, `CREATE EXTENSION pg_stat_statements`)
	db.Exec(t, `
		CREATE TYPE mood AS ENUM ('ok', 'it''s bad');
		CREATE TYPE pair AS (a int, b text);
		CREATE DOMAIN year AS int CHECK (VALUE > 1900);
		CREATE SEQUENCE ticket;
		CREATE TABLE p (y int, x int, gone int, PRIMARY KEY (x, y));
		ALTER TABLE p DROP gone;
		CREATE TABLE c (
			id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, no serial, m int, n int NOT NULL CHECK (n > 0),
			"order" varchar(20) DEFAULT 'new' UNIQUE, moods mood[], twice int GENERATED ALWAYS AS (n * 2) STORED,
			at timestamptz DEFAULT now(), boss bigint REFERENCES c, during tsrange,
			FOREIGN KEY (n, m) REFERENCES p (x, y) ON DELETE CASCADE, EXCLUDE USING gist (during WITH &&));
		CREATE INDEX ON c (m DESC, lower("order")) WHERE m > 1;
		CREATE INDEX ON c USING gin (moods);
		COMMENT ON COLUMN c.m IS E'one\nTABLE fake (it''s)';
		INSERT INTO p SELECT g, g FROM generate_series(1, 1234) g;
		ANALYZE p;
		CREATE VIEW v AS SELECT x, 'a  b' AS t FROM p;
		CREATE MATERIALIZED VIEW mv AS SELECT 1 AS one;
		COMMENT ON VIEW v IS 'A view';
		COMMENT ON MATERIALIZED VIEW mv IS 'A stored view';
		CREATE FUNCTION f(a int, b text DEFAULT 'x') RETURNS SETOF p LANGUAGE sql AS 'TABLE p';
		CREATE FUNCTION f() RETURNS int LANGUAGE sql AS 'SELECT 1';
		CREATE PROCEDURE run(INOUT n int) LANGUAGE sql AS 'SELECT 1';
		CREATE TABLE "Mixed.Case" ("A b" int);
		CREATE SCHEMA s1 CREATE TABLE t (id int PRIMARY KEY);
		CREATE SCHEMA s2 CREATE TABLE t (id int REFERENCES s1.t);
		CREATE SCHEMA sqlgate CREATE TABLE secret (k text);
		CREATE TABLE dbtools$mcp_log (id int)`)
	c := connect(t, db)
	equal(t, c.detail(t, ""),
		`TABLE "Mixed.Case" ("A b" integer)`,
		`TABLE c (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, no integer NOT NULL DEFAULT nextval('c_no_seq'), `+
			`m integer COMMENT 'one\nTABLE fake (it''s)', n integer NOT NULL, "order" varchar(20) DEFAULT 'new' UNIQUE, moods mood[], `+
			`twice integer GENERATED ALWAYS AS (n * 2), at timestamptz DEFAULT now(), boss bigint REFERENCES c(id), during tsrange, `+
			`EXCLUDE USING gist (during WITH &&), INDEX (m DESC, lower("order"::text)) WHERE m > 1, INDEX (moods) USING gin, `+
			`FOREIGN KEY (n, m) REFERENCES p(x, y) ON DELETE CASCADE, CHECK (n > 0))`,
		`TABLE p (y integer, x integer, PRIMARY KEY (x, y)) ROWS ~1200`,
		`TABLE s1.t (id integer PRIMARY KEY)`,
		`TABLE s2.t (id integer REFERENCES s1.t)`,
		`MATERIALIZED VIEW mv (one integer) COMMENT 'A stored view' AS SELECT 1 AS one`,
		`VIEW v (x integer, t text) COMMENT 'A view' AS SELECT `+db.Value(t, `SELECT substring(pg_get_viewdef('v') FROM '[p.]*x')`)+`, 'a  b'::text AS t FROM p`,
		`DOMAIN year AS integer CHECK (VALUE > 1900)`,
		`FUNCTION f(a integer, b text DEFAULT 'x'::text) RETURNS SETOF p`,
		`FUNCTION f() RETURNS integer`,
		`PROCEDURE run(INOUT n integer)`,
		`SEQUENCE ticket`,
		`TYPE mood AS ENUM ('ok', 'it''s bad')`,
		`TYPE pair (a integer, b text)`)

	has(t, c.detail(t, "c"), "\nTYPE mood AS ENUM")
	for _, name := range []string{`"Mixed.Case"`, `mixed.case`, `public."Mixed.Case"`} {
		equal(t, c.detail(t, name), `TABLE "Mixed.Case" ("A b" integer)`)
	}
	equal(t, c.detail(t, "t"), `TABLE s1.t (id integer PRIMARY KEY)`, `-- referenced by: s2.t(id)`, `TABLE s2.t (id integer REFERENCES s1.t)`)
	equal(t, c.detail(t, "S2.T"), `TABLE s2.t (id integer REFERENCES s1.t)`)
	has(t, c.describe(t, Request{Filter: "f"}), "OBJECT_NAME\npublic,FUNCTION,f")
	lacks(t, c.describe(t, Request{Filter: "f"}), "f\n")
	has(t, c.describe(t, Request{Schema: "S1"}), "OBJECT_NAME\ns1,TABLE,t")
	has(t, c.describe(t, Request{Schema: "s3"}), "-- no schema is named s3; the schemas are: s1, s2, public")
}

func TestPostgresPartitions(t *testing.T) {
	db := testdb.New(t, testdb.Postgres)
	db.Exec(t, `
		CREATE TABLE shop (shop int PRIMARY KEY);
		CREATE TABLE sale (day int PRIMARY KEY, shop int) PARTITION BY LIST (day);
		DO $$BEGIN FOR i IN 1..200 LOOP EXECUTE format('CREATE TABLE sale_%s PARTITION OF sale FOR VALUES IN (%1$s)', i); END LOOP; END$$;
		CREATE TABLE refund (day int REFERENCES sale);
		ALTER TABLE sale_1 ADD FOREIGN KEY (shop) REFERENCES shop;
		ALTER TABLE sale_2 ADD FOREIGN KEY (shop) REFERENCES shop;
		INSERT INTO sale (day) VALUES (1), (2), (3);
		ANALYZE sale_1, sale_2, sale_3`)
	equal(t, connect(t, db).detail(t, ""),
		`TABLE refund (day integer REFERENCES sale)`,
		`TABLE sale (day integer PRIMARY KEY, shop integer REFERENCES shop ON PARTITIONS) PARTITION BY LIST (day) ROWS ~3`,
		`TABLE shop (shop integer PRIMARY KEY)`)

	other, name := account(t, db)
	db.Exec(t, `GRANT SELECT ON sale_7 TO `+name)
	equal(t, connect(t, other).detail(t, ""), `TABLE sale_7 (day integer PRIMARY KEY, shop integer)`)
}

// account makes an account with no grants on db's objects, and returns it with its name as GRANT spells it.
func account(t *testing.T, db *testdb.DB) (*testdb.DB, string) {
	t.Helper()
	name := db.Name + "_reader"
	if db.Kind == testdb.Postgres {
		db.Admin().Exec(t, `CREATE ROLE `+name+` LOGIN PASSWORD 'pw'`, `GRANT CONNECT ON DATABASE `+db.Name+` TO `+name)
		return db.As(name, "pw"), name
	}
	db.Admin().Exec(t, `CREATE USER `+name+` IDENTIFIED BY 'pw'`)
	return db.As(name, "pw"), name
}

func TestPostgresIsNeverStale(t *testing.T) {
	db := testdb.New(t, testdb.Postgres)
	other, name := account(t, db)
	admin := db.Admin()
	admin.Exec(t, `CREATE ROLE `+name+`_group; GRANT SELECT ON ALL TABLES IN SCHEMA public TO `+name+`;
		ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT SELECT ON TABLES TO `+name+`;
		CREATE SCHEMA closed CREATE TABLE hidden (a int, b int)`)
	c := connect(t, other)
	for _, step := range []struct{ change, shows string }{
		{`CREATE TABLE t (a int) WITH (autovacuum_enabled = off)`, "TABLE t (a integer)"},
		{`ALTER TABLE t RENAME a TO b`, "(b integer)"},
		{`ALTER TABLE t ALTER b SET NOT NULL`, "NOT NULL"},
		{`ALTER TABLE t ALTER b SET DEFAULT 1`, "DEFAULT 1"},
		{`ALTER TABLE t ALTER b SET DEFAULT 2`, "DEFAULT 2"},
		{`ALTER TABLE t ADD CONSTRAINT k CHECK (b > 0) NOT VALID`, "NOT VALID"},
		{`ALTER TABLE t VALIDATE CONSTRAINT k`, "CHECK (b > 0))"},
		{`CREATE INDEX ON t (b)`, "INDEX (b)"},
		{`COMMENT ON TABLE t IS 'one'`, "'one'"},
		{`COMMENT ON TABLE t IS 'two'`, "'two'"},
		{`COMMENT ON TABLE t IS NULL`, "!'two'"},
		{`INSERT INTO t VALUES (1); ANALYZE t`, "ROWS ~1"},
		{`INSERT INTO t VALUES (1); ANALYZE t`, "ROWS ~2"},
		{`CREATE VIEW v AS SELECT 1 AS n`, "SELECT 1"},
		{`CREATE OR REPLACE VIEW v AS SELECT 2 AS n`, "SELECT 2"},
		{`CREATE TYPE e AS ENUM ('a')`, "('a')"},
		{`ALTER TYPE e ADD VALUE 'b'`, "('a', 'b')"},
		{`ALTER TYPE e RENAME VALUE 'b' TO 'c'`, "('a', 'c')"},
		{`ALTER TYPE e RENAME TO e2`, "TYPE e2"},
		{`CREATE DOMAIN d AS int`, "DOMAIN d"},
		{`ALTER DOMAIN d ADD CHECK (VALUE > 5)`, "VALUE > 5"},
		{`CREATE TYPE pair AS (a int)`, "TYPE pair"},
		{`ALTER TYPE pair RENAME TO couple`, "TYPE couple"},
		{`CREATE FUNCTION f(a int DEFAULT 7) RETURNS int RETURN a`, "DEFAULT 7"},
		{`CREATE OR REPLACE FUNCTION f(a int DEFAULT 8) RETURNS int RETURN a`, "DEFAULT 8"},
		{`REVOKE EXECUTE ON FUNCTION f FROM PUBLIC`, "!FUNCTION f"},
		{`GRANT SELECT (a) ON closed.hidden TO ` + name + `; GRANT USAGE ON SCHEMA closed TO ` + name, "hidden (a integer)"},
		{`GRANT SELECT (b) ON closed.hidden TO ` + name, "hidden (a integer, b integer)"},
		{`ALTER SCHEMA closed RENAME TO shut`, "shut.hidden"},
		{`REVOKE USAGE ON SCHEMA shut FROM ` + name, "!hidden"},
		{`GRANT USAGE ON SCHEMA shut TO ` + name + `_group; CREATE TABLE u ()`, "TABLE u"},
		{`GRANT ` + name + `_group TO ` + name, "shut.hidden"},
		{`REVOKE ` + name + `_group FROM ` + name, "!hidden"},
		{`ALTER ROLE ` + name + ` SUPERUSER`, "shut.hidden"},
		{`ALTER EXTENSION plpgsql ADD TABLE u`, "!TABLE u"},
		{`DROP TABLE t`, "!TABLE t"},
	} {
		want, gone := strings.CutPrefix(step.shows, "!")
		before := c.detail(t, "")
		admin.Exec(t, step.change)
		if after := c.detail(t, ""); strings.Contains(before, want) != gone || strings.Contains(after, want) == gone {
			t.Fatalf("%s should change %q\nbefore:\n%s\nafter:\n%s", step.change, step.shows, before, after)
		}
	}
}

func TestPostgresKeepsItsCatalogBesideTemporaryTables(t *testing.T) {
	db := testdb.New(t, testdb.Postgres)
	db.Exec(t, `CREATE TABLE t (a int)`)
	c := connect(t, db)
	c.detail(t, "")
	_, err := db.Session(t).ExecContext(t.Context(), `CREATE TEMP TABLE scratch (id serial PRIMARY KEY, note text CHECK (note <> ''))`)
	check(t, err)
	c.files = 0
	if equal(t, c.detail(t, ""), `TABLE t (a integer)`); c.files != 1 {
		t.Errorf("ran %d files, want only the fingerprint", c.files)
	}
}

func TestTableThatComesAndGoesDuringARead(t *testing.T) {
	db := testdb.New(t, testdb.Postgres)
	c := connect(t, db)
	c.before = func(string) {
		if c.files == 2 {
			db.Exec(t, `CREATE TABLE staging (a int)`)
		}
	}
	has(t, c.detail(t, ""), "staging")
	db.Exec(t, `DROP TABLE staging`)
	lacks(t, c.detail(t, ""), "staging")
}
