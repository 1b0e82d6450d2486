package guard

import (
	"errors"
	"fmt"
	"slices"

	"sqlgate/internal/config"
	"sqlgate/internal/sqltext"
)

// Rules is what one call may do.
type Rules struct {
	MayWrite bool
	writes   config.Writes
	counted  bool // mcp.maxRowsChanged applies
	mode     Mode
}

// RulesOf returns the rules for free SQL, or for a custom tool, on a pool.
func RulesOf(pool *config.Pool, custom bool, mode Mode) Rules {
	mayWrite := pool.Writes == config.WritesAll || custom && pool.Writes == config.WritesTools
	return Rules{MayWrite: mayWrite, writes: pool.Writes, counted: mayWrite && pool.MaxRowsChanged > 0, mode: mode}
}

// Check returns why a script is not admitted, or nil.
func (r Rules) Check(statements []sqltext.Statement) error {
	if len(statements) == 0 {
		return errors.New("the SQL holds no statement")
	}
	for i, s := range statements {
		why := r.objection(s, len(statements) == 1)
		switch {
		case why == "":
		case len(statements) == 1:
			return errors.New(why)
		default:
			return fmt.Errorf("statement %d: %s", i+1, why)
		}
	}
	return balanced(statements)
}

func (r Rules) objection(s sqltext.Statement, alone bool) string {
	verb := s.Verb
	if verb == "" || s.Kind == sqltext.Write && verb == "SELECT" {
		verb = "this statement"
	}
	switch {
	case s.Refusal != "":
		return s.Refusal
	case s.Kind == sqltext.Directive:
		return ""
	case !r.MayWrite && s.Kind == sqltext.Unknown:
		return verb + " is not known to be a read; check its spelling. " + r.readOnly()
	case !r.MayWrite && (writes(s) || s.Alone):
		return verb + " may write or lock. " + r.readOnly()
	case !r.MayWrite && s.Escape != "":
		return s.Escape + " acts outside a read-only transaction. " + r.readOnly()
	case r.mode == Explain && !explainable(s):
		return "mode explain takes a query or an INSERT, UPDATE, DELETE or MERGE, without the word EXPLAIN"
	case r.mode == Explain:
		return ""
	case r.mode == DryRun && (s.Commits || s.Alone || s.Kind == sqltext.Unknown || ControlsTransaction(s)):
		return verb + " could commit or end the transaction by itself, so dry_run could not undo it"
	case r.mode == DryRun && s.Escape != "":
		return s.Escape + " acts outside the transaction, so dry_run could not undo it"
	case r.counted && (s.Kind != sqltext.Query && s.Kind != sqltext.Change || s.Escape != ""):
		return "this database limits the rows that a call changes (mcp.maxRowsChanged), so it admits only queries and plain INSERT, UPDATE, DELETE and MERGE"
	case s.Alone && !alone:
		return verb + " cannot run in a transaction; send it in a call of its own"
	}
	return ""
}

func (r Rules) readOnly() string {
	if r.writes == config.WritesTools {
		return "Only custom tools may write to this database (mcp.writes=tools)"
	}
	return "This database is read-only here (mcp.writes=none)"
}

// writes reports whether s is, or could be, more than a read.
func writes(s sqltext.Statement) bool {
	return s.Kind != sqltext.Query && s.Kind != sqltext.Setting && s.Kind != sqltext.Directive && !ControlsTransaction(s)
}

// PlainlyWrites reports whether the text of s shows a write.
func PlainlyWrites(s sqltext.Statement) bool {
	return s.Kind == sqltext.Change || s.Kind == sqltext.Write
}

// ControlsTransaction reports whether s begins, ends or marks a transaction.
func ControlsTransaction(s sqltext.Statement) bool {
	switch s.Kind {
	case sqltext.Begin, sqltext.SetTransaction, sqltext.Commit, sqltext.Rollback, sqltext.Savepoint:
		return true
	default:
		return false
	}
}

func explainable(s sqltext.Statement) bool {
	return s.Kind != sqltext.Block && s.Kind != sqltext.Unknown &&
		slices.Contains([]string{"SELECT", "VALUES", "TABLE", "INSERT", "UPDATE", "DELETE", "MERGE", "REPLACE"}, s.Verb)
}

// balanced refuses a script that counts on a transaction outliving its call.
func balanced(statements []sqltext.Statement) error {
	const reason = "Transactions never span calls: each call commits if all of it succeeds, and otherwise rolls back"
	open, worked := false, false
	for _, s := range statements {
		switch s.Kind {
		case sqltext.Begin:
			if open {
				return errors.New("a BEGIN comes inside another; end the first, or use SAVEPOINT")
			}
			open = true
		case sqltext.Commit:
			open = false
		case sqltext.Rollback:
			if !open && !worked {
				return errors.New("this ROLLBACK has nothing to undo. " + reason)
			}
			open = false
		case sqltext.Directive:
		default:
			worked = true
		}
	}
	if open {
		return errors.New("a BEGIN is left open. " + reason + "; send the whole transaction in one call")
	}
	return nil
}
