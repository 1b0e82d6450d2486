package e2e

import (
	"bufio"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sqlgate/e2e/harness"
	"sqlgate/internal/audit"
	"sqlgate/internal/testdb"
)

func TestAuditListAndVerify(t *testing.T) {
	t.Parallel()
	g := harness.Init(t)
	g.AddPool(t, "hr", testdb.New(t, testdb.SQLite))
	harness.Contains(t, g.Try(t, "", "audit", "list").Stderr, "no journal", "mcp.audit.path")

	const hostile = "SELECT '\x1b]0;owned\a\u009b2J\u202e\x7f\U000e0041'"
	s := g.Serve(t)
	ada, bob := s.Client(t, g.Token(t, "ada")), s.Client(t, g.Token(t, "bob"))
	first := ada.SQL(t, "hr", hostile)
	bob.SQL(t, "pay\x1b[2Jroll", "SELECT 2").Failed(t)
	ada.SQL(t, "hr", "SELECT nonesuch").Failed(t)

	for _, flags := range [][]string{nil, {"--json"}} {
		harness.Lacks(t, g.Run(t, append([]string{"audit", "list"}, flags...)...), "\x1b", "\a", "\u009b", "\u202e", "\x7f", "\U000e0041")
	}
	var call audit.Call
	if err := json.Unmarshal([]byte(g.Run(t, "audit", "list", "--json", "--ecid", first.ECID)), &call); err != nil {
		t.Fatal(err)
	}
	harness.Equal(t, call.SQL, hostile)

	for flags, want := range map[string][]string{
		"--since 1d":                     {"ok", "denied", "error"},
		"--since 2000-01-01 --limit 2":   {"denied", "error"},
		"--user ADA --database hr":       {"ok", "error"},
		"--outcome Denied --limit 0":     {"denied"},
		"--tool database_list":           nil,
		"--since 2999-01-01T00:00:00Z":   nil,
		"--since 4000000000d --user bob": {"denied"},
	} {
		var got []string
		for _, row := range strings.Split(g.Run(t, strings.Fields("audit list "+flags)...), "\n")[1:] {
			got = append(got, strings.Fields(row)[1])
		}
		harness.Equal(t, got, want)
	}
	for args, want := range map[string]string{
		"list --outcome fine": "unfinished", "list --since noon": "2026-03-01", "list --limit -1": "0 shows",
		"prune": "older-than", "prune --older-than 90": "90d", "prune --older-than -1h": "90d", "prune --older-than 0": "90d",
	} {
		harness.Contains(t, g.Try(t, "", strings.Fields("audit "+args)...).Stderr, want)
	}

	follow := g.Command(t, "audit", "list", "--follow", "--json", "--limit", "1")
	out, err := follow.StdoutPipe()
	if err != nil || follow.Start() != nil {
		t.Fatal("cannot start audit list --follow", err)
	}
	defer func() { _, _ = follow.Process.Kill(), follow.Wait() }()
	lines := bufio.NewScanner(out)
	lines.Scan()
	later := bob.SQL(t, "hr", "SELECT 4")
	lines.Scan()
	harness.Contains(t, lines.Text(), later.ECID)

	s.Stop()
	harness.Contains(t, g.Run(t, "audit", "verify"), "intact: 8 lines in 1 file")
	files, _ := filepath.Glob(filepath.Join(g.JournalDir(), "*"))
	text, err := os.ReadFile(files[0])
	if err != nil {
		t.Fatal(err)
	}
	g.WriteFile(t, "audit/"+filepath.Base(files[0]), strings.Replace(string(text), "SELECT 2", "SELECT 3", 1))
	broken := g.Try(t, "", "audit", "verify")
	harness.Equal(t, broken.Code, 1)
	harness.Contains(t, broken.Stdout, filepath.Base(files[0])+": line 3 was changed")
}

func TestAuditPruneTables(t *testing.T) {
	t.Parallel()
	g := harness.Init(t)
	open, protected := testdb.New(t, testdb.Postgres), testdb.New(t, testdb.Postgres)
	g.AddPool(t, "open", open, "mcp.audit.table=required")
	g.AddPool(t, "protected", protected, "mcp.audit.table=required")
	g.AddPool(t, "unaudited", open)
	c := g.Serve(t).Client(t, g.Token(t, "ada"))
	for name, db := range map[string]*testdb.DB{"open": open, "protected": protected} {
		c.SQL(t, name, "SELECT 1").OK(t)
		db.Exec(t, "UPDATE dbtools$mcp_log SET created_on = created_on - interval '91 days'")
		c.SQL(t, name, "SELECT 2").OK(t)
	}
	protected.Exec(t, "REVOKE DELETE ON dbtools$mcp_log FROM current_user")
	g.WriteFile(t, "audit/2020-01-01-stopped-000001.jsonl", "")
	if err := os.Chtimes(filepath.Join(g.JournalDir(), "2020-01-01-stopped-000001.jsonl"), time.Time{}, time.Unix(0, 0)); err != nil {
		t.Fatal(err)
	}

	out := g.Run(t, "audit", "prune", "--older-than", "90d")
	harness.Contains(t, out, "removed 1 file", "open: deleted 1 row")
	harness.Lacks(t, out, "unaudited")
	harness.Equal(t, len(g.Journal(t)), 4)
	_, forDBA, _ := strings.Cut(out, "A DBA can run:")
	protected.Admin().Exec(t, forDBA)
	for _, db := range []*testdb.DB{open, protected} {
		harness.Equal(t, db.Query(t, "SELECT right(log_message, 8) FROM dbtools$mcp_log"), [][]string{{"SELECT 2"}})
	}
}
