package testdb

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Server is a throwaway PostgreSQL, MariaDB or MySQL server.
type Server struct {
	Kind Kind
	Port int
	// Dir holds the server's log, and its data in "data".
	Dir string

	flavour   flavour
	program   string
	password  string // the administrator's
	process   *Process
	removeDir func()
}

// flavour is what differs between kinds of server.
type flavour struct {
	program, scheme, admin, adminDB string
	dataDirQuery                    string
	// stop shuts the server down cleanly without waiting for clients; crash ends it at once.
	stop, crash syscall.Signal
	// install fills the data directory; serve runs the server on it.
	install, serve func(testing.TB, *Server) *exec.Cmd
	// create makes a database and its owner. drop, if set, frees its space.
	create func(name, password string) []string
	drop   func(name string) string
}

// NewServer starts a server of the test's own, for tests that stop or tune it.
// A setting is "name=value"; "fsync=on" is one.
func NewServer(t testing.TB, kind Kind, settings ...string) *Server {
	t.Helper()
	s := newServer(t, kind)
	t.Cleanup(s.remove)
	s.boot(t, settings)
	return s
}

func newServer(t testing.TB, kind Kind) *Server {
	t.Helper()
	f, ok := map[Kind]flavour{Postgres: postgres(), MariaDB: mariadb(), MySQL: mysql()}[kind]
	if !ok {
		t.Fatalf("testdb cannot start a server of kind %q", kind)
	}
	s := &Server{Kind: kind, flavour: f, program: Program(t, f.program)}
	s.Dir, s.removeDir = tempDir(t)
	return s
}

// boot starts the server for the first time.
func (s *Server) boot(t testing.TB, settings []string) {
	t.Helper()
	s.install(t)
	s.startOnFreePort(t, settings)
}

// install makes the data directory. That takes seconds, so the first one made
// for each server and recipe is kept, with its password, and later ones are copies.
func (s *Server) install(t testing.TB) {
	t.Helper()
	cmd := s.flavour.install(t, s)
	recipe := strings.ReplaceAll(cmd.String(), s.Dir, "") + version(s.program)
	cached := filepath.Join(toolsDir(), "data", fmt.Sprintf("%s-%.6x", s.Kind, sha256.Sum256([]byte(recipe))))
	if password, err := os.ReadFile(filepath.Join(cached, "password")); err == nil {
		s.password = string(password)
		must(t, os.CopyFS(s.Dir, os.DirFS(cached)))
		must(t, os.Chmod(s.data(), 0o700))
		return
	}
	s.password = rand.Text()
	must(t, os.WriteFile(filepath.Join(s.Dir, "password"), []byte(s.password), 0o600))
	s.run(t, cmd)

	// The cache only saves time, and another process may fill it first.
	_ = os.MkdirAll(filepath.Dir(cached), 0o700)
	if draft, err := os.MkdirTemp(filepath.Dir(cached), "draft-"); err == nil {
		if os.CopyFS(draft, os.DirFS(s.Dir)) != nil || os.Rename(draft, cached) != nil {
			_ = os.RemoveAll(draft)
		}
	}
}

// prepare makes cmd run as the account that owns the server's files.
func (s *Server) prepare(t testing.TB, cmd *exec.Cmd) *exec.Cmd {
	t.Helper()
	if s.Kind == Postgres {
		must(t, Unprivileged(cmd, s.Dir))
	}
	return cmd
}

func (s *Server) run(t testing.TB, cmd *exec.Cmd) {
	t.Helper()
	if out, err := s.prepare(t, cmd).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, tail(out))
	}
}

// startOnFreePort tries again if another process takes the port first.
func (s *Server) startOnFreePort(t testing.TB, settings []string) {
	t.Helper()
	for attempt := 1; ; attempt++ {
		s.Port = FreePort(t)
		err := s.start(t, settings)
		if err == nil || attempt == 3 || !strings.Contains(err.Error(), "already in use") {
			must(t, err)
			return
		}
	}
}

// Start starts a stopped server again, on the same port and data, with only these extra settings.
func (s *Server) Start(t testing.TB, settings ...string) {
	t.Helper()
	must(t, s.start(t, settings))
}

func (s *Server) start(t testing.TB, settings []string) error {
	t.Helper()
	cmd := s.flavour.serve(t, s)
	for _, setting := range settings {
		cmd.Args = append(cmd.Args, "--"+setting)
	}
	log, err := os.Create(filepath.Join(s.Dir, "log"))
	must(t, err)
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	s.process, err = start(s.prepare(t, cmd), s.flavour.crash)
	must(t, err)

	deadline := time.After(3 * time.Minute)
	for {
		rows, err := s.admin().query(s.flavour.dataDirQuery)
		if err == nil && strings.Contains(rows[0][0], filepath.Base(s.Dir)) {
			return nil
		}
		select {
		case <-time.After(20 * time.Millisecond):
			continue
		case <-s.process.Done():
		case <-deadline:
			s.Kill()
		}
		return fmt.Errorf("%s did not start: %w\n%s", s.Kind, err, tail([]byte(s.Log(t))))
	}
}

// Stop shuts the server down cleanly, ending its clients' sessions.
func (s *Server) Stop() {
	_ = s.process.cmd.Process.Signal(s.flavour.stop)
	<-s.process.Done()
}

// Kill ends the server as a crash would.
func (s *Server) Kill() { s.process.Stop(s.flavour.crash) }

// Log returns what the server has logged since it last started.
func (s *Server) Log(t testing.TB) string {
	t.Helper()
	log, err := os.ReadFile(filepath.Join(s.Dir, "log"))
	must(t, err)
	return string(bytes.TrimSpace(log))
}

// Addr returns the server's host and port.
func (s *Server) Addr() string { return fmt.Sprintf("127.0.0.1:%d", s.Port) }

// New makes a database on this server.
func (s *Server) New(t testing.TB) *DB {
	t.Helper()
	name, password := newName(), rand.Text()
	s.admin().Exec(t, s.flavour.create(name, password)...)
	if s.flavour.drop != nil {
		t.Cleanup(func() { _, _ = s.admin().query(s.flavour.drop(name)) }) // the server may be stopped
	}
	return &DB{Kind: s.Kind, Name: name, URL: s.url(name, password, name), AdminURL: s.url(s.flavour.admin, s.password, name)}
}

func (s *Server) admin() *DB {
	return &DB{Kind: s.Kind, URL: s.url(s.flavour.admin, s.password, s.flavour.adminDB)}
}

func (s *Server) url(user, password, database string) string {
	u := url.URL{Scheme: s.flavour.scheme, User: url.UserPassword(user, password), Host: s.Addr(), Path: "/" + database}
	return u.String()
}

func (s *Server) data() string { return filepath.Join(s.Dir, "data") }

func (s *Server) remove() {
	if s.process != nil {
		s.Kill()
	}
	s.removeDir()
}

// TempDir is like [testing.T.TempDir], but its path is short enough for a Unix
// socket, and it can be given to another account by [Unprivileged].
func TempDir(t testing.TB) string {
	t.Helper()
	dir, remove := tempDir(t)
	t.Cleanup(remove)
	return dir
}

func tempDir(t testing.TB) (dir string, remove func()) {
	t.Helper()
	dir, err := os.MkdirTemp("", "sqlgate-test-")
	must(t, err)
	dismiss := atDeath(`sleep 2; rm -rf "$1"`, dir) // after the server in it has died
	return dir, func() {
		_ = os.RemoveAll(dir)
		dismiss()
	}
}
