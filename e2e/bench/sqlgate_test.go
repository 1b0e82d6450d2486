package bench

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"sqlgate/e2e/harness"
	"sqlgate/internal/audit"
)

// setup is how an installation of sqlgate differs from the usual one.
type setup struct {
	name        string
	writes      bool
	stdio       bool
	revision    string
	builtInOnly bool // no custom tool
	morePools   int
	moreTools   int // spread over the pools
}

func newGate(t *testing.T) *harness.Gate {
	t.Helper()
	g := harness.New(t)
	if g.Binary = fromRoot(*binary); *binary == "" {
		g.Binary = harness.PlainBinary(t)
	}
	return g
}

// sqlgate configures sqlgate with JWT, the journal and the audit table. When
// the test ends, both must hold every call that was made.
func (b *bench) sqlgate(t *testing.T, db *database, with setup) *server {
	t.Helper()
	g := newGate(t)
	g.Set(t, (&harness.Issuer{URL: b.issuer.url}).Settings()...)
	g.AddPool(t, "main", db.DB, "mcp.audit.table=auto", "mcp.maxRows=none", "mcp.maxBytes=none", "jdbc.MaxLimit="+strconv.Itoa(*poolSize))
	if with.writes {
		g.SetPool(t, "main", "mcp.writes=all")
	}
	pools := append(copyPool(t, g, "main", with.morePools), "main")
	if !with.builtInOnly {
		addTool(t, g, "lookup", "main")
	}
	for i := range with.moreTools {
		addTool(t, g, fmt.Sprint("lookup_", i), pools[i%len(pools)])
	}

	s := &server{
		name: cmp.Or(with.name, "sqlgate"), db: db, issuer: b.issuer, client: "bench-" + rand.Text()[:6],
		revision: cmp.Or(with.revision, handshakeRevision), stdio: with.stdio,
		command: func(port string) *exec.Cmd {
			if with.stdio {
				return g.Command(t, "stdio")
			}
			return g.Command(t, "serve", "--port", port)
		},
		dialect: dialect{
			lookup:    call{"lookup", `{"variables":{"id":` + keySlot + `}}`},
			sql:       func(text string) call { return call{"sql_run", fmt.Sprintf(`{"database":"main","sql":%q}`, text)} },
			detail:    call{"schema_information", `{"database":"main","level":"DETAILED"}`},
			tableMark: `\nTABLE `,
			findColumn: func(name string) call {
				return call{"schema_information", fmt.Sprintf(`{"database":"main","search":%q}`, name)}
			},
		},
	}
	t.Cleanup(func() { checkAudit(t, g, s) }) // after it has stopped
	return s
}

func addTool(t *testing.T, g *harness.Gate, name, pool string) {
	t.Helper()
	g.WriteFile(t, "global/mcp_tools/"+name+".json", fmt.Sprintf(`{"id":%[1]q, "displayName":%[1]q, "description":%[2]q,
		"source":%[3]q, "variables":[{"name":"id", "type":"INTEGER", "description":%[4]q}], "databases":[%[5]q],
		"annotations":{"readOnly":true, "destructive":false}}`, name, lookupAbout, lookupSQL+":id", keyAbout, pool))
}

// copyPool makes n more pools like one, and returns their names.
func copyPool(t *testing.T, g *harness.Gate, pool string, n int) (names []string) {
	t.Helper()
	for i := range n {
		name := fmt.Sprint("pool", i)
		for _, file := range []string{"pool.xml", "secrets.xml"} {
			text, err := os.ReadFile(filepath.Join(g.Dir, "databases", pool, file))
			must(t, err)
			g.WriteFile(t, "databases/"+name+"/"+file, string(text))
		}
		names = append(names, name)
	}
	return names
}

func checkAudit(t *testing.T, g *harness.Gate, s *server) {
	if t.Failed() || s.calls == 0 {
		return
	}
	journalled := 0
	_, err := audit.Search(context.Background(), g.JournalDir(), audit.Query{
		Outcome: audit.OK, Limit: 1, Count: func(time.Time, audit.Outcome) { journalled++ },
	})
	must(t, err)
	rows := s.db.Value(t, "SELECT count(*) FROM dbtools$mcp_log WHERE mcp_client = '"+s.client+"'")
	if journalled != s.calls || rows != strconv.Itoa(s.calls) {
		t.Errorf("%s answered %d calls, but its journal has %d and its audit table %s", s.name, s.calls, journalled, rows)
	}
}
