// Package console serves the web console. The page is a client of /mcp like any
// other; only what MCP does not offer, the journal and client settings, is served here.
package console

import (
	"embed"
	"encoding/json"
	"io/fs"
	"log/slog"
	"net/http"
	"strings"

	"golang.org/x/sync/semaphore"

	"sqlgate/internal/auth"
	"sqlgate/internal/config"
)

//go:embed web/*.* web/third_party/uplot/*.min.* web/third_party/uplot/LICENSE
var web embed.FS

// policy allows the console's own files and server, and no way to turn text into markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// Options is what the console takes from the server.
type Options struct {
	Live *config.Live
	Log  *slog.Logger
	// Authenticate is the token check of /mcp. When it returns nil it has answered the request.
	Authenticate func(http.ResponseWriter, *http.Request) *auth.Caller
	// Endpoint returns the URL of /mcp as users type it.
	Endpoint func(*http.Request) string
}

type console struct {
	Options
	journal  string // mcp.audit.path as at start-up, when the journal was opened
	searches *semaphore.Weighted
}

// Handler serves /console and the paths below it, while console.enabled is set.
// Every URL that it gives out is relative, so it works under any path prefix.
func Handler(o Options) http.Handler {
	return &console{Options: o, journal: o.Live.Current().Global.AuditPath, searches: semaphore.NewWeighted(1)}
}

func (c *console) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !c.Live.Current().Global.Console {
		http.NotFound(w, r)
		return
	}
	header := w.Header()
	header.Set("Content-Security-Policy", policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		header.Set("Allow", "GET, HEAD")
		http.Error(w, "The console only answers GET.", http.StatusMethodNotAllowed)
		return
	}
	switch path := strings.TrimPrefix(r.URL.Path, "/console"); path {
	case "":
		serveFile(w, r, "/index.html")
	case "/", "/index.html":
		header.Set("Location", "../console") // http.Redirect would make it absolute
		w.WriteHeader(http.StatusFound)
	case "/activity":
		if caller := c.Authenticate(w, r); caller != nil {
			c.activity(w, r, caller)
		}
	case "/connect":
		if c.Authenticate(w, r) != nil {
			c.connect(w, r)
		}
	default:
		serveFile(w, r, path)
	}
}

// serveFile serves a file of the page, and never a folder's listing.
func serveFile(w http.ResponseWriter, r *http.Request, path string) {
	if info, err := fs.Stat(web, "web"+path); err != nil || info.IsDir() {
		http.NotFound(w, r)
		return
	}
	http.ServeFileFS(w, r, web, "web"+path)
}

func reply[T any](w http.ResponseWriter, body T) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(body) // it fails only if the browser has gone
}
