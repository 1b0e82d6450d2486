package harness

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"sqlgate/internal/audit"
	"sqlgate/internal/testdb"
)

// Gate is one installation of sqlgate: a binary and a configuration folder.
type Gate struct {
	// Dir is the configuration folder, which commands find through SQLGATE_CONFIG.
	Dir string
	// Binary is the program that commands run. If it is empty they run [Binary].
	Binary string
	// Env holds "NAME=value" pairs to add to each command's environment.
	Env []string

	home string // the commands' home, working and temporary folder
}

// New returns an installation with an empty folder. A data race in any of its
// commands fails the test.
func New(t testing.TB) *Gate {
	t.Helper()
	g := &Gate{Dir: t.TempDir(), home: t.TempDir()}
	t.Cleanup(func() {
		reports, _ := filepath.Glob(filepath.Join(g.home, "race.*"))
		for _, path := range reports {
			report, _ := os.ReadFile(path)
			t.Errorf("sqlgate has a data race:\n%s", report)
		}
	})
	return g
}

// Init returns an installation on which `init` has run, with global settings, each "key=value".
func Init(t testing.TB, settings ...string) *Gate {
	t.Helper()
	g := New(t)
	g.Run(t, "init")
	g.Set(t, settings...)
	return g
}

// Command prepares to run sqlgate, shielded from the developer's own settings.
func (g *Gate) Command(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	binary := g.Binary
	if binary == "" {
		binary = Binary(t)
	}
	inherited := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		return slices.ContainsFunc([]string{"SQLGATE_", "ORDS_", "XDG_", "PG", "MYSQL_", "TNS_"},
			func(prefix string) bool { return strings.HasPrefix(pair, prefix) })
	})
	cmd := exec.Command(binary, args...)
	cmd.Dir = g.home
	cmd.Env = slices.Concat(inherited, []string{
		"SQLGATE_CONFIG=" + g.Dir, "HOME=" + g.home, "TMPDIR=" + g.home,
		`GORACE=atexit_sleep_ms=0 log_path="` + filepath.Join(g.home, "race") + `"`,
	}, g.Env)
	return cmd
}

// Output is what a finished command left.
type Output struct {
	Stdout, Stderr string
	Code           int
}

// Try runs a command that may fail, with stdin as its standard input.
func (g *Gate) Try(t testing.TB, stdin string, args ...string) Output {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd := g.Command(t, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	process := testdb.Start(t, cmd)
	select {
	case <-process.Done():
	case <-time.After(patience):
		process.Stop(syscall.SIGQUIT) // which prints its goroutines
		t.Fatalf("sqlgate %q did not end:\n%s%s", args, &stdout, &stderr)
	}
	return Output{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Run runs a command that must succeed, and returns its standard output less the last newline.
func (g *Gate) Run(t testing.TB, args ...string) string {
	t.Helper()
	out := g.Try(t, "", args...)
	if out.Code != 0 {
		t.Fatalf("sqlgate %q: exit status %d\n%s%s", args, out.Code, out.Stdout, out.Stderr)
	}
	return strings.TrimSuffix(out.Stdout, "\n")
}

// Set sets global settings, each "key=value".
func (g *Gate) Set(t testing.TB, settings ...string) {
	t.Helper()
	g.set(t, []string{"config", "set", "--global"}, settings)
}

// SetPool sets a pool's settings, each "key=value".
func (g *Gate) SetPool(t testing.TB, name string, settings ...string) {
	t.Helper()
	g.set(t, []string{"config", "--db-pool", name, "set"}, settings)
}

func (g *Gate) set(t testing.TB, command, settings []string) {
	t.Helper()
	for _, setting := range settings {
		g.Run(t, slices.Concat(command, strings.SplitN(setting, "=", 2))...)
	}
}

// AddPool runs `db add`, whose defaults are the global scope, mcp.writes=none
// and mcp.audit.table=off, and then [Gate.SetPool]. The database need not be up.
func (g *Gate) AddPool(t testing.TB, name string, db *testdb.DB, settings ...string) {
	t.Helper()
	args := []string{"db", "add", name, db.URL, "--no-verify"}
	for _, setting := range settings {
		if role, ok := strings.CutPrefix(setting, "mcp.role="); ok {
			args = append(args, "--role", role) // role mode insists on it
		}
	}
	g.Run(t, args...)
	g.SetPool(t, name, settings...)
}

// WriteFile saves a file under the folder, such as "global/mcp_tools/a.json",
// by rename, so that a running server never sees half of it.
func (g *Gate) WriteFile(t testing.TB, path, content string) {
	t.Helper()
	draft, path := filepath.Join(t.TempDir(), "draft"), filepath.Join(g.Dir, filepath.FromSlash(path))
	must(t, os.WriteFile(draft, []byte(content), 0o600))
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.Rename(draft, path))
}

// Token runs `token` for sub, with flags such as "--scope", "hr".
func (g *Gate) Token(t testing.TB, sub string, flags ...string) string {
	t.Helper()
	return g.Run(t, append([]string{"token", "--sub", sub}, flags...)...)
}

// JournalDir returns the journal's default folder.
func (g *Gate) JournalDir() string { return filepath.Join(g.Dir, "audit") }

// Journal returns the calls in the journal, oldest first.
func (g *Gate) Journal(t testing.TB) []audit.Call {
	t.Helper()
	results, err := audit.Search(t.Context(), g.JournalDir(), audit.Query{})
	must(t, err)
	var calls []audit.Call
	for _, found := range slices.Backward(results.Calls) {
		call, err := found.Read()
		must(t, err)
		calls = append(calls, *call)
	}
	return calls
}
