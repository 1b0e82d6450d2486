package server

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"sqlgate/internal/guard"
)

const sessionHeader = "Mcp-Session-Id"

// exchange is one POST in the SDK's hands: its [peer], and the writer of its reply.
type exchange struct {
	http.ResponseWriter
	server      *Server
	request     context.Context
	from        guard.Origin
	session     string
	sessionless bool

	message  mcp.StreamableHTTPRequestSummary // once the SDK has parsed it
	result   *textResult                      // while a standIn is in its place
	rejected bool                             // by the SDK, in plain text, which is held back
	reason   strings.Builder
}

func noteMessage(ctx context.Context, message mcp.StreamableHTTPRequestSummary) {
	if x, ok := ctx.Value(peerKey{}).(*exchange); ok {
		x.message = message
	}
}

func (*exchange) run(work func()) { work() }

func (x *exchange) origin() guard.Origin { return x.from }

// greet puts the client's name in a session id, which the client sends with each
// later request to whichever replica. Nothing is stored, and the id grants nothing.
func (x *exchange) greet(client string) {
	x.Header().Set(sessionHeader, rand.Text()+"."+base64.RawURLEncoding.EncodeToString([]byte(client)))
}

func clientOf(session string) string {
	_, encoded, _ := strings.Cut(session, ".")
	name, err := base64.RawURLEncoding.DecodeString(encoded)
	if err != nil {
		return ""
	}
	return cleanName(string(name))
}

// begin ties the call to the request, which the SDK's context is not. Without
// sessions, dropping the request is the only way to cancel.
func (x *exchange) begin(_ context.Context, id jsonrpc.ID) (context.Context, func()) {
	x.writeWithin(0)
	if x.sessionless {
		return x.request, func() {}
	}
	return x.server.calls.add(x.request, x.key(id))
}

func (x *exchange) carry(result *textResult) mcp.Result {
	x.result = result
	return &standIn{StandIn: true}
}

func (x *exchange) key(id jsonrpc.ID) callKey {
	return callKey{x.from.Caller.Principal, x.session, id}
}

// WriteHeader implements [http.ResponseWriter].
func (x *exchange) WriteHeader(status int) {
	if x.rejected = status == http.StatusBadRequest && x.Header().Get("Content-Type") != "application/json"; !x.rejected {
		x.ResponseWriter.WriteHeader(status)
	}
}

// Write implements [http.ResponseWriter].
func (x *exchange) Write(p []byte) (int, error) {
	if x.rejected {
		return x.reason.Write(p)
	}
	if x.result == nil {
		return x.send(p)
	}
	reply := x.server.buffers.Get().(*bytes.Buffer)
	defer x.server.buffers.Put(reply)
	reply.Reset()
	if err := splice(reply, p, x.result); err != nil { // a JSON reply comes in one piece
		x.failInside(err)
		return 0, err
	}
	x.Header()["Content-Length"] = []string{strconv.Itoa(reply.Len())}
	_, err := x.send(reply.Bytes())
	return len(p), err
}

func (x *exchange) failInside(err error) {
	x.server.Log.Error("cannot make a reply", "ecid", x.from.ECID, "error", err)
	writeError(x.ResponseWriter, http.StatusOK, x.message.RequestID, internalError(x.from.ECID))
}

// send starts the client's time to read, however long the call took.
func (x *exchange) send(p []byte) (int, error) {
	x.writeWithin(x.server.patience)
	return x.ResponseWriter.Write(p)
}

// Unwrap serves [http.ResponseController].
func (x *exchange) Unwrap() http.ResponseWriter { return x.ResponseWriter }

// writeWithin sets the deadline for the reply. Zero lifts it.
func (x *exchange) writeWithin(d time.Duration) {
	var deadline time.Time
	if d > 0 {
		deadline = time.Now().Add(d)
	}
	_ = http.NewResponseController(x.ResponseWriter).SetWriteDeadline(deadline) // a writer without deadlines has no client to wait for
}

// finish does what the SDK leaves undone: it passes a cancellation on to a call
// in another request, and answers in JSON-RPC where the SDK used plain text.
func (x *exchange) finish(body []byte) {
	m := x.message
	switch {
	case !x.rejected:
		if m.Method == "notifications/cancelled" && !x.sessionless {
			x.cancel(decodeRequest(body).Params)
		}
	case m.RequestID.IsValid() && !served(m.Method):
		writeError(x.ResponseWriter, http.StatusOK, m.RequestID, methodNotFound(m.Method))
	case m.IsNotification && !served(m.Method):
		x.ResponseWriter.WriteHeader(http.StatusAccepted)
	default:
		writeError(x.ResponseWriter, http.StatusBadRequest, m.RequestID, malformed(body, strings.TrimSpace(x.reason.String())))
	}
}

func (x *exchange) cancel(params json.RawMessage) {
	var cancelled mcp.CancelledParams
	if json.Unmarshal(params, &cancelled) != nil {
		return
	}
	if id, err := jsonrpc.MakeID(cancelled.RequestID); err == nil {
		x.server.calls.cancel(x.key(id))
	}
}
