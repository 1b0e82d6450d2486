package harness

import (
	"crypto/tls"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"sqlgate/internal/testdb"
)

// Server is a running sqlgate. It is killed when the test ends, and if the test
// failed its output is logged.
type Server struct {
	// URL is the endpoint, ending in /mcp. Base is the same without that.
	URL, Base string
	// HTTP makes the requests of Client, Post and Get. It trusts any certificate.
	HTTP *http.Client

	process *testdb.Process
	dir     string
}

// Serve runs `serve` on a free port, unless flags give --port, and waits until it listens.
func (g *Gate) Serve(t testing.TB, flags ...string) *Server {
	t.Helper()
	return g.Start(t, append([]string{"serve", "--port", "0"}, flags...)...)
}

// Start runs a command that serves, such as `demo`, and waits until it prints its URL.
func (g *Gate) Start(t testing.TB, args ...string) *Server {
	t.Helper()
	transport := &http.Transport{MaxIdleConnsPerHost: 128, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
	s := &Server{dir: t.TempDir(), HTTP: &http.Client{Transport: transport}}
	stdout, err := os.Create(filepath.Join(s.dir, "stdout"))
	must(t, err)
	defer stdout.Close()
	stderr, err := os.Create(filepath.Join(s.dir, "stderr"))
	must(t, err)
	defer stderr.Close()

	cmd := g.Command(t, args...)
	cmd.Stdout, cmd.Stderr = stdout, stderr
	s.process = testdb.Start(t, cmd)
	t.Cleanup(func() {
		transport.CloseIdleConnections()
		if t.Failed() {
			log := s.Log(t)
			t.Logf("the log of sqlgate %q ends:\n%s", args, log[max(0, len(log)-8000):])
		}
	})

	listening := regexp.MustCompile(`(?m)(?:msg.{1,3}listening.*?|^[^=\n]*?)(https?://(?:127\.0\.0\.1|localhost):\d+)/mcp`)
	Eventually(t, "sqlgate to print its URL", func() bool {
		select {
		case <-s.process.Done():
			t.Fatalf("sqlgate %q ended: %v", args, cmd.ProcessState)
		default:
		}
		match := listening.FindStringSubmatch(s.Log(t) + s.Stdout(t))
		if match != nil {
			s.Base, s.URL = match[1], match[1]+"/mcp"
		}
		return match != nil
	})
	return s
}

// Log returns what the server has written to standard error.
func (s *Server) Log(t testing.TB) string { return s.read(t, "stderr") }

// Stdout returns what the server has written to standard output.
func (s *Server) Stdout(t testing.TB) string { return s.read(t, "stdout") }

func (s *Server) read(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(s.dir, name))
	must(t, err)
	return string(text)
}

// WaitLog waits until the log holds text.
func (s *Server) WaitLog(t testing.TB, text string) {
	t.Helper()
	Eventually(t, "the log to say "+text, func() bool { return strings.Contains(s.Log(t), text) })
}

// Pid returns the process's id.
func (s *Server) Pid() int { return s.process.Pid() }

// Stop asks the server to shut down, waits, and returns its exit status.
func (s *Server) Stop() int { return s.process.Stop(syscall.SIGTERM).ExitCode() }

// Kill ends the server as kill -9 does.
func (s *Server) Kill() { s.process.Stop(syscall.SIGKILL) }

// Reply is an HTTP response, read to its end.
type Reply struct {
	Status int
	Header http.Header
	Body   string
}

// Post sends body to the endpoint with token, unless that is empty, and with
// the usual Content-Type and Accept. Each of headers, "Name: value", adds or replaces one.
func (s *Server) Post(t testing.TB, token, body string, headers ...string) Reply {
	t.Helper()
	usual := []string{"Content-Type: application/json", "Accept: application/json, text/event-stream"}
	if token != "" {
		usual = append(usual, "Authorization: Bearer "+token)
	}
	return s.Do(t, http.MethodPost, "/mcp", body, append(usual, headers...)...)
}

// Get fetches a path.
func (s *Server) Get(t testing.TB, path string, headers ...string) Reply {
	t.Helper()
	return s.Do(t, http.MethodGet, path, "", headers...)
}

// Do sends any request.
func (s *Server) Do(t testing.TB, method, path, body string, headers ...string) Reply {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, s.Base+path, strings.NewReader(body))
	must(t, err)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		req.Header.Set(name, value)
	}
	req.Host = req.Header.Get("Host")
	resp, err := s.HTTP.Do(req)
	must(t, err)
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	must(t, err)
	return Reply{resp.StatusCode, resp.Header, string(text)}
}
