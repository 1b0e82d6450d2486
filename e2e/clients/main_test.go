// Package clients tests sqlgate with real clients, a real authorization server and the tokens of identity providers.
package clients

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	h "sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

func TestMain(m *testing.M) { os.Exit(h.Main(m)) }

// profile starts the keys of the JWT profile.
const profile = "mcp.security.jwt.profile."

const whoAmI = "SELECT sys_context('CLIENTCONTEXT', 'OAUTH_PRINCIPAL') AS who"

// capture sends outputs of cmd to a file, and returns a function that reads it. A failed test logs it.
func capture(t *testing.T, cmd *exec.Cmd, outputs ...*io.Writer) (read func() string) {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "output"))
	must(t, err)
	for _, output := range outputs {
		*output = file
	}
	read = func() string {
		text, _ := os.ReadFile(file.Name()) // the file was made above
		return string(text)
	}
	t.Cleanup(func() {
		_ = file.Close()
		if t.Failed() {
			t.Logf("%q wrote:\n%.8000s", cmd.Args, read())
		}
	})
	return read
}

// spawn starts a server that speaks over standard input and output, as a desktop client does.
func spawn(t *testing.T, cmd *exec.Cmd) (_ *mcp.IOTransport, log func() string) {
	t.Helper()
	in, err := cmd.StdinPipe()
	must(t, err)
	out, err := cmd.StdoutPipe()
	must(t, err)
	log = capture(t, cmd, &cmd.Stderr)
	testdb.Start(t, cmd)
	return &mcp.IOTransport{Reader: out, Writer: in}, log
}

// npmTool prepares to run a tool with a home of its own, and no way to open a real browser.
func npmTool(t *testing.T, name string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := testdb.Command(t, name, args...)
	cmd.Dir = t.TempDir()
	cmd.Env = []string{"HOME=" + cmd.Dir, "PATH=" + filepath.Dir(testdb.Program(t, "node")), "BROWSER=/usr/bin/true"}
	return cmd
}

func toolNames(t *testing.T, c *h.Client) (names []string) {
	t.Helper()
	for _, tool := range c.ToolList(t) {
		names = append(names, tool.Name)
	}
	return names
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
