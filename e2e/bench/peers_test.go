package bench

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

// tuning is how the peers run free SQL.
type tuning int

const (
	// fastest is one round trip: Toolbox with the simple protocol, DBHub free to write.
	fastest tuning = iota
	// ordinary is Toolbox's default, which prepares each statement, and DBHub with writes off, as sqlgate has them.
	ordinary
)

const toolboxPackage, dbhubPackage = "@toolbox-sdk/server-linux-x64", "@bytebase/dbhub"

// peers configures the peers that -peers names.
func (b *bench) peers(t *testing.T, db *database, how tuning) (servers []*server) {
	t.Helper()
	chosen := strings.Split(*peerList, ",")
	if slices.Contains(chosen, "toolbox") {
		servers = append(servers, toolbox(t, db, how, b.issuer.url))
	}
	if slices.Contains(chosen, "dbhub") {
		servers = append(servers, dbhub(t, db, how))
	}
	for _, s := range servers {
		s.db, s.issuer, s.client, s.revision = db, b.issuer, "bench", handshakeRevision
		s.lookup = call{"lookup", `{"id":` + keySlot + `}`}
		s.sql = func(text string) call { return call{"execute_sql", fmt.Sprintf(`{"sql":%q}`, text)} }
	}
	return servers
}

// toolbox runs the Go binary itself, without the package's Node launcher. Its
// custom tool keeps the default mode, in which a repeated statement is prepared once.
func toolbox(t *testing.T, db *database, how tuning, issuerURL string) *server {
	t.Helper()
	u, err := url.Parse(db.URL)
	must(t, err)
	source := func(name, mode string) string {
		return fmt.Sprintf(`{kind: source, name: %s, type: postgres, host: %q, port: %q, database: %q, user: %q, password: %q,
  queryExecMode: %s, queryParams: {pool_max_conns: "%d", sslmode: disable}}`,
			name, u.Hostname(), u.Port(), db.Name, u.User.Username(), db.Target().Password, mode, *poolSize)
	}
	documents, free := []string{source("main", "cache_statement")}, "main"
	if how == fastest {
		documents, free = append(documents, source("free", "simple_protocol")), "free"
	}
	documents = append(documents,
		fmt.Sprintf(`{kind: authService, name: jwt, type: generic, mcpEnabled: true, audience: %q, authorizationServer: %q}`, harness.Audience, issuerURL),
		fmt.Sprintf(`{kind: tool, name: lookup, type: postgres-sql, source: main, description: %q, statement: %q,
  parameters: [{name: id, type: integer, description: %q}]}`, lookupAbout, lookupSQL+"$1", keyAbout),
		`{kind: tool, name: execute_sql, type: postgres-execute-sql, source: `+free+`, description: Runs SQL.}`,
		`{kind: tool, name: list_tables, type: postgres-list-tables, source: main, description: Describes tables.}`)
	config := saveConfig(t, "tools.yaml", strings.Join(documents, "\n---\n"))
	program := npmPath(t, toolboxPackage, "bin", "toolbox")
	return &server{
		name: "Toolbox",
		command: func(port string) *exec.Cmd {
			return peerCommand(config, program, "--address", "127.0.0.1", "--port", port, "--toolbox-url", "http://127.0.0.1:"+port,
				"--disable-version-check", "--disable-reload", "--log-level", "ERROR")
		},
		dialect: dialect{detail: call{"list_tables", `{}`}, tableMark: `\"object_type\":\"TABLE\"`},
	}
}

// dbhub has no JWT: it is sent the same tokens, and ignores them.
func dbhub(t *testing.T, db *database, how tuning) *server {
	t.Helper()
	config := saveConfig(t, "dbhub.toml", fmt.Sprintf(`
sources = [{id = "main", dsn = "%s?sslmode=disable", pool_max_connections = %d}]
tools = [
  {source = "main", name = "execute_sql", readonly = %t},
  {source = "main", name = "search_objects"},
  {source = "main", name = "lookup", description = %q, statement = %q, parameters = [{name = "id", type = "integer", description = %q}]},
]`, db.URL, *poolSize, how == ordinary, lookupAbout, lookupSQL+"$1", keyAbout))
	node, script := testdb.Program(t, "node"), npmPath(t, dbhubPackage, "dist", "index.js")
	detail := func(pattern string) call { // 1,000 is the highest limit that it takes
		return call{"search_objects", fmt.Sprintf(`{"object_type":"table","schema":"public","pattern":%q,"detail_level":"full","limit":1000}`, pattern)}
	}
	return &server{
		name: "DBHub",
		command: func(port string) *exec.Cmd {
			return peerCommand(config, node, script, "--transport", "http", "--host", "127.0.0.1", "--port", port)
		},
		dialect: dialect{
			detail: detail("%"), detailLike: detail, tableMark: "column_count",
			findColumn: func(name string) call {
				return call{"search_objects", fmt.Sprintf(`{"object_type":"column","schema":"public","pattern":%q}`, name)}
			},
		},
	}
}

// peerCommand inherits no environment, which could turn on telemetry or name another database.
func peerCommand(config, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, append(args, "--config", config)...)
	cmd.Dir = filepath.Dir(config)
	cmd.Env = []string{"HOME=" + cmd.Dir, "NODE_ENV=production"}
	return cmd
}

func saveConfig(t *testing.T, name, text string) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// npmPath returns the path of a file that `make bench` installs.
func npmPath(t *testing.T, elements ...string) string {
	t.Helper()
	path := filepath.Join(fromRoot("e2e/bench/node_modules"), filepath.Join(elements...))
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("%v: run `make bench`, on x86-64 Linux", err)
	}
	return path
}

func npmVersion(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(npmPath(t, name, "package.json"))
	must(t, err)
	var manifest struct{ Version string }
	must(t, json.Unmarshal(text, &manifest))
	return manifest.Version
}

// countTokens counts in cl100k_base.
func countTokens(t *testing.T, text string) (n float64) {
	t.Helper()
	cmd := testdb.Command(t, "node", "--print", `require(process.argv[1]).countTokens(fs.readFileSync(0, "utf8"))`,
		npmPath(t, "gpt-tokenizer", "cjs", "encoding", "cl100k_base.js"))
	cmd.Stdin, cmd.Stderr = strings.NewReader(text), os.Stderr
	out, err := cmd.Output()
	must(t, err)
	must(t, json.Unmarshal(out, &n))
	return n
}
