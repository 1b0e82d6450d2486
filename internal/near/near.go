// Package near finds the names closest to a mistyped one.
package near

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Names returns up to n candidates that could be what name meant, nearest first.
// Letter case is ignored, and about one character in three may differ.
func Names(name string, candidates []string, n int) []string {
	type match struct {
		name     string
		distance int
	}
	name = strings.ToLower(name)
	limit := max(2, len(name)/3)
	var matches []match
	for _, c := range candidates {
		if len(c) > len(name)+limit || len(c) < len(name)-limit {
			continue
		}
		if d := levenshtein.ComputeDistance(name, strings.ToLower(c)); d <= limit && d < len(name) {
			matches = append(matches, match{c, d})
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(a.distance, b.distance) })
	var names []string
	for _, m := range matches[:min(n, len(matches))] {
		names = append(names, m.name)
	}
	return names
}
