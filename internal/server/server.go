// Package server is the front: it checks where a request comes from and who
// sends it, and hands it to the MCP SDK, over HTTP or standard input and output.
package server

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/semaphore"

	"sqlgate/internal/audit"
	"sqlgate/internal/auth"
	"sqlgate/internal/config"
	"sqlgate/internal/console"
)

const ecidHeader = "Request-Id"

// Options is what a server is made of.
type Options struct {
	Live    *config.Live
	Tools   Tools
	Journal *audit.Journal
	Log     *slog.Logger
	Metrics *Metrics // nil if they are off
	Version string
}

// Server is the HTTP front. It reads the settings anew for each request.
type Server struct {
	Options
	verifier *auth.Verifier
	mux      *http.ServeMux
	sdk      http.Handler
	lanes    lanes
	calls    calls
	buffers  sync.Pool // of *bytes.Buffer
	draining atomic.Bool
	// largeBodies counts the bytes of those in hand; see largeBodyBytes.
	largeBodies *semaphore.Weighted
	// patience is how long a client may take to send a request, or to read a reply.
	patience time.Duration
}

// New returns a Server.
func New(opts Options) *Server {
	s := &Server{Options: opts, verifier: auth.NewVerifier(opts.Log), mux: http.NewServeMux(), patience: 30 * time.Second}
	s.largeBodies = semaphore.NewWeighted(maxBodyBytes)
	s.buffers.New = func() any { return new(bytes.Buffer) }
	protocol := newProtocol(opts.Tools, opts.Version, opts.Log)
	s.lanes = lanes{protocol, make(chan *lane, maxIdleLanes)}
	s.sdk = mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return protocol }, &mcp.StreamableHTTPOptions{
		Stateless:                  true,
		JSONResponse:               true,
		DisableLocalhostProtection: true, // see knownHost
		MaxRequestBodyBytes:        -1,   // see readBody
		OnRequestSummary:           noteMessage,
	})
	s.mux.HandleFunc("/mcp", s.serveMCP)
	s.mux.HandleFunc("/mcp/{$}", s.serveMCP)
	s.mux.HandleFunc("GET "+metadataPath, s.serveMetadata)
	s.mux.HandleFunc("GET "+metadataPath+"/{resource...}", s.serveMetadata)
	page := console.Handler(console.Options{Live: opts.Live, Log: opts.Log, Authenticate: s.authenticate, Endpoint: func(r *http.Request) string {
		return siteOf(&opts.Live.Current().Global, r).url("/mcp")
	}})
	s.mux.Handle("/console", page)
	s.mux.Handle("/console/", page)
	return s
}

// ServeHTTP implements [http.Handler].
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header()[ecidHeader] = []string{rand.Text()}
	if s.draining.Load() {
		w.Header().Set("Connection", "close")
	}
	global := &s.Live.Current().Global
	site := siteOf(global, r)
	// A proxy may or may not have stripped the prefix.
	if path, ok := strings.CutPrefix(r.URL.Path, site.prefix); ok && site.prefix != "" && strings.HasPrefix(path, "/") {
		r = r.Clone(r.Context())
		r.URL.Path, r.URL.RawPath = path, ""
	}
	switch {
	case r.URL.Path == "/healthz":
		_, _ = io.WriteString(w, "ok\n")
	case r.URL.Path == "/readyz":
		s.serveReady(w)
	case !global.Enabled:
		fail(w, http.StatusNotFound, "not_found", "MCP is off on this server; its administrator can run: sqlgate config set feature.mcp true")
	case s.admitSource(w, r, global, site):
		s.mux.ServeHTTP(w, r)
	}
}

// serveReady leaves databases and the issuer out of account: their outage is
// the same for every replica, and taking all of them out would mend nothing.
func (s *Server) serveReady(w http.ResponseWriter) {
	switch {
	case s.draining.Load():
		http.Error(w, "shutting down", http.StatusServiceUnavailable)
	case s.Journal.Err() != nil:
		http.Error(w, "the audit journal cannot be written", http.StatusServiceUnavailable)
	default:
		_, _ = io.WriteString(w, "ok\n")
	}
}

// logFor returns a logger that ties each line to the request.
func (s *Server) logFor(w http.ResponseWriter, r *http.Request) *slog.Logger {
	log := s.Log.With("ecid", w.Header().Get(ecidHeader), "remote", r.RemoteAddr)
	if trace := traceparent(r); trace != "" {
		return log.With("traceparent", trace)
	}
	return log
}

func traceparent(r *http.Request) string {
	if trace := r.Header["Traceparent"]; len(trace) == 1 && validTraceparent(trace[0]) {
		return trace[0]
	}
	return ""
}

// fail refuses a request with an error in OAuth's form.
func fail(w http.ResponseWriter, status int, code, description string) {
	writeJSON(w, status, map[string]string{"error": code, "error_description": description})
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only if the client has gone
}
