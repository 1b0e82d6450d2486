package clients

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	h "sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

const ping = `{"jsonrpc":"2.0","id":1,"method":"ping"}`

// newcomer names the folder with --config, in a shell whose default is another
// one. So a printed command that leaves the folder out mends nothing.
type newcomer struct {
	*h.Gate
	shell  *h.Gate
	issuer *h.Issuer
}

func newNewcomer(t *testing.T, mistakes ...string) newcomer {
	t.Helper()
	n := newcomer{h.New(t), h.New(t), h.NewIssuer(t)}
	n.Dir = filepath.Join(n.Dir, "sqlgate")
	n.Set(t, append(n.issuer.Settings(), mistakes...)...)
	return n
}

func (n newcomer) serve(t *testing.T) *h.Server {
	t.Helper()
	return n.shell.Serve(t, "--config", n.Dir)
}

func (n newcomer) try(t *testing.T, stdin string, args ...string) h.Output {
	t.Helper()
	return n.shell.Try(t, stdin, append([]string{"--config", n.Dir}, args...)...)
}

// advice returns the arguments of the command that follows cause on one line of
// text. Blanks are pairs of a placeholder and what the reader puts in its place.
func advice(t *testing.T, text, cause string, blanks ...string) []string {
	t.Helper()
	match := regexp.MustCompile(regexp.QuoteMeta(cause) + ".*?(?:: |`)sqlgate ([^\"`;\n]+)").FindStringSubmatch(text)
	if match == nil {
		t.Fatalf("no command follows %q in:\n%s", cause, text)
	}
	if strings.Count(match[1], "--config") > 1 {
		t.Errorf("the folder is named twice: %s", match[1])
	}
	args := strings.Fields(match[1])
	for blank := range slices.Chunk(blanks, 2) {
		args[slices.Index(args, blank[0])] = blank[1]
	}
	return args
}

// admits waits until the server, without a restart, accepts the token.
func admits(t *testing.T, s *h.Server, token string) {
	t.Helper()
	h.Eventually(t, "the token to be accepted", func() bool { return s.Post(t, token, ping).Status == http.StatusOK })
}

func TestFeatureOff(t *testing.T) {
	t.Parallel()
	n := newNewcomer(t, "feature.mcp=false")
	s, token := n.serve(t), n.issuer.Token(t, "ana", nil)
	reply := s.Post(t, token, ping)
	h.Equal(t, reply.Status, http.StatusNotFound)
	h.Contains(t, reply.Body, "MCP is off", "sqlgate config set feature.mcp true")
	h.Lacks(t, reply.Body, n.Dir)

	n.shell.Run(t, advice(t, s.Log(t), "feature.mcp is off")...)
	admits(t, s, token)
}

func TestNoSetUp(t *testing.T) {
	t.Parallel()
	n := newcomer{Gate: h.New(t), shell: h.New(t)}
	s := n.serve(t)
	n.shell.Run(t, advice(t, s.Log(t), "the JWT profile is incomplete")...)
	admits(t, s, n.Token(t, "ana"))
}

func TestWrongAudience(t *testing.T) {
	t.Parallel()
	n := newNewcomer(t)
	s, token := n.serve(t), n.issuer.Token(t, "ana", h.Claims{"aud": "account"})
	reply := s.Post(t, token, ping)
	h.Equal(t, reply.Status, http.StatusUnauthorized)
	h.Contains(t, reply.Body, "for another audience")
	h.Lacks(t, reply.Body, h.Audience)
	h.Contains(t, s.Log(t), h.Audience, "account")

	out := n.try(t, token, "access")
	h.Equal(t, out.Code, 1)
	command := advice(t, out.Stderr, "for another audience")
	h.Equal(t, advice(t, s.Log(t), "wrong_audience"), command)
	n.shell.Run(t, command...)
	admits(t, s, token)
}

func TestUnreachableKeyURL(t *testing.T) {
	t.Parallel()
	n := newNewcomer(t)
	gone := httptest.NewServer(http.NotFoundHandler())
	gone.Close()
	n.Set(t, profile+"jwk.url="+gone.URL)
	s, token := n.serve(t), n.issuer.Token(t, "ana", nil)
	s.WaitLog(t, "no token can be checked yet") // before anyone has tried
	h.Equal(t, s.Post(t, token, ping).Status, http.StatusServiceUnavailable)
	verify := n.try(t, "", "config", "verify")
	h.Equal(t, verify.Code, 1)
	h.Contains(t, verify.Stdout, "connection refused", "set "+profile+"jwk.url")

	n.shell.Run(t, advice(t, s.Log(t), "connection refused", "URL", n.issuer.URL)...)
	admits(t, s, token)
}

func TestPortInUse(t *testing.T) {
	t.Parallel()
	n := newNewcomer(t)
	taken, err := url.Parse(n.issuer.URL)
	must(t, err)
	for command, status := range map[string]int{"serve": http.StatusOK, "demo": http.StatusUnauthorized} {
		out := n.try(t, "", command, "--port", taken.Port())
		h.Equal(t, out.Code, 1)
		s := n.shell.Start(t, advice(t, out.Stderr, "address already in use", "N", strconv.Itoa(testdb.FreePort(t)))...)
		h.Equal(t, s.Post(t, n.issuer.Token(t, "ana", nil), ping).Status, status)
	}
}

func TestNoPools(t *testing.T) {
	t.Parallel()
	n := newNewcomer(t)
	s := n.serve(t)
	blanks := []string{"NAME", "hr", "URL", testdb.New(t, testdb.SQLite).URL}
	command := advice(t, s.Log(t), "no database is served", blanks...)
	h.Equal(t, advice(t, n.try(t, "", "config", "verify").Stdout, "no pool is served", blanks...), command)
	n.shell.Run(t, command...)
	c := s.Client(t, n.issuer.Token(t, "ana", nil))
	h.Eventually(t, "the pool to be served", func() bool { return !c.SQL(t, "hr", whoAmI).IsError })
}

func TestWrongPassword(t *testing.T) {
	t.Parallel()
	n, db := newNewcomer(t), testdb.New(t, testdb.Postgres)
	mistyped := db.As(db.Name, "mistyped")
	added := n.try(t, "", "db", "add", "hr", mistyped.URL)
	h.Equal(t, added.Code, 1)
	h.Contains(t, added.Stderr, "password authentication failed", "Nothing was saved")

	n.AddPool(t, "hr", mistyped)
	s := n.serve(t)
	c := s.Client(t, n.issuer.Token(t, "ana", nil))
	c.SQL(t, "hr", "SELECT 1").Failed(t, "cannot connect", "sqlgate config verify")
	verify := n.shell.Try(t, "", advice(t, s.Log(t), "password authentication failed")...)
	h.Equal(t, verify.Code, 1)
	h.Contains(t, verify.Stdout, "password authentication failed")
	h.Lacks(t, added.Stderr+s.Log(t)+verify.Stdout, "mistyped")

	typed := strings.Repeat(db.Target().Password+"\n", 2)
	h.Equal(t, n.shell.Try(t, typed, advice(t, verify.Stdout, "shows its settings")...).Code, 0)
	h.Eventually(t, "the password to take effect", func() bool { return !c.SQL(t, "hr", "SELECT 1").IsError })
}
