package server

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"sqlgate/internal/guard"
)

const (
	noBatches     = "batches are not supported; send one message at a time"
	versionHeader = "Mcp-Protocol-Version"
)

// serveMCP hands an authenticated message to the SDK, through a lane or through
// its HTTP handler. The SDK's decoder bounds the nesting.
func (s *Server) serveMCP(w http.ResponseWriter, r *http.Request) {
	caller := s.authenticate(w, r)
	if caller == nil {
		return
	}
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		fail(w, http.StatusMethodNotAllowed, "method_not_allowed", "this server keeps no sessions or streams; send each message in a POST")
		return
	}
	body, held, ok := s.readBody(w, r)
	if held > 0 {
		release := sync.OnceFunc(func() { s.largeBodies.Release(held) })
		defer release()
		defer time.AfterFunc(largeBodyTurn, release).Stop()
	}
	if !ok {
		return
	}
	version := r.Header.Get(versionHeader)
	if version != "" && !slices.Contains(revisions, version) {
		refuseVersion(w, body, version)
		return
	}
	if bytes.HasPrefix(body, []byte("[")) {
		writeError(w, http.StatusBadRequest, jsonrpc.ID{}, &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: noBatches})
		return
	}
	if err := oneValue(body); err != nil {
		writeError(w, http.StatusBadRequest, jsonrpc.ID{}, malformed(body, err.Error()))
		return
	}

	x := &exchange{
		ResponseWriter: w, server: s, request: r.Context(), session: r.Header.Get(sessionHeader), sessionless: version == sessionless,
		from: guard.Origin{Caller: caller, ECID: w.Header().Get(ecidHeader), Traceparent: traceparent(r)},
	}
	x.from.Client = clientOf(x.session)
	if call := plainCall(r.Header, body); call != nil {
		if err := s.lanes.serve(x, call); err != nil {
			x.failInside(err)
		}
		return
	}
	r = r.WithContext(context.WithValue(r.Context(), peerKey{}, x))
	r.Body = io.NopCloser(bytes.NewReader(body))
	r.Header["Accept"] = []string{"*/*"} // the SDK wants event streams accepted, though replies are JSON
	s.sdk.ServeHTTP(x, r)
	x.finish(body)
}

func refuseVersion(w http.ResponseWriter, body []byte, version string) {
	data, _ := json.Marshal(mcp.UnsupportedProtocolVersionData{Supported: revisions, Requested: version}) // strings always encode
	writeError(w, http.StatusBadRequest, decodeRequest(body).ID, &jsonrpc.Error{
		Code:    mcp.CodeUnsupportedProtocolVersion,
		Message: fmt.Sprintf("unsupported protocol version %.40q; use one of %s", version, strings.Join(revisions, ", ")),
		Data:    data,
	})
}

// oneValue checks the syntax. The SDK would run the first of two messages, and drop the second unseen.
func oneValue(message []byte) error {
	if json.Valid(message) {
		return nil
	}
	return json.Unmarshal(message, new(json.RawMessage))
}

// decodeRequest returns an empty request if body is not one.
func decodeRequest(body []byte) *jsonrpc.Request {
	message, _ := jsonrpc.DecodeMessage(body)
	if request, ok := message.(*jsonrpc.Request); ok {
		return request
	}
	return &jsonrpc.Request{}
}

// errorReply is a JSON-RPC error. Its id is null if the request's is unknown.
type errorReply struct {
	Version string         `json:"jsonrpc"`
	ID      any            `json:"id"`
	Error   *jsonrpc.Error `json:"error"`
}

func writeError(w http.ResponseWriter, status int, id jsonrpc.ID, err *jsonrpc.Error) {
	writeJSON(w, status, errorReply{"2.0", id.Raw(), err})
}

// malformed is the error for a message that the SDK could not take, for this cause.
func malformed(message []byte, cause string) *jsonrpc.Error {
	err := &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: fmt.Sprintf("not a valid JSON-RPC 2.0 request: %.300s", cause)}
	if !json.Valid(message) {
		err.Code = jsonrpc.CodeParseError
	}
	return err
}
