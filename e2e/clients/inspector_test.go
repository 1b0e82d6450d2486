package clients

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	h "sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

func TestInspectorFindsEverySchemaPortable(t *testing.T) {
	t.Parallel()
	g := h.Init(t)
	g.AddPool(t, "hr", testdb.New(t, testdb.SQLite))
	g.AddPool(t, "shop", testdb.New(t, testdb.SQLite), "mcp.writes=all")
	defaults := map[string]string{
		"NUMBER": "1.5", "FLOAT": "1.5", "INTEGER": "1", "SMALLINT": "1", "BINARY_FLOAT": `"NaN"`, "BINARY_DOUBLE": "1.5",
		"CHAR": `"a"`, "NCHAR": `"a"`, "VARCHAR2": `"a"`, "NVARCHAR2": `"a"`, "CLOB": `"a"`, "NCLOB": `"a"`,
		"DATE": `"2024-07-01"`, "TIMESTAMP": `"2024-07-01T14:30:00"`,
		"TIMESTAMP_WITH_TZ": `"2024-07-01T14:30:00Z"`, "TIMESTAMP_WITH_LOCAL_TZ": `"2024-07-01T14:30:00Z"`,
		"RAW": `"00ff"`, "BLOB": `"AP8="`, "JSON": `{"a": [1]}`, "XMLTYPE": `"<a/>"`, "address_t": `"a"`,
	}
	for kind, value := range defaults {
		g.WriteFile(t, "global/mcp_tools/"+kind+".json", fmt.Sprintf(`{"id": %q, "displayName": %[1]q, "source": "SELECT :a, :b, :c", "variables": [
			{"name": "a", "type": %[1]q}, {"name": "b", "type": %[1]q, "required": false}, {"name": "c", "type": %[1]q, "default": %s}]}`, kind, value))
	}
	g.WriteFile(t, "global/mcp_tools/bare.json", `{"id": "bare", "displayName": "bare", "source": "SELECT 1", "databases": ["hr"]}`)
	s, token := g.Serve(t), g.Token(t, "ana")

	for _, era := range []string{"legacy", "modern"} {
		t.Run(era, func(t *testing.T) {
			cmd := npmTool(t, "mcp-inspector", "--cli", "--server-url", s.URL, "--transport", "http", "--protocol-era", era,
				"--header", "Authorization: Bearer "+token, "--method", "tools/list", "--strict", "--format", "json")
			var stdout strings.Builder
			cmd.Stdout = &stdout
			capture(t, cmd, &cmd.Stderr)
			<-testdb.Start(t, cmd).Done()
			h.Equal(t, cmd.ProcessState.ExitCode(), 0)

			var report struct {
				Result         struct{ Tools []struct{ Name string } }
				SchemaFindings json.RawMessage // warnings too
			}
			must(t, json.Unmarshal([]byte(stdout.String()), &report))
			h.Equal(t, len(report.Result.Tools), 3+len(defaults)+1)
			h.Equal(t, string(report.SchemaFindings), "")
		})
	}
}
