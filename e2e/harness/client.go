package harness

import (
	"context"
	"encoding/csv"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// ClientName is the name that a [Client] gives the server.
const ClientName = "e2e-client"

// Revisions returns the protocol revisions that sqlgate serves, oldest first.
func Revisions() []string { return []string{"2025-06-18", "2025-11-25", "2026-07-28"} }

// Client is the official SDK's client. It is safe for concurrent use.
type Client struct{ *mcp.ClientSession }

// Client connects with the newest revision that has a handshake.
func (s *Server) Client(t testing.TB, token string) *Client {
	t.Helper()
	return s.ClientAt(t, token, "2025-11-25")
}

// ClientAt connects with the given revision.
func (s *Server) ClientAt(t testing.TB, token, revision string) *Client {
	t.Helper()
	return Connect(t, &mcp.StreamableClientTransport{
		Endpoint:   s.URL,
		HTTPClient: &http.Client{Transport: bearer{token, s.HTTP.Transport}},
		MaxRetries: -1,
	}, revision)
}

// Connect connects over any transport, such as an [mcp.CommandTransport] for `stdio`.
func Connect(t testing.TB, transport mcp.Transport, revision string) *Client {
	t.Helper()
	client := mcp.NewClient(&mcp.Implementation{Name: ClientName, Version: "1"}, nil)
	session, err := client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	must(t, err)
	t.Cleanup(func() { _ = session.Close() }) // the server may be gone
	if got := session.InitializeResult().ProtocolVersion; got != revision {
		t.Fatalf("asked for revision %s and got %s", revision, got)
	}
	return &Client{session}
}

// bearer adds the token to each request, and hands each reply's ECID to the call that waits for it.
type bearer struct {
	token string
	next  http.RoundTripper
}

type ecidKey struct{}

func (b bearer) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.Header.Set("Authorization", "Bearer "+b.token)
	resp, err := b.next.RoundTrip(req)
	if ecids, ok := req.Context().Value(ecidKey{}).(chan string); ok && err == nil {
		select {
		case ecids <- resp.Header.Get("Request-Id"):
		default: // a notification that cancels the call
		}
	}
	return resp, err
}

// Args are a tool's arguments.
type Args = map[string]any

// Result is a tool's answer.
type Result struct {
	Blocks  []string
	IsError bool
	// Structured is structuredContent, as encoding/json decodes it.
	Structured any
	ECID       string
}

// Try calls a tool. An error is the protocol's or the network's, not the tool's.
func (c *Client) Try(ctx context.Context, tool string, args Args) (Result, error) {
	ecids := make(chan string, 1)
	res, err := c.CallTool(context.WithValue(ctx, ecidKey{}, ecids), &mcp.CallToolParams{Name: tool, Arguments: args})
	var r Result
	select {
	case r.ECID = <-ecids:
	default:
	}
	if err != nil {
		return r, err
	}
	r.IsError, r.Structured = res.IsError, res.StructuredContent
	for _, content := range res.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			r.Blocks = append(r.Blocks, text.Text)
		}
	}
	return r, nil
}

// Call calls a tool, which must answer.
func (c *Client) Call(t testing.TB, tool string, args Args) Result {
	t.Helper()
	r, err := c.Try(t.Context(), tool, args)
	if err != nil {
		t.Fatalf("%s %.500v: %v", tool, args, err)
	}
	return r
}

// SQL calls sql_run.
func (c *Client) SQL(t testing.TB, database, sql string) Result {
	t.Helper()
	return c.Call(t, "sql_run", Args{"database": database, "sql": sql})
}

// ToolList returns the tools that the caller is offered.
func (c *Client) ToolList(t testing.TB) []*mcp.Tool {
	t.Helper()
	var tools []*mcp.Tool
	for tool, err := range c.Tools(t.Context(), nil) {
		must(t, err)
		tools = append(tools, tool)
	}
	return tools
}

// Text returns the blocks, with a newline between them.
func (r Result) Text() string { return strings.Join(r.Blocks, "\n") }

// OK returns the text of a result that must not be an error.
func (r Result) OK(t testing.TB) string {
	t.Helper()
	if r.IsError {
		t.Fatalf("the call failed: %.2000s", r.Text())
	}
	return r.Text()
}

// Failed returns the text of a result that must be an error, and must hold each of words.
func (r Result) Failed(t testing.TB, words ...string) string {
	t.Helper()
	if !r.IsError {
		t.Fatalf("the call should have failed, and gave: %.2000s", r.Text())
	}
	Contains(t, r.Text(), words...)
	return r.Text()
}

// Rows parses the first block as CSV, and returns the rows below its header.
func (r Result) Rows(t testing.TB) [][]string {
	t.Helper()
	r.OK(t)
	table, err := csv.NewReader(strings.NewReader(strings.TrimSuffix(r.Blocks[0], "no rows selected"))).ReadAll()
	if err != nil || len(table) == 0 {
		t.Fatalf("not CSV with a header: %v\n%.2000s", err, r.Blocks[0])
	}
	return table[1:]
}

// Value returns the field of a result that must have one row of one column.
func (r Result) Value(t testing.TB) string {
	t.Helper()
	rows := r.Rows(t)
	if len(rows) != 1 || len(rows[0]) != 1 {
		t.Fatalf("want one value, got: %.2000s", r.Text())
	}
	return rows[0][0]
}
