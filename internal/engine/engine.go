// Package engine is the contract between sqlgate and a kind of database. An
// engine holds only what differs between databases; the order of a call
// (begin, run, end, give back) is written once, in package session.
package engine

import (
	"context"
	"io/fs"
	"time"

	"sqlgate/internal/sqltext"
)

// MaxRowBytes is the largest row that an engine reads. See [ErrRowTooLarge].
const MaxRowBytes = 8 << 20

// Driver is one kind of database.
type Driver struct {
	// Open checks the target and prepares to connect. It does no network I/O.
	Open func(Target) (Database, error)
	// SQL holds the engine's fixed statements, under the same names in every
	// engine. docs/adding-an-engine.md gives each file's columns.
	SQL fs.FS
	// OneWriter is true if a write locks the whole database, so that the audit
	// row must be written before the caller's statement and not beside it.
	OneWriter bool
	Handover  Handover
}

// Handover is what a connection needs before it serves another principal. The
// engine sees to that itself; the pool uses it only to choose a connection.
type Handover uint8

// The kinds of Handover.
const (
	Free   Handover = iota // End has cleared everything
	Reset                  // a round trip
	Reopen                 // Begin returns [ErrStale]
)

// Target says where a database is and how to sign in. It is comparable.
type Target struct {
	Engine string // a key of the driver map, and a [sqltext.Dialect] name
	// URL is db.customURL as written, less any password. An SQLite URL is
	// "sqlite:" and an absolute path. It is empty for Oracle's other forms.
	URL string
	// Username, if set, overrides the URL's.
	Username, Password string
	CAFile             string // db.tls.ca
	IdentityKey        string // mcp.identity.key, which turns signed identity on

	// Oracle, as ORDS configures it. Only the fields of the connection type in use are set.
	Hostname, Port, ServiceName, SID string
	TNSDirectory, TNSAlias           string
	WalletZip, WalletService         string
}

// Database makes connections to one target. It is safe for concurrent use.
type Database interface {
	// Dialect returns the rules by which the server reads SQL. An engine that
	// must ask the server remembers the answer.
	Dialect(ctx context.Context) (*sqltext.Dialect, error)
	// Connect opens a connection. If readOnly, every Txn on it will be ReadOnly.
	// An error may name hosts, so it is for logs and administrators; it never
	// holds the password.
	Connect(ctx context.Context, readOnly bool) (Conn, error)
}

// Conn is one connection, used by one goroutine at a time. A call is Begin,
// then any number of Exec and Restart, then End, which follows failures too.
//
// When ctx ends, a method stops its statement on the server and returns
// promptly, even if the network has stalled. No method sends a statement twice.
type Conn interface {
	// Begin starts a transaction and sets the identity. It may put off both
	// until the first Exec, to save a round trip.
	Begin(ctx context.Context, txn *Txn) error
	// Exec runs one statement, pushing its rows and notices to out, and returns
	// the number of rows that it changed, or -1 if it has no such count.
	// Statements of kind Begin and SetTransaction come first in a transaction,
	// and apply their modes to it. Commit, Rollback and Directive never come.
	Exec(ctx context.Context, stmt *Statement, out Sink) (changed int64, err error)
	// Restart commits or rolls back, and begins again with the same Txn in the
	// same session.
	Restart(ctx context.Context, commit bool) error
	// End commits or rolls back, and clears what the call left in the session.
	// Only a failed commit is an error; a failed clean-up spoils Reusable.
	End(ctx context.Context, commit bool) error
	// Reusable reports, without a round trip, whether the connection is clean
	// and alive as far as can be told.
	Reusable() bool

	// Append inserts rows of text into table, which is qualified and quoted,
	// and commits them together. It is used outside Begin and End.
	Append(ctx context.Context, table string, columns []string, rows [][]string) error
	// Close ends the session. It does not wait on a stalled network.
	Close()
}

// Batcher is a [Conn] that can run several statements of a script in one round trip.
type Batcher interface {
	// ExecBatch runs as many of the first statements as can go together, which
	// may be none. They are of kind Change and return no rows. It returns a count
	// for each that succeeded; an error is the next one's, and none ran after it.
	ExecBatch(ctx context.Context, stmts []Statement, out Sink) (changed []int64, err error)
}

// Txn describes the transaction of one call.
type Txn struct {
	// Identity is nil for sqlgate's own work on the audit table.
	Identity *Identity
	// ReadOnly turns on the engine's read-only mode. End will not commit.
	ReadOnly bool
	// Bare means no transaction: the one statement is [sqltext.Statement.Alone].
	Bare bool
	// Writes is true if some statement is known to write, so that an engine may
	// take its write lock at the start.
	Writes bool
	// MustUndo is true if the caller counts on a rollback, so that an engine
	// refuses a change that one would not undo.
	MustUndo bool
	// LockTimeout bounds each wait for a lock. Zero means no bound.
	LockTimeout time.Duration
}

// Identity is who a call is for.
type Identity struct {
	Model, Tool string
	// The values of the CLIENTCONTEXT attributes. Lists are comma-separated.
	Principal, Subject, Issuer, Mode, ECID, Roles, Scopes string
}

// Attribute is one CLIENTCONTEXT attribute.
type Attribute struct{ Name, Value string }

// Attributes returns the seven attributes under ORDS's names.
func (id *Identity) Attributes() [7]Attribute {
	return [7]Attribute{
		{"OAUTH_PRINCIPAL", id.Principal},
		{"OAUTH_SUB", id.Subject},
		{"OAUTH_ISSUER", id.Issuer},
		{"OAUTH_MODE", id.Mode},
		{"REQUEST_ECID", id.ECID},
		{"OAUTH_APP_ROLES", id.Roles},
		{"OAUTH_APP_SCOPES", id.Scopes},
	}
}
