package schema

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"sqlgate/internal/testdb"
)

func TestMySQLDetail(t *testing.T) {
	testdb.Each(t, func(t *testing.T, db *testdb.DB) {
		db.Exec(t, `CREATE TABLE p (y bigint, x bigint, PRIMARY KEY (x, y)) COMMENT 'Parents'`,
			"CREATE TABLE c (id bigint unsigned AUTO_INCREMENT PRIMARY KEY, m bigint DEFAULT 3 COMMENT 'one\\ntwo', n bigint NOT NULL,"+
				"`order` varchar(20) DEFAULT 'it''s' UNIQUE, blank char(1) DEFAULT '', mood enum('ok','bad'), body text,"+
				"twice bigint AS (n * 2), at timestamp NULL DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP,"+
				"FOREIGN KEY (n, m) REFERENCES p (x, y) ON DELETE CASCADE, CHECK (blank <> 'x'), FULLTEXT (body), INDEX (at DESC))",
			`CREATE TABLE sale (day bigint) PARTITION BY HASH (day) PARTITIONS 20`,
			`CREATE VIEW v AS SELECT x FROM p`,
			`CREATE PROCEDURE p(a bigint, OUT b varchar(5)) COMMENT 'Does little' SELECT 1`,
			`CREATE PROCEDURE nothing() SELECT 1`,
			"CREATE TABLE `DBTOOLS$MCP_LOG` (id int)")
		db.Admin().Exec(t, `CREATE FUNCTION f(a text) RETURNS bigint DETERMINISTIC RETURN 1`)
		bigint, unsigned, now, onUpdate, twice, check := "bigint", "bigint unsigned", "CURRENT_TIMESTAMP", "CURRENT_TIMESTAMP", "`n` * 2", "_utf8mb4'x'"
		if db.Kind == testdb.MariaDB {
			bigint, unsigned, now, onUpdate, check = "bigint(20)", "bigint(20) unsigned", "current_timestamp()", "CURRENT_TIMESTAMP()", "'x'"
		}
		estimate := regexp.MustCompile(` ROWS ~\d+`) // MariaDB counts an empty partition as one row
		equal(t, estimate.ReplaceAllString(connect(t, db).detail(t, ""), ""),
			fmt.Sprintf("TABLE c (id %[2]s AUTO_INCREMENT PRIMARY KEY, m %[1]s DEFAULT 3 COMMENT 'one\\ntwo', n %[1]s NOT NULL, "+
				"`order` varchar(20) DEFAULT 'it''s' UNIQUE, blank char(1) DEFAULT '', mood enum('ok','bad'), body text, "+
				"twice %[1]s GENERATED ALWAYS AS (%[5]s), at timestamp DEFAULT %[3]s ON UPDATE %[4]s, "+
				"INDEX (at DESC), INDEX (body) USING FULLTEXT, INDEX (n, m), FOREIGN KEY (n, m) REFERENCES p(x, y) ON DELETE CASCADE, "+
				"CHECK (`blank` <> %[6]s))", bigint, unsigned, now, onUpdate, twice, check),
			fmt.Sprintf("TABLE p (y %s, x %[1]s, PRIMARY KEY (x, y)) COMMENT 'Parents'", bigint),
			"TABLE sale (day "+bigint+") PARTITIONED",
			"VIEW v (x "+bigint+" NOT NULL) AS select `p`.`x` AS `x` from `p`",
			"FUNCTION f(a text) RETURNS "+bigint,
			"PROCEDURE nothing()",
			"PROCEDURE p(a "+bigint+", b OUT varchar(5)) COMMENT 'Does little'")
	}, testdb.MariaDB, testdb.MySQL)
}

func TestMySQLLiteralsKeepTheirEscapes(t *testing.T) {
	testdb.Each(t, func(t *testing.T, db *testdb.DB) {
		const literal = `'it\'s  -- a\\b'`
		db.Exec(t, `CREATE TABLE t (a text, b text AS (concat(a, `+literal+`)), CHECK (a <> `+literal+`))`,
			`CREATE VIEW v AS SELECT `+literal+` AS x`)
		if text := connect(t, db).detail(t, ""); strings.Count(text, literal) != 3 {
			t.Errorf("want %s three times in:\n%s", literal, text)
		}
	}, testdb.MariaDB, testdb.MySQL)
}

func TestMySQLReadsAnotherDatabaseOnlyWhenNamed(t *testing.T) {
	testdb.Each(t, func(t *testing.T, db *testdb.DB) {
		other := testdb.New(t, db.Kind)
		other.Exec(t, `CREATE TABLE far (code char(1) PRIMARY KEY)`)
		db.Admin().Exec(t, `CREATE TABLE close (far char(1), FOREIGN KEY (far) REFERENCES `+other.Name+`.far (code))`)
		c := connect(t, db.Admin())
		closeLine := "TABLE close (far char(1) REFERENCES " + other.Name + ".far(code), INDEX (far))"
		farLine := "TABLE " + other.Name + ".far (code char(1) PRIMARY KEY)"
		equal(t, c.detail(t, ""), closeLine)
		equal(t, c.detail(t, "close, "+other.Name+".far"), closeLine, farLine, "-- referenced by: close(far)")
		has(t, c.describe(t, Request{Detailed: true, Schema: other.Name}), farLine)
		has(t, c.describe(t, Request{Schema: "mysql"}), "no schema is named mysql")
	}, testdb.MariaDB, testdb.MySQL)
}

func TestMySQLReadsLittleForOneTable(t *testing.T) {
	testdb.Each(t, func(t *testing.T, db *testdb.DB) {
		db.Exec(t, manyTables(20))
		c := connect(t, db)
		c.detail(t, "")
		all := c.rows
		c.rows = 0
		if has(t, c.detail(t, "t7"), "TABLE t7 (", "referenced by: t14(parent_id), t15(parent_id)"); c.rows > all/4 {
			t.Errorf("read %d rows for one table, and %d for all", c.rows, all)
		}
	}, testdb.MariaDB, testdb.MySQL)
}
