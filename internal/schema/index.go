package schema

import (
	"math"
	"math/bits"
)

// How much a term counts in a column's name and in a comment, where a table's name counts 1.
const (
	columnWeight  = 0.35
	commentWeight = 0.25
)

// index holds a catalog's tables and views, prepared for search.
type index struct {
	phrases []phrase // each name and comment once
	tables  map[*object]*table
}

type table struct {
	*object
	name, comment int      // in phrases
	columns       [][2]int // the name and comment of each, in phrases
	adjacent      []*table
	link          bool // it has little but foreign keys
}

func newIndex(c *catalog) *index {
	x := &index{tables: map[*object]*table{}}
	seen := map[string]int{}
	add := func(text string) int {
		i, ok := seen[text]
		if !ok {
			i = len(x.phrases)
			seen[text] = i
			x.phrases = append(x.phrases, newPhrase(text))
		}
		return i
	}
	for _, o := range c.objects {
		t := &table{object: o, name: add(o.name), comment: add(o.comment), columns: make([][2]int, len(o.columns))}
		for i, col := range o.columns {
			t.columns[i] = [2]int{add(col.name), add(col.comment)}
		}
		references := 0
		for _, k := range o.keys {
			if k.kind == foreignKey {
				references++
			}
		}
		t.link = references >= 2 && len(o.columns) <= references+2
		x.tables[o] = t
	}
	for o, t := range x.tables {
		for _, n := range o.neighbours() {
			t.adjacent = append(t.adjacent, x.tables[n])
		}
	}
	return x
}

// hit is a table that a search matches.
type hit struct {
	*table
	strength []float64 // of each term's best match, times the term's rarity
	named    match     // of its name
	score    float64
}

// match returns the hits among objects, and how each phrase matched.
func (x *index) match(terms []string, objects []*object) (hits []*hit, matches []match) {
	matches = make([]match, len(x.phrases))
	for i, p := range x.phrases {
		matches[i] = p.match(terms)
	}
	tablesWith := make([]float64, len(terms))
	for _, o := range objects {
		t := x.tables[o]
		var strength []float64
		raise := func(m match, to float64) {
			for set := m.terms; set != 0; set &= set - 1 {
				if strength == nil {
					strength = make([]float64, len(terms))
				}
				term := bits.TrailingZeros64(uint64(set))
				strength[term] = max(strength[term], to)
			}
		}
		name := matches[t.name]
		raise(name, name.strength())
		raise(matches[t.comment], commentWeight)
		luck := max(1, math.Sqrt(float64(len(t.columns))/searchColumns)) // a wide table matches more by chance
		for _, col := range t.columns {
			m := matches[col[0]]
			raise(m, columnWeight*m.cover*m.cover/luck)
			raise(matches[col[1]], commentWeight/2/luck)
		}
		if strength == nil {
			continue
		}
		hits = append(hits, &hit{table: t, strength: strength, named: name})
		for term, s := range strength {
			if s > 0 {
				tablesWith[term]++
			}
		}
	}
	rarity := make([]float64, len(terms))
	for term, n := range tablesWith {
		rarity[term] = math.Log(float64(len(objects)+2) / (n + 0.5))
	}
	for _, h := range hits {
		// A table that many refer to is more often meant than a view or routine with such a name.
		standing := 1 + math.Log1p(float64(len(h.referrers)))/10
		switch {
		case !h.hasRows():
			standing = 0.3
		case h.query != "":
			standing = 0.7
		}
		for term := range h.strength {
			h.strength[term] *= rarity[term] * standing
			h.score += h.strength[term]
		}
	}
	return hits, matches
}
