package guard

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sqlgate/internal/auth"
	"sqlgate/internal/config"
	"sqlgate/internal/sqltext"
)

func TestRules(t *testing.T) {
	all, none := &config.Pool{Writes: config.WritesAll}, &config.Pool{Writes: config.WritesNone}
	tools, counted := &config.Pool{Writes: config.WritesTools}, &config.Pool{Writes: config.WritesAll, MaxRowsChanged: 5}
	pg, my := sqltext.Postgres, sqltext.MySQL
	for _, c := range []struct {
		rules   Rules
		dialect *sqltext.Dialect
		sql     string
		refusal string
	}{
		{RulesOf(all, false, Run), pg, "BEGIN; DELETE FROM t; SAVEPOINT a; ROLLBACK TO a; COMMIT", ""},
		{RulesOf(all, false, Run), pg, "DELETE FROM t; ROLLBACK", ""},
		{RulesOf(all, false, Run), pg, "BEGIN; DELETE FROM t", "left open"},
		{RulesOf(all, false, Run), pg, "BEGIN; BEGIN; COMMIT", "inside another"},
		{RulesOf(all, false, Run), pg, "ROLLBACK", "never span calls"},
		{RulesOf(all, false, Run), pg, "-- nothing", "no statement"},
		{RulesOf(all, false, Run), pg, "VACUUM", ""},
		{RulesOf(all, false, Run), pg, "SELECT 1; VACUUM", "statement 2: VACUUM cannot run in a transaction"},
		{RulesOf(none, false, Run), pg, "BEGIN; SET search_path = a; SELECT 1; COMMIT", ""},
		{RulesOf(none, false, Run), pg, "SELEC 1", "not known to be a read"},
		{RulesOf(none, false, Run), pg, "SELECT pg_read_file('x')", "pg_read_file"},
		{RulesOf(none, true, Run), pg, "DELETE FROM t", "mcp.writes=none"},
		{RulesOf(none, false, DryRun), pg, "DELETE FROM t", "mcp.writes=none"},
		{RulesOf(tools, true, Run), pg, "DELETE FROM t", ""},
		{RulesOf(tools, false, Run), pg, "DELETE FROM t", "mcp.writes=tools"},
		{RulesOf(all, false, DryRun), pg, "DROP TABLE t", ""},
		{RulesOf(all, false, DryRun), my, "DROP TABLE t", "could commit"},
		{RulesOf(all, false, DryRun), pg, "DELETE FROM t; COMMIT", "could commit"},
		{RulesOf(all, false, Explain), pg, "DELETE FROM t", ""},
		{RulesOf(all, false, Explain), pg, "ANALYZE DELETE FROM t", "mode explain"},
		{RulesOf(counted, false, Run), pg, "UPDATE t SET a = 1; SELECT 1", ""},
		{RulesOf(counted, false, Run), pg, "WITH d AS (DELETE FROM t RETURNING 1) SELECT 1", "maxRowsChanged"},
		{RulesOf(counted, false, Run), pg, "DELETE FROM t; COMMIT", "maxRowsChanged"},
	} {
		statements, err := c.dialect.Split(c.sql)
		if err != nil {
			t.Fatal(err)
		}
		if err := c.rules.Check(statements); (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%+v, %s: got %v, want %q", c.rules, c.sql, err, c.refusal)
		}
	}
}

func TestModelStaysInItsComment(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		model := safeModel(rapid.StringOf(rapid.RuneFrom([]rune("*/!+-#;'\n\x00 aé"))).Draw(t, "model"))
		for _, d := range []*sqltext.Dialect{sqltext.Postgres, sqltext.MySQL, sqltext.SQLite, sqltext.Oracle} {
			names := d.Names("/* LLM in use is " + model + " */ x")
			if len(names) != 1 || names[0] != "x" && names[0] != "X" || model == "" || len(model) > maxModel {
				t.Fatalf("%s reads %q around %q", d.Name, names, model)
			}
		}
	})
}

func TestMadeUpNamesAreCutInTheRecord(t *testing.T) {
	long := strings.Repeat("é", 1<<20)
	call := new(Guard).Open(nil, Origin{Caller: &auth.Caller{}, Client: long}, long)
	call.Note(long, long, "")
	for _, name := range []string{call.entry.Client, call.entry.Tool, call.entry.Database, call.entry.Model} {
		if name == "" || len(name) > maxName {
			t.Errorf("recorded %d bytes of a name", len(name))
		}
	}
}
