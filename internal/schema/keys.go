package schema

import (
	"cmp"
	"slices"
	"strings"
)

// rawKey is a key while its rows arrive. Each row gives what one catalog view knows.
type rawKey struct {
	key                       *key
	targetSchema, targetTable string
	targetKey                 string // the id of the key that it refers to
}

func (p *pass) addKey(o *object, r row) {
	raw := p.keys[string(r[1].Data)]
	if raw == nil {
		raw = &rawKey{key: &key{owner: o}}
		p.keys[r.text(1)] = raw
	}
	fill := func(field *string, i int) {
		if len(r[i].Data) > 0 {
			*field = p.intern(r[i].Data)
		}
	}
	k := raw.key
	fill(&k.kind, 2)
	fill(&k.options, 3)
	fill(&raw.targetSchema, 7)
	fill(&raw.targetTable, 8)
	fill(&raw.targetKey, 10)
	position := r.number(4)
	if position == 0 {
		return
	}
	i, found := slices.BinarySearchFunc(k.parts, position, func(p part, n int) int { return cmp.Compare(p.position, n) })
	if !found {
		k.parts = slices.Insert(k.parts, i, part{position: position})
	}
	pt := &k.parts[i]
	fill(&pt.column, 5)
	fill(&pt.target, 9)
	pt.descending = pt.descending || r.flag(6)
	if len(r[11].Data) > 0 {
		pt.column, pt.expression = "", p.oneLine(r.text(11))
	}
}

// resolveKeys gives each key to its table, and finds the targets of foreign keys.
func (p *pass) resolveKeys() {
	for _, raw := range p.keys {
		k, o := raw.key, raw.key.owner
		hidden := func(pt part) bool { return pt.column != "" && len(o.columns) > 0 && o.column(pt.column) == nil }
		if k.kind == "" || slices.ContainsFunc(k.parts, hidden) {
			continue
		}
		switch target := p.keys[raw.targetKey]; {
		case k.kind != foreignKey:
		case target != nil:
			k.target, k.targetName = target.key.owner, target.key.owner.sqlName
			k.referTo(target.key.parts)
		case raw.targetTable == "":
			continue // it refers to a key that the account cannot see
		default:
			if k.target = p.table(raw.targetSchema, raw.targetTable); k.target != nil {
				k.targetName = k.target.sqlName
			} else {
				k.targetName = p.spell(raw.targetSchema, raw.targetTable, raw.targetSchema == p.home)
			}
		}
		o.keys = append(o.keys, k)
	}
	for _, raw := range p.keys {
		if k := raw.key; k.target != nil {
			k.referTo(k.target.primary())
		}
	}
}

// referTo names the target's columns, where the catalog left them unsaid.
func (k *key) referTo(parts []part) {
	for i := range min(len(k.parts), len(parts)) {
		k.parts[i].target = cmp.Or(k.parts[i].target, parts[i].column)
	}
}

// tidyKeys puts o's keys in a stable order and drops repeats, such as the index behind a constraint.
func (o *object) tidyKeys() {
	if len(o.keys) < 2 {
		return
	}
	kinds := []string{primaryKey, uniqueKey, indexKey, foreignKey, checkKey}
	slices.SortFunc(o.keys, func(a, b *key) int {
		return cmp.Or(
			cmp.Compare(slices.Index(kinds, a.kind), slices.Index(kinds, b.kind)),
			slices.CompareFunc(a.parts, b.parts, compareParts),
			strings.Compare(a.targetName, b.targetName),
			strings.Compare(a.options, b.options))
	})
	kept := o.keys[:0]
	for _, k := range o.keys {
		repeats := func(before *key) bool {
			covers := before.kind == k.kind || before.isIndex() && k.isIndex()
			return covers && before.options == k.options && before.targetName == k.targetName && slices.Equal(before.parts, k.parts)
		}
		if !slices.ContainsFunc(kept, repeats) {
			kept = append(kept, k)
		}
	}
	o.keys = kept
}

func compareParts(a, b part) int {
	if a.descending != b.descending && a.column == b.column && a.expression == b.expression {
		if a.descending {
			return 1
		}
		return -1
	}
	return cmp.Or(strings.Compare(a.column, b.column), strings.Compare(a.expression, b.expression), strings.Compare(a.target, b.target))
}

func (k *key) isIndex() bool {
	return k.kind == primaryKey || k.kind == uniqueKey || k.kind == indexKey
}

// joins reports whether k is a primary or foreign key.
func (k *key) joins() bool { return k.kind == primaryKey || k.kind == foreignKey }

func (k *key) has(column string) bool {
	return slices.ContainsFunc(k.parts, func(p part) bool { return p.column == column })
}
