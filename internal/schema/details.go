package schema

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"sqlgate/internal/engine"
	"sqlgate/internal/sqltext"
)

func (p *pass) readDetails(s source) error {
	// The first column of each of these files is an object's id.
	run := func(file string, add func(*object, row)) error {
		return s.run(file, p.scope, func(r row) {
			if o := p.byID[string(r[0].Data)]; o != nil {
				add(o, r)
			}
		})
	}
	if err := run("columns", p.addColumn); err != nil {
		return err
	}
	if err := run("keys", p.addKey); err != nil {
		return err
	}
	if err := run("routines", p.addArgument); err != nil {
		return err
	}
	for _, o := range p.byID {
		slices.SortFunc(o.columns, func(a, b column) int { return cmp.Compare(a.position, b.position) })
		slices.SortFunc(o.routines, func(a, b *routine) int { return cmp.Compare(a.id, b.id) })
		for _, r := range o.routines {
			slices.SortFunc(r.arguments, func(a, b argument) int { return cmp.Compare(a.position, b.position) })
		}
	}
	p.resolveKeys()
	if err := run("facts", p.addFact); err != nil {
		return err
	}
	if err := p.settleDoubts(s); err != nil {
		return err
	}
	return unlessMissing(run("optional", p.addFact))
}

// settleDoubts asks singly for the columns of each object that may be broken, so that it fails alone.
func (p *pass) settleDoubts(s source) error {
	for _, o := range p.doubts {
		err := s.run("doubt", scope{names: o.name}, func(r row) { p.addColumn(o, r) })
		if _, broken := errors.AsType[*engine.Error](err); broken {
			extend(&o.clause, " ", "INVALID")
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) addColumn(o *object, r row) {
	c := column{
		position: r.number(1), name: p.intern(r[2].Data), typ: p.intern(r[3].Data),
		notNull: r.flag(5), clause: p.intern(r[6].Data), comment: r.text(7),
	}
	if len(r[8].Data) > 0 && len(r[9].Data) > 0 {
		c.setValue(r.text(8), p.oneLine(r.text(9)))
	}
	o.columns = append(o.columns, c)
	if typ := p.byID[string(r[4].Data)]; typ != nil && !slices.Contains(o.uses, typ) {
		o.uses = append(o.uses, typ)
	}
}

func (c *column) setValue(role, expression string) {
	switch {
	case role == "GENERATED":
		c.value = "GENERATED ALWAYS AS (" + unwrap(expression) + ")"
	case expression != "" && !strings.EqualFold(expression, "NULL"):
		c.value = role + " " + expression
	}
}

func (p *pass) addArgument(o *object, r row) {
	id := r.number(1)
	i := slices.IndexFunc(o.routines, func(r *routine) bool { return r.id == id })
	if i < 0 {
		i = len(o.routines)
		o.routines = append(o.routines, &routine{id: id, member: r.text(2)})
	}
	text := r.text(6)
	switch {
	case text == "":
		return
	case r.number(3) == 0:
		o.routines[i].result = text
		return
	}
	if mode := r.text(5); mode != "" && mode != "IN" {
		text = mode + " " + text
	}
	if name := r.text(4); name != "" {
		text = p.dialect.Ident(name) + " " + text
	}
	if r.flag(7) {
		text += " DEFAULT ..."
	}
	o.routines[i].arguments = append(o.routines[i].arguments, argument{r.number(3), text})
}

func (p *pass) addFact(o *object, r row) {
	text := r.text(3)
	if text == "" {
		return
	}
	comment, clause := &o.comment, &o.clause
	if name := r.text(1); name != "" {
		c := o.column(name)
		if c == nil {
			return
		}
		comment, clause = &c.comment, &c.clause
	}
	switch r.text(2) {
	case "comment":
		extend(comment, "; ", text)
	case "clause":
		extend(clause, " ", text)
	case "rows":
		o.rows, _ = strconv.ParseInt(text, 10, 64)
	case "query":
		o.query = p.oneLine(text)
	case "ddl":
		o.readDDL(text)
	case "doubt":
		p.doubts = append(p.doubts, o)
	}
}

// oneLine leaves MySQL's text alone: the server prints it on one line, with backslashes that [token] would misread.
func (p *pass) oneLine(sql string) string {
	if p.dialect.Name == sqltext.MySQL.Name {
		return sql
	}
	return oneLine(sql)
}

func extend(text *string, separator, more string) {
	if *text != "" {
		more = *text + separator + more
	}
	*text = more
}
