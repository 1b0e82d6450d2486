package server

import (
	"fmt"
	"log/slog"
	"net/http"
	"strings"

	"sqlgate/internal/auth"
	"sqlgate/internal/config"
)

const metadataPath = "/.well-known/oauth-protected-resource"

// authenticate returns who sends r. If it returns nil, it has answered.
func (s *Server) authenticate(w http.ResponseWriter, r *http.Request) *auth.Caller {
	global := &s.Live.Current().Global
	if !s.configured(w, r, &global.JWT) {
		return nil
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		token = ""
	}
	caller, err := s.verifier.Verify(r.Context(), &global.JWT, strings.TrimSpace(token))
	if err == nil {
		return caller
	}

	s.Metrics.refused(err.Kind)
	level, status, code := slog.LevelWarn, http.StatusUnauthorized, "invalid_token"
	switch err.Kind {
	case auth.Missing: // how every sign-in starts
		level, code = slog.LevelDebug, "unauthorized"
	case auth.NoScope:
		status, code = http.StatusForbidden, "insufficient_scope"
	case auth.NoKeys: // a 401 would make the client throw a good token away
		level, status, code = slog.LevelError, http.StatusServiceUnavailable, "temporarily_unavailable"
	default:
	}
	s.logFor(w, r).Log(r.Context(), level, "token refused", "kind", string(err.Kind), "detail", err.Detail)
	if status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "5")
	} else {
		// The metadata's address is under the prefix, which a proxy is sure to pass on.
		challenge := fmt.Sprintf("Bearer resource_metadata=%q, scope=%q",
			siteOf(global, r).url(metadataPath+"/mcp"), strings.Join(global.JWT.AdvertisedScopes, " "))
		if err.Kind != auth.Missing {
			challenge += fmt.Sprintf(", error=%q, error_description=%q", code, err.Kind.Message())
		}
		w.Header().Set("WWW-Authenticate", challenge)
	}
	fail(w, status, code, err.Kind.Message())
	return nil
}

// configured reports whether the JWT profile is complete. If not, it has answered.
func (s *Server) configured(w http.ResponseWriter, r *http.Request, rules *config.JWT) bool {
	commands := auth.Incomplete(rules)
	if commands == nil {
		return true
	}
	s.logFor(w, r).Error("the JWT profile is incomplete; run: " + strings.Join(commands, "; "))
	fail(w, http.StatusServiceUnavailable, "temporarily_unavailable", "the server's JWT profile is incomplete; its administrator can run: sqlgate config verify")
	return false
}

// serveMetadata answers with RFC 9728's protected-resource metadata.
func (s *Server) serveMetadata(w http.ResponseWriter, r *http.Request) {
	global := &s.Live.Current().Global
	site := siteOf(global, r)
	if path := "/" + r.PathValue("resource"); path != "/" && path != "/mcp" && path != site.prefix+"/mcp" {
		http.NotFound(w, r)
		return
	}
	if !s.configured(w, r, &global.JWT) {
		return
	}
	writeJSON(w, http.StatusOK, struct {
		Resource string   `json:"resource"`
		Servers  []string `json:"authorization_servers,omitempty"`
		Scopes   []string `json:"scopes_supported"`
		Methods  []string `json:"bearer_methods_supported"`
	}{site.url("/mcp"), strings.Fields(global.JWT.AuthorizationServer), global.JWT.AdvertisedScopes, []string{"header"}})
}
