package config

import "strings"

// Scope is where a setting may be given.
type Scope string

// The scopes.
const (
	ScopeGlobal   Scope = "global"
	ScopePool     Scope = "pool, or global as the default for all pools"
	ScopePoolOnly Scope = "pool"
)

// Setting is one key that sqlgate knows.
type Setting struct {
	Name    string
	Type    Type
	Default string
	Scope   Scope
	Help    string
}

const jwtProfile = "mcp.security.jwt.profile."

// settings is the one declaration of every key, in the order of the reference page.
var settings = []Setting{
	{"feature.mcp", boolean, "false", ScopeGlobal, "Turns the endpoint on. While it is off, /mcp answers 404."},
	{jwtProfile + "issuer", text, "", ScopeGlobal, "The exact iss claim of accepted tokens. Until issuer, audience and key URL are all set, /mcp answers 503."},
	{jwtProfile + "audience", list, "", ScopeGlobal, "The audiences of which a token must have one."},
	{jwtProfile + "jwk.url", keyURL, "", ScopeGlobal, "Where the issuer's public keys are."},
	{jwtProfile + "authorization.server.url", webURL, "", ScopeGlobal, "Where clients are sent to sign in. Unset, the metadata names no authorization server."},
	{jwtProfile + "role.claim.name", pointer, "", ScopeGlobal, "The claim that holds roles. Set, the whole server authorizes by role; unset, by scope."},
	{jwtProfile + "principal.claim.name", pointer, "/sub", ScopeGlobal, "The claim that names the caller."},
	{jwtProfile + "audience.claim.name", pointer, "/aud", ScopeGlobal, "The claim that holds the audience."},
	{"mcp.security.scopes.advertised", list, GlobalScope, ScopeGlobal, "The scopes that clients are told to ask for."},
	{"mcp.security.global.role", text, "", ScopeGlobal, "A role that stands in for the global scope, for service tokens that carry no scopes."},
	{"mcp.security.denied.principals", list, "", ScopeGlobal, "Callers whose tokens are refused from now on."},
	{"mcp.publicUrl", webURL, "", ScopeGlobal, "The URL that users type; it may have a path prefix. Needed behind a proxy. Unset, it is taken from each request."},
	{"security.externalSessionTrustedOrigins", origins, "", ScopeGlobal, "Browser origins allowed beside the server's own. They get CORS."},
	{"security.jwt.allowed.skew", duration, "0s", ScopeGlobal, "How long after exp a token still counts. nbf and iat always get 60 seconds."},
	{"security.jwt.allowed.age", duration, "none", ScopeGlobal, "How long after iat a token stops counting, whatever its exp."},
	{"standalone.binds", list, "127.0.0.1", ScopeGlobal, "The addresses to listen on. Read at start."},
	{"standalone.http.port", port, "8080", ScopeGlobal, "The port for HTTP. Read at start."},
	{"standalone.https.port", port, "8443", ScopeGlobal, "The port for HTTPS. Setting it, or a certificate, turns HTTPS on. Read at start."},
	{"standalone.https.cert", path, "", ScopeGlobal, "The server's certificate chain, PEM or DER. Read at start."},
	{"standalone.https.cert.key", path, "", ScopeGlobal, "The certificate's private key, PEM or DER. Read at start."},
	{"metrics.address", address, "", ScopeGlobal, "Where /metrics is served, without a token. Unset, it is off. Read at start."},
	{"console.enabled", boolean, "false", ScopeGlobal, "Serves the web console at /console."},
	{"mcp.audit.path", path, "audit", ScopeGlobal, "The journal's folder, or the word stdout. Read at start."},
	{"mcp.audit.scope", scope, "", ScopeGlobal, "In scope mode, the scope that sees everyone's calls in the console."},
	{"mcp.audit.role", text, "", ScopeGlobal, "In role mode, the role that sees everyone's calls in the console."},
	{"log.level", oneOf("ERROR", "WARN", "INFO", "DEBUG", "SEVERE", "WARNING", "FINE"), "INFO", ScopeGlobal, "The least severe messages logged. The last three are Java's names for ERROR, WARN and DEBUG."},
	{"log.format", oneOf("text", "json"), "text", ScopeGlobal, "The form of log lines. Read at start."},

	{"mcp.scope", scope, "", ScopePoolOnly, "In scope mode, the scope that may use the pool. Without it the pool is not served."},
	{"mcp.role", text, "", ScopePoolOnly, "In role mode, the role that may use the pool. Without it the pool is not served."},
	{"db.description", text, "", ScopePool, "What the database holds, as callers are told."},
	{"db.connectionType", oneOf("basic", "tns", "customurl"), "basic", ScopePool, "Which keys locate the database. A pool with only db.customURL, a TNS alias or a wallet zip needs none."},
	{"db.customURL", databaseURL, "", ScopePool, "postgres://, postgresql://, mysql://, mariadb://, oracle://, their jdbc: forms, jdbc:oracle:thin:@... or sqlite:PATH."},
	{"db.hostname", text, "localhost", ScopePool, "Oracle, basic: the host."},
	{"db.port", port, "1521", ScopePool, "Oracle, basic: the listener's port."},
	{"db.servicename", text, "", ScopePool, "Oracle, basic: the service name."},
	{"db.sid", text, "", ScopePool, "Oracle, basic: the SID, if there is no service name."},
	{"db.tnsDirectory", path, "", ScopePool, "Oracle, tns: the folder of tnsnames.ora. Unset, it is TNS_ADMIN."},
	{"db.tnsAliasName", text, "", ScopePool, "Oracle, tns: the alias."},
	{"db.wallet.zip.path", path, "", ScopePool, "Oracle: a wallet zip, as Autonomous Database gives one."},
	{"db.wallet.zip.service", text, "", ScopePool, "Oracle: the alias in the wallet zip."},
	{"db.username", text, "", ScopePool, "The database account. In a pool's own file it overrides the URL's."},
	{"db.password", secret, "", ScopePool, "The account's password."},
	{"db.password.file", path, "", ScopePool, "A file that holds the password."},
	{"db.password.env", text, "", ScopePool, "An environment variable that holds the password."},
	{"db.tls.ca", path, "", ScopePool, "PEM certificates that vouch for the database server, in place of the system's."},
	{"jdbc.MaxLimit", count(1), "10", ScopePool, "The most connections for calls. The audit table has one more."},
	{"jdbc.MinLimit", count(0), "0", ScopePool, "The connections kept however long they are idle. A pool opens on first use."},
	{"jdbc.InactivityTimeout", duration, "1800s", ScopePool, "How long an idle connection is kept."},
	{"jdbc.ConnectionWaitTimeout", duration, "10s", ScopePool, "How long a call waits for a free connection."},
	{"jdbc.statementTimeout", duration, "45s", ScopePool, "How long a whole call may take, waiting included. Clients give up and retry at 60 seconds."},
	{"mcp.lockTimeout", duration, "5s", ScopePool, "How long a statement waits for a lock."},
	{"mcp.writes", oneOf("all", "tools", "none"), "all", ScopePool, "Who may write. all: the account's grants decide. tools: only custom tools. none: nobody."},
	{"mcp.tools", toolList, "both", ScopePool, "The built-in tools that the pool offers. none leaves only custom tools."},
	{"mcp.maxRows", limit, "1000", ScopePool, "The most rows of one result."},
	{"mcp.maxBytes", limit, "50000", ScopePool, "The most bytes of one reply."},
	{"mcp.maxRowsChanged", limit, "none", ScopePool, "A call that changes more rows is rolled back, and only queries and plain INSERT, UPDATE, DELETE and MERGE are admitted. Triggers, cascades and functions are not counted."},
	{"mcp.maxCallsPerUser", limit, "none", ScopePool, "The most calls that one caller runs at once."},
	{"mcp.audit.table", oneOf("auto", "required", "off"), "auto", ScopePool, "How DBTOOLS$MCP_LOG is kept. auto: where the account can. required: a call without its row is refused. off: never."},
	{"mcp.identity.key", secret, "", ScopePool, "PostgreSQL: the key that signs the caller's identity. See db setup."},
	{"mcp.identity.key.file", path, "", ScopePool, "A file that holds the identity key."},
	{"mcp.identity.key.env", text, "", ScopePool, "An environment variable that holds the identity key."},
}

var settingsByName = func() map[string]*Setting {
	m := make(map[string]*Setting, len(settings))
	for i, s := range settings {
		m[strings.ToLower(s.Name)] = &settings[i]
	}
	return m
}()

// Settings returns every setting. The caller must not change them.
func Settings() []Setting { return settings }

// find returns the setting with this key in any letter case, or nil.
func find(key string) *Setting { return settingsByName[strings.ToLower(strings.TrimSpace(key))] }

// Secret reports whether the value must never be shown.
func (s *Setting) Secret() bool { return s.Type.Name == secret.Name }

// Variable returns the environment variable that gives the setting globally, or "".
func (s *Setting) Variable() string {
	if s.Scope == ScopePoolOnly {
		return ""
	}
	return variablePrefix + strings.ToUpper(strings.ReplaceAll(s.Name, ".", "_"))
}
