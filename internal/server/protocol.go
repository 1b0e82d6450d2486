package server

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"regexp"
	"runtime/debug"
	"strings"
	"unicode"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"sqlgate/internal/auth"
	"sqlgate/internal/guard"
	"sqlgate/internal/sqltext"
)

// Tools answers for the tools. A *tool.Service is one.
type Tools interface {
	List(caller *auth.Caller) []*mcp.Tool
	Call(ctx context.Context, from guard.Origin, name string, args json.RawMessage) (*mcp.CallToolResult, error)
}

// sessionless is the first revision with no handshake.
const sessionless = "2026-07-28"

var revisions = []string{sessionless, "2025-11-25", "2025-06-18"}

// peer is the far end of a transport. It travels in the context, under peerKey.
type peer interface {
	// run calls work on a goroutine of its choice, and waits for it.
	run(work func())
	// origin returns who is calling, and the ECID of the request at hand.
	origin() guard.Origin
	// greet takes the name that the client gave in the handshake.
	greet(client string)
	// begin returns the context of a tool call, and a function to call at its end.
	begin(ctx context.Context, id jsonrpc.ID) (context.Context, func())
	// carry returns what the SDK is to send for a call's result.
	carry(result *textResult) mcp.Result
}

type peerKey struct{}

// served reports whether sqlgate has a method. The SDK would also answer for
// prompts and resources, which are not declared.
func served(method string) bool {
	switch method {
	case "tools/call", "tools/list", "initialize", "ping", "server/discover", "subscriptions/listen",
		"notifications/initialized", "notifications/cancelled":
		return true
	}
	return false
}

func methodNotFound(method string) *jsonrpc.Error {
	return &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: fmt.Sprintf("method not found: %.100q", method)}
}

func internalError(ecid string) *jsonrpc.Error {
	return &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "internal error; the server's log has it under " + ecid}
}

// newProtocol returns the one SDK server that all requests share. No tool is
// registered with it, since the list differs from caller to caller.
func newProtocol(tools Tools, version string, log *slog.Logger) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "sqlgate", Version: version}, &mcp.ServerOptions{
		Capabilities:              &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
		SupportedProtocolVersions: revisions,
		SetCacheable:              func(_ context.Context, _ mcp.Request, c *mcp.Cacheable) { c.CacheScope = "private" },
	})
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (result mcp.Result, err error) {
			p, _ := ctx.Value(peerKey{}).(peer)
			p.run(func() {
				from := p.origin()
				defer func() {
					if cause := recover(); cause != nil {
						log.Error("panic", "ecid", from.ECID, "method", method, "cause", cause, "stack", string(debug.Stack()))
						result, err = nil, internalError(from.ECID)
					}
				}()
				result, err = answer(ctx, tools, p, from, method, req, next)
			})
			return result, err
		}
	})
	return server
}

// answer serves the tools, and leaves the other methods to the SDK.
func answer(ctx context.Context, tools Tools, p peer, from guard.Origin, method string, req mcp.Request, sdk mcp.MethodHandler) (mcp.Result, error) {
	switch req := req.(type) {
	case *mcp.CallToolRequest:
		return callTool(ctx, tools, p, from, req)
	case *mcp.ListToolsRequest:
		list := append([]*mcp.Tool{}, tools.List(from.Caller)...) // never null
		return &mcp.ListToolsResult{Tools: list, Cacheable: mcp.Cacheable{CacheScope: "private"}}, nil
	case *mcp.ServerRequest[*mcp.InitializeParams]:
		p.greet(clientName(req.Params.ClientInfo))
	}
	if !served(method) {
		return nil, methodNotFound(method)
	}
	return sdk(ctx, method, req)
}

func callTool(ctx context.Context, tools Tools, p peer, from guard.Origin, req *mcp.CallToolRequest) (mcp.Result, error) {
	ctx, end := p.begin(ctx, req.ID)
	defer end()
	meta := req.Params.Meta
	if info, ok := meta[mcp.MetaKeyClientInfo].(map[string]any); ok {
		name, _ := info["name"].(string)
		from.Client = cleanName(name)
	}
	if trace, ok := meta["traceparent"].(string); ok && validTraceparent(trace) {
		from.Traceparent = trace
	}
	result, err := tools.Call(ctx, from, req.Params.Name, req.Params.Arguments)
	if err != nil {
		return nil, err
	}
	if flat := flatten(result, meta[mcp.MetaKeyProtocolVersion] == sessionless); flat != nil {
		return p.carry(flat), nil
	}
	return result, nil
}

func clientName(info *mcp.Implementation) string {
	if info == nil {
		return ""
	}
	return cleanName(info.Name)
}

// cleanName fits a client's name to the audit table: printable, in 200 bytes.
func cleanName(name string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return -1
		}
		return r
	}, sqltext.Cut(name, 200))
}

var traceparentForm = regexp.MustCompile(`^[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}$`)

// validTraceparent follows W3C Trace Context: version ff and ids of zeros are invalid.
func validTraceparent(s string) bool {
	return traceparentForm.MatchString(s) && s[:2] != "ff" && strings.Trim(s[3:35], "0") != "" && strings.Trim(s[36:52], "0") != ""
}
