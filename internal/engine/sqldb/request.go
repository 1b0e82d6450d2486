package sqldb

import (
	"context"
	"database/sql/driver"
)

// Prepared is a statement that the driver has prepared.
type Prepared interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

// Request is a statement and its values.
type Request struct {
	SQL string
	// Prepared, if set, is run in place of SQL.
	Prepared Prepared
	Args     []driver.NamedValue
	// Enough, if set, is called when the sink wants no more of a result. If it
	// returns true the result is left unread; otherwise, or if Enough is not
	// set, the remaining rows are read and dropped.
	Enough func() (leave bool)
}

// Bind adds the value of the next placeholder.
func (r *Request) Bind(value driver.Value) {
	r.Args = append(r.Args, driver.NamedValue{Ordinal: len(r.Args) + 1, Value: value})
}

func (r *Request) exec(ctx context.Context, conn DriverConn) (driver.Result, error) {
	if r.Prepared != nil {
		return r.Prepared.ExecContext(ctx, r.Args)
	}
	return conn.ExecContext(ctx, r.SQL, r.Args)
}

func (r *Request) query(ctx context.Context, conn DriverConn) (driver.Rows, error) {
	if r.Prepared != nil {
		return r.Prepared.QueryContext(ctx, r.Args)
	}
	return conn.QueryContext(ctx, r.SQL, r.Args)
}
