package schema

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"sqlgate/internal/sqltext"
)

// maxNamesBytes keeps :in_names under the 4,000 bytes of an Oracle string.
const maxNamesBytes = 3000

// pass is one run through the catalog files. The ids in their rows hold within it.
type pass struct {
	*catalog
	scope
	byID     map[string]*object
	synonyms map[*object][2]string // the schema and name of each one's target
	keys     map[string]*rawKey
	doubts   []*object         // those whose columns may not be readable
	strings  map[string]string // one copy of each column name and type
}

// read reads the names that want could match, then the details of those that detailed picks.
func (s source) read(now session, want *request, detailed picker) (*catalog, error) {
	c := &catalog{session: now, dialect: s.dialect, began: time.Now(), byName: map[string][]*object{}}
	c.index = sync.OnceValue(func() *index { return newIndex(c) })
	var apart []string
	err := s.run("schemas", scope{}, func(r row) {
		c.schemas = append(c.schemas, r.text(0))
		if r.flag(1) {
			apart = append(apart, r.text(0))
		}
	})
	if err != nil {
		return nil, err
	}
	slices.Sort(c.schemas)

	var passes []*pass
	for _, schema := range want.schemasToRead(c.schemas, apart) {
		p := &pass{
			catalog: c, scope: scope{schema: schema},
			byID: map[string]*object{}, synonyms: map[*object][2]string{}, keys: map[string]*rawKey{}, strings: map[string]string{},
		}
		if err := s.run("objects", p.scope, p.addObject); err != nil {
			return nil, err
		}
		p.resolveSynonyms()
		passes = append(passes, p)
	}
	slices.SortStableFunc(c.objects, listingOrder)
	for _, same := range c.byName {
		slices.SortStableFunc(same, listingOrder)
	}
	if detailed == nil {
		return c, nil
	}

	picked := detailed(c)
	if len(picked) == 0 {
		return c, nil
	}
	for _, p := range passes {
		if len(picked) < len(c.objects) {
			p.names = nameList(picked)
		}
		if !slices.Contains(apart, p.schema) && slices.ContainsFunc(picked, func(o *object) bool { return o.schema != p.schema }) {
			p.schema = "" // a synonym or a type leads out of the schema asked for
		}
		if err := p.readDetails(s); err != nil {
			return nil, err
		}
	}
	c.finish()
	return c, nil
}

func (p *pass) addObject(r row) {
	at, listed := slices.BinarySearch(p.schemas, r.text(1))
	if !listed || p.byID[r.text(0)] != nil || strings.EqualFold(r.text(2), sqltext.AuditTable) {
		return
	}
	o := &object{schema: p.schemas[at], name: r.text(2), kind: p.intern(r[3].Data), bare: r.flag(4)}
	o.sqlName = p.spell(o.schema, o.name, o.bare)
	if target := r.text(6); target != "" {
		p.synonyms[o] = [2]string{r.text(5), target}
	}
	p.byID[r.text(0)] = o
	p.objects = append(p.objects, o)
	lower := strings.ToLower(o.name)
	p.byName[lower] = append(p.byName[lower], o)
}

// resolveSynonyms ties each synonym to its target, and drops those whose target the account cannot see.
func (p *pass) resolveSynonyms() {
	dangling := map[*object]bool{}
	for o, target := range p.synonyms {
		same := p.byName[strings.ToLower(target[1])]
		i := slices.IndexFunc(same, func(t *object) bool { return t.schema == target[0] && t.name == target[1] })
		if i < 0 {
			dangling[o] = true
			continue
		}
		o.uses = []*object{same[i]}
		o.clause = "FOR " + same[i].sqlName
	}
	drop := func(o *object) bool { return dangling[o] }
	p.objects = slices.DeleteFunc(p.objects, drop)
	for o := range dangling {
		lower := strings.ToLower(o.name)
		p.byName[lower] = slices.DeleteFunc(p.byName[lower], drop)
	}
}

func (p *pass) intern(text []byte) string {
	s, ok := p.strings[string(text)]
	if !ok {
		s = string(text)
		p.strings[s] = s
	}
	return s
}

// listingOrder puts first what matters most when a listing is cut: tables, then
// views, then the rest, and among each those that need no schema.
func listingOrder(a, b *object) int {
	rank := func(o *object) (n int) {
		switch {
		case !o.hasRows():
			n = 4
		case strings.HasSuffix(o.kind, "VIEW"):
			n = 2
		}
		if !o.bare {
			n++
		}
		return n
	}
	if order := cmp.Compare(rank(a), rank(b)); order != 0 {
		return order
	}
	return cmp.Or(strings.Compare(a.schema, b.schema), strings.Compare(a.kind, b.kind), strings.Compare(a.name, b.name))
}

// nameList returns the value of :in_names, or "" if it would be too long.
func nameList(objects []*object) string {
	list := []byte{','}
	for _, o := range objects {
		if list = append(append(list, o.name...), ','); len(list) > maxNamesBytes {
			return ""
		}
	}
	return string(list)
}

// finish orders each object's keys, ties foreign keys to their targets and writes each object's line.
func (c *catalog) finish() {
	for _, o := range c.objects {
		o.tidyKeys()
	}
	var line []byte
	for _, o := range c.objects {
		for _, k := range o.keys {
			if k.target != nil {
				k.target.referrers = append(k.target.referrers, k)
			}
		}
		line = c.render(line[:0], o, style{detail: everything})
		o.line = string(line)
	}
}
