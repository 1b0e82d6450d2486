package server

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"sqlgate/internal/audit"
	"sqlgate/internal/auth"
	"sqlgate/internal/config"
	"sqlgate/internal/session"
)

func TestChallenges(t *testing.T) {
	f := newFixture(t).start()
	challenge := `Bearer resource_metadata="` + f.url + metadataPath + `/mcp", scope="` + config.GlobalScope + `"`
	for _, header := range []string{"", "Basic YTpi", "Bearer"} {
		if got := f.post("{}", "Authorization", header).expect(t, 401).header.Get("WWW-Authenticate"); got != challenge {
			t.Errorf("%q: got %s", header, got)
		}
	}
	f.post(call("who", "{}"), "Authorization", "bearer  "+f.ana).expect(t, 200)

	token := f.token("ana", "account")
	r := f.post("{}", "Authorization", "Bearer "+token).expect(t, 401, "another audience")
	contains(t, r.header.Get("WWW-Authenticate"), challenge, `error="invalid_token"`)
	contains(t, f.log.String(), r.header.Get(ecidHeader), `[\"sqlgate\"]`, `[\"account\"]`)
	if strings.Contains(r.body, "sqlgate") || strings.Contains(f.log.String(), token[len(token)-40:]) {
		t.Errorf("the reply holds the audience, or the log the token:\n%s\n%s", r.body, f.log.String())
	}
}

func TestNoGlobalScope(t *testing.T) {
	// The local issuer writes the principal last, and so over the scopes.
	f := newFixture(t).start()
	rules := &config.JWT{Issuer: auth.LocalIssuer, Audiences: []string{"sqlgate"}, PrincipalClaim: "/scope"}
	token := must(must(auth.LoadIssuer(f.dir)).Token(rules, auth.Grant{Subject: "ana", TTL: time.Hour}))
	r := f.post("{}", "Authorization", "Bearer "+token).expect(t, 403)
	contains(t, r.header.Get("WWW-Authenticate"), `error="insufficient_scope"`, config.GlobalScope)
}

func TestUnusableSettings(t *testing.T) {
	f := newFixture(t, "feature.mcp", "false").start()
	f.post("{}").expect(t, 404, "feature.mcp true")
	f.do(http.MethodGet, metadataPath, "").expect(t, 404)
	f.do(http.MethodGet, "/healthz", "").expect(t, 200)

	f = newFixture(t, profile+"audience", "").start()
	f.post("{}").expect(t, 503)
	f.do(http.MethodGet, metadataPath, "").expect(t, 503)
	contains(t, f.log.String(), "config set "+profile+"audience")

	f = newFixture(t, profile+"jwk.url", "file:absent.json").start()
	if r := f.post("{}").expect(t, 503); strings.Contains(r.body, "absent") {
		t.Errorf("the client got the key URL: %s", r.body)
	}
	contains(t, f.log.String(), "absent.json", "config set "+profile+"jwk.url")
}

func TestSettingsFollowReloads(t *testing.T) {
	f := newFixture(t).start()
	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan struct{})
	go func() { f.Live.Watch(ctx, f.Log, func(*config.Snapshot) {}); close(stopped) }()
	defer func() { stop(); <-stopped }()
	f.post(call("who", "{}")).expect(t, 200)
	if err := config.Set(f.dir, "", map[string]string{"mcp.security.denied.principals": "ana"}); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the denial", func() bool { return f.post(call("who", "{}")).status == 401 })
}

func TestMetadata(t *testing.T) {
	f := newFixture(t).start()
	want := `{"resource":"` + f.url + `/mcp","scopes_supported":["` + config.GlobalScope + `"],"bearer_methods_supported":["header"]}`
	f.do(http.MethodGet, metadataPath, "", "Authorization", "").expect(t, 200, want)
	f.do(http.MethodGet, metadataPath+"/mcp", "", "Authorization", "").expect(t, 200, want)
	f.do(http.MethodGet, metadataPath+"/other", "").expect(t, 404)
}

func TestBehindProxy(t *testing.T) {
	for public, prefix := range map[string]string{
		"https://data.example.com":          "",
		"https://data.example.com/mcp":      "",
		"https://data.example.com/a/b/":     "/a/b",
		"https://data.example.com/a/b/mcp/": "/a/b",
		"https://data.example.com/mcp/mcp":  "/mcp",
	} {
		f := newFixture(t, "mcp.publicUrl", public, profile+"authorization.server.url", "https://idp.example.com").start()
		base := "https://data.example.com" + prefix
		for _, path := range []string{"/mcp", prefix + "/mcp"} {
			f.do(http.MethodPost, path, call("who", "{}"), "Host", "DATA.example.com:443", "Origin", "https://data.example.com").expect(t, 200)
		}
		for _, path := range []string{metadataPath + "/mcp", prefix + metadataPath + "/mcp", metadataPath + prefix + "/mcp"} {
			f.do(http.MethodGet, path, "").expect(t, 200, `"resource":"`+base+`/mcp"`, `"authorization_servers":["https://idp.example.com"]`)
		}
		contains(t, f.post("{}", "Authorization", "").header.Get("WWW-Authenticate"), `"`+base+metadataPath+`/mcp"`)
		f.post("{}", "Host", "other.example.com").expect(t, 403)
	}
}

func TestHostAndOrigin(t *testing.T) {
	const trusted = "https://app.example.com"
	f := newFixture(t, "security.externalSessionTrustedOrigins", "https://App.example.com:443/").start()
	who := call("who", "{}")
	for _, host := range []string{"localhost:1", "[::1]:1", "a.localhost"} {
		f.post(who, "Host", host, "Origin", "http://"+host).expect(t, 200)
	}
	f.post(who, "Host", "rebound.example.com", "Origin", "http://rebound.example.com").expect(t, 403, "mcp.publicUrl")
	f.do(http.MethodGet, "/readyz", "", "Host", "upstream").expect(t, 200)
	for _, origin := range []string{"null", "http://localhost:1", "http://app.example.com", trusted + ".example.org"} {
		if r := f.post(who, "Origin", origin).expect(t, 403); r.header.Get("Access-Control-Allow-Origin") != "" {
			t.Errorf("%s got CORS", origin)
		}
	}

	r := f.do(http.MethodOptions, "/mcp", "", "Origin", trusted, "Authorization", "", "Access-Control-Request-Headers", "authorization").expect(t, 204)
	contains(t, r.header.Get("Access-Control-Allow-Headers"), "authorization")
	r = f.post(who, "Origin", trusted, "Authorization", "").expect(t, 401)
	contains(t, r.header.Get("Access-Control-Allow-Origin"), trusted)
	contains(t, r.header.Get("Access-Control-Expose-Headers"), "WWW-Authenticate")
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestReadyAndMetrics(t *testing.T) {
	f := newFixture(t)
	if err := config.Set(f.dir, "hr", map[string]string{"db.connectionType": "customurl", "db.customURL": "sqlite:hr.db", "mcp.scope": "hr"}); err != nil {
		t.Fatal(err)
	}
	f.Journal = audit.ToWriter(fullDisk{})
	f.Metrics = NewMetrics(config.NewLive(must(config.Load(f.dir))), f.Journal, func() []session.Stat {
		return []session.Stat{{Name: "hr", Idle: 1, InUse: 2, Waiting: 3, AuditFailures: 4}}
	})
	f.start().do(http.MethodGet, "/readyz", "").expect(t, 200)
	if f.Journal.Start(&audit.Entry{}, false) == nil {
		t.Fatal("the journal did not fail")
	}
	f.do(http.MethodGet, "/readyz", "").expect(t, 503, "journal")
	f.do(http.MethodGet, "/healthz", "").expect(t, 200)
	f.do(http.MethodGet, "/metrics", "").expect(t, 404)

	f.post("{}", "Authorization", "Bearer chosen")
	f.Metrics.Observe(&audit.Entry{Principal: "chosen", Tool: "sql_run", Database: "HR", Outcome: audit.OK})
	f.Metrics.Observe(&audit.Entry{Tool: "chosen", Database: "chosen\xff", Outcome: audit.Denied})
	w := httptest.NewRecorder()
	f.Metrics.handler().ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	contains(t, w.Body.String(),
		`sqlgate_calls_total{database="hr",outcome="ok",tool="sql_run"} 1`, `sqlgate_calls_total{database="",outcome="denied",tool=""} 1`,
		`sqlgate_call_duration_seconds_count{database="hr"} 1`, `sqlgate_denials_total 1`, `sqlgate_auth_failures_total{kind="malformed_token"} 1`,
		`sqlgate_pool_connections{database="hr",state="in_use"} 2`, `sqlgate_pool_waiting_calls{database="hr"} 3`,
		`sqlgate_audit_table_failures_total{database="hr"} 4`, "sqlgate_journal_up 0")
	if strings.Contains(w.Body.String(), "chosen") {
		t.Error("a caller's text became a label")
	}
}
