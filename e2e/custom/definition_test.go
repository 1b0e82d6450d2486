package custom

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"

	"sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

func TestOraclesExampleWorksUnchanged(t *testing.T) {
	chapter, err := os.ReadFile(testdb.Shared(t, "ords/custom-sql-tools.txt"))
	if err != nil {
		t.Fatal(err)
	}
	example := regexp.MustCompile(`(?ms)^\{.*?^\}`).Find(chapter)
	testdb.Each(t, func(t *testing.T, db *testdb.DB) {
		db.Exec(t, "CREATE TABLE customers (customer_id int PRIMARY KEY, customer_name varchar(20), status varchar(9))",
			"INSERT INTO customers VALUES (41, 'Acme', 'closed'), (42, 'Globex', 'active')")
		g := harness.Init(t)
		g.AddPool(t, "sales", db)
		g.WriteFile(t, "global/mcp_tools/any name.json", string(example))
		s := g.Serve(t)
		c := s.Client(t, g.Token(t, "ada", "--scope", "mcp:customer:read"))
		harness.Equal(t, call(t, c, "customer_lookup", object{"customer_id": 42}).OK(t), "customer_id,customer_name,status\n42,Globex,active\n")
		harness.Contains(t, listed(t, c, "customer_lookup"), `"readOnlyHint":true`, `"destructiveHint":false`, `"variables":{`, `"type":"number"`)
		harness.Equal(t, offered(t, s.Client(t, g.Token(t, "bob"))), nil)
		harness.Contains(t, g.Run(t, "config", "verify"), "customer_lookup (any name.json) on sales: the database accepts")
	}, engines...)
}

func TestBadFilesAreSkippedAndTheOthersLoad(t *testing.T) {
	g := harness.Init(t)
	g.AddPool(t, "db", named(t, "db"))
	bad := map[string]struct{ text, cause string }{
		"syntax":    {"{\n\"id\": \"a\",\n\"source\" \"x\"}", "line 3"},
		"no-id":     {`{"displayName": "b", "source": "SELECT 1"}`, "id"},
		"no-name":   {`{"id": "c", "source": "SELECT 1"}`, "displayName"},
		"no-source": {`{"id": "d", "displayName": "d"}`, "source"},
		"blank":     {definition(t, "e", "SELECT 1", object{"displayName": " "}), "displayName"},
		"alphabet":  {definition(t, "f", "SELECT 1", object{"id": "f/g"}), "id"},
		"long":      {definition(t, strings.Repeat("g", 129), "SELECT 1", nil), "128"},
		"built-in":  {definition(t, "sql_run", "SELECT 1", nil), "sql_run"},
		"unbound":   {definition(t, "h", "SELECT :x", nil), ":x"},
		"unused":    {definition(t, "i", "SELECT ':x'", nil, "x NUMBER"), "x"},
		"untyped":   {definition(t, "j", "SELECT :x", nil, "x"), "type"},
		"user":      {definition(t, "k", "SELECT :current_user", nil, "current_user VARCHAR2"), "reserved"},
		"database":  {definition(t, "l", "SELECT :database", nil, "database VARCHAR2"), "reserved"},
		"nowhere":   {definition(t, "m", "SELECT 1", object{"databases": []string{}}), "databases"},
		"near-miss": {definition(t, "n", "SELECT 1", object{"acess": object{"scope": "s"}}), "access"},
		"same-id-1": {definition(t, "o", "SELECT 1", object{"displayName": "o1"}), "same-id-2.json"},
		"same-id-2": {definition(t, "o", "SELECT 1", object{"displayName": "o2"}), "same-id-1.json"},
		"twin-1":    {definition(t, "p", "SELECT 1", object{"id": "p1"}), "twin-2.json"},
		"twin-2":    {definition(t, "p", "SELECT 1", object{"id": "p2"}), "twin-1.json"},
	}
	for name, file := range bad {
		g.WriteFile(t, "global/mcp_tools/"+name+".json", file.text)
	}
	define(t, g, "file", "SELECT 7", object{"id": "the-id", "displayName": "shown", "description": "Says seven.", "colour": "red"})

	s := g.Serve(t)
	c := s.Client(t, g.Token(t, "ada"))
	harness.Equal(t, offered(t, c), []string{"shown"})
	harness.Contains(t, listed(t, c, "shown"), "Says seven.", `"destructiveHint":true`)
	harness.Lacks(t, listed(t, c, "shown"), `"readOnlyHint":true`, "SELECT")
	harness.Equal(t, call(t, c, "shown", nil).Value(t), "7")
	harness.Equal(t, unknown(t, c, "the-id", nil), unknown(t, c, "file", nil))
	// A client can neither replace the source nor add to it.
	c.Call(t, "shown", harness.Args{"source": "SELECT 8"}).Failed(t, `Unknown argument "source"`)

	verify := g.Try(t, "", "config", "verify")
	harness.Equal(t, verify.Code, 1)
	harness.Contains(t, verify.Stdout, "colour")
	for name, file := range bad {
		line := regexp.MustCompile(`(?m)^FAILED +\S*/` + name + `\.json:(.*)$`).FindStringSubmatch(verify.Stdout)
		if line == nil || !strings.Contains(line[1], file.cause) {
			t.Errorf("verify should fail %s.json for %q: %q", name, file.cause, line)
		}
		harness.Contains(t, s.Log(t), "/"+name+".json")
	}
}

func TestVerifyChecksSQLWithoutRunningIt(t *testing.T) {
	testdb.Each(t, func(t *testing.T, db *testdb.DB) {
		db.Exec(t, "CREATE TABLE t (n int)", "INSERT INTO t VALUES (1)")
		g := harness.Init(t)
		g.AddPool(t, "db", db, "mcp.writes=tools", "mcp.audit.table=auto")
		define(t, g, "wipe", "DELETE FROM t WHERE n > :n OR :n IS NULL", nil, "n NUMBER")
		define(t, g, "drop.it", "DROP TABLE t", nil)
		harness.Contains(t, g.Run(t, "config", "verify"), "(wipe.json) on db: the database accepts", "all seven attributes",
			"are exact", "will create", "cancellation: a slow query", "warning tool drop.it")
		harness.Equal(t, db.Value(t, "SELECT count(*) FROM t"), "1")

		define(t, g, "typo", "SELECT nothing FROM t", nil)
		define(t, g, "liar", "DELETE FROM t", object{"annotations": object{"readOnly": true}})
		define(t, g, "lost", "SELECT 1", object{"databases": []string{"db", "elsewhere"}, "access": object{"role": "r"}})
		out := g.Try(t, "", "config", "verify")
		harness.Equal(t, out.Code, 1)
		harness.Contains(t, out.Stdout, "FAILED  tool typo", "nothing", `marked "readOnly"`, "elsewhere is not served", "nobody may use it")

		g.SetPool(t, "db", "mcp.writes=none")
		harness.Contains(t, g.Try(t, "", "config", "--db-pool", "db", "verify").Stdout, "(wipe.json) on db: every call would be refused")
	}, engines...)
}

func TestFilesFromWindowsEditors(t *testing.T) {
	for name, save := range map[string]func(string) string{
		"BOM and CRLF": func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") },
		"UTF-16": func(s string) string {
			b, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+s)))
			return string(b)
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := harness.Init(t)
			g.AddPool(t, "db", named(t, "db"), "db.description=Zürich")
			define(t, g, "city", "SELECT 'Zürich' -- comment\nFROM here", nil)
			for _, path := range []string{"global/settings.xml", "databases/db/pool.xml", "global/mcp_tools/city.json"} {
				clean, err := os.ReadFile(filepath.Join(g.Dir, path))
				if err != nil {
					t.Fatal(err)
				}
				g.WriteFile(t, path, save(string(clean)))
			}
			c := g.Serve(t).Client(t, g.Token(t, "ada"))
			harness.Equal(t, call(t, c, "city", nil).Value(t), "Zürich")
			harness.Equal(t, c.Call(t, "database_list", harness.Args{"show_details": true}).Rows(t), [][]string{{"db", "Zürich", "sqlite", "none"}})
		})
	}
}
