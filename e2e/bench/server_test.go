package bench

import (
	"bufio"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"sqlgate/internal/testdb"
)

// patience bounds each wait for a server.
const patience = 5 * time.Minute

// server is an MCP server, configured for one database.
type server struct {
	name     string
	db       *database
	issuer   *issuer
	command  func(port string) *exec.Cmd
	client   string // the name that its callers give
	revision string
	stdio    bool
	dialect

	process *testdb.Process
	addr    string
	pipes   *stdioWire
	session string // the header that the handshake gave, if any
	calls   int    // of tools, since it was configured
	serials int64  // how many its callers have been given
}

// dialect is how a server is asked for each kind of work.
type dialect struct {
	lookup     call // the custom tool, for the item at keySlot
	sql        func(text string) call
	detail     call
	tableMark  string                    // occurs once for each table in a detail
	detailLike func(pattern string) call // set if one call cannot describe 2,000 tables
	findColumn func(name string) call    // nil if it has no such tool
}

// start runs the server and returns once it has answered the handshake.
func (s *server) start(t *testing.T) *server {
	t.Helper()
	port := strconv.Itoa(testdb.FreePort(t))
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	must(t, err)
	defer log.Close()
	cmd := s.command(port)
	cmd.Stderr = log
	if s.stdio {
		in, err := cmd.StdinPipe()
		must(t, err)
		out, err := cmd.StdoutPipe()
		must(t, err)
		s.pipes = &stdioWire{in, bufio.NewReader(out)}
	} else {
		cmd.Stdout = log
	}
	s.process, s.addr, s.session = testdb.Start(t, cmd), "127.0.0.1:"+port, ""
	t.Cleanup(func() {
		s.stop()
		if text, _ := os.ReadFile(log.Name()); t.Failed() {
			t.Logf("the log of %s ends:\n%s", s.name, text[max(0, len(text)-2000):])
		}
	})

	w, err := s.connect()
	for deadline := time.Now().Add(patience); err != nil; w, err = s.connect() {
		select {
		case <-s.process.Done():
			t.Fatalf("%s ended: %v", s.name, cmd.ProcessState)
		case now := <-time.After(time.Millisecond):
			if now.After(deadline) {
				t.Fatalf("%s does not listen: %v", s.name, err)
			}
		}
	}
	defer w.Close()
	s.greet(t, w)
	return s
}

func (s *server) stop() { s.process.Stop(syscall.SIGTERM) }

func (s *server) connect() (wire, error) {
	if s.stdio {
		return s.pipes, nil
	}
	return dial(s.addr)
}

func (s *server) greet(t *testing.T, w wire) {
	t.Helper()
	if s.revision == sessionlessRevision {
		return
	}
	reply, err := w.exchange([]byte(w.frame(s.headers(t, 0), fmt.Sprintf(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":`+
		`{"protocolVersion":%q,"capabilities":{},"clientInfo":{"name":%q,"version":"1"}}}`, s.revision, s.client))))
	must(t, err)
	modelText(t, reply)
	const initialized = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
	switch w := w.(type) {
	case *stdioWire:
		_, err = fmt.Fprintln(w.out, initialized)
	case *httpWire:
		if id := w.last.Header.Get("Mcp-Session-Id"); id != "" {
			s.session = "Mcp-Session-Id: " + id + "\r\n"
		}
		_, err = w.exchange([]byte(w.frame(s.headers(t, 0), initialized)))
	}
	must(t, err)
}

func (s *server) headers(t *testing.T, user int) string {
	t.Helper()
	return "Authorization: Bearer " + s.issuer.token(t, user) + "\r\nMcp-Protocol-Version: " + s.revision + "\r\n" + s.session
}

// request returns a user's call as it is sent on w, with its slots still to fill.
func (s *server) request(t *testing.T, w wire, user int, c call) template {
	t.Helper()
	headers, method, params := s.headers(t, user), "tools/list", ""
	if c.tool != "" {
		method, params = "tools/call", fmt.Sprintf(`"name":%q,"arguments":%s`, c.tool, c.args)
	}
	if s.revision == sessionlessRevision {
		headers += "Mcp-Method: " + method + "\r\nMcp-Name: " + c.tool + "\r\n"
		params += fmt.Sprintf(`,"_meta":{"%[1]sprotocolVersion":%[2]q,"%[1]sclientCapabilities":{},"%[1]sclientInfo":{"name":%[3]q,"version":"1"}}`,
			"io.modelcontextprotocol/", s.revision, s.client)
	}
	return newTemplate(w.frame(headers, fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"method":%q,"params":{%s}}`, serialSlot, method, params)))
}

// ask makes one call, checks it, and returns its [modelText].
func (s *server) ask(t *testing.T, c call, want expect) string {
	t.Helper()
	j := &job{server: s, calls: []call{c}, want: want}
	caller := j.newCaller(t, 0)
	defer caller.Close()
	reply, _, err := caller.call(0)
	j.count(caller)
	if err != nil {
		t.Fatalf("%s: %v", s.name, err)
	}
	return modelText(t, reply)
}

// checkRefusal checks that the server does ask for a token.
func (s *server) checkRefusal(t *testing.T) {
	t.Helper()
	w, err := dial(s.addr)
	must(t, err)
	defer w.Close()
	_, err = w.exchange([]byte(w.frame("", `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`)))
	if w.last == nil || w.last.StatusCode != http.StatusUnauthorized {
		t.Fatalf("%s did not answer 401 to a request without a token: %v", s.name, err)
	}
}
