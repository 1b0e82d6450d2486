// Package config reads and writes ORDS's configuration folder. It is the only
// reader of the environment.
package config

import (
	"log/slog"
	"strings"
	"sync"
	"time"

	"sqlgate/internal/custom"
	"sqlgate/internal/engine"
)

// GlobalScope is the scope that every token needs.
const GlobalScope = "urn:oracle:dbtools:ords:mcpserver:all"

// Stdout is the value of mcp.audit.path that sends the journal to standard output.
const Stdout = "stdout"

// Snapshot is the whole configuration at one moment. It is immutable.
type Snapshot struct {
	Dir    string
	Global Global
	// Pools holds the pools that are served, sorted by name. A pool that a
	// reload did not change keeps its pointer.
	Pools []*Pool
	// Tools holds the valid custom tools, sorted by name.
	Tools []*custom.Tool
	// Problems holds what was skipped, refused or ignored, and why.
	Problems []Problem

	source  *loader // nil if the snapshot does not follow a folder
	indexed sync.Once
	pools   map[string]*Pool
	tools   map[string]*custom.Tool
}

func (s *Snapshot) index() {
	s.pools = make(map[string]*Pool, len(s.Pools))
	for _, p := range s.Pools {
		s.pools[strings.ToLower(p.Name)] = p
	}
	s.tools = make(map[string]*custom.Tool, len(s.Tools))
	for _, t := range s.Tools {
		s.tools[t.Name] = t
	}
}

// Pool returns the served pool with this name in any letter case, or nil, in constant time.
func (s *Snapshot) Pool(name string) *Pool {
	s.indexed.Do(s.index)
	return s.pools[strings.ToLower(name)]
}

// Tool returns the custom tool with this name, or nil, in constant time.
func (s *Snapshot) Tool(name string) *custom.Tool {
	s.indexed.Do(s.index)
	return s.tools[name]
}

// Problem is something in the folder that is not in force.
type Problem struct {
	File    string // relative to the folder
	Pool    string // if it concerns one
	Message string // the cause and how to mend it
	// Ignored is true of what is harmless: ORDS's other settings, a pool that
	// is not meant for MCP. Anything else is a failure.
	Ignored bool
}

// String returns the file and the message.
func (p Problem) String() string { return p.File + ": " + p.Message }

// Global holds the server's settings.
type Global struct {
	Enabled        bool // feature.mcp
	JWT            JWT
	PublicURL      string // without its /mcp
	TrustedOrigins []string

	Binds               []string
	HTTPPort, HTTPSPort int
	Secure              bool // an HTTPS port or certificate is set
	Cert, CertKey       string
	MetricsAddress      string

	AuditPath             string // an absolute folder, or [Stdout]
	AuditScope, AuditRole string // who sees everyone's calls in the console
	Console               bool
	LogLevel              slog.Level
	LogJSON               bool
}

// JWT holds the rules for tokens.
type JWT struct {
	Issuer              string
	Audiences           []string
	KeyURL              string // a file: URL's path is absolute
	AuthorizationServer string
	// JSON Pointers. RoleClaim is empty in scope mode.
	RoleClaim, PrincipalClaim, AudienceClaim string
	AdvertisedScopes                         []string
	GlobalRole                               string
	DeniedPrincipals                         []string
	Skew, MaxAge                             time.Duration
}

// Writes is who may write to a pool.
type Writes string

// The values of mcp.writes.
const (
	WritesAll   Writes = "all"
	WritesTools Writes = "tools"
	WritesNone  Writes = "none"
)

// AuditTable is how a pool's audit table is kept.
type AuditTable string

// The values of mcp.audit.table.
const (
	AuditAuto     AuditTable = "auto"
	AuditRequired AuditTable = "required"
	AuditOff      AuditTable = "off"
)

// Pool is one database as callers see it. It is comparable. A limit of zero is no limit.
type Pool struct {
	Name, Description string
	Target            engine.Target
	Scope, Role       string

	Writes                    Writes
	SQLRun, SchemaInformation bool // mcp.tools
	AuditTable                AuditTable

	MaxConns, MinConns                int
	IdleTimeout, WaitTimeout          time.Duration
	StatementTimeout, LockTimeout     time.Duration
	MaxRows, MaxBytes, MaxRowsChanged int
	MaxCallsPerUser                   int
}
