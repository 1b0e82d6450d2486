// Package tool offers the built-in and custom tools.
package tool

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"runtime/debug"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"sqlgate/internal/audit"
	"sqlgate/internal/config"
	"sqlgate/internal/custom"
	"sqlgate/internal/guard"
	"sqlgate/internal/result"
	"sqlgate/internal/session"
)

// Service answers tools/list and tools/call. It is safe for concurrent use.
type Service struct {
	live  *config.Live
	guard *guard.Guard
	pools *session.Pools
}

// New returns a Service. It calls observe, if not nil, with each finished call.
func New(live *config.Live, journal *audit.Journal, pools *session.Pools, log *slog.Logger, observe func(*audit.Entry)) *Service {
	return &Service{live: live, pools: pools, guard: &guard.Guard{Journal: journal, Databases: pools, Log: log, Observe: observe}}
}

// reply is what a tool has to say, even if it then fails.
type reply struct {
	blocks     []string
	structured bool // the one block is JSON
	rows       int64
}

// Call runs a tool until it ends or ctx does. The error is a protocol error, for
// an unknown tool; every other failure is a result.
func (s *Service) Call(ctx context.Context, from guard.Origin, name string, args json.RawMessage) (*mcp.CallToolResult, error) {
	call := s.guard.Open(s.live.Current(), from, name)
	r, err := s.dispatch(ctx, call, name, args)
	failure := call.Close(ctx, r.rows, err)

	out := &mcp.CallToolResult{IsError: failure != nil}
	switch {
	case failure != nil && failure.NoSuchTool:
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: failure.Message}
	case failure != nil: // no structuredContent, which some clients would show in place of the error
		r.blocks = append(r.blocks, failure.Message)
	case r.structured:
		out.StructuredContent = json.RawMessage(r.blocks[0])
	}
	for _, text := range r.blocks {
		out.Content = append(out.Content, &mcp.TextContent{Text: text})
	}
	return out, nil
}

func (s *Service) dispatch(ctx context.Context, call *guard.Call, name string, args json.RawMessage) (_ reply, err error) {
	defer func() {
		if r := recover(); r != nil { // so that the call still gets its end line
			err = fmt.Errorf("panic: %v\n%s", r, debug.Stack())
		}
	}()
	switch name {
	case custom.DatabaseList:
		return listDatabases(call, args)
	case custom.SchemaInformation:
		return s.describeSchema(ctx, call, args)
	case custom.SQLRun:
		return s.runSQL(ctx, call, args)
	}
	return s.runCustom(ctx, call, name, args)
}

// run is the road that sql_run and the custom tools share.
func (s *Service) run(ctx context.Context, permit *guard.Permit, format result.Format) (reply, error) {
	w := permit.Work()
	out := result.NewWriter(format, w.Pool.MaxRows, w.Pool.MaxBytes, len(w.Statements))
	err := s.pools.Run(ctx, permit, out)
	return reply{blocks: out.Blocks(), structured: format == result.JSON, rows: out.Rows()}, err
}
