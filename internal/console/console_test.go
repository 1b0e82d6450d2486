package console

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"sqlgate/internal/auth"
	"sqlgate/internal/config"
)

const issuer = "https://issuer.example.com/"

// handler returns a console whose every request is from caller, or from nobody.
func handler(global config.Global, caller *auth.Caller) http.Handler {
	return Handler(Options{
		Live: config.NewLive(&config.Snapshot{Global: global}),
		Log:  slog.New(slog.DiscardHandler),
		Authenticate: func(w http.ResponseWriter, _ *http.Request) *auth.Caller {
			if caller == nil {
				w.WriteHeader(http.StatusUnauthorized)
			}
			return caller
		},
		Endpoint: func(*http.Request) string { return "https://example.com/sql/mcp" },
	})
}

func get(h http.Handler, target string) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	h.ServeHTTP(w, httptest.NewRequest(http.MethodGet, target, nil))
	return w
}

func TestRoutes(t *testing.T) {
	on, off := handler(config.Global{Console: true}, nil), handler(config.Global{}, nil)
	for path, want := range map[string]int{
		"/console":                              http.StatusOK,
		"/console/app.js":                       http.StatusOK,
		"/console/third_party/uplot/LICENSE":    http.StatusOK,
		"/console/":                             http.StatusFound,
		"/console/activity":                     http.StatusUnauthorized,
		"/console/connect":                      http.StatusUnauthorized,
		"/console/third_party":                  http.StatusNotFound,
		"/console/third_party/uplot/uPlot.d.ts": http.StatusNotFound,
		"/console/../console.go":                http.StatusNotFound,
	} {
		w := get(on, path)
		if w.Code != want || w.Header().Get("Content-Security-Policy") != policy {
			t.Errorf("%s: status %d, want %d; headers %v", path, w.Code, want, w.Header())
		}
		if code := get(off, path).Code; code != http.StatusNotFound {
			t.Errorf("%s with the console off: status %d", path, code)
		}
	}
}

func TestPageNamesOnlyItsOwnFilesRelatively(t *testing.T) {
	h := handler(config.Global{Console: true}, nil)
	links := regexp.MustCompile(`(?:src|href)="([^"]*)"`).FindAllStringSubmatch(get(h, "/console").Body.String(), -1)
	if len(links) == 0 {
		t.Fatal("the page names no file")
	}
	for _, link := range links {
		if !strings.HasPrefix(link[1], "console/") || get(h, "/"+link[1]).Code != http.StatusOK {
			t.Errorf("the page names %q", link[1])
		}
	}
}

func TestConnectOffersOAuthOnlyWhereItWorks(t *testing.T) {
	for server, want := range map[string]bool{"": false, issuer: true} {
		global := config.Global{Console: true, JWT: config.JWT{AuthorizationServer: server}}
		body := get(handler(global, user(0)), "/console/connect").Body.String()
		if strings.Contains(body, `"oauth"`) != want || !strings.Contains(body, "https://example.com/sql/mcp") {
			t.Errorf("with authorization server %q: %s", server, body)
		}
	}
}
