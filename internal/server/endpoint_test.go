package server

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"pgregory.net/rapid"
)

type bearer struct {
	token string
	http.RoundTripper
}

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+b.token)
	return b.RoundTripper.RoundTrip(r)
}

func TestSDKClient(t *testing.T) {
	for _, revision := range revisions {
		t.Run(revision, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t).start()
			transport := &mcp.StreamableClientTransport{Endpoint: f.url + "/mcp", HTTPClient: &http.Client{Transport: bearer{f.ana, f.client.Transport}}}
			client := mcp.NewClient(&mcp.Implementation{Name: "Zoë's\x00 client", Version: "1"}, nil)
			session := must(client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: revision}))
			defer session.Close()
			if got := session.InitializeResult().ProtocolVersion; got != revision {
				t.Errorf("revision %s", got)
			}
			if list := must(session.ListTools(t.Context(), nil)); list.Tools[0].Name != "for_ana" || list.CacheScope != "private" {
				t.Errorf("got %s, cached as %q", list.Tools[0].Name, list.CacheScope)
			}
			result := must(session.CallTool(t.Context(), &mcp.CallToolParams{Name: "who"}))
			contains(t, result.Content[0].(*mcp.TextContent).Text, "principal=ana client=Zoë's client ")

			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			go func() { _, _ = session.CallTool(ctx, &mcp.CallToolParams{Name: "wait"}) }()
			running := <-f.tools.started
			cancel()
			<-running.Done()
		})
	}
}

const meta2026 = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`

func TestMessages(t *testing.T) {
	f := newFixture(t).start()
	request := func(method, params string) string {
		return `{"jsonrpc":"2.0","id":"a","method":"` + method + `","params":{` + params + `}}`
	}
	at2026 := func(method string) []string {
		return []string{versionHeader, sessionless, "Mcp-Method", method, "Mcp-Name", "who"}
	}
	for _, tt := range []struct {
		name, body string
		headers    []string
		status     int
		want       string
	}{
		{"bare call keeps digits", call("echo", "12345678901234567890123456789012345678"), nil, 200, "12345678901234567890123456789012345678"},
		{"accepts only JSON", call("who", "{}"), []string{"Accept", "application/json"}, 200, "principal=ana"},
		{"byte order mark", "\ufeff" + call("who", "{}") + "\r\n", nil, 200, "principal=ana"},
		{"unknown tool", call("nope", "{}"), nil, 200, "-32602"},
		{"result that is not JSON", call("broken", "{}"), nil, 200, `"id":7,"error":{"code":-32603`},
		{"ping", request("ping", ""), nil, 200, `"result":{}`},
		{"unknown version at initialize", request("initialize", `"protocolVersion":"1999-01-01"`), nil, 200, `"protocolVersion":"2025-11-25"`},
		{"old version header", call("who", "{}"), []string{versionHeader, "2025-03-26"}, 400, `"id":7,"error":{"code":-32022`},
		{"future version header", `{"jsonrpc":"2.0","method":"notifications/initialized"}`, []string{versionHeader, "2099-01-01"}, 400, "2025-06-18"},
		{"batch", " \n[" + call("who", "{}") + "]", nil, 400, "batches"},
		{"empty", "", nil, 400, "-32700"},
		{"not JSON", "{oops", nil, 400, `"id":null,"error":{"code":-32700`},
		{"not JSON-RPC", `{"id":1}`, nil, 400, "-32600"},
		{"no params", `{"jsonrpc":"2.0","id":3,"method":"tools/call"}`, nil, 400, `"id":3,"error":{"code":-32600`},
		{"null params", `{"jsonrpc":"2.0","id":3,"method":"initialize","params":null}`, nil, 200, `params`},
		{"nested", call("echo", strings.Repeat("[", 100_000)+strings.Repeat("]", 100_000)), nil, 400, "exceeded max depth"},
		{"form", call("who", "{}"), []string{"Content-Type", "text/plain"}, 415, "application/json"},
		{"unknown method", request("sql/run", ""), nil, 200, `"id":"a","error":{"code":-32601`},
		{"undeclared method", request("prompts/list", ""), nil, 200, "-32601"},
		{"unknown notification", `{"jsonrpc":"2.0","method":"notifications/other"}`, nil, 202, ""},
		{"2026 call", request("tools/call", `"name":"who",`+meta2026), at2026("tools/call"), 200, `"resultType":"complete"`},
		{"2026 discovery", request("server/discover", meta2026), at2026("server/discover"), 200, `"cacheScope":"private"`},
		{"2026 listen ends at once", request("subscriptions/listen", `"notifications":{"toolsListChanged":true},`+meta2026), at2026("subscriptions/listen"), 200, "acknowledged"},
		{"2026 undeclared method", request("prompts/list", meta2026), at2026("prompts/list"), 404, "-32601"},
		{"2026 header mismatch", request("tools/call", `"name":"echo",`+meta2026), at2026("tools/call"), 400, "-32020"},
	} {
		t.Run(tt.name, func(t *testing.T) { f.post(tt.body, tt.headers...).expect(t, tt.status, tt.want) })
	}
	f.do(http.MethodGet, "/mcp", "").expect(t, 405)
	f.do(http.MethodPost, "/mcp/", call("who", "{}")).expect(t, 200)
}

func TestBodyLimit(t *testing.T) {
	f := newFixture(t).start()
	full := call("who", "{}")
	full += strings.Repeat(" ", maxBodyBytes-len(full))
	f.post(full).expect(t, 200)
	f.post(full+" ").expect(t, 413, "4 MiB")
	unsized := io.MultiReader(strings.NewReader(full + " "))
	must(f.send(t.Context(), http.MethodPost, "/mcp", unsized)).expect(t, 413)
}

func TestPanic(t *testing.T) {
	f := newFixture(t).start()
	r := f.post(call("panic", "{}"))
	r.expect(t, 200, "-32603", r.header.Get(ecidHeader))
	if strings.Contains(r.body, "secret") {
		t.Errorf("the client got the cause: %s", r.body)
	}
	contains(t, f.log.String(), "a secret cause", r.header.Get(ecidHeader))
	f.post(call("who", "{}")).expect(t, 200, "ana")
}

func TestECIDAndTrace(t *testing.T) {
	const trace = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"
	f := newFixture(t).start()
	r := f.post(call("who", "{}"), "Traceparent", trace, ecidHeader, "chosen")
	r.expect(t, 200, "trace="+trace+" ecid="+r.header.Get(ecidHeader))
	if r.header.Get(ecidHeader) == "chosen" {
		t.Error("the caller chose the ECID")
	}
	f.post(call("who", `{},"_meta":{"traceparent":"`+trace+`"}`)).expect(t, 200, trace)
	for _, bad := range []string{"x", trace + " x", "ff" + trace[2:], strings.ToUpper(trace), trace[:36] + "0000000000000000-01"} {
		f.post(call("who", "{}"), "Traceparent", bad).expect(t, 200, "trace= ")
	}
}

func TestCancelNotification(t *testing.T) {
	const cancel = `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":7}}`
	f := newFixture(t).start()
	running, done := f.wait(sessionHeader, "s1")
	f.post(cancel, sessionHeader, "s2").expect(t, 202)
	f.post(cancel, sessionHeader, "s1", "Authorization", "Bearer "+f.token("bo", "sqlgate")).expect(t, 202)
	f.post(strings.Replace(cancel, "7", `"7"`, 1), sessionHeader, "s1").expect(t, 202)
	if running.Err() != nil {
		t.Fatal("a notification for another call cancelled this one")
	}
	f.post(cancel, sessionHeader, "s1").expect(t, 202)
	(<-done).expect(t, 200, "cancelled")

	_, first := f.wait()
	_, second := f.wait()
	f.post(cancel).expect(t, 202) // could mean either
	close(f.tools.release)
	(<-first).expect(t, 200, "finished")
	(<-second).expect(t, 200, "finished")
	f.calls.mu.Lock()
	defer f.calls.mu.Unlock()
	if len(f.calls.byKey) != 0 {
		t.Errorf("still held: %v", f.calls.byKey)
	}
}

func TestDroppedRequest(t *testing.T) {
	f := newFixture(t).start()
	ctx, drop := context.WithCancel(t.Context())
	go func() { _, _ = f.send(ctx, http.MethodPost, "/mcp", strings.NewReader(call("wait", "{}"))) }()
	running := <-f.tools.started
	drop()
	<-running.Done()
}

func TestSplicedReplyEqualsTheSDKs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		result := &mcp.CallToolResult{Content: []mcp.Content{}, IsError: rapid.Bool().Draw(t, "error")}
		for _, text := range rapid.SliceOf(rapid.String()).Draw(t, "blocks") {
			result.Content = append(result.Content, &mcp.TextContent{Text: text})
		}
		if rapid.Bool().Draw(t, "structured") {
			result.StructuredContent = json.RawMessage(`{"n":9007199254740995}`)
		}
		stand := &standIn{StandIn: true}
		flat := flatten(result, false)
		if rapid.Bool().Draw(t, "meta") {
			result.Meta = mcp.Meta{"a": 1}
			stand.Meta = result.Meta
		}
		encode := func(r mcp.Result) []byte {
			return must(jsonrpc.EncodeMessage(&jsonrpc.Response{ID: must(jsonrpc.MakeID(standInMember)), Result: must(json.Marshal(r))}))
		}
		var spliced bytes.Buffer
		var want, got any
		if err := errors.Join(splice(&spliced, encode(stand), flat), json.Unmarshal(encode(result), &want), json.Unmarshal(spliced.Bytes(), &got)); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	})
}

type discardReply struct{ header http.Header }

func (d discardReply) Header() http.Header       { return d.header }
func (discardReply) WriteHeader(status int)      { panic(status) }
func (discardReply) Write(p []byte) (int, error) { return len(p), nil }

func (discardReply) SetWriteDeadline(time.Time) error { return nil }

// BenchmarkFront measures all that stands between net/http and a tool.
func BenchmarkFront(b *testing.B) {
	for _, rows := range []string{"1", "2000"} {
		b.Run("rows="+rows, func(b *testing.B) {
			f := newFixture(b)
			TuneGC(b.Context())
			body, text := strings.NewReader(""), call("rows", rows)
			r := httptest.NewRequest(http.MethodPost, "http://localhost/mcp", body)
			r.Header = http.Header{"Authorization": {"Bearer " + f.ana}, "Content-Type": {"application/json"}, versionHeader: {"2025-11-25"}}
			b.ReportAllocs()
			for b.Loop() {
				body.Reset(text)
				f.ServeHTTP(discardReply{http.Header{}}, r)
			}
		})
	}
}
