package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"sqlgate/internal/audit"
	"sqlgate/internal/auth"
	"sqlgate/internal/config"
	"sqlgate/internal/guard"
)

const profile = "mcp.security.jwt.profile."

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func contains(t testing.TB, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("want %s in:\n%.2000s", want, got)
		}
	}
}

// fakeTools has tools that show what the front passed on.
type fakeTools struct {
	started chan context.Context // by the tool "wait"
	release chan struct{}
}

func newFakeTools() *fakeTools {
	return &fakeTools{started: make(chan context.Context, 8), release: make(chan struct{})}
}

func (*fakeTools) List(caller *auth.Caller) []*mcp.Tool {
	return []*mcp.Tool{{Name: "for_" + caller.Principal, InputSchema: json.RawMessage(`{"type":"object"}`)}}
}

func (f *fakeTools) Call(ctx context.Context, from guard.Origin, name string, args json.RawMessage) (*mcp.CallToolResult, error) {
	var text string
	switch name {
	case "echo":
		text = string(args)
	case "who":
		text = fmt.Sprintf("principal=%s client=%s trace=%s ecid=%s", from.Caller.Principal, from.Client, from.Traceparent, from.ECID)
	case "rows":
		text = strings.Repeat("1042,Bruno,Vetch,Specialist,2015-11-20,61000.50\n", must(strconv.Atoi(string(args))))
	case "wait":
		f.started <- ctx
		select {
		case <-ctx.Done():
			text = "cancelled"
		case <-f.release:
			text = "finished"
		}
	case "broken":
		return &mcp.CallToolResult{StructuredContent: json.RawMessage("{")}, nil
	case "panic":
		panic("a secret cause")
	default:
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "unknown tool"}
	}
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil
}

type lockedBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

// fixture is a server on a real configuration folder, with the local issuer.
type fixture struct {
	*Server
	t         testing.TB
	dir       string
	tools     *fakeTools
	log       lockedBuffer
	ana       string // a token
	addr, url string
	client    *http.Client
	stop      context.CancelFunc
	done      func() error // waits for Serve
}

// newFixture takes global settings as keys and values in turn. An empty value leaves the key out.
func newFixture(t testing.TB, settings ...string) *fixture {
	f := &fixture{t: t, dir: t.TempDir(), tools: newFakeTools(), client: &http.Client{Transport: &http.Transport{}}}
	values := map[string]string{"feature.mcp": "true", profile + "issuer": auth.LocalIssuer, profile + "audience": "sqlgate", profile + "jwk.url": "file:" + auth.PublicKeyFile}
	for i := 0; i < len(settings); i += 2 {
		if values[settings[i]] = settings[i+1]; settings[i+1] == "" {
			delete(values, settings[i])
		}
	}
	if err := cmp.Or(auth.CreateIssuer(f.dir), config.Set(f.dir, "", values)); err != nil {
		t.Fatal(err)
	}
	f.Server = New(Options{Live: config.NewLive(must(config.Load(f.dir))), Tools: f.tools, Journal: audit.ToWriter(io.Discard), Log: slog.New(slog.NewTextHandler(&f.log, nil))})
	f.ana = f.token("ana", "sqlgate")
	return f
}

func (f *fixture) token(subject, audience string) string {
	rules := &config.JWT{Issuer: auth.LocalIssuer, Audiences: []string{audience}}
	return must(must(auth.LoadIssuer(f.dir)).Token(rules, auth.Grant{Subject: subject, TTL: time.Hour}))
}

func (f *fixture) start() *fixture { return f.startWith(nil, 0) }

func (f *fixture) startWith(cert *tls.Certificate, drain time.Duration) *fixture {
	l := must(Listen(f.t.Context(), "127.0.0.1:0"))
	if f.addr, f.url = l.Addr().String(), "http://"+l.Addr().String(); cert != nil {
		f.url = "https://" + f.addr
	}
	ctx, stop := context.WithCancel(context.Background())
	result := make(chan error, 1)
	go func() { result <- f.Serve(ctx, []net.Listener{l}, cert, drain) }()
	f.stop, f.done = stop, sync.OnceValue(func() error { return <-result })
	f.t.Cleanup(func() {
		f.client.CloseIdleConnections()
		stop()
		if err := f.done(); err != nil {
			f.t.Error(err)
		}
	})
	return f
}

type reply struct {
	status int
	header http.Header
	body   string
}

// send makes a request as ana. Headers are names and values in turn.
func (f *fixture) send(ctx context.Context, method, path string, body io.Reader, headers ...string) (reply, error) {
	req := must(http.NewRequestWithContext(ctx, method, f.url+path, body))
	req.Header.Set("Authorization", "Bearer "+f.ana)
	req.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	req.Host = cmp.Or(req.Header.Get("Host"), req.Host)
	resp, err := f.client.Do(req)
	if err != nil {
		return reply{}, err
	}
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	if resp.Header.Get(ecidHeader) == "" {
		f.t.Errorf("%s %s: no %s", method, path, ecidHeader)
	}
	return reply{resp.StatusCode, resp.Header, string(text)}, err
}

func (f *fixture) do(method, path, body string, headers ...string) reply {
	r, err := f.send(context.Background(), method, path, strings.NewReader(body), headers...)
	if err != nil {
		f.t.Error(err)
	}
	return r
}

func (f *fixture) post(body string, headers ...string) reply {
	return f.do(http.MethodPost, "/mcp", body, headers...)
}

// wait starts the tool "wait" and returns its context, once it runs, and its reply.
func (f *fixture) wait(headers ...string) (context.Context, <-chan reply) {
	done := make(chan reply, 1)
	go func() { done <- f.post(call("wait", "{}"), headers...) }()
	return <-f.tools.started, done
}

func (r reply) expect(t testing.TB, status int, wants ...string) reply {
	t.Helper()
	if r.status != status {
		t.Errorf("status %d, want %d: %.500s", r.status, status, r.body)
	}
	contains(t, r.body, wants...)
	return r
}

func call(tool, args string) string {
	return `{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"` + tool + `","arguments":` + args + `}}`
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for end := time.Now().Add(30 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatal("still waiting for " + what)
		}
	}
}
