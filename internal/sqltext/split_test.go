package sqltext

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func mustSplit(t *testing.T, d *Dialect, script string) []Statement {
	t.Helper()
	stmts, err := d.Split(script)
	if err != nil {
		t.Fatalf("%s: Split(%q): %v", d.Name, brief(script), err)
	}
	return stmts
}

// In these scripts « and » enclose what must become a statement's text.
func TestSplit(t *testing.T) {
	everywhere := []string{
		"", " ;; -- nothing\n/* at all */",
		"«SELECT 1 AS p»; «SELECT 'two' AS q»",
		"«SELECT 'a;b' /* ; */»", `«SELECT 1 AS "a;b"» ;`, "«SELECT 'it''s;'»", "«SELECT '5%s ? :a $1 &x'»",
		"\ufeff-- head\r\n«SELECT 1»;\r\n\ufeff«SELECT\r\n2»;\r\n",
		"/* lead */ «SELECT 1 -- it's the end;»\n",
		"«SELECT 1»;\n/\n«SELECT 2»\n/\n",
		"«SELECT 6\n/ 2»", "«SELECT a\n/\nb, 6\n/\n(2) FROM t»", "«SELECT (1»; «SELECT 2»",
	}
	for d, scripts := range map[*Dialect][]string{
		Postgres: {
			"«SELECT $q$a;b$$;$q$»; «SELECT a$b$, $1»; «SELECT c$b$»",
			`«SELECT 'a\'»; «SELECT E'\';'»; «SELECT 1e'\';'»; «SELECT date'\'»; «SELECT 2»`,
			"«SELECT E'a' -- c\n '\\';'»; «SELECT E'a' '\\'»; «SELECT E'a'/**/\n'\\'»; «SELECT 2»",
			`«SELECT U&'\'»; «SELECT U&"a;" UESCAPE '!'»; «SELECT 2»`,
			"«SELECT /* /* ; */ ; */ 1»; «SELECT 1 +/*;*/ 2 #- 3»",
			"«SELECT 1 --x»\r; «SELECT 2»",
			"-- c\n«/*+ SeqScan(t) */ SELECT 1»",
			"«CREATE FUNCTION f() RETURNS int BEGIN ATOMIC SELECT CASE WHEN true THEN 1 END; SELECT 2 AS end; END»; «END»",
			"«CREATE PROCEDURE p() BEGIN ATOMIC END»; «SELECT begin atomic FROM t»; «SELECT 2»",
			"«CREATE RULE r AS ON INSERT TO t DO (DELETE FROM a; DELETE FROM b)»; «BEGIN»; «SELECT 1»",
			"«COPY t FROM stdin»;\n1\tit's\n\\.\n«SELECT 1»",
		},
		SQLite: {
			"«SELECT [a;'b], `c;``d`»; «SELECT '\\'»; «SELECT /* /* */ 1»; «SELECT 1 --x\r;2»",
			"«SELECT $a(';), @b::c(;)»; «SELECT :d(\"), #e(;)»",
			"«CREATE TEMP TRIGGER g AFTER INSERT ON t BEGIN SELECT CASE 1 WHEN 1 THEN 2 END; DELETE FROM u; END»; «END»",
			"«EXPLAIN CREATE TRIGGER g AFTER INSERT ON t BEGIN SELECT 1; END»; «BEGIN»; «SELECT 1»",
		},
		MySQL: {
			"«SELECT 1 AS `a;b\\`»; «SELECT 'a\\';', \"b\\\";\", @'c;'»; «SELECT 1 # it's;\n»",
			"«SELECT 1--1»; «SELECT 1 --\t;\n»; «SELECT /* /* */ 1»",
			"«SELECT \\N»\\G «SELECT 2»\\g",
			"/*M!999999\\- enable the sandbox mode */\n-- dump\n«/*!40101 SET NAMES utf8 */»;«SELECT /*! 1 /* c */ */»; /*!40101 */;",
			"DELIMITER $$\n«CREATE PROCEDURE p() BEGIN SELECT '$$'; END»$$\n«SELECT 1»; «SELECT 2»$$\ndelimiter ;\r\n«SELECT a$$»;",
			"DELIMITER ;;\n«/*!50003 CREATE*/ /*!50017 DEFINER=`a`@`b`*/ /*!50003 TRIGGER g BEFORE INSERT ON t FOR EACH ROW BEGIN DO 1; END */»;;\n",
			"DELIMITER //\n«CREATE FUNCTION f() RETURNS int RETURN 4/2»//\n«SELECT 1»\n//",
			"«CREATE DEFINER=user@host PROCEDURE p(begin int) l: BEGIN DECLARE EXIT HANDLER FOR NOT FOUND BEGIN END; " +
				"SELECT begin, end, CASE a WHEN 1 THEN IF(b,1,2) END FROM t; IF (a) THEN DROP TABLE IF EXISTS u; END IF; " +
				"REPEAT SET a = REPEAT('x', 2); UNTIL a END REPEAT; CASE a WHEN 1 THEN BEGIN DO 1; END; END CASE; END l»; «BEGIN»; «SELECT 1»",
			"«CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW IF a THEN IF b THEN DO 1; END IF; END IF»; «SELECT 1»",
			"«CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW SET NEW.begin = IF(a, 1, 2)»; «SELECT 1»",
			"«CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW FOLLOWS h IF a THEN DO 1; END IF»; «SELECT 1»",
			"«CREATE FUNCTION f() RETURNS int RETURN CASE WHEN a THEN 1 END»; «CREATE PROCEDURE IF NOT EXISTS p() SELECT (1) FOR UPDATE»; «DO 1»",
			"«CREATE EVENT e ON SCHEDULE EVERY 1 DAY DO BEGIN DO 1; END»; «ALTER EVENT e DO BEGIN DO 2; END»; «DO 3»",
			"«BEGIN NOT ATOMIC SELECT 1; END»; «WHILE a DO SELECT 1; END WHILE»; «FOR i IN 1..2 DO SELECT i; END FOR»; «DO 1»",
			`«SET sql_mode = 'NO_BACKSLASH_ESCAPES'»; «SELECT '\'»; «SET @@session.sql_mode := ansi»; «SELECT "\", '\';'»`,
			`«SET @old = @@sql_mode, sql_mode = 'NO_BACKSLASH_ESCAPES'»; «SELECT '\'»; «SET sql_mode = @OLD»; «SELECT '\';'»`,
			`«SET sql_mode = 'ALL'»; «SELECT '\', [;]»`,
			`«SET sql_mode = CONCAT(@@sql_mode, ',X')»; «SELECT 'a\n;', "b"»`,
			`«SET STATEMENT sql_mode = 'NO_BACKSLASH_ESCAPES' FOR SELECT 1»; «SELECT '\';'»`,
		},
		MySQLMode("MSSQL"):  {"«SELECT [a]];]»; «SELECT 2»"},
		MySQLMode("ORACLE"): {"«DECLARE n INT; BEGIN n := 1; END;» «SELECT 1»"},
		Oracle: {
			"«DECLARE n NUMBER; BEGIN n := 1; END;»\n/\n«SELECT 1 FROM dual»;",
			"«BEGIN NULL; END;» -- done\n«SELECT 1 FROM dual»\n / \r\n«BEGIN NULL; END;»",
			"«SELECT q'[it's;]', nq'!a';!', Q'é;é', seq'\\' FROM a#b»; «SELECT '\n/\n' FROM dual»",
			"«<<top>> DECLARE PROCEDURE f; PROCEDURE p IS BEGIN NULL; END p; CURSOR c IS SELECT CASE WHEN 1=1 THEN 1 END FROM t; " +
				"BEGIN IF a THEN LOOP NULL; END LOOP; END IF; CASE a WHEN 1 THEN NULL; END CASE; " +
				"EXCEPTION WHEN OTHERS THEN DECLARE x INT; BEGIN NULL; END; END top;» «COMMIT»",
			"«CREATE OR REPLACE EDITIONABLE PACKAGE k AS PROCEDURE p; FUNCTION f RETURN INT; END k;» " +
				"«CREATE PACKAGE BODY k AS PROCEDURE p IS BEGIN NULL; END; FUNCTION f RETURN INT AS LANGUAGE JAVA NAME 'x'; BEGIN NULL; END;» «COMMIT»",
			"«CREATE TYPE o AS OBJECT (a INT, MEMBER FUNCTION f RETURN INT);» " +
				"«CREATE TYPE BODY o AS MEMBER FUNCTION f RETURN INT IS BEGIN RETURN 1; END; END;» «COMMIT»",
			"«CREATE TRIGGER g FOR INSERT ON t COMPOUND TRIGGER n INT; BEFORE STATEMENT IS BEGIN NULL; END BEFORE STATEMENT; " +
				"AFTER EACH ROW IS BEGIN :NEW.a := 1; END AFTER EACH ROW; END g;» «COMMIT»",
			"«BEGIN $IF a $THEN END; $ELSE NULL; END; $END»\n/\n«COMMIT»",
			"«WITH FUNCTION f RETURN INT IS BEGIN RETURN 1; END; SELECT CASE WHEN f = 1 THEN 1 END FROM dual»; «COMMIT»",
			"«SELECT /*+ WITH_PLSQL */ * FROM (WITH FUNCTION f RETURN INT IS BEGIN RETURN 1; END; SELECT f FROM dual)»; «COMMIT»",
			"«SELECT 1 FROM dual»\n/\n«(SELECT 2 FROM dual)»\n/\n«COLUMN a -\r\n FORMAT a9»\n«REM -»\n«DELETE t»\n/\n«PROMPT it's»",
			"«CREATE JAVA SOURCE NAMED j AS class J { int a; // it's\n}»\n/\n«COMMIT»",
			"«SET SERVEROUTPUT ON»\n«PROMPT it's; here»\n«set define off»; «REM don't»\r\n«SET TRANSACTION\nREAD ONLY»;«SHOW ERRORS»\n«@x.sql»\n«exit»;\n",
		},
	} {
		for _, marked := range append(scripts, everywhere...) {
			var want, got []string
			for _, part := range strings.Split(marked, "«")[1:] {
				text, _, _ := strings.Cut(part, "»")
				want = append(want, strings.TrimSpace(text))
			}
			script := strings.NewReplacer("«", "", "»", "").Replace(marked)
			for _, stmt := range mustSplit(t, d, script) {
				got = append(got, stmt.Text)
				if !strings.HasPrefix(script[stmt.Offset:], stmt.Text) {
					t.Errorf("%s: %q is not at offset %d", d.Name, stmt.Text, stmt.Offset)
				}
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%s: %q (-want +got):\n%s", d.Name, script, diff)
			}
		}
	}
}

func TestSplitErrors(t *testing.T) {
	for _, tt := range []struct {
		d            *Dialect
		script, want string
	}{
		{Postgres, "SELECT 1;\nSELECT 'é', 'a", "line 2, column 13: this quoted text is never closed; add '"},
		{Postgres, "\ufeffSELECT $a$ $b$", "line 1, column 8: this quoted text is never closed; add $a$"},
		{Postgres, "SELECT /* /* */", "column 8: this comment is never closed"},
		{Postgres, "SELECT 1;\n\\connect db secret\n", `line 2, column 1: \connect is a command of the database's own client, not SQL; remove`},
		{Postgres, `SELECT 1 \gset`, `\gset is a command`},
		{SQLite, "SELECT 1;\n.mode csv", "line 2, column 1: .mode is a command"},
		{SQLite, "S\x00E\x00", "column 2: the text has a NUL byte"},
		{SQLite, "SELECT '\xe9'", "column 9: the text is not UTF-8"},
		{SQLite, "SELECT [a", "add ]"},
		{SQLite, strings.Repeat("a;", MaxStatements+1), "at most 200000 statements"},
		{MySQL, `SELECT 'a\'`, "never closed"},
		{MySQL, "DELIMITER\nSELECT 1", "DELIMITER needs a mark"},
		{MySQL, "SELECT /*!40000 1", "never closed"},
		{MySQL, "SELECT /*!80000 '*/ INTO OUTFILE x -- ' */", "depends on the server's version"},
		{MySQL, "SELECT /*!80000 1 # */\n */", "depends on the server's version"},
		{MySQL, "SELECT /*M! 1 /* */ , 2 */", "depends on the server's version"},
		{MySQL, "SELECT /*! /*! 1 */ */", "depends on the server's version"},
		{MySQL, "SELECT /*!400001e0INTO @a */", "put a space after it"},
		{MySQL, "SELECT /*!80001 1*/ /*!80002 2*/ /*!80003 3*/ /*!80004 4*/ /*!80005 5*/", "more than 4 server versions"},
		{MySQL, `SET sql_mode = @m; SELECT 'a\', 1 -- '`, "depends on a sql_mode"},
		{MySQL, `SET sql_mode = 'ANSI' /*! 'X', a = 1 */; SELECT [a]`, "depends on a sql_mode"},
		{MySQL, `/*!80000 SET sql_mode = 'ANSI' */; SELECT "\""`, "depends on a sql_mode"},
		{MySQL, `SET GLOBAL a = 1, sql_mode = 'ANSI'; SELECT '\''`, "depends on a sql_mode"},
		{MySQL, `EXECUTE s; SELECT '\''`, "depends on a sql_mode"},
		{MySQL, `SET @m = @@sql_mode; SELECT 'x' INTO @m; SET sql_mode = @m; SELECT '\''`, "depends on a sql_mode"},
		{MySQL, `SET @m = @@sql_mode; SET @'m' = 'x'; SET sql_mode = @m; SELECT '\''`, "depends on a sql_mode"},
		{Oracle, "SELECT q'[a' FROM dual", "add ]'"},
		{Oracle, "SELECT 1 --a\rFROM dual", "carriage return"},
		{Oracle, "EXIT\nDROP TABLE t", "line 2, column 1: this follows EXIT"},
		{Oracle, "DESC a b", "DESC takes the name of one table"},
	} {
		if _, err := tt.d.Split(tt.script); err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%s: Split(%q) = %v, want %q", tt.d.Name, brief(tt.script), err, tt.want)
		}
	}
}

func TestRewrites(t *testing.T) {
	stmts := mustSplit(t, Oracle, "EXEC p(1,\n 'a;') -- c\nexecute :n := 1 + -\n2;\nEXECUTE IMMEDIATE 'x'\nDESC hr.\"it's\"\ndescribe emp;")
	if len(stmts) != 5 {
		t.Fatalf("got %d statements, want 5", len(stmts))
	}
	for i, want := range []string{"BEGIN p(1,\n 'a;'); END;", "BEGIN :n := 1 + \n2; END;", "BEGIN EXECUTE IMMEDIATE 'x'; END;"} {
		if stmts[i].Text != want || stmts[i].Kind != Block {
			t.Errorf("got %q of kind %d, want the block %q", stmts[i].Text, stmts[i].Kind, want)
		}
	}
	for i, want := range []string{"owner = 'HR' AND table_name = 'it''s'", "'PUBLIC') AND synonym_name = 'EMP'"} {
		if got := stmts[3+i]; !strings.Contains(got.Text, want) || summary(got) != "Query SELECT" {
			t.Errorf("got %s %q, want a plain query with %q", summary(got), got.Text, want)
		}
	}
}

func TestSampleScripts(t *testing.T) {
	for _, tt := range []struct {
		d               *Dialect
		file            string
		tables, inserts int
		refused         string
	}{
		{Oracle, "chinook/Chinook_Oracle.sql", 11, 24, "CONNECT"},
		{MySQL, "chinook/Chinook_MySql.sql", 11, 24, ""},
		{SQLite, "chinook/Chinook_Sqlite.sql", 11, 24, ""},
		{Postgres, "chinook/Chinook_PostgreSql.sql", 11, 24, ""},
		{Postgres, "dhis2/dhis2_base_schema.sql", 473, 0, ""},
		{Postgres, "pagila/pagila-schema.sql", 22, 0, ""},
	} {
		t.Run(tt.file, func(t *testing.T) {
			data, err := os.ReadFile(filepath.Join("../../../shared/data", tt.file))
			if err != nil {
				t.Skip("the sample scripts are not beside the project")
			}
			verbs, refused := map[string]int{}, ""
			for _, stmt := range mustSplit(t, tt.d, strings.Replace(string(data), `\c chinook`, "", 1)) {
				verbs[stmt.Verb]++
				if stmt.Refusal != "" || stmt.Kind == Unknown {
					refused += stmt.Verb
				}
			}
			if verbs["CREATE TABLE"] != tt.tables || verbs["INSERT"] != tt.inserts || refused != tt.refused {
				t.Errorf("got %v, with %q refused", verbs, refused)
			}
		})
	}
}

func TestADumpRestoresItsEncodingAfterAView(t *testing.T) {
	statements, err := MySQL.Split("SET @c = @@character_set_client; CREATE DEFINER=`a`@`%` VIEW v AS SELECT 1; SET character_set_client = @c")
	if err != nil || statements[2].Refusal != "" {
		t.Errorf("%+v, %v", statements, err)
	}
}
