// Package custom tests custom tools, and the reload of the configuration, through the built binary.
package custom

import (
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

var engines = []testdb.Kind{testdb.SQLite, testdb.Postgres, testdb.MariaDB, testdb.MySQL}

type object = map[string]any

// definition returns a tool's JSON. Each of variables is "name TYPE".
func definition(t *testing.T, name, source string, more object, variables ...string) string {
	t.Helper()
	tool, list := object{"id": name, "displayName": name, "source": source}, []object{}
	for _, v := range variables {
		name, kind, _ := strings.Cut(v, " ")
		list = append(list, object{"name": name, "type": kind})
	}
	tool["variables"] = list
	maps.Copy(tool, more)
	return asJSON(t, tool)
}

func define(t *testing.T, g *harness.Gate, name, source string, more object, variables ...string) {
	t.Helper()
	g.WriteFile(t, "global/mcp_tools/"+name+".json", definition(t, name, source, more, variables...))
}

func asJSON(t *testing.T, v any) string {
	t.Helper()
	text, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func call(t *testing.T, c *harness.Client, tool string, variables object) harness.Result {
	t.Helper()
	return c.Call(t, tool, harness.Args{"variables": variables})
}

// offered returns the names of the caller's custom tools.
func offered(t *testing.T, c *harness.Client) []string {
	t.Helper()
	var names []string
	for _, tool := range c.ToolList(t) {
		if !slices.Contains([]string{"database_list", "schema_information", "sql_run"}, tool.Name) {
			names = append(names, tool.Name)
		}
	}
	return names
}

// listed returns a tool as tools/list gives it, in JSON.
func listed(t *testing.T, c *harness.Client, name string) string {
	t.Helper()
	for _, tool := range c.ToolList(t) {
		if tool.Name == name {
			return asJSON(t, tool)
		}
	}
	return ""
}

// unknown returns the protocol error of a call that must get one.
func unknown(t *testing.T, c *harness.Client, tool string, args harness.Args) string {
	t.Helper()
	r, err := c.Try(t.Context(), tool, args)
	if err == nil {
		t.Fatalf("%s answered: %s", tool, r.Text())
	}
	return err.Error()
}

// named returns an SQLite database whose table `here` holds name.
func named(t *testing.T, name string) *testdb.DB {
	t.Helper()
	db := testdb.New(t, testdb.SQLite)
	db.Exec(t, "CREATE TABLE here (name text)", "INSERT INTO here VALUES ('"+name+"')")
	return db
}
