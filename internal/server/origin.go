package server

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"sqlgate/internal/config"
)

// site is the server's address as its users see it.
type site struct {
	scheme, host string
	prefix       string // the path before /mcp
}

// siteOf reads mcp.publicUrl, or else the request.
func siteOf(global *config.Global, r *http.Request) site {
	if scheme, rest, ok := strings.Cut(global.PublicURL, "://"); ok {
		host, _, _ := strings.Cut(rest, "/")
		return site{scheme, host, rest[len(host):]}
	}
	if r.TLS != nil {
		return site{scheme: "https", host: r.Host}
	}
	return site{scheme: "http", host: r.Host}
}

func (s site) url(path string) string { return s.scheme + "://" + s.host + s.prefix + path }

// admitSource checks Host and Origin and answers CORS preflights. It reports
// whether the request is still to be served.
func (s *Server) admitSource(w http.ResponseWriter, r *http.Request, global *config.Global, site site) bool {
	if !knownHost(r, global, site) {
		s.logFor(w, r).Warn("refused a Host that is not this server's; behind a proxy, forward the Host header and run: sqlgate config set mcp.publicUrl URL", "host", cleanName(r.Host))
		fail(w, http.StatusForbidden, "forbidden_host", "the Host header does not name this server; behind a proxy, forward it and set mcp.publicUrl")
		return false
	}
	origin := r.Header.Get("Origin")
	if origin == "" {
		return true
	}
	h := w.Header()
	h.Add("Vary", "Origin")
	is := func(other string) bool { return canonicalOrigin(origin) == canonicalOrigin(other) }
	if is(site.scheme+"://"+site.host) || is(siteOf(&config.Global{}, r).url("")) {
		return true
	}
	if !slices.ContainsFunc(global.TrustedOrigins, is) {
		s.logFor(w, r).Warn("refused a foreign Origin; to allow it, run: sqlgate config set security.externalSessionTrustedOrigins ORIGIN", "origin", cleanName(origin))
		fail(w, http.StatusForbidden, "forbidden_origin", "this Origin is not in security.externalSessionTrustedOrigins")
		return false
	}
	h.Set("Access-Control-Allow-Origin", origin)
	if r.Method != http.MethodOptions {
		h.Set("Access-Control-Expose-Headers", "WWW-Authenticate, "+sessionHeader+", "+ecidHeader)
		return true
	}
	h.Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
	h.Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
	h.Set("Access-Control-Max-Age", "600")
	w.WriteHeader(http.StatusNoContent)
	return false
}

func canonicalOrigin(origin string) string {
	origin = strings.ToLower(strings.TrimRight(origin, "/"))
	if strings.HasPrefix(origin, "https:") {
		return strings.TrimSuffix(origin, ":443")
	}
	return strings.TrimSuffix(origin, ":80")
}

// knownHost stops DNS rebinding, by which a web page reaches a loopback listener
// under the page's own name. Other listeners go by names that we cannot know.
func knownHost(r *http.Request, global *config.Global, site site) bool {
	if local, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr); ok && !local.IP.IsLoopback() {
		return true
	}
	name := hostname(r.Host)
	if name == "localhost" || strings.HasSuffix(name, ".localhost") || global.PublicURL != "" && name == hostname(site.host) {
		return true
	}
	_, err := netip.ParseAddr(name)
	return err == nil
}

func hostname(host string) string { return strings.ToLower((&url.URL{Host: host}).Hostname()) }
