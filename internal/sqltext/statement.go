// Package sqltext reads SQL text without a database: it splits scripts,
// classifies statements and finds bind variables. There is one lexer; what
// differs between engines is data in a [Dialect].
package sqltext

// AuditTable is the table that only a query may name.
const AuditTable = "DBTOOLS$MCP_LOG"

// Kind is what a statement does. The zero Kind is Unknown, which is never a read.
type Kind uint8

// The kinds of statement.
const (
	Unknown        Kind = iota
	Query               // reads only, as far as its text shows: SELECT, VALUES, SHOW, EXPLAIN, DESC
	Change              // a plain INSERT, UPDATE, DELETE or MERGE, whose row count is all that it changes
	Write               // any other known write: DDL, GRANT, REPLACE, SELECT INTO, a writing CTE, row locks
	Block               // procedural code or a call of it: DO, BEGIN ... END, CALL, EXEC
	Setting             // SET, USE, ALTER SESSION, a PRAGMA that sets the connection
	Begin               // BEGIN, START TRANSACTION
	SetTransaction      // SET TRANSACTION
	Commit              // COMMIT, END
	Rollback            // ROLLBACK, ABORT
	Savepoint           // SAVEPOINT, RELEASE, ROLLBACK TO
	Directive           // addressed to a client and harmless to skip: SET SERVEROUTPUT ON, EXIT
)

// Statement is one statement of a script.
type Statement struct {
	// Text is what goes to the database: the caller's own bytes, less the
	// terminator. Only Oracle's EXEC and DESC are rewritten.
	Text string
	// Offset is where Text starts in the script, in bytes.
	Offset int
	Kind   Kind
	// Verb is the deciding keyword in upper case, with the type of object for
	// DDL: "SELECT", "UPDATE" (after a WITH too), "CREATE TABLE".
	Verb string
	// Calls holds the unqualified names of the functions called that are not known to be
	// harmless built-ins. Any of them may write. On PostgreSQL they are spelled as in its catalog.
	Calls []string
	// Binds holds each :name in Text, in order. Only [Dialect.SplitBinds] fills it.
	Binds []Bind

	// Refusal, if set, says why the statement can never run here and what to do
	// instead: COPY with the client, ATTACH, a write that names [AuditTable].
	Refusal string
	// Escape, if set, names a built-in or setting that acts outside the
	// transaction or weakens read-only mode. It is refused where writes are off.
	Escape string
	// Alone is true if the statement cannot run in a transaction.
	Alone bool
	// Commits is true if the statement commits the open transaction by itself,
	// or, for a Block, may do so.
	Commits bool
	// Lingers is true if the statement may leave state that the engine cannot
	// reset, so that its connection must be closed after the call.
	Lingers bool
}

// Bind is one occurrence of a bind variable.
type Bind struct {
	Name       string // lower case, without the colon
	Start, End int    // of ":name" in Statement.Text, in bytes
}
