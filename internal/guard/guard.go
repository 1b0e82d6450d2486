// Package guard decides whether a call may run, and records it. Only this
// package makes a [Permit], and nothing runs without one.
package guard

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"sqlgate/internal/audit"
	"sqlgate/internal/config"
	"sqlgate/internal/sqltext"
)

// Limits on what a caller can put in a record.
const (
	maxModel = 64
	maxName  = 200
)

// Guard holds what every call needs.
type Guard struct {
	Journal   *audit.Journal
	Databases Databases
	Log       *slog.Logger
	Observe   func(*audit.Entry) // of each finished call; may be nil
}

// Databases is what the guard needs of the pools.
type Databases interface {
	// Dialect returns the rules by which the pool's server reads SQL.
	Dialect(ctx context.Context, pool *config.Pool) (*sqltext.Dialect, error)
	// RecordRefusal adds a call that will not run to the pool's audit table.
	RecordRefusal(ctx context.Context, pool *config.Pool, e *audit.Entry, message string)
}

// Error is why a call failed, in words for the model.
type Error struct {
	Outcome audit.Outcome
	Code    string // the engine's, if any
	Message string
	// NoSuchTool makes it an error of the protocol, not of the tool.
	NoSuchTool bool
	// Cause is for the log alone. It may name hosts, but holds no value or password.
	Cause error
}

func (e *Error) Error() string { return e.Message }

// Refuse returns the error of a call that is not admitted.
func Refuse(format string, args ...any) *Error {
	return &Error{Outcome: audit.Refused, Message: fmt.Sprintf(format, args...)}
}

// Call is one tool call, from its arrival to its end line in the journal.
type Call struct {
	Access
	guard   *Guard
	from    Origin
	entry   audit.Entry
	sql     string // as given, until it is redacted into entry
	started bool
}

// Open starts a call under the configuration s. The caller must Close it.
func (g *Guard) Open(s *config.Snapshot, from Origin, tool string) *Call {
	return &Call{Access: Access{Snapshot: s, Caller: from.Caller}, guard: g, from: from, entry: audit.Entry{
		Time: time.Now(), ECID: from.ECID, Principal: from.Caller.Principal, Issuer: from.Caller.Issuer,
		Client: clip(from.Client), Model: safeModel(""), Tool: clip(tool),
	}}
}

// Note keeps what the caller asked for, so that it is recorded even if the call is denied.
func (c *Call) Note(database, model, sql string) {
	c.entry.Database, c.entry.Model, c.sql = clip(database), safeModel(model), sql
}

// Record writes the start line. A call that cannot be recorded must not go on.
func (c *Call) Record() error { return c.record(false) }

func (c *Call) record(sync bool) error {
	if c.entry.SQL == "" && c.sql != "" {
		// No database was chosen, so a password in any dialect must go.
		c.entry.SQL = c.sql
		for _, d := range []*sqltext.Dialect{sqltext.Postgres, sqltext.MySQL, sqltext.Oracle, sqltext.SQLite} {
			c.entry.SQL = d.Redact(c.entry.SQL)
		}
	}
	c.started = true
	if err := c.guard.Journal.Start(&c.entry, sync); err != nil {
		return &Error{Outcome: audit.Unrecorded, Cause: err,
			Message: "The call was refused, because the audit journal cannot be written. Nothing ran. Tell the administrator."}
	}
	return nil
}

// Close records how the call ended, and returns the error to answer with.
func (c *Call) Close(ctx context.Context, rows int64, err error) *Error {
	if !c.started {
		if unrecorded := c.record(false); unrecorded != nil {
			err = unrecorded
		}
	}
	e := &c.entry
	e.Outcome, e.Rows, e.Duration = audit.OK, rows, time.Since(e.Time)
	var failure *Error
	if err != nil {
		if !errors.As(err, &failure) {
			failure = &Error{Outcome: audit.Failed, Cause: err, Message: "The call failed inside sqlgate. The log has the cause under request " + e.ECID + "."}
		}
		e.Outcome, e.Code = failure.Outcome, failure.Code
	}
	if err := c.guard.Journal.End(e); err != nil && e.Outcome != audit.Unrecorded {
		c.guard.Log.Error("the end of a call is not in the journal", "ecid", e.ECID, "outcome", e.Outcome, "error", err)
	}
	c.log(ctx, failure)
	if c.guard.Observe != nil {
		c.guard.Observe(e)
	}
	return failure
}

// log leaves out the SQL and the database's message, which may hold values.
func (c *Call) log(ctx context.Context, failure *Error) {
	level := slog.LevelDebug
	switch {
	case failure == nil:
	case failure.Cause != nil:
		level = slog.LevelError
	case failure.Outcome == audit.Denied, failure.Outcome == audit.Busy, failure.Outcome == audit.TimedOut:
		level = slog.LevelInfo
	}
	if !c.guard.Log.Enabled(ctx, level) {
		return
	}
	e := &c.entry
	attrs := []slog.Attr{
		slog.String("ecid", e.ECID), slog.String("principal", e.Principal), slog.String("tool", e.Tool), slog.String("database", e.Database),
		slog.String("outcome", string(e.Outcome)), slog.Int64("rows", e.Rows), slog.Duration("duration", e.Duration),
	}
	if e.Code != "" {
		attrs = append(attrs, slog.String("code", e.Code))
	}
	if c.from.Traceparent != "" {
		attrs = append(attrs, slog.String("traceparent", c.from.Traceparent))
	}
	if level == slog.LevelError {
		attrs = append(attrs, slog.String("error", failure.Cause.Error()))
	}
	c.guard.Log.LogAttrs(ctx, level, "call", attrs...)
}

func clip(s string) string { return sqltext.Cut(s, maxName) }

// safeModel returns a name that cannot end or start a comment in any dialect.
func safeModel(model string) string {
	model = strings.TrimSpace(strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || strings.ContainsRune("._- ", r) {
			return r
		}
		return '_'
	}, strings.TrimSpace(model[:min(len(model), maxModel)])))
	if model == "" {
		return "UNKNOWN-LLM"
	}
	return strings.ReplaceAll(model, "--", "-_")
}
