package schema

import (
	"cmp"
	"slices"
	"strings"

	"sqlgate/internal/engine"
	"sqlgate/internal/near"
	"sqlgate/internal/sqltext"
)

// maxSuggestions is the most names offered for one that is not found.
const maxSuggestions = 3

// Suggest returns one sentence with the real names nearest to the table or
// column that e, the failure of the statement sql, misses; or "" if none is near.
func (r *Reader) Suggest(q engine.Query, d *sqltext.Dialect, e *engine.Error, sql string) (string, error) {
	var names []string
	var err error
	switch src := (source{q, r.sql, d}); {
	case e.MissingTable != "":
		names, err = r.nearTables(src, e.MissingTable)
	case e.MissingColumn != "":
		names, err = r.nearColumns(src, e.MissingColumn, sql)
	}
	if len(names) == 0 {
		return "", err
	}
	last := len(names) - 1
	if last > 0 {
		names = []string{strings.Join(names[:last], ", "), names[last]}
	}
	return "Did you mean " + strings.Join(names, " or ") + "?", nil
}

func (r *Reader) nearTables(src source, missing string) (names []string, err error) {
	c, err := r.catalog(src, &request{names: []string{missing}}, nil)
	if err != nil {
		return nil, err
	}
	tables := slices.DeleteFunc(slices.Clone(c.objects), func(o *object) bool { return !o.hasRows() && o.kind != "SYNONYM" })
	for _, o := range nearObjects(tables, missing) {
		names = append(names, o.sqlName)
	}
	return names, nil
}

// nearColumns looks in the tables that sql names and then, for a forgotten join, in their neighbours.
func (r *Reader) nearColumns(src source, missing, sql string) ([]string, error) {
	mentioned := distinct(src.dialect.Names(sql))
	named := func(c *catalog) (tables []*object) {
		for _, word := range mentioned {
			tables = append(tables, c.byName[strings.ToLower(word)]...)
		}
		return withUsed(tables)
	}
	want := &request{}
	for _, word := range mentioned {
		if strings.Contains(sql, word+".") || strings.Contains(sql, word+"`.") {
			want.names = append(want.names, word+".") // it may be a schema that is read only when named
		}
	}
	c, err := r.catalog(src, want, named)
	if err != nil {
		return nil, err
	}
	tables := named(c)
	if names := c.nearColumns(tables, missing); len(names) > 0 {
		return names, nil
	}

	mentioned = nil
	for _, o := range tables {
		for _, n := range o.neighbours() {
			mentioned = append(mentioned, n.name)
		}
	}
	if len(mentioned) == 0 {
		return nil, nil
	}
	if c, err = r.catalog(src, want, named); err != nil {
		return nil, err
	}
	return c.nearColumns(named(c), missing), nil
}

func (c *catalog) nearColumns(tables []*object, missing string) (names []string) {
	type candidate struct {
		table  *object
		column string
	}
	var candidates []candidate
	for _, o := range tables {
		for _, col := range o.columns {
			if o.hasRows() {
				candidates = append(candidates, candidate{o, col.name})
			}
		}
	}
	for _, found := range nearest(missing, candidates, func(c candidate) string { return c.column }) {
		names = append(names, found.table.sqlName+"."+escape(c.dialect.Ident(found.column)))
	}
	return names
}

func nearObjects(objects []*object, name string) []*object {
	return nearest(name, objects, func(o *object) string { return o.name })
}

// nearest returns the items whose names the last part of name could have meant:
// those that differ only in case, underscores or number; else those a few letters
// away and those that hold it or that it holds.
func nearest[T any](name string, items []T, nameOf func(T) string) (found []T) {
	wanted := essence(name[strings.LastIndexByte(name, '.')+1:])
	if wanted == "" || len(name) > maxTextBytes {
		return nil
	}
	byEssence := map[string][]T{}
	var essences, overlapping []string
	for _, item := range items {
		o := essence(nameOf(item))
		if byEssence[o] == nil {
			essences = append(essences, o)
			if min(len(o), len(wanted)) >= 3 && (strings.Contains(o, wanted) || strings.Contains(wanted, o)) {
				overlapping = append(overlapping, o)
			}
		}
		byEssence[o] = append(byEssence[o], item)
	}
	if found = byEssence[wanted]; found == nil {
		gap := func(o string) int { return max(len(o)-len(wanted), len(wanted)-len(o)) }
		slices.SortStableFunc(overlapping, func(a, b string) int { return cmp.Compare(gap(a), gap(b)) })
		for _, o := range distinct(append(near.Names(wanted, essences, maxSuggestions), overlapping...)) {
			found = append(found, byEssence[o]...)
		}
	}
	return found[:min(len(found), maxSuggestions)]
}

// essence returns name in lower case, with its words singular and run together.
func essence(name string) string {
	var b strings.Builder
	for word := range words(name) {
		b.WriteString(singular(word))
	}
	return b.String()
}
