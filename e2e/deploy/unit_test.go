package deploy

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	h "sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

// testUnit checks the unit in the package unpacked at root. No systemd runs it,
// so its sandbox is rated and not tried.
func testUnit(t *testing.T, root string) {
	unit := strings.NewReplacer("/usr/bin/", root+"/usr/bin/", "/etc/sqlgate", root+"/etc/sqlgate").
		Replace(read(t, filepath.Join(root, "usr/lib/systemd/system/sqlgate.service")))
	path := filepath.Join(t.TempDir(), "sqlgate.service")
	write(t, path, unit, 0o644)
	// An unknown key is only a warning, and other units may have theirs.
	h.Lacks(t, run(t, root, testdb.Command(t, "systemd-analyze", "verify", path)), "sqlgate")
	run(t, root, testdb.Command(t, "systemd-analyze", "security", "--offline=true", "--threshold=20", path))

	// The steps of docs/deploying.md: the service's user owns the folder, and another runs the commands.
	g, state, port := h.New(t), testdb.TempDir(t), freePort(t)
	g.Dir, g.Binary = root+"/etc/sqlgate", root+"/usr/bin/sqlgate"
	must(t, os.MkdirAll(g.Dir, 0o755))
	must(t, testdb.Unprivileged(&exec.Cmd{}, g.Dir))
	g.Run(t, "init")
	g.Set(t, "mcp.audit.path="+filepath.Join(state, "audit"), "standalone.http.port="+port)
	g.AddPool(t, "db", testdb.New(t, testdb.Postgres))
	token := g.Token(t, "ana")
	chmodFolders(t, g.Dir, 0o555)
	defer chmodFolders(t, g.Dir, 0o755)

	words := strings.Fields(regexp.MustCompile(`(?m)^ExecStart=(.*)`).FindStringSubmatch(unit)[1])
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Env = []string{}
	s := supervise(t, cmd, state, "http://127.0.0.1:"+port, &http.Transport{})
	result := s.Client(t, token).SQL(t, "db", "SELECT 6 * 7")
	h.Equal(t, result.Value(t), "42")
	h.Contains(t, g.Run(t, "audit", "list", "--json"), result.ECID)
}
