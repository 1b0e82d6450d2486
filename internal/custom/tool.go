// Package custom reads the definitions of custom SQL tools and turns a call's
// JSON variables into bound values.
package custom

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"sqlgate/internal/sqltext"
)

// currentUserBind is the bind that holds the caller's principal.
const currentUserBind = "current_user"

// The names of the built-in tools, which no definition may take.
const (
	DatabaseList      = "database_list"
	SchemaInformation = "schema_information"
	SQLRun            = "sql_run"
)

// BuiltIn reports whether name is a built-in tool's.
func BuiltIn(name string) bool {
	return name == DatabaseList || name == SchemaInformation || name == SQLRun
}

// Tool is a valid definition. It is immutable and safe for concurrent use.
type Tool struct {
	File        string // the base name
	ID          string
	Name        string // displayName
	Description string
	Source      string
	// Databases is nil if the tool runs on any database.
	Databases []string
	// Access is nil if the pool's rule is enough.
	Access                *Access
	ReadOnly, Destructive bool

	variables []variable
	readings  sync.Map // *sqltext.Dialect to reading
}

// Access is a tool's own rule, on top of the pool's.
type Access struct{ Scope, Role string }

// reading is the source as one dialect reads it.
type reading struct {
	statements []sqltext.Statement
	err        error
}

// errBinds marks a source that lexes but whose binds are not the variables.
var errBinds = errors.New("binds and variables differ")

// Statements returns the source as d reads it, with its binds, or why it cannot
// run there. The answer is remembered.
func (t *Tool) Statements(d *sqltext.Dialect) ([]sqltext.Statement, error) {
	known, ok := t.readings.Load(d)
	if !ok {
		statements, err := t.split(d)
		known, _ = t.readings.LoadOrStore(d, reading{statements, err})
	}
	r, _ := known.(reading)
	return r.statements, r.err
}

func (t *Tool) split(d *sqltext.Dialect) ([]sqltext.Statement, error) {
	statements, err := d.SplitBinds(t.Source)
	if err != nil {
		return nil, err
	}
	if len(statements) == 0 {
		return nil, errors.New("there is no statement, only comments")
	}
	bound := make([]bool, len(t.variables))
	for _, s := range statements {
		for _, b := range s.Binds {
			if i := t.variable(b.Name); i >= 0 {
				bound[i] = true
			} else if b.Name != currentUserBind {
				return nil, fmt.Errorf(`%w: :%s is not declared; add it to "variables"%s`,
					errBinds, b.Name, suggest(b.Name, t.variableNames()))
			}
		}
	}
	if i := slices.Index(bound, false); i >= 0 {
		return nil, fmt.Errorf("%w: :%s is not used outside quotes and comments; use it or remove the variable",
			errBinds, t.variables[i].name)
	}
	return statements, nil
}

// checkSource reports why no engine could run the source, if none could.
func (t *Tool) checkSource() error {
	var cause error
	for _, d := range []*sqltext.Dialect{sqltext.Oracle, sqltext.Postgres, sqltext.MySQL, sqltext.SQLite} {
		_, err := t.split(d)
		if err == nil {
			return nil
		}
		// A dialect that got as far as the binds is the likelier to be the author's.
		if cause == nil || errors.Is(err, errBinds) && !errors.Is(cause, errBinds) {
			cause = err
		}
	}
	return cause
}

// variable returns the index of the variable with this name in any letter case, or -1.
func (t *Tool) variable(name string) int {
	name = strings.ToLower(name)
	for i := range t.variables {
		if t.variables[i].bind == name {
			return i
		}
	}
	return -1
}

func (t *Tool) variableNames() []string {
	names := make([]string, len(t.variables))
	for i, v := range t.variables {
		names[i] = v.name
	}
	return names
}
