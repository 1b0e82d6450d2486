package server

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/segmentio/encoding/json"
)

// The SDK's HTTP handler parses each request twice and builds a session for it,
// which costs a tenth of a one-row call. So a plain tool call takes a lane: an SDK
// session that stays open and serves one call at a time. It holds nothing of the
// caller, who travels in the [exchange].

const maxIdleLanes = 64

// plainCall returns the tool call in body if its headers are in order. If it
// returns nil, the SDK's handler takes the request and words any refusal.
func plainCall(header http.Header, body []byte) *jsonrpc.Request {
	says := func(name, value string) bool { return slices.Equal(header[name], []string{value}) }
	isJSON := says("Content-Type", "application/json") || says("Content-Type", "application/json; charset=utf-8")
	if !isJSON || len(header[versionHeader]) > 1 || header["Last-Event-Id"] != nil {
		return nil
	}
	call := decodeRequest(body)
	if call.Method != "tools/call" || !call.IsCall() {
		return nil
	}
	var params struct {
		Name string   `json:"name"`
		Meta mcp.Meta `json:"_meta"`
	}
	if _, err := json.Parse(call.Params, &params, json.DontMatchCaseInsensitiveStructFields); err != nil {
		return nil
	}
	version := params.Meta[mcp.MetaKeyProtocolVersion]
	agree := version == nil
	if says(versionHeader, sessionless) {
		agree = version == sessionless && says("Mcp-Method", call.Method) &&
			says("Mcp-Name", params.Name) && !strings.HasPrefix(params.Name, "=?") // which would mark the header as Base64
	}
	if !agree {
		return nil
	}
	return call
}

// lanes holds those that are idle. It is safe for concurrent use.
type lanes struct {
	protocol *mcp.Server
	idle     chan *lane
}

// serve answers a [plainCall] as the SDK's handler would.
func (ls *lanes) serve(x *exchange, call *jsonrpc.Request) error {
	x.message.RequestID = call.ID
	l, err := ls.take()
	if err != nil {
		return err
	}
	response := l.call(x, call)
	select {
	case ls.idle <- l:
	default:
		_ = l.Close()
	}
	reply, err := jsonrpc.EncodeMessage(response)
	if err != nil {
		return err
	}
	x.Header()["Content-Type"] = []string{"application/json"}
	x.Header()["Cache-Control"] = []string{"no-cache, no-transform"}
	if fault, ok := errors.AsType[*jsonrpc.Error](response.Error); ok && x.sessionless && fault.Code == jsonrpc.CodeInvalidParams {
		x.WriteHeader(http.StatusBadRequest)
	}
	_, _ = x.Write(reply) // it has answered, or the client has gone
	return nil
}

func (ls *lanes) take() (*lane, error) {
	select {
	case l := <-ls.idle:
		return l, nil
	default:
	}
	l := &lane{calls: make(chan *jsonrpc.Request, 1), work: make(chan func(), 1), worked: make(chan struct{}, 1), replies: make(chan *jsonrpc.Response, 1)}
	_, err := ls.protocol.Connect(context.WithValue(context.Background(), peerKey{}, l), l, &mcp.ServerSessionOptions{
		State: &mcp.ServerSessionState{InitializeParams: &mcp.InitializeParams{}, InitializedParams: &mcp.InitializedParams{}},
	})
	return l, err
}

// close ends the sessions. No call may be in flight.
func (ls *lanes) close() {
	for len(ls.idle) > 0 {
		_ = (<-ls.idle).Close()
	}
}

// lane is the transport of one SDK session and, through the exchange at hand, its [peer].
type lane struct {
	*exchange
	calls   chan *jsonrpc.Request
	work    chan func()
	worked  chan struct{}
	replies chan *jsonrpc.Response
	once    sync.Once
}

// call waits for the SDK's response, even if the client goes, which cancels the tool.
func (l *lane) call(x *exchange, call *jsonrpc.Request) *jsonrpc.Response {
	l.exchange = x
	l.calls <- call
	for {
		select {
		case work := <-l.work:
			work()
			l.worked <- struct{}{}
		case response := <-l.replies:
			l.exchange, *call = nil, jsonrpc.Request{} // the SDK's queue points to the call until the next
			return response
		}
	}
}

// run hands work back to the request's goroutine, whose stack has already grown.
// The SDK starts a new one for each call.
func (l *lane) run(work func()) {
	l.work <- work
	<-l.worked
}

// Connect implements [mcp.Transport].
func (l *lane) Connect(context.Context) (mcp.Connection, error) { return l, nil }

// SessionID implements [mcp.Connection].
func (*lane) SessionID() string { return "" }

// Read implements [mcp.Connection].
func (l *lane) Read(context.Context) (jsonrpc.Message, error) {
	if call, open := <-l.calls; open {
		return call, nil
	}
	return nil, io.EOF
}

// Write implements [mcp.Connection]. A reply in JSON has no room for notifications.
func (l *lane) Write(_ context.Context, message jsonrpc.Message) error {
	if response, ok := message.(*jsonrpc.Response); ok {
		l.replies <- response
	}
	return nil
}

// Close implements [mcp.Connection].
func (l *lane) Close() error {
	l.once.Do(func() { close(l.calls) })
	return nil
}
