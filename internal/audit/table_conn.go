package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"sqlgate/internal/config"
	"sqlgate/internal/engine"
	"sqlgate/internal/sqltext"
)

// ORDS's table has only the first ordsColumns of these.
const (
	columnNames = "mcp_client model end_point_type end_point_name log_message principal request_ecid"
	ordsColumns = 5
)

var errNotAllowed = errors.New("the account may not create or add to DBTOOLS$MCP_LOG, or the database is read-only")

// row returns the values of columnNames, cut to the columns' sizes in bytes.
func row(e *Entry, message string) []string {
	return []string{fit(cmp.Or(e.Client, "unknown"), 200), fit(e.Model, 200), "tool", fit(e.Tool, 100), fit(message, len(message)), fit(e.Principal, 1000), e.ECID}
}

// fit returns text that every engine can store, in at most size bytes.
func fit(s string, size int) string {
	return strings.ReplaceAll(sqltext.Cut(s, size), "\x00", "?")
}

// tableConn is a connection to an audit table.
type tableConn struct {
	driver  engine.Driver
	db      engine.Database
	conn    engine.Conn
	table   string // qualified; empty until found
	columns []string
}

func (l *tableConn) connect(ctx context.Context) (err error) {
	if l.conn != nil && l.conn.Reusable() {
		return nil
	}
	l.close()
	if l.conn, err = l.db.Connect(ctx, false); err != nil {
		l.conn = nil
		return fmt.Errorf("the database cannot be reached: %w", err)
	}
	return nil
}

func (l *tableConn) close() {
	if l.conn != nil {
		l.conn.Close()
		l.conn = nil
	}
}

// write commits rows. It tries again only after a failure that surely wrote nothing.
func (l *tableConn) write(ctx context.Context, rows [][]string) error {
	err := l.append(ctx, rows)
	var refusal *engine.Error
	switch {
	case errors.Is(err, engine.ErrStale):
		l.close()
		l.table = ""
	case !errors.As(err, &refusal) || refusal.Busy:
		return err
	case l.table == "" || refusal.MissingTable != "" || refusal.MissingColumn != "":
		l.table = "" // dropped, replaced, or created by another replica at the same moment
	default:
		// Text that the database's character set lacks must not cost a batch its record.
		for _, r := range rows {
			for i := range r {
				r[i] = strings.Map(asciiOnly, r[i])
			}
		}
	}
	return l.append(ctx, rows)
}

func asciiOnly(r rune) rune {
	if r > '~' {
		return '?'
	}
	return r
}

func (l *tableConn) append(ctx context.Context, rows [][]string) error {
	if l.table == "" {
		if err := l.open(ctx); err != nil {
			return err
		}
	}
	if err := l.connect(ctx); err != nil {
		return err
	}
	trimmed := make([][]string, len(rows))
	for i, r := range rows {
		trimmed[i] = r[:len(l.columns)]
	}
	return l.conn.Append(ctx, l.table, l.columns, trimmed)
}

// open finds the table, or creates it.
func (l *tableConn) open(ctx context.Context) error {
	state, err := l.find(ctx)
	switch {
	case err != nil:
		return err
	case !state.Writable:
		return errNotAllowed
	case !state.Exists:
		if _, err := l.change(ctx, "audit_create.sql", engine.Fields{Table: state.Name}); err != nil {
			return err
		}
	}
	l.table, l.columns = state.Name, strings.Fields(columnNames)
	if state.Exists && !state.ours {
		l.columns = l.columns[:ordsColumns]
	}
	return nil
}

// TableState is what a pool's account can see of its audit table.
type TableState struct {
	Name     string
	Exists   bool
	Writable bool // the account may add to it, or create it
	ours     bool
}

// FindTable looks for the audit table through q.
func FindTable(driver engine.Driver, q engine.Query) (TableState, error) {
	sql, err := driver.Script("audit_find.sql", engine.Fields{})
	if err != nil {
		return TableState{}, err
	}
	rows, err := q.Strings(sql, nil)
	if err != nil {
		return TableState{}, err
	}
	if len(rows) != 1 {
		return TableState{}, errNotAllowed
	}
	columns, _ := strconv.Atoi(rows[0][1])
	return TableState{Name: rows[0][0], Exists: columns > 0, ours: columns == 3, Writable: rows[0][2] == "1"}, nil
}

func (l *tableConn) find(ctx context.Context) (state TableState, err error) {
	err = l.transact(ctx, false, func(q engine.Query) (err error) {
		state, err = FindTable(l.driver, q)
		return err
	})
	return state, err
}

// change runs one of the driver's scripts and returns how many rows it changed.
func (l *tableConn) change(ctx context.Context, script string, fields engine.Fields) (changed int64, err error) {
	sql, err := l.driver.Script(script, fields)
	if err != nil {
		return 0, err
	}
	dialect, err := l.db.Dialect(ctx)
	if err != nil {
		return 0, err
	}
	statements, err := dialect.Split(sql)
	if err != nil {
		return 0, err
	}
	err = l.transact(ctx, true, func(engine.Query) error {
		for _, s := range statements {
			if changed, err = l.conn.Exec(ctx, &engine.Statement{Statement: s}, engine.RowFunc(func([]engine.Value) {})); err != nil {
				return err
			}
		}
		return nil
	})
	return changed, err
}

func (l *tableConn) transact(ctx context.Context, writes bool, f func(engine.Query) error) error {
	if err := l.connect(ctx); err != nil {
		return err
	}
	dialect, err := l.db.Dialect(ctx)
	if err != nil {
		return err
	}
	return engine.Transact(ctx, l.conn, dialect, &engine.Txn{Writes: writes, LockTimeout: time.Second}, f)
}

// ProtectedError says that the pool's account may not delete audit rows.
type ProtectedError struct {
	SQL   string // for a DBA to run
	Cause error
}

func (e *ProtectedError) Error() string { return "the audit table is protected: " + e.Cause.Error() }

// PruneTable deletes the rows of a pool's audit table that are older than age.
func PruneTable(ctx context.Context, driver engine.Driver, pool *config.Pool, age time.Duration) (deleted int64, err error) {
	db, err := driver.Open(pool.Target)
	if err != nil {
		return 0, err
	}
	l := tableConn{driver: driver, db: db}
	defer l.close()
	state, err := l.find(ctx)
	if err != nil || !state.Exists {
		return 0, err
	}
	fields := engine.Fields{Table: state.Name, Seconds: int64(age.Seconds())}
	deleted, err = l.change(ctx, "audit_prune.sql", fields)
	var refusal *engine.Error
	if errors.As(err, &refusal) && !refusal.Busy {
		sql, _ := driver.Script("audit_prune.sql", fields) // it was read a moment ago
		return 0, &ProtectedError{SQL: strings.TrimSpace(sql), Cause: err}
	}
	return deleted, err
}
