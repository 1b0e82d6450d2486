package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

func mode(t *testing.T, dir, name string) os.FileMode {
	t.Helper()
	info, err := os.Stat(filepath.Join(dir, name))
	must(t, err)
	return info.Mode().Perm()
}

func TestEditKeepsTheRest(t *testing.T) {
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	dir := folder(t, "real.xml", crlf(`<properties>
<comment>Saved</comment>
  <!-- why -->
  <entry key="MCP.writes">all</entry> <!-- for now -->
  <entry key='feature.sdw'>true</entry>
  <entry key="mcp.writes">tools</entry>
  <entry key="mcp.typo">1</entry>
</properties>
`))
	must(t, os.Chmod(filepath.Join(dir, "real.xml"), 0o640))
	must(t, os.MkdirAll(filepath.Join(dir, "databases/hr"), 0o755))
	must(t, os.Symlink("../../real.xml", filepath.Join(dir, hrFile)))

	must(t, Set(dir, "HR", map[string]string{"mcp.WRITES": " none ", "db.description": "R&D <x>"}))
	if found, err := Delete(dir, "hr", "MCP.typo"); !found || err != nil {
		t.Errorf("Delete: got %v, %v", found, err)
	}
	want := crlf(`<properties>
<comment>Saved</comment>
  <!-- why -->
  <entry key="mcp.writes">none</entry> <!-- for now -->
  <entry key='feature.sdw'>true</entry>
  <entry key="db.description">R&amp;D &lt;x&gt;</entry>
</properties>
`)
	if got := contents(t, dir, "real.xml"); got != want || mode(t, dir, "real.xml") != 0o640 {
		t.Errorf("got mode %v and\n%s", mode(t, dir, "real.xml"), got)
	}
}

func TestRefusedEditChangesNothing(t *testing.T) {
	dir := folder(t, hrFile, served(), "databases/broken/pool.xml", "<properties>")
	for _, c := range []struct{ pool, key, value, want string }{
		{"hr", "mcp.wirtes", "none", "did you mean mcp.writes?"},
		{"hr", "mcp.writes", "never", "must be all, tools or none"},
		{"hr", "db.password", "Zq9", "secret db.password"},
		{"hr", "db.password=Zq9", "x", "given apart"},
		{"hr", "db.customURL", "mysql://u:Zq9@h/d", "secret db.password"},
		{"hr", "db.description", "a\x00", "control character"},
		{"hr", "feature.mcp", "true", "without --db-pool"},
		{"", "mcp.role", "r", "no global default"},
		{"../x", "mcp.scope", "s", "a pool's name is"},
		{"nul", "mcp.scope", "s", "a pool's name is"},
		{"broken", "mcp.scope", "s", "pool.xml: line 1"},
	} {
		err := Set(dir, c.pool, map[string]string{c.key: c.value, "mcp.maxRows": "1"})
		wantError(t, err, c.want)
		if strings.Contains(fmt.Sprint(err), "Zq9") {
			t.Errorf("%v shows the password", err)
		}
	}
	if contents(t, dir, hrFile) != served() || contents(t, dir, "databases/broken/pool.xml") != "<properties>" || len(PoolNames(dir)) != 2 {
		t.Error("the folder changed")
	}
}

func TestWritersTakeTurns(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	keys := []string{"mcp.maxRows", "mcp.maxBytes", "mcp.maxRowsChanged", "mcp.maxCallsPerUser", "jdbc.MaxLimit", "jdbc.MinLimit", "db.port", "db.sid"}
	var writers sync.WaitGroup
	for _, key := range keys {
		writers.Go(func() {
			if err := Set(dir, "hr", map[string]string{key: "7"}); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if got := contents(t, dir, hrFile); strings.Count(got, ">7<") != len(keys) {
		t.Errorf("a write was lost:\n%s", got)
	}
}

func TestSecretHoldsAnyBytes(t *testing.T) {
	dir := folder(t, hrFile, properties("mcp.scope=s", "db.customURL=mysql://u@h/d", "db.password=old"), secretsFile("hr"), properties())
	rapid.Check(t, func(rt *rapid.T) {
		password := string(rapid.SliceOfN(rapid.Byte(), 1, 40).Draw(rt, "password"))
		must(t, SetSecret(dir, "hr", "DB.Password", password))
		if got := onlyPool(t, dir).Target.Password; got != password {
			rt.Fatalf("got %q", got)
		}
	})
	if strings.Contains(contents(t, dir, hrFile), "password") || mode(t, dir, secretsFile("hr")) != 0o600 {
		t.Error("the clear password remains, or others can read the store")
	}
	must(t, Set(dir, "hr", map[string]string{"db.password.env": "X"}))
	wantError(t, SetSecret(dir, "hr", "db.password", "x"), "delete db.password.env")
}

func TestListMasks(t *testing.T) {
	t.Setenv("SQLGATE_MCP_IDENTITY_KEY", "Zq9")
	dir := folder(t, globalFile, properties("db.customURL=postgres://h/d?sslpassword=Zq9"), hrFile, properties(
		"db.password=Zq9", "db.pasword=Zq9", "db.adminUser.password=Zq9", "db.customURL=postgres://u:Zq9"+nasty+"@h/d",
		"db.url=jdbc:oracle:thin:u/Zq9@h", "feature.sdw=true"))
	for pool, want := range map[string]string{"": "sslpassword=******", "hr": "postgres://u@h/d (password ******)"} {
		values, err := List(dir, pool)
		must(t, err)
		if got := fmt.Sprint(values); strings.Contains(got, "Zq9") || !strings.Contains(got, want) {
			t.Errorf("pool %q: got %s", pool, got)
		}
	}
}

func addPool(dir string, o PoolOptions) error {
	d, err := DraftPool(dir, o)
	if err != nil {
		return err
	}
	return d.Save()
}

func TestAddPool(t *testing.T) {
	dir, here := t.TempDir(), t.TempDir()
	t.Chdir(here)
	draft, err := DraftPool(dir, PoolOptions{Name: "hr", URL: "postgres://u:" + nasty + "@h/d", CAFile: "ca.pem"})
	must(t, err)
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		t.Error("a draft wrote to the folder")
	}
	must(t, draft.Save())
	p := onlyPool(t, dir)
	if *p != *draft.Pool || p.Writes != WritesNone || p.AuditTable != AuditOff || p.Scope != GlobalScope ||
		p.Target.Password != nasty || p.Target.CAFile != filepath.Join(here, "ca.pem") || strings.Contains(contents(t, dir, hrFile), "zz") {
		t.Errorf("drafted %+v, loaded %+v", draft.Pool, p)
	}
	wantError(t, draft.Save(), "already a pool hr")
	wantError(t, addPool(dir, PoolOptions{Name: "HR", URL: "sqlite:a.db"}), "already a pool hr")
	wantError(t, addPool(dir, PoolOptions{Name: "b", URL: "sqlite:a.db", Writes: "some"}), "must be all, tools or none")
	wantError(t, addPool(dir, PoolOptions{Name: "b", URL: "sqlite:a.db", Role: "r"}), "would restrict nobody")

	must(t, Set(dir, "", map[string]string{jwtProfile + "role.claim.name": "/roles"}))
	wantError(t, addPool(dir, PoolOptions{Name: "b", URL: "sqlite:a.db"}), "--role")
	must(t, addPool(dir, PoolOptions{Name: "b", URL: "sqlite:a.db", Role: "r"}))
	if got := load(t, dir).Pool("b").Target.URL; got != "sqlite:"+filepath.Join(here, "a.db") {
		t.Errorf("got %s", got)
	}
}

func TestForURL(t *testing.T) {
	dir := folder(t, globalFile, properties("mcp.maxRows=3", "mcp.writes=all"), hrFile, served(), toolsFolder+"/a.json", toolFile("a"))
	s, err := ForURL(dir, "mysql://u:p@h/d", "")
	must(t, err)
	p := s.Pool("default")
	if len(s.Pools) != 1 || p.Writes != WritesNone || p.AuditTable != AuditOff || p.MaxRows != 3 || p.Target.Password != "p" || s.Tool("a") == nil {
		t.Errorf("got %+v", p)
	}
	if s.source != nil {
		t.Error("Watch would replace the snapshot")
	}
}
