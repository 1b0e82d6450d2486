package sql

import (
	"testing"

	"sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

func TestValuesAreExact(t *testing.T) {
	for _, zone := range []string{"America/New_York", "Asia/Tokyo"} {
		each(t, all, "TZ="+zone, "", func(t *testing.T, f fixture) {
			for _, c := range []struct {
				on              []testdb.Kind
				expr, csv, json string
			}{
				{all, "9007199254740995", "9007199254740995", `"9007199254740995"`},
				{all, "42", "42", "42"},
				{all, "NULL", "", "null"},
				{all, "''", `""`, `""`},
				{all, `'é, "😀"'`, `"é, ""😀"""`, `"é, \"😀\""`},
				{my, "CAST(18446744073709551615 AS UNSIGNED)", "18446744073709551615", `"18446744073709551615"`},
				{servers, "CAST('98765432109876543210.50' AS DECIMAL(22,2))", "98765432109876543210.50", `"98765432109876543210.50"`},
				{servers, "TIMESTAMP '2024-03-10 02:30:00.000123'", "2024-03-10 02:30:00.000123", `"2024-03-10 02:30:00.000123"`},
				{servers, "DATE '2024-07-01'", "2024-07-01", `"2024-07-01"`},
				{lite, "date('2024-07-01')", "2024-07-01", `"2024-07-01"`},
				{pg, "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", `"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"`},
				{pg, "ARRAY['a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid, NULL]", `"{a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11,NULL}"`, `"{a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11,NULL}"`},
				{my, `JSON_UNQUOTE(JSON_EXTRACT('{"k":"plain"}','$.k'))`, "plain", `"plain"`},
				{pg, "'NaN'::float8", "NaN", `"NaN"`},
				{pg, "'infinity'::timestamptz", "infinity", `"infinity"`},
				{pg, "1 < 2", "true", "true"},
				{pg, `'\x00ff80'::bytea`, "0x00ff80", `"0x00ff80"`},
				{pg, `'{"n":9007199254740995}'::jsonb`, `"{""n"": 9007199254740995}"`, `"{\"n\": 9007199254740995}"`},
				{lite, "9e999", "Infinity", `"Infinity"`},
				{lite, "0.1 + 0.2", "0.30000000000000004", "0.30000000000000004"},
				{lite, "CAST(x'ff41' AS TEXT)", "0xff41", `"0xff41"`},
			} {
				if f.is(c.on) {
					harness.Equal(t, f.run(t, "SELECT "+c.expr+" AS v").Blocks, []string{"v\n" + c.csv + "\n"})
					asJSON := f.run(t, "SELECT "+c.expr+" AS v", "format", "json")
					harness.Contains(t, asJSON.OK(t), `"rows":[[`+c.json+`]]`)
					harness.Equal(t, asJSON.Structured != nil, true)
				}
			}
		})
	}
}

func TestTheDatabasesOwnOutputSettingsLoseNothing(t *testing.T) {
	each(t, pg, "", "", func(t *testing.T, f fixture) {
		for _, setting := range []string{"DateStyle = 'German, DMY'", "extra_float_digits = -5", "bytea_output = escape", "standard_conforming_strings = off"} {
			f.db.Exec(t, "ALTER DATABASE "+f.db.Name+" SET "+setting)
		}
		harness.Equal(t, f.run(t, `SELECT '01/07/2024'::date, 0.1::float8 + 0.2, '\x00'::bytea, 'a\'`).Rows(t),
			[][]string{{"2024-07-01", "0.30000000000000004", "0x00", `a\`}})
	})
}

func TestStatementText(t *testing.T) {
	each(t, all, "", "", func(t *testing.T, f fixture) {
		for _, c := range []struct {
			on   []testdb.Kind
			sql  string
			want []string
		}{
			{all, "SELECT 10 AS x, 20 AS x", []string{"x,x\n10,20\n"}},
			{pg, "SELECT $q$a;b$q$ AS v", []string{"v\na;b\n"}},
			{my, "SELECT 1 AS `a;b`", []string{"a;b\n1\n"}},
			{all, "SELECT 'a;b' AS v /* ; */", []string{"v\na;b\n"}},
			{all, "SELECT '5%s ? :a $1 &x' AS v", []string{"v\n5%s ? :a $1 &x\n"}},
			{all, "SELECT 1 AS p; SELECT 'two' AS q", []string{"p\n1\n", "q\ntwo\n"}},
			{all, "\ufeff-- pasted\r\nSELECT 1 AS p;\r\n/\r\n", []string{"p\n1\n"}},
			{all, "SELECT id FROM t WHERE id < 0", []string{"id\nno rows selected"}},
		} {
			if f.is(c.on) {
				harness.Equal(t, f.run(t, c.sql).Blocks, c.want)
			}
		}
	})
}

func TestModelNameIsOnlyAComment(t *testing.T) {
	each(t, all, "", "mcp.writes=all mcp.audit.table=auto", func(t *testing.T, f fixture) {
		harness.Equal(t, f.run(t, "SELECT 1", "model", "x */ DROP TABLE t; /*").Value(t), "1")
		harness.Equal(t, f.count(t, "id > 0"), "10")
		harness.Equal(t, f.db.Value(t, "SELECT log_message FROM dbtools$mcp_log"), "/* LLM in use is x __ DROP TABLE t_ __ */ SELECT 1")
	})
}

func TestErrors(t *testing.T) {
	each(t, all, "", "", func(t *testing.T, f fixture) {
		f.run(t, "SELECT 'é';\nSELECT 'é' FROM t WHERE WHERE", "model", "m").Failed(t, "Statement 2 of 2 failed (line 2)", "line 2, column 25")
		f.db.Exec(t, "CREATE TABLE customer (customer_name int)")
		f.run(t, "SELECT * FROM customers").Failed(t, "customers", "Did you mean customer?")
		f.run(t, "SELECT custmer_name FROM customer").Failed(t, "custmer_name", "customer_name")
		f.run(t, "SELECT 'open").Failed(t, "line 1, column 8")
		f.run(t, "SELECT 1", "query", "x").Failed(t, `Unknown argument "query"`, "database, sql, model, mode, format")
		f.run(t, "SELECT 1", "mode", "fast").Failed(t, "run, explain, dry_run")
		f.run(t, " -- nothing ").Failed(t, "no statement")
		f.Call(t, "sql_run", harness.Args{"sql": 7}).Failed(t, "sql must be a string")
		f.Call(t, "sql_run", nil).Failed(t, "sql is required")
		if f.is(pg) {
			f.run(t, "SELECT $1::int").Failed(t, "no value")
		} else {
			f.run(t, "SELECT ?").Failed(t)
		}
		harness.Equal(t, f.run(t, "SELECT count(*) FROM t", "database", "DB", "format", "CSV").Value(t), "10")
	})
}
