package config

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"sqlgate/internal/engine"
)

func TestOracleTargets(t *testing.T) {
	t.Setenv("TNS_ADMIN", "/tns")
	for entries, want := range map[string]engine.Target{
		"db.servicename=orcl":                                     {Hostname: "localhost", Port: "1521", ServiceName: "orcl"},
		"db.hostname=h db.port=2600 db.sid=XE":                    {Hostname: "h", Port: "2600", SID: "XE"},
		"db.sid=XE db.customURL=jdbc:oracle:thin:@old":            {Hostname: "localhost", Port: "1521", SID: "XE"},
		"db.connectionType=TNS db.tnsAliasName=a db.sid=XE":       {TNSDirectory: "/tns", TNSAlias: "a"},
		"db.tnsDirectory=/net db.tnsAliasName=a":                  {TNSDirectory: "/net", TNSAlias: "a"},
		"db.wallet.zip.path=/w.zip db.wallet.zip.service=low":     {WalletZip: "/w.zip", WalletService: "low"},
		"db.connectionType=customurl db.customURL=oracle://h:1/s": {URL: "oracle://h:1/s"},
		"db.customURL=jdbc:oracle:thin:scott/tiger@//h:1521/orcl": {URL: "jdbc:oracle:thin:@//h:1521/orcl", TNSDirectory: "/tns"},
	} {
		want.Engine, want.Username, want.Password = "oracle", "HR", "pw"
		dir := folder(t, hrFile, properties(append(strings.Fields(entries), "mcp.scope=s", "db.username=HR", "db.password=pw")...))
		if diff := cmp.Diff(want, onlyPool(t, dir).Target); diff != "" {
			t.Errorf("%s: %s", entries, diff)
		}
	}
}

func TestPasswordSources(t *testing.T) {
	t.Setenv("HR_PASSWORD", "from env")
	for _, c := range []struct{ global, pool, user, password string }{
		{"", "db.customURL=postgres://u:url@h", "", "url"},
		{"", "db.customURL=postgres://u:url@h|db.password= clear ", "", " clear "},
		{"", "db.customURL=postgres://u@h|db.password=\n  laid out\n", "", "laid out"},
		{"", "db.customURL=postgres://u@h|db.password=clear|db.password.env=HR_PASSWORD", "", "from env"},
		{"", "db.customURL=postgres://u@h|db.password.file=unix", "", "from file "},
		{"", "db.customURL=postgres://u@h|db.password.file=windows", "", "pé"},
		{"", "db.customURL=jdbc:oracle:thin:scott/tiger@h", "scott", "tiger"},
		{"db.password=global", "db.customURL=postgres://u@h", "", "global"},
		{"db.username=g|db.password=global", "db.customURL=postgres://h", "g", "global"},
		{"db.username=g|db.password=global", "db.customURL=postgres://u@h", "", ""},
		{"db.username=g|db.password=global", "db.customURL=postgres://h|db.username=u", "u", ""},
		{"db.username=g|db.password=global", "db.customURL=sqlite:a.db", "", ""},
	} {
		dir := folder(t, globalFile, properties(strings.Split(c.global, "|")...),
			hrFile, properties(strings.Split("mcp.scope=s|"+c.pool, "|")...),
			"unix", "from file \n", "windows", "\xff\xfep\x00\xe9\x00\r\x00\n\x00")
		if got := onlyPool(t, dir).Target; got.Username != c.user || got.Password != c.password {
			t.Errorf("%q, %q: got %q and %q", c.global, c.pool, got.Username, got.Password)
		}
	}
}

func TestMissingPassword(t *testing.T) {
	for entries, want := range map[string]string{
		"db.password.env=UNSET_Zq9":            "db.password.env names is not set",
		"db.password.file=absent":              "db.password.file cannot be read",
		"db.password.file=empty":               "db.password.file is empty",
		"db.password.file=a db.password.env=B": "delete one",
		"db.description=none":                  "it has no password; run: sqlgate --config DIR config --db-pool hr secret db.password",
	} {
		dir := folder(t, "empty", "\n", hrFile, properties(append(strings.Fields(entries), "mcp.scope=s", "db.sid=x", "db.username=HR")...))
		s := load(t, dir)
		if got := strings.ReplaceAll(failures(s), dir, "DIR"); len(s.Pools) > 0 || !strings.Contains(got, want) || strings.Contains(got, "Zq9") {
			t.Errorf("%s: got %q, want %q", entries, got, want)
		}
	}
}

func TestPasswordInWalletOfORDS(t *testing.T) {
	const wallet = "databases/hr/wallet/cwallet.sso"
	dir := filepath.Join(t.TempDir(), "my ords")
	write(t, dir, wallet, "opaque", hrFile, properties("mcp.scope=s", "db.sid=x", "db.username=HR"))
	want := "only in ORDS's wallet, which sqlgate leaves alone; run: sqlgate --config '" + dir + "' config --db-pool hr secret db.password"
	if got := failures(load(t, dir)); !strings.Contains(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	must(t, SetSecret(dir, "hr", "db.password", "pw"))
	if onlyPool(t, dir).Target.Password != "pw" || contents(t, dir, wallet) != "opaque" {
		t.Error("the command did not mend the pool, or changed the wallet")
	}
}
