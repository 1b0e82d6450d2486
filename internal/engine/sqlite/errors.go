package sqlite

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"sqlgate/internal/engine"
)

// guarded runs f, which calls SQLite, until ctx ends, and translates its error.
func (c *conn) guarded(ctx context.Context, f func() error) (err error) {
	defer func() {
		// The driver reports a lack of memory by panicking.
		if r := recover(); r != nil {
			c.spoiled = true
			if !strings.Contains(fmt.Sprint(r), "out of memory") {
				panic(r)
			}
			err = &engine.Error{Code: "SQLITE_NOMEM", Message: fmt.Sprintf("the statement needs more than %d MiB of memory", maxMemory>>20), Hint: "Work on fewer or smaller values at once."}
		}
	}()
	c.db.SetInterrupt(ctx)
	err = f()
	var code sqlite3.ErrorCode
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, sqlite3.TOOBIG), errors.Is(err, engine.ErrRowTooLarge):
		c.spoiled = true // only closing gives the memory back
		return engine.ErrRowTooLarge
	case errors.As(err, &code):
		return describe(code, err)
	}
	return err
}

func describe(code sqlite3.ErrorCode, err error) *engine.Error {
	message := strings.TrimPrefix(strings.TrimPrefix(err.Error(), "sqlite3: "), "SQL logic error: ")
	e := &engine.Error{Code: codeName(code), Message: message}
	var full *sqlite3.Error
	if errors.As(err, &full) {
		e.Position = -len(full.SQL()) // from the end, until locate
		if full.Unwrap() != nil {     // the system's error names the file
			e.Message = strings.TrimPrefix(full.ExtendedCode().Error(), "sqlite3: ")
		}
	}
	switch code {
	case sqlite3.BUSY:
		e.Busy, e.Hint = true, "Another connection is using the file; try again later. mcp.lockTimeout sets the wait."
	case sqlite3.AUTH:
		e.Hint = "A call cannot reach another file, change the audit table or leave its transaction."
	default:
	}
	if _, name, ok := strings.Cut(message, "no such table: "); ok {
		e.MissingTable = name
	} else if _, name, ok := strings.Cut(message, "no such column: "); ok {
		name, _, _ = strings.Cut(name, " - should this be")
		e.MissingColumn = strings.Trim(name, `"`)
	} else if _, name, ok := strings.Cut(message, " has no column named "); ok {
		e.MissingColumn = name
	}
	return e
}

// locate turns a position counted from the end of the SQL into one in stmt.Text.
func locate(err error, stmt *engine.Statement) error {
	var e *engine.Error
	if errors.As(err, &e) && e.Position < 0 {
		if e.Position += len(stmt.Text) + 1; e.Position < 0 || len(stmt.Binds) > 0 {
			e.Position = 0
		}
	}
	return err
}

// codeName gives the names of sqlite.org/rescode.html.
func codeName(code sqlite3.ErrorCode) string {
	names := strings.Fields(`OK ERROR INTERNAL PERM ABORT BUSY LOCKED NOMEM READONLY INTERRUPT IOERR CORRUPT NOTFOUND FULL
		CANTOPEN PROTOCOL EMPTY SCHEMA TOOBIG CONSTRAINT MISMATCH MISUSE NOLFS AUTH FORMAT RANGE NOTADB`)
	if int(code) < len(names) {
		return "SQLITE_" + names[code]
	}
	return "SQLITE_" + strconv.Itoa(int(code))
}
