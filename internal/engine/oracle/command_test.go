package oracle

import (
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// row is a reply of one row of text.
func row(values ...string) reply {
	return reply{result: result{columns: slices.Repeat([]col{varchar("X")}, len(values)), rows: [][]string{values}}}
}

// installation is a configuration folder in which `db add` has made the pool hr, with one custom tool.
type installation string

func install(t *testing.T, s *server) installation {
	f := installation(t.TempDir())
	u := url.URL{Scheme: "oracle", User: url.UserPassword("hr", password), Host: "127.0.0.1:" + s.port, Path: "pdb1"}
	f.run(t, "init")
	holds(t, f.run(t, "db", "add", "hr", u.String(), "--writes", "all"), "Added hr (oracle)")
	f.run(t, "config", "--db-pool", "hr", "set", "mcp.audit.table", "required")
	tools := filepath.Join(string(f), "global", "mcp_tools")
	must(t, os.MkdirAll(tools, 0o700))
	must(t, os.WriteFile(filepath.Join(tools, "raise.json"), []byte(`{"id": "raise", "displayName": "raise", "description": "Raises pay.",
		"source": "UPDATE emp SET pay = pay + :amount WHERE hired < :day",
		"variables": [{"name": "amount", "type": "NUMBER"}, {"name": "day", "type": "DATE"}]}`), 0o600))
	return f
}

func (f installation) command(args ...string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], args...)
	cmd.Env = []string{asCommand + "=1", "SQLGATE_CONFIG=" + string(f), "GORACE=atexit_sleep_ms=0"}
	return cmd
}

func (f installation) run(t *testing.T, args ...string) string {
	t.Helper()
	out, err := f.command(args...).CombinedOutput()
	if err != nil {
		t.Fatalf("sqlgate %q: %v\n%s", args, err, out)
	}
	return string(out)
}

// The commands and tools, from the command line and MCP down to the wire.
func TestWholeRoad(t *testing.T) {
	const auditTable = `"HR"."DBTOOLS$MCP_LOG"`
	s := (&server{script: map[string]reply{
		"AS oauth_principal":        row("sqlgate verify", `it's "text" \ é`, "urn:sqlgate", "local", "0", "a,b", "c,d"),
		"AS may_write":              row(auditTable, "0", "1"),
		"product_component_version": row("Oracle 19.3.0.0.0", "+00:00", "HR", ""),
		"SELECT username, 0":        row("HR", "0"),
		"FROM all_objects":          row(`HR"EMP`, "HR", "EMP", "TABLE", "1", "", ""),
		"FROM all_tab_cols":         row(`HR"EMP`, "1", "PAY", "NUMBER(8,2)", "", "1", "", "", "DEFAULT", "0"),
		"user_annotations_usage":    {fails: oraError{code: 942, message: "ORA-00942: table or view does not exist"}},
		"FROM n a, n b, n c":        {hangs: true},
		"FROM emps":                 {fails: oraError{code: 942, position: len("/* LLM in use is m */ SELECT 1 FROM "), message: "ORA-00942: table or view does not exist"}},
		"GET_LINE":                  {out: []string{"", "", ""}},
		"SELECT name":               row("a,b"),
		"UPDATE emp":                {changed: 3},
	}}).start(t)
	f := install(t, s)

	holds(t, f.run(t, "db", "setup", "hr"), "CREATE USER SQLGATE_HR ", `q'[" TO SQLGATE_HR]'`, "CREATE SYNONYM SQLGATE_HR.DBTOOLS$MCP_LOG ")
	holds(t, f.run(t, "config", "verify"), "all seven attributes", "Oracle 19.3", "will create "+auditTable, "cancellation:", "accepts its SQL")
	same(t, slices.Contains(s.trail(), "COMMIT"), false)

	client := mcp.NewClient(&mcp.Implementation{Name: "client", Version: "1"}, nil)
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: f.command("stdio")}, nil)
	must(t, err)
	defer session.Close()
	call := func(tool string, args map[string]any) (text string) {
		res, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: args})
		must(t, err)
		for _, content := range res.Content {
			text += content.(*mcp.TextContent).Text + "\n"
		}
		return text
	}
	// sent takes the callers' statements and their binds, apart from sqlgate's own.
	sent := func() (theirs []event, own string) {
		for _, e := range s.take() {
			if strings.HasPrefix(e.what, "/* LLM") || strings.HasPrefix(e.what, "UPDATE") {
				theirs = append(theirs, e)
			} else {
				own += e.what + " " + strings.Join(e.binds, "|") + "\n"
			}
		}
		return theirs, own
	}

	const script = "SET SERVEROUTPUT ON\nSELECT name FROM emp;\nDECLARE n NUMBER; BEGIN n := 1; END;\n/\n"
	holds(t, call("sql_run", map[string]any{"sql": script, "model": "m"}), "X\n\"a,b\"\n")
	theirs, own := sent()
	same(t, theirs, []event{
		{what: "/* LLM in use is m */ SELECT name FROM emp", form: query},
		{what: "/* LLM in use is m */ DECLARE n NUMBER; BEGIN n := 1; END;", form: plsql},
	})
	holds(t, own, "CREATE TABLE "+auditTable, "INSERT INTO "+auditTable, "client|m|tool|sql_run|", "m|sql_run|")

	holds(t, call("raise", map[string]any{"variables": map[string]any{"amount": "0.05", "day": "2024-07-01"}}), "3 rows updated.")
	theirs, _ = sent()
	same(t, len(theirs), 1)
	holds(t, theirs[0].what, "SET pay = pay + TO_NUMBER(:1) WHERE hired < TO_DATE(:2, 'YYYY-MM-DD')")
	same(t, theirs[0].binds, []string{"005E-2", "2024-07-01"})

	holds(t, call("schema_information", map[string]any{"level": "DETAILED"}), "TABLE EMP (PAY NUMBER(8,2) NOT NULL DEFAULT 0)")
	holds(t, call("sql_run", map[string]any{"sql": "SELECT 1 FROM emps", "model": "m"}), "ORA-00942", "column 15", "EMP")
}
