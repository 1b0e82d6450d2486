package clients

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	h "sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

func TestMCPRemoteRegistersAndSignsIn(t *testing.T) {
	t.Parallel()
	issuer, steps := startProvider(t)
	signInAndQuery(t, issuer)
	h.Equal(t, steps(), []string{"registration_create", "authorization", "grant"})
}

func TestMCPRemoteSignsInAsARegisteredClient(t *testing.T) {
	t.Parallel()
	port := strconv.Itoa(testdb.FreePort(t))
	issuer, steps := startProvider(t, "http://localhost:"+port+"/oauth/callback")
	signInAndQuery(t, issuer, port, "--static-oauth-client-info", `{"client_id":"registered"}`)
	h.Equal(t, steps(), []string{"authorization", "grant"})
}

// startProvider runs oidc-provider, and returns its URL and a list of the steps that it has seen.
func startProvider(t *testing.T, args ...string) (issuer string, steps func() []string) {
	t.Helper()
	testdb.NodePackage(t, "oidc-provider")
	port := strconv.Itoa(testdb.FreePort(t))
	cmd := testdb.Command(t, "node", append([]string{"testdata/provider.cjs", port, h.GlobalScope}, args...)...)
	output := capture(t, cmd, &cmd.Stdout, &cmd.Stderr)
	testdb.Start(t, cmd)
	h.Eventually(t, "oidc-provider to listen", func() bool { return strings.Contains(output(), "ready\n") })
	return "http://127.0.0.1:" + port, func() (steps []string) {
		for line := range strings.Lines(output()) {
			if step, ok := strings.CutPrefix(line, "step "); ok {
				steps = append(steps, strings.TrimSpace(step))
			}
		}
		return steps
	}
}

// signInAndQuery tells mcp-remote nothing but the server's URL and args, so it must discover the rest.
func signInAndQuery(t *testing.T, issuer string, args ...string) {
	t.Helper()
	port := strconv.Itoa(testdb.FreePort(t))
	endpoint := "http://127.0.0.1:" + port + "/mcp"
	g := h.New(t)
	g.Set(t, "feature.mcp=true", profile+"issuer="+issuer, profile+"audience="+endpoint,
		profile+"jwk.url="+issuer+"/jwks", profile+"authorization.server.url="+issuer)
	g.AddPool(t, "hr", testdb.New(t, testdb.SQLite))
	g.Serve(t, "--port", port)

	bridge, log := spawn(t, npmTool(t, "mcp-remote", append(append([]string{endpoint}, args...), "--allow-http")...))
	var asked url.Values
	browsed := make(chan error, 1)
	go func() {
		var err error
		if asked, err = browse(t.Context(), log, "ana"); err != nil {
			_ = bridge.Reader.Close() // ends the handshake that waits for the sign-in
			t.Log(err)
		}
		browsed <- err
	}()
	t.Cleanup(func() { <-browsed })
	c := h.Connect(t, bridge, "2025-11-25")
	must(t, <-browsed)
	close(browsed)

	h.Equal(t, asked.Get("resource"), endpoint)
	h.Equal(t, asked.Get("code_challenge_method"), "S256")
	h.Contains(t, asked.Get("scope"), h.GlobalScope)
	h.Equal(t, toolNames(t, c), []string{"database_list", "schema_information", "sql_run"})
	h.Equal(t, c.SQL(t, "hr", whoAmI).Value(t), "ana")
	call := g.Journal(t)[0]
	h.Equal(t, []string{call.Principal, call.Issuer}, []string{"ana", issuer})
	h.Contains(t, call.Client, h.ClientName, "mcp-remote")
}

// browse plays a person's browser: it opens the address that mcp-remote logs,
// signs in, consents and follows the redirect back. It returns that address's query.
func browse(ctx context.Context, log func() string, name string) (url.Values, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	invitation := regexp.MustCompile(`by visiting:\s+(\S+)\n`)
	for !invitation.MatchString(log()) {
		select {
		case <-ctx.Done():
			return nil, fmt.Errorf("mcp-remote asked for no sign-in: %w", ctx.Err())
		case <-time.After(20 * time.Millisecond):
		}
	}
	start, err := url.Parse(invitation.FindStringSubmatch(log())[1])
	if err != nil {
		return nil, err
	}
	jar, _ := cookiejar.New(nil) // fails only for options
	browser := &http.Client{Jar: jar, Timeout: time.Minute}
	page, err := arrive(browser.Get(start.String()))
	for _, prompt := range []string{"login", "consent"} {
		if err == nil {
			page, err = arrive(browser.PostForm(page, url.Values{"prompt": {prompt}, "login": {name}}))
		}
	}
	return start.Query(), err
}

// arrive returns the address at which a request's redirects ended.
func arrive(resp *http.Response, err error) (string, error) {
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if resp.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s: %s: %s", resp.Request.URL, resp.Status, body)
	}
	return resp.Request.URL.String(), err
}
