package schema

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	searchTokens  = 1900 // by tokens' estimate, for the whole reply
	searchColumns = 20   // of a table, unless more are keys or match
	maxCandidates = 100  // hits that may be shown
	maxPaths      = 6    // of the first tables chosen, each is joined to those before
	alsoBytes     = 200  // of the list of hits that are not shown
)

// finder chooses the tables of a search's reply, one at a time.
type finder struct {
	*catalog
	index   *index
	matches []match
	hits    map[*table]*hit
	novelty []float64            // by term: falls as chosen tables account for the term
	worth   map[*table]float64   // of each table chosen
	pull    map[*table][]float64 // on a table from each chosen neighbour

	lines, paths  []string
	tokens, bytes int // left
}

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
		catalog: c, index: c.index(), matches: matches, novelty: slices.Repeat([]float64{1}, len(terms)),
		hits: map[*table]*hit{}, worth: map[*table]float64{}, pull: map[*table][]float64{},
		tokens: searchTokens - tokens(r.text.String()) - alsoBytes/3, bytes: r.limit - r.text.Len() - alsoBytes - 40,
	}
	f.choose(hits)
	for _, line := range append(f.lines, f.paths...) {
		r.line(line)
	}
	hits = slices.DeleteFunc(hits, func(h *hit) bool { return f.chosen(h.table) })
	if len(hits) > 0 {
		r.line(note("also matching: " + listWithin(hits, alsoBytes, func(h *hit) string { return h.sqlName })))
	}
	return r.finish()
}

func (f *finder) chosen(t *table) bool { return f.worth[t] > 0 }

// choose takes the table with the most to add until none adds enough or fits. hits are best first.
func (f *finder) choose(hits []*hit) {
	var candidates []*table
	for _, h := range hits[:min(len(hits), maxCandidates)] {
		f.hits[h.table] = h
		candidates = append(candidates, h.table)
	}
	for round, misfits := 0, 0; len(candidates) > 0 && misfits < 5; round++ {
		t := slices.MaxFunc(candidates, func(a, b *table) int { return cmp.Compare(f.gain(a), f.gain(b)) })
		gain := f.gain(t)
		if gain < hits[0].score/25 {
			return
		}
		tables := []*table{t}
		var way []*table
		if round > 0 && round < maxPaths && f.hits[t] != nil {
			if way = path(t, f.chosen, f.toll); len(way) > 2 {
				tables = way[:len(way)-1]
			}
		}
		switch {
		case len(tables) > 1 && f.take(tables, gain, note("join path: "+strings.Join(sqlNames(way), " - "))):
		case f.take(tables[:1], gain, ""):
			tables = tables[:1]
		default:
			misfits++
			tables = nil
		}
		for _, taken := range tables {
			for _, n := range taken.adjacent {
				// What a table refers to explains it. What refers to it counts only if it joins two.
				if f.pull[n] = append(f.pull[n], f.worth[taken]); taken.refersTo(n) || len(f.pull[n]) == 2 {
					candidates = append(candidates, n)
				}
			}
		}
		candidates = slices.DeleteFunc(distinct(candidates), func(c *table) bool { return c == t || f.chosen(c) })
	}
}

func sqlNames(tables []*table) (names []string) {
	for _, t := range tables {
		names = append(names, t.sqlName)
	}
	return names
}

// gain is what t would add: its terms, less so those accounted for, and its ties to the tables chosen.
func (f *finder) gain(t *table) (gain float64) {
	if h := f.hits[t]; h != nil {
		for term, s := range h.strength {
			gain += s * f.novelty[term]
		}
	}
	var first, second float64
	for _, p := range f.pull[t] {
		first, second = max(first, p), max(second, min(first, p))
	}
	if t.link {
		return gain + first/20 + second/2
	}
	return gain + first/12 + second/10
}

// toll is the cost of joining through t.
func (f *finder) toll(t *table) float64 {
	toll := 1.0
	if t.link {
		toll = 0.7
	}
	if h := f.hits[t]; h != nil {
		toll *= 1 - h.named.cover/2
	}
	return toll
}

// take adds tables, the types that they use and a line about their path, if all fit.
func (f *finder) take(tables []*table, worth float64, pathLine string) bool {
	var lines []string
	for _, t := range tables {
		line := string(f.render(nil, t.object, style{outline, f.columnsToShow(t)}))
		if len(f.lines) == 0 { // the best match is shown, however wide
			line = clip(line, min(f.bytes-1, len(line)*f.tokens/(2*tokens(line))))
		}
		lines = append(lines, line)
		for _, used := range t.uses {
			if line := clip(used.line, 400); !slices.Contains(f.lines, line) && !slices.Contains(lines, line) && !used.hasRows() {
				lines = append(lines, line)
			}
		}
	}
	text := strings.Join(lines, "\n") + "\n" + pathLine
	if tokens(text) > f.tokens || len(text) > f.bytes {
		return false
	}
	f.tokens, f.bytes = f.tokens-tokens(text), f.bytes-len(text)-1
	for _, line := range lines {
		if !slices.Contains(f.lines, line) { // a type may be a hit as well
			f.lines = append(f.lines, line)
		}
	}
	if pathLine != "" {
		f.paths = append(f.paths, pathLine)
	}
	for _, t := range tables {
		f.worth[t] = worth
		worth = f.worth[tables[0]] / 2
		if h := f.hits[t]; h != nil {
			for term := range f.novelty {
				if h.named.terms.has(term) {
					f.novelty[term] = max(0.3, f.novelty[term]*(1-h.named.cover/2))
				}
			}
		}
	}
	return true
}

// columnsToShow picks a wide table's keys, then its best matching columns, then its first.
func (f *finder) columnsToShow(t *table) []bool {
	if len(t.columns) <= searchColumns+2 {
		return nil
	}
	show := make([]bool, len(t.columns))
	var others []int
	for i, col := range t.object.columns {
		if show[i] = slices.ContainsFunc(t.keys, func(k *key) bool { return k.joins() && k.has(col.name) }); !show[i] {
			others = append(others, i)
		}
	}
	relevance := func(i int) float64 {
		return f.matches[t.columns[i][0]].cover + min(f.matches[t.columns[i][1]].cover, commentWeight)
	}
	slices.SortStableFunc(others, func(a, b int) int { return cmp.Compare(relevance(b), relevance(a)) })
	keys := len(show) - len(others)
	for _, i := range others[:min(len(others), max(searchColumns-keys, searchColumns/2))] {
		show[i] = true
	}
	return show
}

// tokens estimates what text costs a model, erring high: a token for each six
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
