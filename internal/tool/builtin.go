package tool

import (
	"context"
	"encoding/json"
	"strings"

	"sqlgate/internal/guard"
	"sqlgate/internal/result"
	"sqlgate/internal/schema"
)

// maxSchemaArguments bounds the names and words that one call has matched against a catalog.
const maxSchemaArguments = 16 << 10

func listDatabases(call *guard.Call, raw json.RawMessage) (reply, error) {
	args := readArguments(raw, "name", "show_details", "model")
	part, details := strings.ToLower(strings.TrimSpace(args.text("name"))), args.flag("show_details")
	call.Note("", args.text("model"), "")
	if args.err != nil {
		return reply{}, args.err
	}
	if err := call.Record(); err != nil {
		return reply{}, err
	}
	header := []string{"name", "description", "engine", "writes"}
	if !details {
		header = header[:1]
	}
	var rows [][]string
	for _, p := range call.Pools() {
		if strings.Contains(strings.ToLower(p.Name), part) {
			rows = append(rows, []string{p.Name, p.Description, p.Target.Engine, string(p.Writes)}[:len(header)])
		}
	}
	return reply{blocks: []string{result.Table(header, rows)}, rows: int64(len(rows))}, nil
}

func (s *Service) describeSchema(ctx context.Context, call *guard.Call, raw json.RawMessage) (reply, error) {
	args := readArguments(raw, "database", "level", "objects_list", "filter", "schema", "search", "model")
	call.Note(args.text("database"), args.text("model"), "")
	req := schema.Request{
		Detailed: args.choice("level", "BRIEF", "DETAILED") == "DETAILED",
		Objects:  args.list("objects_list"), Filter: args.text("filter"), Schema: args.text("schema"), Search: args.text("search"),
	}
	if size := len(req.Objects) + len(req.Filter) + len(req.Schema) + len(req.Search); size > maxSchemaArguments {
		args.fail("The arguments hold %d bytes, and the limit is %d. Ask for fewer names or words at once.", size, maxSchemaArguments)
	}
	if err := args.check(call, guard.SchemaInformation()); err != nil {
		return reply{}, err
	}
	permit, err := call.PermitSchema(ctx, req)
	if err != nil {
		return reply{}, err
	}
	text, err := s.pools.Describe(ctx, permit)
	if err != nil {
		return reply{}, err
	}
	return reply{blocks: []string{text}}, nil
}

func (s *Service) runSQL(ctx context.Context, call *guard.Call, raw json.RawMessage) (reply, error) {
	args := readArguments(raw, "database", "sql", "model", "mode", "format")
	sql := args.text("sql")
	call.Note(args.text("database"), args.text("model"), sql)
	mode := guard.Mode(args.choice("mode", string(guard.Run), string(guard.Explain), string(guard.DryRun)))
	format := result.CSV
	if args.choice("format", "csv", "json") == "json" {
		format = result.JSON
	}
	if sql == "" {
		args.fail("The argument sql is required.")
	}
	if err := args.check(call, guard.SQLRun()); err != nil {
		return reply{}, err
	}
	permit, err := call.PermitSQL(ctx, mode)
	if err != nil {
		return reply{}, err
	}
	return s.run(ctx, permit, format)
}

func (s *Service) runCustom(ctx context.Context, call *guard.Call, name string, raw json.RawMessage) (reply, error) {
	args := readArguments(raw, "variables", "database", "model")
	call.Note(args.text("database"), args.text("model"), "")
	t := call.Snapshot.Tool(name)
	if t == nil {
		return reply{}, guard.UnknownTool()
	}
	if err := args.check(call, guard.Custom(t)); err != nil {
		return reply{}, err
	}
	permit, err := call.PermitTool(ctx, t, args.values["variables"])
	if err != nil {
		return reply{}, err
	}
	return s.run(ctx, permit, result.CSV)
}
