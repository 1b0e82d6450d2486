// Package audit records calls: in the journal, and in each database's DBTOOLS$MCP_LOG.
package audit

import "time"

// Outcome is how a call ended.
type Outcome string

// The outcomes.
const (
	OK         Outcome = "ok"
	Failed     Outcome = "error"   // in the database, or on the way to it
	Denied     Outcome = "denied"  // no such tool or database, for this caller
	Refused    Outcome = "refused" // bad arguments, or a statement that the pool does not admit
	Busy       Outcome = "busy"
	TimedOut   Outcome = "timeout"
	Cancelled  Outcome = "cancelled"
	Unrecorded Outcome = "unrecorded" // refused because it could not be recorded
)

// Entry is the record of one call. It never holds a token, a result, a
// variable's value or a password.
type Entry struct {
	Time                    time.Time // of the start
	ECID, Principal, Issuer string
	Client, Model, Tool     string
	Database                string
	SQL                     string
	Mode                    string // "explain" or "dry_run"; empty for a plain run

	// Known at the end.
	Outcome  Outcome
	Code     string // the engine's error code
	Rows     int64  // returned and changed
	Duration time.Duration
}
