package schema

import (
	"math"
	"slices"
)

// maxJoins is the most foreign keys on a path between two tables.
const maxJoins = 5

// path returns the cheapest way by foreign keys from start to a table that done
// accepts, both included, or nil. Passing through a table costs toll, and more
// if the tables on both sides only refer to it: two that share an author or a
// unit have little to do with each other.
func path(start *table, done func(*table) bool, toll func(*table) float64) []*table {
	type step struct {
		at   *table
		from *step
		cost float64
	}
	var arrival *step
	best := map[*table]float64{start: 0}
	frontier := []*step{{at: start}}
	for range maxJoins {
		var next []*step
		for _, s := range frontier {
			if s.cost > best[s.at] {
				continue
			}
			through, climbed := 0.0, false
			if s.from != nil {
				through, climbed = toll(s.at), s.from.at.refersTo(s.at)
			}
			for _, to := range s.at.adjacent {
				cost := s.cost + through
				if arrival != nil && cost >= arrival.cost {
					break
				}
				if climbed && !s.at.refersTo(to) {
					cost += math.Log2(float64(len(s.at.referrers)))
				}
				if known, seen := best[to]; seen && known <= cost || arrival != nil && cost >= arrival.cost {
					continue
				}
				best[to] = cost
				if reached := (&step{to, s, cost}); done(to) {
					arrival = reached
				} else {
					next = append(next, reached)
				}
			}
		}
		frontier = next
	}
	var tables []*table
	for s := arrival; s != nil; s = s.from {
		tables = append(tables, s.at)
	}
	slices.Reverse(tables)
	return tables
}

func (t *table) refersTo(other *table) bool {
	return slices.ContainsFunc(t.keys, func(k *key) bool { return k.target == other.object })
}
