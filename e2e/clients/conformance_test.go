package clients

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	h "sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

// notOffered matches the scenarios for what sqlgate does not offer, or that call a
// tool which no SQL can stand in for. docs/clients.md lists them.
var notOffered = regexp.MustCompile(`^(prompts-|resources-|sep-2164-resource-|completion-|logging-|elicitation-|input-required-|` +
	`server-sse-polling|json-schema-2020-12|http-custom-header-|tools-call-(image|audio|embedded|mixed|with-|sampling|elicitation))`)

// scenarios maps each scenario that applies to the checks in it that do not pass.
type scenarios = map[string][]string

func TestConformance(t *testing.T) {
	t.Parallel()
	g := h.Init(t)
	g.AddPool(t, "hr", testdb.New(t, testdb.SQLite))
	for name, sql := range map[string]string{"test_simple_text": "SELECT 'text'", "test_error_handling": "SELECT * FROM absent"} {
		g.WriteFile(t, "global/mcp_tools/"+name+".json", fmt.Sprintf(`{"id": %q, "displayName": %[1]q, "description": "A fixture.", "source": %q}`, name, sql))
	}
	endpoint := withToken(t, g.Serve(t), g.Token(t, "ana"))

	for revision, want := range map[string]scenarios{
		"2025-06-18": {"server-initialize": nil, "server-session-lifecycle": nil, "ping": nil},
		"2025-11-25": {"server-initialize": nil, "server-session-lifecycle": nil, "ping": nil, "server-sse-multiple-streams": nil, "dns-rebinding-protection": nil},
		"2026-07-28": {
			"server-sse-multiple-streams": nil, "dns-rebinding-protection": nil, "http-header-validation": nil,
			// These list prompts and resources, though the server declares neither.
			"caching": {"sep-2549-prompts-list-caching-hints", "sep-2549-resources-list-caching-hints", "sep-2549-resources-templates-list-caching-hints"},
			// These call tools that ask something of the client, or log to it.
			"server-stateless": {
				"sep-2575-server-rejects-undeclared-capability", "sep-2575-missing-capability-http-400",
				"sep-2575-http-server-no-independent-requests-on-stream", "sep-2575-server-no-log-without-loglevel",
			},
		},
	} {
		t.Run(revision, func(t *testing.T) {
			want["tools-list"], want["tools-call-simple-text"], want["tools-call-error"] = nil, nil, nil
			h.Equal(t, runSuite(t, endpoint, revision), want)
		})
	}
}

// withToken returns the URL of a proxy that adds the token, since the suite sends none.
func withToken(t *testing.T, s *h.Server, token string) string {
	t.Helper()
	target, err := url.Parse(s.Base)
	must(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target) // which keeps Host, as the rebinding scenario needs
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Set("Authorization", "Bearer "+token)
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	return front.URL + "/mcp"
}

// runSuite runs every scenario of a revision, and returns those that apply. A warning counts as a failure.
func runSuite(t *testing.T, endpoint, revision string) scenarios {
	t.Helper()
	cmd := npmTool(t, "conformance", "server", "--url", endpoint, "--suite", "all", "--spec-version", revision, "--output-dir", ".")
	capture(t, cmd, &cmd.Stderr)
	<-testdb.Start(t, cmd).Done() // its status counts the scenarios that do not apply

	reports, err := filepath.Glob(filepath.Join(cmd.Dir, "*", "checks.json"))
	must(t, err)
	folder := regexp.MustCompile(`^server-(.*)-\d{4}-\d\d-\d\dT`)
	got := scenarios{}
	for _, path := range reports {
		name := folder.FindStringSubmatch(filepath.Base(filepath.Dir(path)))[1]
		if notOffered.MatchString(name) {
			continue
		}
		report, err := os.ReadFile(path)
		must(t, err)
		var checks []struct{ ID, Status, ErrorMessage string }
		must(t, json.Unmarshal(report, &checks))
		got[name] = nil
		for _, check := range checks {
			if !slices.Contains([]string{"SUCCESS", "SKIPPED", "INFO"}, check.Status) {
				got[name] = append(got[name], check.ID)
				t.Logf("%s: %s: %s", name, check.ID, check.ErrorMessage)
			}
		}
	}
	return got
}
