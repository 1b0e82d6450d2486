package sqlite

import (
	"errors"
	"strings"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/util/sql3util"

	"sqlgate/internal/sqltext"
)

// authorize is asked by SQLite about each thing that a statement, with its
// triggers and views, would do. It keeps callers to this one file and away from
// the audit table, and notes what would outlast the call.
func (c *conn) authorize(action sqlite3.AuthorizerActionCode, first, second, schema, _ string) sqlite3.AuthorizerReturnCode {
	if c.running == nil {
		return sqlite3.AUTH_OK
	}
	allowed := true
	switch {
	case action == sqlite3.AUTH_READ, action == sqlite3.AUTH_SELECT:
		return sqlite3.AUTH_OK
	case c.running.Verb == "VACUUM": // it copies every table to a nameless database; INTO names one
		return verdict(action != sqlite3.AUTH_ATTACH || first == "" && !c.txn.ReadOnly)
	}
	switch action {
	case sqlite3.AUTH_ATTACH, sqlite3.AUTH_DETACH, sqlite3.AUTH_TRANSACTION:
		allowed = false
	case sqlite3.AUTH_PRAGMA:
		allowed = c.allowPragma(strings.ToLower(first), second)
	case sqlite3.AUTH_INSERT, sqlite3.AUTH_UPDATE, sqlite3.AUTH_DELETE, sqlite3.AUTH_DROP_TABLE:
		allowed = !c.isAuditTable(first)
	case sqlite3.AUTH_ALTER_TABLE, sqlite3.AUTH_CREATE_INDEX, sqlite3.AUTH_CREATE_TRIGGER, sqlite3.AUTH_CREATE_TEMP_TRIGGER:
		allowed = !c.isAuditTable(second)
	default:
	}
	if schema == "temp" {
		c.spoiled = true
	}
	return verdict(allowed)
}

func (c *conn) isAuditTable(name string) bool {
	return c.txn.Identity != nil && strings.EqualFold(name, sqltext.AuditTable)
}

func (c *conn) allowPragma(name, argument string) bool {
	switch name {
	case "table_info", "table_xinfo", "table_list", "index_list", "index_info", "index_xinfo",
		"foreign_key_list", "foreign_key_check", "integrity_check", "quick_check":
		return true // the argument names what to read
	case "query_only", "writable_schema", "temp_store_directory", "data_store_directory":
		return argument == ""
	case "foreign_keys":
		c.foreignKeys = argument
	}
	if argument == "" {
		return true
	}
	c.spoiled = true
	// query_only stops a PRAGMA that writes a page, but not these.
	return !c.txn.ReadOnly || name != "journal_mode" && name != "wal_checkpoint" && name != "locking_mode"
}

// switchForeignKeys carries out a PRAGMA foreign_keys that has just run. SQLite
// ignores one inside a transaction, and a script that counts on it to rebuild a
// table would then have its DROP TABLE cascade.
func (c *conn) switchForeignKeys() error {
	on, ok := sql3util.ParseBool(c.foreignKeys)
	if !ok {
		return nil
	}
	_, err := c.db.Config(sqlite3.DBCONFIG_ENABLE_FKEY, on)
	return err
}

func verdict(allowed bool) sqlite3.AuthorizerReturnCode {
	if allowed {
		return sqlite3.AUTH_OK
	}
	return sqlite3.AUTH_DENY
}

// registerFunctions adds sys_context, and makes the two counters start anew with each call.
func (c *conn) registerFunctions() error {
	total := func() int64 { return c.db.TotalChanges() - c.earlier }
	return errors.Join(
		c.db.CreateFunction("sys_context", 2, sqlite3.INNOCUOUS, c.sysContext),
		c.db.CreateFunction("total_changes", 0, sqlite3.INNOCUOUS, func(ctx sqlite3.Context, _ ...sqlite3.Value) {
			ctx.ResultInt64(total())
		}),
		c.db.CreateFunction("changes", 0, sqlite3.INNOCUOUS, func(ctx sqlite3.Context, _ ...sqlite3.Value) {
			ctx.ResultInt64(min(c.db.Changes(), total()))
		}))
}

// sysContext is NULL for an unknown attribute, as in Oracle.
func (c *conn) sysContext(ctx sqlite3.Context, args ...sqlite3.Value) {
	if c.txn == nil || c.txn.Identity == nil || !strings.EqualFold(args[0].Text(), "CLIENTCONTEXT") {
		return
	}
	name := args[1].Text()
	for _, a := range c.txn.Identity.Attributes() {
		if strings.EqualFold(a.Name, name) {
			ctx.ResultText(a.Value)
		}
	}
}
