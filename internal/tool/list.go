package tool

import (
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"sqlgate/internal/auth"
	"sqlgate/internal/config"
	"sqlgate/internal/custom"
	"sqlgate/internal/guard"
)

// Every conversation pays for these words, so they are few. They name no database.
const (
	databaseListHelp   = "List the databases you may use."
	databaseListSchema = `{"type":"object","properties":{"name":{"type":"string","description":"Substring"},"show_details":{"type":"boolean"}}}`

	schemaInformationHelp   = "Describe tables, views and routines. On a large database start with search."
	schemaInformationSchema = `{"type":"object","properties":{"database":{"type":"string"},` +
		`"search":{"type":"string","description":"Plain words; returns the best tables and their joins"},` +
		`"level":{"type":"string","enum":["BRIEF","DETAILED"]},` +
		`"objects_list":{"type":"string","description":"Comma-separated names"},` +
		`"filter":{"type":"string","description":"LIKE pattern"},"schema":{"type":"string"},"model":{"type":"string"}}}`

	sqlRunHelp   = "Run a SQL statement, block or script as one transaction, committed on success. In CSV, NULL is an empty field."
	sqlRunSchema = `{"type":"object","properties":{"database":{"type":"string","description":"Optional if you have only one"},"sql":{"type":"string"},` +
		`"mode":{"type":"string","enum":["run","explain","dry_run"]},"format":{"type":"string","enum":["csv","json"]},` +
		`"model":{"type":"string","description":"Your model name, for the audit log"}},"required":["sql"]}`
)

// List returns the tools that the caller may use, in a stable order.
func (s *Service) List(caller *auth.Caller) []*mcp.Tool {
	access := guard.Access{Snapshot: s.live.Current(), Caller: caller}
	tools := []*mcp.Tool{describe(custom.DatabaseList, databaseListHelp, json.RawMessage(databaseListSchema), true, false)}
	if access.Sees(guard.SchemaInformation()) {
		tools = append(tools, describe(custom.SchemaInformation, schemaInformationHelp, json.RawMessage(schemaInformationSchema), true, false))
	}
	if access.Sees(guard.SQLRun()) {
		writes := false
		for p := range access.Where(guard.SQLRun()) {
			writes = writes || p.Writes == config.WritesAll
		}
		tools = append(tools, describe(custom.SQLRun, sqlRunHelp, json.RawMessage(sqlRunSchema), !writes, writes))
	}
	for _, t := range access.Snapshot.Tools {
		var databases []string
		for p := range access.Where(guard.Custom(t)) {
			databases = append(databases, p.Name)
		}
		if len(databases) == 0 {
			continue
		}
		if len(t.Databases) == 1 {
			databases = nil // fixed, so there is no argument
		}
		tools = append(tools, describe(t.Name, t.Description, t.InputSchema(databases), t.ReadOnly, t.Destructive))
	}
	return tools
}

func describe(name, help string, input json.RawMessage, readOnly, destructive bool) *mcp.Tool {
	return &mcp.Tool{Name: name, Description: help, InputSchema: input,
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: readOnly, DestructiveHint: &destructive}}
}
