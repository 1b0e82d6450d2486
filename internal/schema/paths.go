package schema

import (
	"math"
	"slices"
)

// Bounds on a path between two tables: its foreign keys, and its tolls.
const (
	maxJoins = 5
	maxToll  = 6.0
)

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
	limit := maxToll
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
				if cost >= limit {
					break
				}
				if climbed && !s.at.refersTo(to) {
					cost += math.Log2(float64(len(s.at.referrers)))
				}
				if known, seen := best[to]; seen && known <= cost || cost >= limit {
					continue
				}
				best[to] = cost
				if reached := (&step{to, s, cost}); done(to) {
					arrival, limit = reached, cost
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
