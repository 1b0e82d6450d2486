// Package schema describes a database's objects in few tokens, the same way for every engine.
package schema

import (
	"io/fs"

	"sqlgate/internal/engine"
	"sqlgate/internal/sqltext"
)

// Request is the arguments of schema_information.
type Request struct {
	Detailed bool
	Objects  string // objects_list: comma-separated names, plain or qualified
	Filter   string
	Schema   string
	Search   string
	MaxBytes int
}

// Reader reads the catalog of one pool. It is safe for concurrent use.
type Reader struct{}

// NewReader returns a Reader that runs the catalog/ files of an [engine.Driver]'s SQL.
func NewReader(sql fs.FS) *Reader { panic("todo") }

// Describe answers schema_information. q runs in a read-only transaction.
func (r *Reader) Describe(q engine.Query, d *sqltext.Dialect, req Request) (string, error) {
	panic("todo")
}

// Suggest returns one sentence with the real names nearest to the table or
// column that e, the failure of the statement sql, misses; or "" if none is near.
func (r *Reader) Suggest(q engine.Query, d *sqltext.Dialect, e *engine.Error, sql string) (string, error) {
	panic("todo")
}
