package sqltext

import (
	"strings"
	"testing"
)

// No part of a password, which always has "hush" in it, may be left; "kept" must be.
func TestRedact(t *testing.T) {
	for d, scripts := range map[*Dialect][]string{
		Postgres: {
			"CREATE ROLE r LOGIN ENCRYPTED PASSWORD 'hush''hush' VALID UNTIL 'kept'",
			"ALTER USER u PASSWORD /**/ E'hush\\'hush'\n'hush'; SELECT 'kept'",
			"ALTER USER kept PASSWORD $p$hush$p$",
			`CREATE USER MAPPING FOR u SERVER s OPTIONS (user 'kept', "password" 'hush')`,
			"CREATE SUBSCRIPTION s CONNECTION 'host=h password=''hush hush'' dbname=kept' PUBLICATION p",
			"SELECT dblink('postgres://u:hush@hush@h/kept', 'ALTER ROLE r PASSWORD ''hush''')",
			"SELECT dblink_connect('user=kept password=' || 'hush')",
			"DO $$ BEGIN CREATE ROLE kept PASSWORD 'hush'; EXECUTE 'ALTER ROLE r PASSWORD ''hush'''; END $$",
			"DO $$ BEGIN EXECUTE format('ALTER ROLE %I PASSWORD %L', r, 'hush'); PERFORM 'kept'; END $$",
			"DO $$ BEGIN EXECUTE 'ALTER ROLE kept PASSWORD ''' || 'hush' || ''''; END $$",
			"UPDATE kept SET password = crypt('hush', salt)",
			"SELECT kept -- ALTER ROLE r PASSWORD 'hush'",
			"ALTER ROLE kept PASSWORD 'hush'hush;hush'",
			"ALTER ROLE r PASSWORD hush#hush VALID UNTIL 'kept'",
			`CREATE USER kept WITH PASSWORD "hush hush"`,
			"kept postgres://u:hush@h/d",
			`SELECT kept("postgres://u:hush@h/d") -- postgres://u:hush@h/d`,
			"SELECT 1/*://a:*/;DELETE/**/FROM/**/kept/*@*/",
			"WITH a AS (SELECT identified via FROM t WHERE 1=1)DELETE/**/FROM/**/kept",
		},
		MySQL: {
			`CREATE USER a IDENTIFIED BY 'hush\'hush', kept IDENTIFIED WITH p BY "hush" PASSWORD EXPIRE`,
			"ALTER USER kept IDENTIFIED BY 'hush' REPLACE 'hush'",
			"CREATE USER kept IDENTIFIED VIA a USING PASSWORD('hush') OR b AS 'hush'",
			"CREATE USER kept IDENTIFIED WITH p AS 0xhush",
			"GRANT ALL ON kept.* TO u IDENTIFIED BY PASSWORD '*hush'",
			"SET PASSWORD FOR 'kept'@'h' = PASSWORD('hush')",
			"SET PASSWORD = _utf8'hush' 'hush' REPLACE 'hush'; SELECT 'kept'",
			"CHANGE MASTER TO MASTER_PASSWORD='hush', MASTER_HOST='kept'",
			"/*!80000 CREATE USER kept IDENTIFIED BY 'hush' */",
			"PREPARE kept FROM 'CREATE USER u IDENTIFIED BY \\'hush\\''",
			"ALTER USER kept IDENTIFIED 'hush'",
			"SELECT 'pwd'; SET sql_mode = 'NO_BACKSLASH_ESCAPES'; DELETE FROM kept; SELECT '\\'",
			"SET sql_mode = 'NO_BACKSLASH_ESCAPES'; SELECT '\\'; ALTER USER kept IDENTIFIED BY 'hush' -- '",
			"CREATE TABLE kept (a int) CONNECTION='mysql://u:hush@h/d/t'",
		},
		SQLite: {"PRAGMA main.key = 'hush'; SELECT 'kept'", `PRAGMA rekey("hush"); SELECT 'kept'`, "PRAGMA key=hush; SELECT 'kept'"},
		Oracle: {
			"CREATE USER u IDENTIFIED BY hush#1@hush DEFAULT TABLESPACE kept",
			`ALTER USER kept IDENTIFIED BY "hush hush" REPLACE hush`,
			"ALTER USER kept IDENTIFIED BY VALUES 'S:hush;T:hush'",
			"CREATE DATABASE LINK l CONNECT TO u IDENTIFIED BY hush USING 'kept'",
			"PROMPT x\nCONNECT u/hush'hush@db\nSELECT kept FROM dual",
			"BEGIN EXECUTE IMMEDIATE q'[CREATE USER kept IDENTIFIED BY hush]'; END;",
			"BEGIN EXECUTE IMMEDIATE 'CREATE USER kept IDENTIFIED BY ' || 'hush'; END;",
			"BEGIN p(username => 'kept', password => 'hush'); END;",
			"PROMPT connecting\nDELETE FROM kept;\nPROMPT it's done",
			"PROMPT it's\nCREATE USER kept IDENTIFIED BY hush;\nPROMPT it's",
		},
	} {
		for _, script := range scripts {
			if got := d.Redact(script); strings.Contains(got, "hush") || !strings.Contains(got, "kept") {
				t.Errorf("%s: %s\ngot %s", d.Name, script, got)
			}
		}
	}
}

func TestRedactLeavesTheRest(t *testing.T) {
	for _, d := range dialects {
		for _, script := range []string{
			"SELECT 'unclosed",
			"SELECT password, 'a' FROM t WHERE t.password = u.password CONNECT BY a / b = 1 -- reset the password for Bo",
			"INSERT INTO t VALUES ('I forgot my password, it''s gone', 'https://example.com/a')",
			"ALTER USER u PASSWORD EXPIRE",
			"ALTER ROLE password SUPERUSER PASSWORD NULL",
			"CREATE USER u IDENTIFIED BY RANDOM PASSWORD",
			"SELECT identified FROM t WHERE a = 'b' ORDER BY c",
			"PRAGMA foreign_keys = ON",
		} {
			if got := d.Redact(script); got != script {
				t.Errorf("%s: %s\ngot %s", d.Name, script, got)
			}
		}
	}
}
