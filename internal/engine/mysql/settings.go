package mysql

import (
	"context"
	"math"
	"strconv"
	"strings"
	"time"

	"sqlgate/internal/engine"
	"sqlgate/internal/engine/sqldb"
)

// givenReadOnly keeps the read-only mode that the server gave the session, so
// that a writing call goes back to it and never lifts what a DBA has set.
const givenReadOnly = "@sqlgate_read_only"

// longestLockWait is the most that lock_wait_timeout takes.
const longestLockWait = 365 * 24 * time.Hour

// settings is what a statement needs of the session.
type settings struct {
	known      bool // tells settings from their zero value
	identity   *engine.Identity
	lockWait   time.Duration
	readOnly   bool
	autocommit bool
	// limit is sql_select_limit, or zero for none. It bounds only the rows that a
	// SELECT or SHOW returns to the client, and yields to the statement's own LIMIT.
	limit int
}

// settings returns the settings of the call's transaction.
func (c *conn) settings() settings {
	return settings{
		known: true, identity: c.txn.Identity, lockWait: c.txn.LockTimeout,
		readOnly: c.txn.ReadOnly || c.readOnly, autocommit: c.txn.Bare,
	}
}

// apply gives the session the settings that it lacks, in one statement. What a
// script has set for itself stands, unless it would undo the call's transaction,
// its read-only mode or its UTF-8.
func (c *conn) apply(ctx context.Context, want settings) error {
	have := c.applied
	if have == want && !c.unsettled {
		return nil
	}
	var (
		request sqldb.Request
		parts   = make([]string, 0, 8)
	)
	if !have.known || have.identity != want.identity {
		parts = append(parts, bindIdentity(&request, want.identity))
	}
	if !c.ran {
		parts = append(parts, "last_insert_id = 0")
	}
	if !have.known || have.lockWait != want.lockWait {
		seconds := lockSeconds(want.lockWait)
		parts = append(parts, "innodb_lock_wait_timeout = "+seconds+", lock_wait_timeout = "+seconds)
	}
	if !have.known || have.limit != want.limit {
		parts = append(parts, "sql_select_limit = "+selectLimit(want.limit))
	}
	if want.readOnly {
		parts = append(parts, c.readOnlyName+" = 1")
	} else if !c.ran || have.readOnly {
		parts = append(parts, c.readOnlyName+" = "+givenReadOnly)
	}
	if c.unsettled {
		parts = append(parts, "character_set_client = utf8mb4, character_set_results = utf8mb4")
	}
	parts = append(parts, "autocommit = "+strconv.FormatBool(want.autocommit))
	request.SQL = "SET " + strings.Join(parts, ", ")

	var err error
	if len(request.Args) > 0 {
		err = c.keep(ctx, &request)
	}
	if err == nil {
		_, err = c.link.Exec(ctx, request)
	}
	if err != nil {
		c.spoiled = true
		return err
	}
	c.applied, c.unsettled = want, false
	return nil
}

// bindIdentity returns the assignments of the identity variables, which are NULL without an identity.
func bindIdentity(request *sqldb.Request, id *engine.Identity) string {
	known := id != nil
	if !known {
		id = new(engine.Identity)
	}
	var b strings.Builder
	b.Grow(256)
	for i, attribute := range id.Attributes() {
		if i > 0 {
			b.WriteString(", ")
		}
		b.WriteString("@CLIENTCONTEXT_") // the names of variables ignore case
		b.WriteString(attribute.Name)
		if known {
			b.WriteString(" = ?")
			request.Bind(attribute.Value)
		} else {
			b.WriteString(" = NULL")
		}
	}
	return b.String()
}

func lockSeconds(wait time.Duration) string {
	if wait <= 0 || wait > longestLockWait {
		wait = longestLockWait
	}
	return strconv.Itoa(int(math.Ceil(wait.Seconds())))
}

func selectLimit(rows int) string {
	if rows == 0 {
		return "18446744073709551615" // DEFAULT could be a lower global value
	}
	return strconv.Itoa(rows)
}
