package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// properties returns a settings file with these KEY=VALUE entries, the first on line 3.
func properties(entries ...string) string {
	var b strings.Builder
	b.WriteString("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<properties>\n")
	for _, e := range entries {
		key, value, _ := strings.Cut(e, "=")
		fmt.Fprintf(&b, "<entry key=%q>%s</entry>\n", key, strings.ReplaceAll(value, "&", "&amp;"))
	}
	return b.String() + "</properties>\n"
}

// served returns the file of a pool that is served, with more entries.
func served(entries ...string) string {
	return properties(append([]string{"db.customURL=sqlite:a.db", "mcp.scope=s"}, entries...)...)
}

func toolFile(name string) string {
	return fmt.Sprintf(`{"id": %q, "displayName": %[1]q, "source": "SELECT :id", "variables": [{"name": "id", "type": "NUMBER"}]}`, name)
}

// folder makes a configuration folder from pairs of name and contents.
func folder(t testing.TB, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	write(t, dir, files...)
	return dir
}

func write(t testing.TB, dir string, files ...string) {
	t.Helper()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(dir, files[i])
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(files[i+1]), 0o644))
	}
}

func contents(t testing.TB, dir, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	must(t, err)
	return string(data)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one with %q", err, want)
	}
}

func load(t testing.TB, dir string) *Snapshot {
	t.Helper()
	s, err := Load(dir)
	must(t, err)
	return s
}

// onlyPool returns the one pool of a folder that has no failure.
func onlyPool(t testing.TB, dir string) *Pool {
	t.Helper()
	s := load(t, dir)
	if len(s.Pools) != 1 || failures(s) != "" {
		t.Fatalf("got %d pools, and problems %v", len(s.Pools), s.Problems)
	}
	return s.Pools[0]
}

func failures(s *Snapshot) string {
	var b strings.Builder
	for _, p := range s.Problems {
		if !p.Ignored {
			fmt.Fprintln(&b, p)
		}
	}
	return b.String()
}

const hrFile = "databases/hr/pool.xml"
