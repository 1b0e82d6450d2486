package engine

import (
	"context"
	"io/fs"
	"strings"
	"text/template"
	"time"

	"sqlgate/internal/sqltext"
)

// With the default call timeout of 45 s, a reply still comes within the 60 s that clients wait.
const (
	commitGrace   = 10 * time.Second
	rollbackGrace = 2 * time.Second
)

// Fields holds the values for the templates among a [Driver]'s SQL, already quoted.
type Fields struct {
	Table                   string
	Account, AccountLiteral string
	Seconds                 int64
}

// Script returns the file name of d.SQL, with fields filled in.
func (d Driver) Script(name string, fields Fields) (string, error) {
	t, err := template.ParseFS(d.SQL, name, "audit_create.sql")
	if err != nil {
		return "", err
	}
	var b strings.Builder
	err = t.ExecuteTemplate(&b, name, fields)
	return b.String(), err
}

// SQLFolder returns the sql folder of an engine's embedded files.
func SQLFolder(files fs.FS) fs.FS {
	sub, _ := fs.Sub(files, "sql") // fails only on an invalid name
	return sub
}

// Transact runs f in one transaction, which commits if f succeeds and txn may write.
func Transact(ctx context.Context, conn Conn, dialect *sqltext.Dialect, txn *Txn, f func(Query) error) error {
	err := conn.Begin(ctx, txn)
	if err == nil {
		err = f(QueryOn(ctx, conn, dialect))
	}
	if endErr := End(ctx, conn, err == nil && !txn.ReadOnly); err == nil {
		err = endErr
	}
	return err
}

// End ends conn's call. It outlives ctx for a moment, since a rollback must
// follow a cancel and an interrupted commit has no known outcome.
func End(ctx context.Context, conn Conn, commit bool) error {
	grace := rollbackGrace
	if commit {
		grace = commitGrace
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	return conn.End(ctx, commit)
}
