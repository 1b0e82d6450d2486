package engine

import "errors"

// Errors that an engine wraps where they apply. Any failure that is neither one
// of these, an [*Error] nor the context's counts as a lost connection, and its
// text is kept from the caller.
var (
	// ErrStale means that this connection cannot serve the call and that none of
	// the call's statements ran. The call starts again on a new connection.
	ErrStale = errors.New("the connection is stale")
	// ErrCommitUnknown means that COMMIT may have been sent and no answer came.
	ErrCommitUnknown = errors.New("the connection was lost during COMMIT")
	// ErrRowTooLarge means a row over [MaxRowBytes], found before it was read.
	ErrRowTooLarge = errors.New("a row is larger than 8 MiB")
)

// Error is a statement's failure as the database reports it, fit to show to the
// caller: it holds no password or host name.
type Error struct {
	Code    string // "42P01", "ORA-00942", "1146", "SQLITE_CONSTRAINT"
	Message string
	Detail  string
	Hint    string
	// Position is one more than the byte offset of the fault in
	// [sqltext.Statement.Text], or zero if it is not known.
	Position int
	// MissingTable or MissingColumn is the name that was not found, unquoted
	// and perhaps qualified, if that is the fault.
	MissingTable, MissingColumn string
	// Busy is true if another connection held the whole database and nothing was done.
	Busy bool
}

func (e *Error) Error() string { return e.Code + ": " + e.Message }
