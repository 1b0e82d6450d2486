package oracle

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sqlgate/internal/engine"
	"sqlgate/internal/sqltext"
	"sqlgate/internal/testdb"
)

// fixedStatements returns every statement that sqlgate writes for Oracle: those in
// sql/, the rewrites of SQL*Plus commands, and what the server is sent in a full call.
func fixedStatements(t *testing.T) (all []string) {
	add := func(script string) {
		statements, err := sqltext.Oracle.SplitBinds(script)
		must(t, err)
		for _, s := range statements {
			if s.Kind != sqltext.Directive {
				all = append(all, render(&engine.Statement{Statement: s}, other, "").text)
			}
		}
	}
	add("DESC t\nDESC hr.\"t\"\nEXEC p(1, 'a')\nEXECUTE IMMEDIATE 'DROP TABLE t'\n")
	must(t, fs.WalkDir(Driver().SQL, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(Driver().SQL, name)
		switch script := string(data); {
		case strings.HasPrefix(name, "session/"): // sent whole
			all = append(all, script)
		case strings.Contains(script, "{{"):
			script, err = Driver().Script(name, engine.Fields{Table: `"HR"."DBTOOLS$MCP_LOG"`, Account: "reader", AccountLiteral: "'reader'", Seconds: 60})
			fallthrough
		default:
			add(script)
		}
		return err
	}))
	for _, test := range bindTests {
		all = append(all, "SELECT "+test.sql+" FROM dual")
	}

	s := (&server{release: 23, script: map[string]reply{"GET_LINE": {out: []string{"", "", "Y"}}}}).start(t)
	c, err := connect(t, s.target())
	must(t, err)
	must(t, c.Begin(t.Context(), &engine.Txn{ReadOnly: true}))
	for _, action := range []engine.Action{engine.Explain, engine.Check} {
		stmt := statement(t, "SELECT 1 FROM dual")
		stmt.Action, stmt.Comment = action, "/* LLM in use is m */ "
		_, err = c.Exec(t.Context(), stmt, new(sink))
		must(t, err)
	}
	must(t, c.End(t.Context(), false))
	must(t, c.Begin(t.Context(), &engine.Txn{Identity: &engine.Identity{Principal: "another"}}))
	_, err = run(t, c, "CREATE VIEW v AS SELECT 1 FROM dual")
	must(t, err)
	must(t, c.Append(t.Context(), `"HR"."DBTOOLS$MCP_LOG"`, []string{"model", "log_message"}, [][]string{{"a", "b"}}))
	for _, e := range s.take() {
		if e.form != "" {
			all = append(all, e.what)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func readDictionary(t *testing.T) map[string][]string {
	data, err := os.ReadFile("testdata/dictionary.txt")
	must(t, err)
	views := map[string][]string{"dual": nil, "sys.dual": nil}
	for _, m := range regexp.MustCompile(`(?m)^(\w+):(.*(?:\n .*)*)`).FindAllStringSubmatch(string(data), -1) {
		views[m[1]] = strings.Fields(m[2])
	}
	views["all_tab_columns"] = slices.DeleteFunc(slices.Clone(views["all_tab_cols"]), func(column string) bool {
		return slices.Contains(strings.Fields("hidden_column virtual_column segment_column_id internal_column_id qualified_col_name user_generated"), column)
	})
	return views
}

// faults returns what the grammar and the dictionary find wrong in each statement.
func faults(t *testing.T, statements []string) [][]string {
	testdb.NodePackage(t, "antlr4ts-sql")
	var input []string
	for _, s := range statements {
		s = strings.Replace(s, "DDL_LOCK_TIMEOUT = 1000000", "DDL_LOCK_TIMEOUT = n", 1) // the grammar takes no number there
		input = append(input, strings.TrimSuffix(strings.TrimSpace(s), ";")+";")
	}
	data, err := json.Marshal(input)
	must(t, err)
	cmd := testdb.Command(t, "node", "testdata/parse.cjs")
	cmd.Stdin, cmd.Stderr = bytes.NewReader(data), os.Stderr
	data, err = cmd.Output()
	must(t, err)
	var parsed []struct {
		Errors, Tables []string
		Columns        []struct {
			Name   string
			Tables []string
		}
	}
	must(t, json.Unmarshal(data, &parsed))

	views, found := readDictionary(t), make([][]string, len(statements))
	builtIn := strings.Fields("user level rownum sessiontimezone dbtimezone binary_float_nan plan_table_output")
	for i, p := range parsed {
		found[i] = p.Errors
		for _, table := range p.Tables {
			if _, ok := views[table]; !ok {
				found[i] = append(found[i], "no view "+table)
			}
		}
		for _, c := range p.Columns {
			if !slices.Contains(builtIn, c.Name) && !slices.ContainsFunc(c.Tables, func(table string) bool { return slices.Contains(views[table], c.Name) }) {
				found[i] = append(found[i], fmt.Sprintf("no column %s in %v", c.Name, c.Tables))
			}
		}
	}
	return found
}

func TestFixedStatements(t *testing.T) {
	// These show that the check can fail.
	wrong := []string{
		"SELECT owner FROM all_tables WHERE",
		"BEGIN p END",
		"SELECT 1 FROM all_tabels",
		"SELECT NVL(view_name, 'x') FROM all_tables",
		"SELECT 1 FROM all_tables t, all_views v WHERE t.view_name = v.view_name",
		"SELECT 1 FROM all_tables WHERE owner IN (SELECT user_name FROM all_users)",
		"SELECT owner FROM all_tables ORDER BY nmae",
	}
	statements := slices.Concat(wrong, fixedStatements(t))
	for i, found := range faults(t, statements) {
		if (len(found) > 0) != (i < len(wrong)) {
			t.Errorf("found %q in\n%s", found, statements[i])
		}
	}
	t.Logf("checked %d statements", len(statements)-len(wrong))
}
