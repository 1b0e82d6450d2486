package demo

import (
	"encoding/json"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"sqlgate/internal/audit"
	"sqlgate/internal/auth"
	"sqlgate/internal/config"
	"sqlgate/internal/engine"
	"sqlgate/internal/engine/sqlite"
	"sqlgate/internal/guard"
	"sqlgate/internal/session"
	"sqlgate/internal/tool"
)

// run makes or reuses the demo in dir, and calls one tool as its user.
func run(t *testing.T, dir, name, args string, scopes ...string) string {
	t.Helper()
	if err := Create(t.Context(), dir, sqlite.Driver()); err != nil {
		t.Fatal(err)
	}
	snapshot, err := config.Load(dir)
	if err != nil || len(snapshot.Problems) > 0 || !snapshot.Global.Console {
		t.Fatalf("%v: %+v", err, snapshot)
	}
	live, log := config.NewLive(snapshot), slog.New(slog.DiscardHandler)
	pools := session.NewPools(live, map[string]engine.Driver{"sqlite": sqlite.Driver()}, log)
	defer pools.Close()
	caller := &auth.Caller{Principal: User, Mode: auth.ScopeMode, Scopes: append(scopes, config.GlobalScope)}
	result, err := tool.New(live, audit.ToWriter(io.Discard), pools, log, nil).Call(t.Context(), guard.Origin{Caller: caller}, name, json.RawMessage(args))
	if err != nil {
		return err.Error()
	}
	return result.Content[0].(*mcp.TextContent).Text
}

func TestSample(t *testing.T) {
	const leave = `{"variables":{"first_day":"2030-02-04","days":3}}`
	dir := filepath.Join(t.TempDir(), "a demo #1")
	for _, step := range []struct{ tool, args, scope, want string }{
		{"sql_run", `{"sql":"` + Query + `"}`, "", "Engineering,Kraków,243,60999\n"},
		{"sql_run", `{"sql":"SELECT (SELECT count(*) FROM employees), (SELECT count(*) FROM assignments), (SELECT count(*) FROM leave_requests)"}`, "", "800,1767,2384"},
		{"employee_lookup", `{"variables":{"employee_id":42}}`, "", "42,Bruno,Vetch"},
		{"request_leave", leave, "", "unknown tool"},
		{"request_leave", leave, WriteScope, "2385,pending"},
		{"my_leave", "{}", "", "2385,holiday,2030-02-04,3,pending"}, // so a new run keeps the data
	} {
		if got := run(t, dir, step.tool, step.args, step.scope); !strings.Contains(got, step.want) {
			t.Errorf("%s: want %q in:\n%s", step.tool, step.want, got)
		}
	}
}

func TestLeavesOtherFoldersAlone(t *testing.T) {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "global"), 0o700); err != nil {
		t.Fatal(err)
	}
	err := Create(t.Context(), dir, sqlite.Driver())
	if entries, _ := os.ReadDir(dir); err == nil || len(entries) != 1 {
		t.Errorf("got %v, and the folder holds %v", err, entries)
	}
}
