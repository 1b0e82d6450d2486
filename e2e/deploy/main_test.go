// Package deploy tests the files in deploy/, the packages, and what an operator monitors.
package deploy

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	h "sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

func TestMain(m *testing.M) { os.Exit(h.Main(m)) }

// shipped returns a file of the checkout, with each of pairs (old, new) replaced. Each old text must be there.
func shipped(t *testing.T, path string, pairs ...string) string {
	t.Helper()
	text := read(t, filepath.Join(testdb.Root(), path))
	for pair := range slices.Chunk(pairs, 2) {
		h.Contains(t, text, pair[0])
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

func write(t *testing.T, path, text string, mode os.FileMode) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), mode))
}

// run runs a command that must succeed, in dir, and returns its output.
func run(t *testing.T, dir string, cmd *exec.Cmd) string {
	t.Helper()
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%q: %v\n%s", cmd.Args, err, out)
	}
	return string(out)
}

// copyFromCheckout copies a file or folder.
func copyFromCheckout(t *testing.T, path, to string) {
	t.Helper()
	from := filepath.Join(testdb.Root(), path)
	if info, err := os.Stat(from); err == nil && info.IsDir() {
		must(t, os.CopyFS(to, os.DirFS(from)))
	} else {
		write(t, to, read(t, from), 0o644)
	}
}

// publicDir returns a temporary folder that any user can read.
func publicDir(t *testing.T) string {
	t.Helper()
	dir := testdb.TempDir(t)
	must(t, os.Chmod(dir, 0o755))
	return dir
}

func freePort(t *testing.T) string { return strconv.Itoa(testdb.FreePort(t)) }

// service is a server that runs as a supervisor would run it, which is never as root.
type service struct {
	*h.Server // for requests only
	process   *testdb.Process
	stdout    string // a file
}

// supervise starts cmd, which can write only to home, and waits until the endpoint at base is ready.
func supervise(t *testing.T, cmd *exec.Cmd, home, base string, transport *http.Transport) *service {
	t.Helper()
	dir := t.TempDir()
	stdout, err := os.Create(filepath.Join(dir, "stdout"))
	must(t, err)
	defer stdout.Close()
	stderr, err := os.Create(filepath.Join(dir, "stderr"))
	must(t, err)
	defer stderr.Close()
	cmd.Stdout, cmd.Stderr = stdout, stderr
	must(t, testdb.Unprivileged(cmd, home))

	s := &service{&h.Server{Base: base, URL: base + "/mcp", HTTP: &http.Client{Transport: transport}}, testdb.Start(t, cmd), stdout.Name()}
	t.Cleanup(func() {
		transport.CloseIdleConnections()
		if t.Failed() {
			t.Logf("%q wrote:\n%.8000s", cmd.Args, read(t, stderr.Name()))
		}
	})
	h.Eventually(t, cmd.Path+" to be ready", func() bool {
		select {
		case <-s.process.Done():
			t.Fatalf("%s ended: %v", cmd.Path, cmd.ProcessState)
		default:
		}
		resp, err := s.HTTP.Get(base + "/readyz")
		return err == nil && resp.Body.Close() == nil && resp.StatusCode == http.StatusOK
	})
	return s
}

// terminate sends SIGTERM, and returns a channel for the exit status.
func (s *service) terminate() <-chan int {
	status := make(chan int, 1)
	go func() { status <- s.process.Stop(syscall.SIGTERM).ExitCode() }()
	return status
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
