package custom

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

// Each value is stored in a column of its kind and read back.
func TestEveryTypeOnEveryEngine(t *testing.T) {
	const digits = "12345678901234567890.123456789"
	cases := []struct {
		types, schema string
		value         any
		column        [3]string // on SQLite, PostgreSQL and MySQL
		want          string
	}{
		{"NUMBER FLOAT", `"number"`, json.Number(digits), [3]string{"text", "numeric", "decimal(29,9)"}, digits},
		{"INTEGER SMALLINT", `"integer"`, "9007199254740995", [3]string{"int", "bigint", "bigint"}, "9007199254740995"},
		{"BINARY_DOUBLE BINARY_FLOAT", `"number"`, 0.15625, [3]string{"real", "float8", "double"}, "0.15625"},
		{"CHAR NCHAR VARCHAR2 NVARCHAR2 CLOB NCLOB", `"string"`, `é'; \ -- :v ?`, [3]string{"text", "text", "text"}, `é'; \ -- :v ?`},
		{"DATE", `"date"`, "2024-07-01", [3]string{"date", "date", "date"}, "2024-07-01"},
		{"TIMESTAMP", `"date-time"`, "2024-03-10T02:30:00.000123Z", [3]string{"text", "timestamp", "datetime(6)"}, "2024-03-10 02:30:00.000123"},
		{"TIMESTAMP_WITH_TZ TIMESTAMP_WITH_LOCAL_TZ", `"date-time"`, "2024-07-01T12:00:00+02:00", [3]string{"text", "timestamptz", "timestamp NULL"}, "1719828000"},
		{"RAW", `"string"`, "00ff80", [3]string{"blob", "bytea", "blob"}, "0x00ff80"},
		{"BLOB", `"byte"`, "AP+A", [3]string{"blob", "bytea", "blob"}, "0x00ff80"},
		{"JSON", `"string"`, `{"n": 9007199254740995}`, [3]string{"text", "jsonb", "json"}, `{"n": 9007199254740995}`},
		{"XMLTYPE", `"string"`, "<a>b</a>", [3]string{"text", "xml", "text"}, "<a>b</a>"},
		{"uuid", `"string"`, "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", [3]string{"text", "uuid", "char(36)"}, "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"},
	}
	testdb.Each(t, func(t *testing.T, db *testdb.DB) {
		engine := map[testdb.Kind]int{testdb.Postgres: 1, testdb.MariaDB: 2, testdb.MySQL: 2}[db.Kind]
		g := harness.Init(t)
		g.AddPool(t, "db", db, "mcp.writes=tools")
		for i, c := range cases {
			db.Exec(t, fmt.Sprintf("CREATE TABLE t%d (v %s)", i, c.column[engine]))
			read := "v"
			if strings.Contains(c.types, "TZ") { // the instant, whatever the server's zone
				read = [3]string{"unixepoch(v)", "extract(epoch FROM v)::bigint", "unix_timestamp(v)"}[engine]
			}
			for kind := range strings.FieldsSeq(c.types) {
				define(t, g, kind, fmt.Sprintf("DELETE FROM t%d; INSERT INTO t%[1]d VALUES (:v); SELECT %s AS v FROM t%[1]d", i, read), nil, "v "+kind)
			}
		}
		client := g.Serve(t).Client(t, g.Token(t, "ada"))
		for _, c := range cases {
			for kind := range strings.FieldsSeq(c.types) {
				if kind == "uuid" && db.Kind == testdb.MySQL { // which has no such type
					continue
				}
				r := call(t, client, kind, object{"v": c.value})
				r.OK(t)
				r.Blocks = r.Blocks[2:]
				harness.Equal(t, kind+" "+r.Value(t), kind+" "+c.want)
				harness.Contains(t, listed(t, client, kind), c.schema)
			}
		}
	}, engines...)
}

func TestBindsAndTheirValues(t *testing.T) {
	testdb.Each(t, func(t *testing.T, db *testdb.DB) {
		db.Exec(t, "CREATE TABLE t (n int, day date)")
		quoted := `":x"`
		if db.Kind == testdb.MariaDB || db.Kind == testdb.MySQL {
			quoted = "`:x`"
		}
		g := harness.Init(t, "log.level=FINE")
		g.AddPool(t, "db", db, "mcp.writes=tools", "mcp.audit.table=required", "mcp.maxRows=1")
		define(t, g, "echo", "SELECT :n + :N AS "+quoted+", ':x', :current_user, :word, :maybe /* :x */ -- :x", object{"variables": []object{
			{"name": "N", "type": "number"}, {"name": "word", "type": "VARCHAR2", "default": "usual"}, {"name": "maybe", "type": "DATE", "required": false},
		}})
		define(t, g, "add", "INSERT INTO t VALUES (:n, :day), (0, NULL); SELECT n FROM t", nil, "n INTEGER", "day DATE")
		s := g.Serve(t)
		c := s.Client(t, g.Token(t, "ada"))

		harness.Equal(t, call(t, c, "echo", object{"n": 21}).Rows(t), [][]string{{"42", ":x", "ada", "usual", ""}})
		marked := call(t, c, "echo", object{"n": "1", "word": "MARKED", "maybe": "2024-07-01"})
		harness.Equal(t, marked.Rows(t), [][]string{{"2", ":x", "ada", "MARKED", "2024-07-01"}})
		call(t, c, "echo", object{"n": 1, "current_user": "eve"}).Failed(t, "current_user")
		call(t, c, "add", object{"n": 1}).Failed(t, "day", "Nothing ran")
		call(t, c, "add", object{"n": 1, "day": "MARKED"}).Failed(t, "day", "YYYY-MM-DD")
		call(t, c, "add", object{"n": 1.5, "day": "2024-07-01"}).Failed(t, "n", "whole")
		c.Call(t, "add", harness.Args{"n": 1}).Failed(t, "variables")
		harness.Equal(t, db.Value(t, "SELECT count(*) FROM t"), "0")
		harness.Contains(t, call(t, c, "add", object{"n": 1, "day": "2024-07-01"}).OK(t), "2 rows inserted.", "truncated: ")

		row := db.Query(t, "SELECT end_point_name, principal, log_message FROM dbtools$mcp_log WHERE request_ecid = '"+marked.ECID+"'")
		harness.Contains(t, fmt.Sprint(row), "echo ada /* LLM in use is UNKNOWN-LLM */ SELECT :n + :N")
		journal := fmt.Sprintf("%+v", g.Journal(t))
		harness.Contains(t, journal, marked.ECID)
		harness.Lacks(t, journal+s.Log(t)+fmt.Sprint(db.Query(t, "SELECT log_message FROM dbtools$mcp_log")), "MARKED")
	}, engines...)
}

func TestBlocksAndProcedures(t *testing.T) {
	testdb.Each(t, func(t *testing.T, db *testdb.DB) {
		db.Exec(t, "CREATE TABLE t (n int, note text, who text)")
		sources := []string{"CALL keep(:n, :note)"}
		if db.Kind == testdb.Postgres {
			const who = "current_setting('clientcontext.oauth_sub')"
			db.Exec(t, "CREATE PROCEDURE keep(n int, note text) LANGUAGE sql AS $$ INSERT INTO t VALUES (n, note, "+who+") $$")
			sources = append(sources, "DO $$ DECLARE m int := :n; BEGIN INSERT INTO t VALUES (m, :note, "+who+"); END $$")
		} else {
			db.Exec(t, "CREATE PROCEDURE keep(n int, note text) INSERT INTO t VALUES (n, note, @clientcontext_oauth_sub)")
		}
		if db.Kind == testdb.MariaDB {
			sources = append(sources, "BEGIN NOT ATOMIC INSERT INTO t VALUES (:n, :note, @clientcontext_oauth_sub); END")
		}
		g := harness.Init(t)
		g.AddPool(t, "db", db, "mcp.writes=tools")
		for i, source := range sources {
			define(t, g, fmt.Sprint("keep", i), source, nil, "n NUMBER", "note VARCHAR2")
		}
		c := g.Serve(t).Client(t, g.Token(t, "ada"))
		const note = `$$'"\{a,NULL}`
		for i := range sources {
			call(t, c, fmt.Sprint("keep", i), object{"n": i, "note": note}).OK(t)
			harness.Equal(t, db.Query(t, fmt.Sprint("SELECT note, who FROM t WHERE n = ", i)), [][]string{{note, "ada"}})
		}
	}, testdb.Postgres, testdb.MariaDB, testdb.MySQL)
}

func TestValuesMeanTheSameOnSQLiteAndPostgreSQL(t *testing.T) {
	testdb.Each(t, func(t *testing.T, db *testdb.DB) {
		cases := []struct {
			kind, condition string
			value           any
		}{
			{"NUMBER", ":v / 100 = 0.05 AND 1 / :v = 0.2 AND :v * 3 / 100 = 0.15 AND substr('abcde', :v /* whole */) = 'e'", 5},
			{"INTEGER", ":v / 2 = 2", 5},
			{"BOOLEAN", ":v", true},
			{"boolean", "NOT :v AND :v = false", "false"},
			{"bigint", "3 + 3 > :v", 5},
			{"decimal(10,2)", ":v < 1 + 1", "1.50"},
			{"TIMESTAMP", "'2024-07-01 00:00:00' >= :v", "2024-07-01T00:00:00.000Z"},
		}
		g := harness.Init(t)
		g.AddPool(t, "db", db)
		for i, c := range cases {
			define(t, g, fmt.Sprint("case", i), "SELECT 'holds' WHERE "+c.condition, nil, "v "+c.kind)
		}
		define(t, g, "below", "SELECT 'holds' WHERE :v < 1 + 1", nil, "v NUMBER")
		client := g.Serve(t).Client(t, g.Token(t, "ada"))
		for i, c := range cases {
			harness.Contains(t, c.condition+": "+call(t, client, fmt.Sprint("case", i), object{"v": c.value}).OK(t), "\nholds\n")
		}
		call(t, client, "case2", object{"v": "perhaps"}).Failed(t)
		call(t, client, "case4", object{"v": "five"}).Failed(t)
		if long := call(t, client, "below", object{"v": "0.12345678901234567890123"}); db.Kind == testdb.SQLite {
			long.Failed(t, "more digits than SQLite can compare")
		} else {
			harness.Equal(t, long.Value(t), "holds")
		}
	}, testdb.SQLite, testdb.Postgres)
}
