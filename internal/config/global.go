package config

import (
	"log/slog"
	"net/url"
	"path/filepath"
	"strings"
)

var logLevels = map[string]slog.Level{
	"error": slog.LevelError, "severe": slog.LevelError,
	"warn": slog.LevelWarn, "warning": slog.LevelWarn,
	"info":  slog.LevelInfo,
	"debug": slog.LevelDebug, "fine": slog.LevelDebug,
}

func newGlobal(dir string, v *values) Global {
	g := Global{
		Enabled: v.boolean("feature.mcp"),
		JWT: JWT{
			Issuer:              v.text(jwtProfile + "issuer"),
			Audiences:           v.list(jwtProfile + "audience"),
			KeyURL:              absoluteKeyURL(dir, v.text(jwtProfile+"jwk.url")),
			AuthorizationServer: v.text(jwtProfile + "authorization.server.url"),
			RoleClaim:           v.text(jwtProfile + "role.claim.name"),
			PrincipalClaim:      v.text(jwtProfile + "principal.claim.name"),
			AudienceClaim:       v.text(jwtProfile + "audience.claim.name"),
			// OAuth itself separates scopes by spaces.
			AdvertisedScopes: strings.Fields(strings.Join(v.list("mcp.security.scopes.advertised"), " ")),
			GlobalRole:       v.text("mcp.security.global.role"),
			DeniedPrincipals: v.list("mcp.security.denied.principals"),
			Skew:             v.duration("security.jwt.allowed.skew"),
			MaxAge:           v.duration("security.jwt.allowed.age"),
		},
		PublicURL:      withoutEndpoint(v.text("mcp.publicUrl")),
		Binds:          v.list("standalone.binds"),
		HTTPPort:       v.number("standalone.http.port"),
		HTTPSPort:      v.number("standalone.https.port"),
		Secure:         v.given("standalone.https.port") != "" || v.given("standalone.https.cert") != "",
		Cert:           v.path(dir, "standalone.https.cert"),
		CertKey:        v.path(dir, "standalone.https.cert.key"),
		MetricsAddress: v.text("metrics.address"),
		AuditPath:      v.path(dir, "mcp.audit.path"),
		AuditScope:     v.text("mcp.audit.scope"),
		AuditRole:      v.text("mcp.audit.role"),
		Console:        v.boolean("console.enabled"),
		LogLevel:       logLevels[v.word("log.level")],
		LogJSON:        v.word("log.format") == "json",
	}
	if v.word("mcp.audit.path") == Stdout {
		g.AuditPath = Stdout
	}
	for _, origin := range v.list("security.externalSessionTrustedOrigins") {
		g.TrustedOrigins = append(g.TrustedOrigins, strings.ToLower(strings.TrimRight(origin, "/")))
	}
	return g
}

// withoutEndpoint drops a last /mcp and slashes from the path of a URL.
func withoutEndpoint(address string) string {
	address = strings.TrimRight(address, "/")
	if base, ok := strings.CutSuffix(address, "/mcp"); ok && !strings.HasSuffix(base, ":/") { // a host may be named mcp
		return base
	}
	return address
}

func absoluteKeyURL(dir, keyURL string) string {
	file, ok := cutPrefixFold(keyURL, "file:")
	if !ok {
		return keyURL
	}
	file, _ = unescape(filePath(file), "")
	u := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(resolve(dir, file)), "/")}
	return u.String()
}

// closes reports whether a global fault may hide a restriction, so that no pool can be served.
func (f fault) closes() bool {
	group, _, _ := strings.Cut(strings.ToLower(f.key), ".")
	return group != "log" && group != "standalone" && group != "metrics"
}
