package schema

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	searchTokens = 1900 // by the estimate of [tokens], for the whole reply
	alsoBytes    = 200  // of the list of hits that are not shown
)

func (r *reply) search(c *catalog, search string) string {
	r.line(c.heading())
	for _, n := range r.notes {
		r.line(note(n))
	}
	if len(r.objects) == 0 {
		return r.finish()
	}
	terms := searchTerms(search)
	hits, matches := c.index().match(terms, r.objects)
	if len(hits) == 0 {
		central := slices.Clone(r.objects)
		slices.SortStableFunc(central, func(a, b *object) int { return len(b.referrers) - len(a.referrers) })
		r.line(note("no name or comment matches; try other words. Most referred to: " + listWithin(central, min(1500, r.limit/2), sqlName)))
		return r.finish()
	}
	slices.SortStableFunc(hits, func(a, b *hit) int { return cmp.Compare(b.score, a.score) })

	r.line(note("best matches first, in outline; pass objects_list with level DETAILED for all of a table"))
	f := &finder{
		catalog: c, matches: matches, novelty: slices.Repeat([]float64{1}, len(terms)),
		hits: map[*table]*hit{}, worth: map[*table]float64{}, ties: map[*table]tie{},
		tokens: searchTokens - tokens(r.text.String()) - alsoBytes/3, bytes: r.limit - r.text.Len() - alsoBytes - 40,
	}
	var named *table // a search for a table's own name gets it first
	asked := essence(search)
	if i := slices.IndexFunc(hits[:min(len(hits), maxCandidates)], func(h *hit) bool { return essence(h.object.name) == asked }); i >= 0 {
		named = hits[i].table
	}
	f.choose(hits, named)
	for _, line := range append(f.lines, f.paths...) {
		r.line(line)
	}
	hits = slices.DeleteFunc(hits, func(h *hit) bool { return f.chosen(h.table) })
	if len(hits) > 0 {
		r.line(note("also matching: " + listWithin(hits, alsoBytes, func(h *hit) string { return h.sqlName })))
	}
	return r.finish()
}

// tokens estimates what text costs a model, erring high: a token for each seven
// letters of a word or three digits, each mark, and each two bytes outside ASCII.
func tokens(text string) int {
	n := 0
	for word := range words(text) {
		switch {
		case utf8.RuneCountInString(word) < len(word):
			n += (len(word) + 1) / 2
		case word[0] <= '9':
			n += (len(word) + 2) / 3
		default:
			n += (len(word) + 6) / 7
		}
	}
	for _, r := range text {
		if strings.ContainsRune("!\"#$%&'(*+,-./:;<=>?@[\\]^`{|}~\n", r) {
			n++
		}
	}
	return n
}
