package schema

import (
	"slices"
	"strings"
	"time"

	"sqlgate/internal/sqltext"
)

// session is what catalog/session.sql returns.
type session struct {
	product, zone string
	home          string // the default schema
	fingerprint   string // empty if the engine has none
}

// catalog is what an account can read. It does not change once it has been read.
type catalog struct {
	session
	dialect *sqltext.Dialect
	began   time.Time // when the read began
	schemas []string
	objects []*object            // in the order of a listing
	byName  map[string][]*object // by name in lower case
	index   func() *index        // built on first use
}

// object is a table, view, routine, type or anything else with a name in a schema.
type object struct {
	schema, name string
	kind         string // "TABLE", "MATERIALIZED VIEW"
	sqlName      string // as a query must spell it
	bare         bool   // it resolves without its schema

	columns  []column
	keys     []*key
	routines []*routine
	clause   string // follows the columns: "PARTITION BY ...", "AS ENUM (...)"
	query    string // of a view
	comment  string
	rows     int64 // an estimate; zero if there is none

	uses      []*object // its columns' types, or a synonym's target
	referrers []*key    // the foreign keys whose target it is
	line      string    // its full description
}

type column struct {
	position int
	name     string
	typ      string
	notNull  bool
	value    string // "DEFAULT 0", "GENERATED ALWAYS AS (a + b)"
	clause   string // "AUTO_INCREMENT"
	comment  string
}

// The kinds of key that need their own handling.
const (
	primaryKey = "PRIMARY KEY"
	foreignKey = "FOREIGN KEY"
	uniqueKey  = "UNIQUE"
	indexKey   = "INDEX"
	checkKey   = "CHECK"
)

// key is a constraint or an index.
type key struct {
	owner   *object
	kind    string
	parts   []part
	options string // "ON DELETE CASCADE", "WHERE active"

	// Only a foreign key has these.
	target     *object // nil if it is not in the catalog
	targetName string  // as a query must spell it
}

// part is a column or an expression in a key.
type part struct {
	position           int
	column, expression string
	descending         bool
	target             string // the column that it refers to
}

// routine is the signature of a function or procedure, alone or in a package.
type routine struct {
	id        int
	member    string // its name in the package
	arguments []argument
	result    string
}

type argument struct {
	position int
	text     string
}

// hasRows reports whether o is something that a query selects from.
func (o *object) hasRows() bool {
	return strings.HasSuffix(o.kind, "TABLE") || strings.HasSuffix(o.kind, "VIEW")
}

// column returns the column with exactly that name, or nil.
func (o *object) column(name string) *column {
	for i := range o.columns {
		if o.columns[i].name == name {
			return &o.columns[i]
		}
	}
	return nil
}

// primary returns the parts of o's primary key, or nil.
func (o *object) primary() []part {
	for _, k := range o.keys {
		if k.kind == primaryKey {
			return k.parts
		}
	}
	return nil
}

// neighbours returns the other tables that a foreign key joins to o, each once.
func (o *object) neighbours() []*object {
	var all []*object
	for _, k := range o.keys {
		if k.target != nil {
			all = append(all, k.target)
		}
	}
	for _, k := range o.referrers {
		all = append(all, k.owner)
	}
	return slices.DeleteFunc(distinct(all), func(n *object) bool { return n == o })
}

// table returns the table or view with that name, in any letter case if none has it exactly.
func (c *catalog) table(schema, name string) (found *object) {
	for _, o := range c.byName[strings.ToLower(name)] {
		switch {
		case o.schema != schema || !o.hasRows():
		case o.name == name:
			return o
		case c.dialect == sqltext.SQLite: // keeps a reference as it was typed
			found = o
		}
	}
	return found
}

// named returns the objects that a plain or qualified name without quotes could mean, in any letter case.
func (c *catalog) named(name string) []*object {
	found := slices.Clone(c.byName[strings.ToLower(name)])
	for i, r := range name {
		if r != '.' {
			continue
		}
		for _, o := range c.byName[strings.ToLower(name[i+1:])] {
			if strings.EqualFold(o.schema, name[:i]) {
				found = append(found, o)
			}
		}
	}
	return found
}

// spell returns a name as a query must spell it.
func (c *catalog) spell(schema, name string, bare bool) string {
	if bare {
		return escape(c.dialect.Ident(name))
	}
	return escape(c.dialect.Ident(schema) + "." + c.dialect.Ident(name))
}

// withUsed returns objects, followed by the types and synonyms' targets that they use.
func withUsed(objects []*object) []*object {
	all := slices.Clip(objects)
	for _, o := range objects {
		all = append(all, o.uses...)
	}
	return distinct(all)
}

// distinct returns a copy of list without repeats.
func distinct[T comparable](list []T) []T {
	seen := make(map[T]bool, len(list))
	return slices.DeleteFunc(slices.Clone(list), func(v T) bool {
		repeat := seen[v]
		seen[v] = true
		return repeat
	})
}
