package config

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"sqlgate/internal/engine"
)

func TestDefaults(t *testing.T) {
	dir := folder(t, hrFile, served())
	s := load(t, dir)
	wantGlobal := Global{
		JWT:   JWT{PrincipalClaim: "/sub", AudienceClaim: "/aud", AdvertisedScopes: []string{GlobalScope}},
		Binds: []string{"127.0.0.1"}, HTTPPort: 8080, HTTPSPort: 8443, AuditPath: filepath.Join(dir, "audit"),
	}
	if diff := cmp.Diff(wantGlobal, s.Global); diff != "" {
		t.Error(diff)
	}
	wantPool := &Pool{
		Name: "hr", Scope: "s", Target: engine.Target{Engine: "sqlite", URL: "sqlite:" + filepath.Join(dir, "a.db")},
		Writes: WritesAll, SQLRun: true, SchemaInformation: true, AuditTable: AuditAuto,
		MaxConns: 10, IdleTimeout: 30 * time.Minute, WaitTimeout: 10 * time.Second,
		StatementTimeout: 45 * time.Second, LockTimeout: 5 * time.Second, MaxRows: 1000, MaxBytes: 50000,
	}
	if diff := cmp.Diff(wantPool, s.Pool("HR")); diff != "" {
		t.Error(diff)
	}
	if s := load(t, filepath.Join(dir, "missing")); len(s.Pools)+len(s.Problems) > 0 {
		t.Errorf("a missing folder gave %v", s.Problems)
	}
}

func TestEveryKey(t *testing.T) {
	dir := folder(t, globalFile, properties(
		"FEATURE.MCP=TRUE", jwtProfile+"issuer=https://i/", jwtProfile+"audience=a, b", jwtProfile+"jwk.url=file:my keys.json",
		jwtProfile+"authorization.server.url=https://as", jwtProfile+"role.claim.name=/roles",
		jwtProfile+"principal.claim.name=/oid", jwtProfile+"audience.claim.name=/client_id",
		"mcp.security.scopes.advertised=x y,z", "mcp.security.global.role=svc", "mcp.security.denied.principals=Ann Lee,bo",
		"mcp.publicUrl=https://p/x/mcp", "security.externalSessionTrustedOrigins=https://App.example/",
		"security.jwt.allowed.skew=5 seconds", "security.jwt.allowed.age=1h", "standalone.binds=::1,0.0.0.0",
		"standalone.http.port=1", "standalone.https.port=2", "standalone.https.cert=c", "standalone.https.cert.key=k",
		"metrics.address=:9", "console.enabled=true", "mcp.audit.path=STDOUT", "mcp.audit.scope=as", "mcp.audit.role=ar",
		"log.level=fine", "log.format=JSON", "mcp.maxRows=7", "mcp.writes=none",
	), hrFile, properties(
		"mcp.role=r", "db.description=People", "db.customURL=postgres://u@h/d", "db.password=pw", "db.tls.ca=ca.pem",
		"mcp.identity.key=ik", "jdbc.maxlimit=4", "jdbc.MinLimit=9", "jdbc.InactivityTimeout=60", "jdbc.ConnectionWaitTimeout=250ms",
		"jdbc.statementTimeout=PT2M", "mcp.lockTimeout=none", "mcp.writes=Tools", "mcp.tools=schema_information",
		"mcp.maxBytes=none", "mcp.maxRowsChanged=3", "mcp.maxCallsPerUser=2", "mcp.audit.table=required",
	))
	wantGlobal := Global{
		Enabled: true,
		JWT: JWT{
			Issuer: "https://i/", Audiences: []string{"a", "b"}, KeyURL: "file://" + dir + "/my%20keys.json", AuthorizationServer: "https://as",
			RoleClaim: "/roles", PrincipalClaim: "/oid", AudienceClaim: "/client_id", AdvertisedScopes: []string{"x", "y", "z"},
			GlobalRole: "svc", DeniedPrincipals: []string{"Ann Lee", "bo"}, Skew: 5 * time.Second, MaxAge: time.Hour,
		},
		PublicURL: "https://p/x", TrustedOrigins: []string{"https://app.example"}, Binds: []string{"::1", "0.0.0.0"},
		HTTPPort: 1, HTTPSPort: 2, Secure: true, Cert: filepath.Join(dir, "c"), CertKey: filepath.Join(dir, "k"), MetricsAddress: ":9",
		AuditPath: "stdout", AuditScope: "as", AuditRole: "ar", Console: true, LogLevel: slog.LevelDebug, LogJSON: true,
	}
	if diff := cmp.Diff(wantGlobal, load(t, dir).Global); diff != "" {
		t.Error(diff)
	}
	wantPool := &Pool{
		Name: "hr", Description: "People", Role: "r",
		Target: engine.Target{Engine: "postgresql", URL: "postgres://u@h/d", Password: "pw", CAFile: filepath.Join(dir, "ca.pem"), IdentityKey: "ik"},
		Writes: WritesTools, SchemaInformation: true, AuditTable: AuditRequired, MaxConns: 4, MinConns: 4, IdleTimeout: time.Minute,
		WaitTimeout: 250 * time.Millisecond, StatementTimeout: 2 * time.Minute, MaxRows: 7, MaxRowsChanged: 3, MaxCallsPerUser: 2,
	}
	if diff := cmp.Diff(wantPool, onlyPool(t, dir)); diff != "" {
		t.Error(diff)
	}
}

func TestDefaultsAreValid(t *testing.T) {
	for _, s := range settings {
		if s.Default != "" {
			must(t, s.check(s.Default))
		}
	}
}

func TestSlipWithdrawsPool(t *testing.T) {
	for entry, want := range map[string]string{
		"mcp.write=none":                   `line 5: "mcp.write" is not a setting; did you mean mcp.writes?`,
		"mpc.writes=none":                  "did you mean mcp.writes?",
		"mcp_writes=none":                  "did you mean mcp.writes?",
		"cmp.writes=none":                  "did you mean mcp.writes?",
		"writes=none":                      "did you mean mcp.writes?",
		"db.writes=none":                   "did you mean mcp.writes?",
		"db.mcp.writes=none":               "did you mean mcp.writes?",
		"mcp.max-rows-changed=1":           "did you mean mcp.maxRowsChanged?",
		"jdbc.statementTimout=1":           "did you mean jdbc.statementTimeout?",
		"mcp.readOnly=true":                "is not a setting",
		"mcp.writes=":                      `mcp.writes must be all, tools or none, not ""`,
		"mcp.writes=false":                 "must be all, tools or none",
		"mcp.maxRowsChanged=0":             "must be a whole number from 1, or none",
		"mcp.maxRows=1,000":                "must be a whole number",
		"mcp.tools=sql":                    "mcp.tools must be",
		"jdbc.statementTimeout=soon":       "must be a duration",
		"MCP.SCOPE=other":                  "mcp.scope has another value on line 4",
		"feature.mcp=false":                "is a global setting",
		"mcp.security.denied.principals=x": "is a global setting",
		"db.connectionType=basic":          "db.connectionType=customurl",
	} {
		s := load(t, folder(t, hrFile, served(entry), "databases/other/pool.xml", served()))
		if s.Pool("hr") != nil || s.Pool("other") == nil || !strings.Contains(failures(s), want) {
			t.Errorf("%s: got %d pools and %q, want one and %q", entry, len(s.Pools), failures(s), want)
		}
	}
}

func TestOtherKeysOfORDSAreHarmless(t *testing.T) {
	others := []string{
		"feature.sdw=true", "feature.mcp.schemaReports=true", "jdbc.InitialLimit=3", "jdbc.maxRows=5", "standalone.https.host=h",
		"security.jwt.profile.issuer=i", "security.jwt.profile.role.claim.name=/r", "db.wallet.zip=x", "mongo.port=1", "db.serviceNameSuffix=x",
	}
	dir := folder(t, globalFile, properties(others...), hrFile, served(append(others, "security.jwt.allowed.skew=1", "mcp.scope=s")...))
	onlyPool(t, dir)
	if problems := load(t, dir).Problems; len(problems) != 2 || !strings.Contains(problems[0].Message, "feature.sdw, ") {
		t.Errorf("got %v, want the ignored keys of each file", problems)
	}
}

func TestGlobalFaultStopsStart(t *testing.T) {
	for file, want := range map[string]string{
		properties("mpc.writes=none"):                          "did you mean mcp.writes?",
		properties("mcp.security.denied.principal=x"):          "did you mean mcp.security.denied.principals?",
		properties("mcp.scope=s"):                              "no global default",
		properties("feature.mcp=yes"):                          "must be true or false",
		properties("standalone.https.prot=1"):                  "did you mean standalone.https.port?",
		properties(jwtProfile + "role.claim.name=roles"):       "JSON Pointer",
		properties(jwtProfile + "jwk.url=http://idp.example"):  "loopback",
		properties("security.externalSessionTrustedOrigins=*"): "origins such as",
		"<properties>": "settings.xml: line 1: the file ends before",
	} {
		_, err := Load(folder(t, globalFile, file))
		wantError(t, err, want)
	}
}

func TestWhichPoolsAreServed(t *testing.T) {
	roleMode := properties(jwtProfile + "role.claim.name=/roles")
	for _, c := range []struct {
		name, failure string
		files         []string
	}{
		{"no grant", "", []string{hrFile, properties("db.customURL=sqlite:a.db", "jdbc.MaxLimit=many")}},
		{"not pools", "", []string{"databases/README", "text", "databases/old/pool.xml.bak", served(), "databases/.hr/pool.xml", served()}},
		{"misspelt grant", "did you mean mcp.scope?", []string{hrFile, properties("mpc.scope=s")}},
		{"role in scope mode", "set mcp.scope NAME", []string{hrFile, properties("db.customURL=sqlite:a.db", "mcp.role=r")}},
		{"scope in role mode", "set mcp.role NAME", []string{globalFile, roleMode, hrFile, served()}},
		{"runtime user", "runtime user", []string{hrFile, properties("mcp.scope=s", "db.sid=x", "db.username=ords_public_user")}},
		{"runtime user in URL", "runtime user", []string{hrFile, properties("mcp.scope=s", "db.customURL=oracle://ORDS_PUBLIC_USER2:x@h/s")}},
		{"copy of a folder", "rename its folder", []string{"databases/hr - Copy/pool.xml", served()}},
		{"no target", "it needs db.customURL", []string{hrFile, properties("mcp.scope=s")}},
		{"broken", "pool.xml: not served: line 1", []string{hrFile, "<prop"}},
		{"too large", "larger than 1 MiB", []string{hrFile, served("db.description=" + strings.Repeat("x", 1<<20))}},
		{"broken secrets", "secrets.xml: not served", []string{hrFile, served(), secretsFile("hr"), properties("db.password=not base64")}},
	} {
		s := load(t, folder(t, c.files...))
		if got := failures(s); len(s.Pools) > 0 || !strings.Contains(got, c.failure) || c.failure == "" && got != "" {
			t.Errorf("%s: got %d pools and %q, want none and %q", c.name, len(s.Pools), got, c.failure)
		}
	}
}

func TestNamesThatDifferInCase(t *testing.T) {
	dir := folder(t, hrFile, served(), "databases/HR/pool.xml", served())
	if len(PoolNames(dir)) == 1 {
		t.Skip("this file system ignores letter case")
	}
	if s := load(t, dir); len(s.Pools) > 0 || !strings.Contains(failures(s), "HR and hr differ only in letter case") {
		t.Errorf("got %d pools and %q", len(s.Pools), failures(s))
	}
}

func TestEnvironment(t *testing.T) {
	dir := folder(t, globalFile, properties("feature.mcp=false", "mcp.maxRows=5"), hrFile, served("mcp.maxBytes=9"))
	for name, value := range map[string]string{
		"SQLGATE_FEATURE_MCP": "true", "SQLGATE_MCP_MAXROWS": "6", "SQLGATE_MCP_MAXBYTES": "1", "SQLGATE_MCP_WRITES": "",
		// Not ours:
		"SQLGATE_DB_PORT": "tcp://10.0.0.1:5432", "SQLGATE_MCP_SERVICE_HOST": "10.0.0.2", "SQLGATE_MCP_HR_PASSWORD": "x", "SQLGATE_TEST_URL": "x",
	} {
		t.Setenv(name, value)
	}
	if p := onlyPool(t, dir); !load(t, dir).Global.Enabled || p.MaxRows != 6 || p.MaxBytes != 9 {
		t.Errorf("got %+v", p)
	}
	t.Setenv("SQLGATE_MCP_WRITE", "none")
	_, err := Load(dir)
	wantError(t, err, `SQLGATE_MCP_WRITE: "mcp.write" is not a setting; did you mean mcp.writes?`)
}

func TestToolsFolder(t *testing.T) {
	s := load(t, folder(t,
		toolsFolder+"/a.JSON", toolFile("a"), toolsFolder+"/b.json", "{", toolsFolder+"/c.json.txt", toolFile("c"), toolsFolder+"/.a.json", toolFile("a")))
	if len(s.Tools) != 1 || s.Tool("a") == nil || len(s.Problems) != 2 || !strings.HasPrefix(failures(s), "global/mcp_tools/b.json: line 1") {
		t.Errorf("got %d tools and %v", len(s.Tools), s.Problems)
	}
}

func TestToolWithoutItsPool(t *testing.T) {
	dir := folder(t, toolsFolder+"/a.json", `{"id": "a", "displayName": "a", "source": "SELECT 1", "databases": ["HR"]}`)
	if problems := load(t, dir).Problems; len(problems) != 1 || problems[0].Message != `not offered: there is no pool "HR"` {
		t.Errorf("got %v", problems)
	}
	write(t, dir, hrFile, served())
	if problems := load(t, dir).Problems; len(problems) > 0 {
		t.Errorf("got %v", problems)
	}
}

func TestFolderWrittenByORDS(t *testing.T) {
	const dir = "../../../shared/ords/sample-config"
	if _, err := os.Stat(dir); err != nil {
		t.Skip("no sample folder beside the project")
	}
	want := engine.Target{Engine: "oracle", Username: "PDBDBA", Password: "CHANGE_ME", Hostname: "localhost", Port: "1521", ServiceName: "YOUR_PDB_SERVICE"}
	if p := onlyPool(t, dir); p.Name != "sales-admin" || p.Target != want {
		t.Errorf("got %+v", p)
	}
	if p, err := LoadPool(dir, "ADB"); err != nil || p.Target.WalletService != "TEMPADB_LOW" {
		t.Errorf("got %+v, %v", p, err)
	}
}

func TestParseDuration(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"90": 90 * time.Second, "1m30s": 90 * time.Second, "1.5 Minutes": 90 * time.Second, "PT1M30S": 90 * time.Second,
		"250ms": 250 * time.Millisecond, "30d": 720 * time.Hour, "P1DT2H": 26 * time.Hour, "0": 0, "None": 0, "-1 seconds": 0,
	} {
		if got, err := ParseDuration(text); got != want || err != nil {
			t.Errorf("%q: got %v, %v, want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "P", "-5", "1 month", "P1M", "5x", "1,5s", "1h30", "999999999d"} {
		if got, err := ParseDuration(text); err == nil {
			t.Errorf("%q: got %v, want an error", text, got)
		}
	}
}

func TestPublicURLLosesOnlyItsEndpoint(t *testing.T) {
	for given, want := range map[string]string{"https://p/mcp/": "https://p", "https://p/x/": "https://p/x", "https://mcp": "https://mcp", "https://mcp/mcp": "https://mcp"} {
		if got := withoutEndpoint(given); got != want {
			t.Errorf("%s: got %s, want %s", given, got, want)
		}
	}
}
