package schema

import (
	"cmp"
	"slices"
	"strings"
)

const (
	searchColumns = 20  // of a table, unless more are keys
	tableTokens   = 500 // of one table
	maxCandidates = 100 // hits that may be shown
	maxPaths      = 6   // of the first tables chosen, each is joined to those before
	maxMisfits    = 5   // tables tried that no longer fit
)

// finder chooses the tables of a search's reply, one at a time.
type finder struct {
	*catalog
	matches []match // by phrase
	hits    map[*table]*hit
	novelty []float64          // by term: falls as chosen tables account for the term
	worth   map[*table]float64 // of each table chosen
	ties    map[*table]tie

	lines, paths  []string
	tokens, bytes int // left
}

// tie is the worth of a table's chosen neighbours.
type tie struct {
	first, second float64 // of the best two
	referrer      float64 // of the best that refers to it
}

func (f *finder) chosen(t *table) bool { return f.worth[t] > 0 }

// choose takes the table with the most to add until none adds enough or fits. hits
// are best first. first, if not nil, is one of them to start with.
func (f *finder) choose(hits []*hit, first *table) {
	var candidates []*table
	for _, h := range hits[:min(len(hits), maxCandidates)] {
		f.hits[h.table] = h
		candidates = append(candidates, h.table)
	}
	best := hits[0].score
	for round, misfits := 0, 0; len(candidates) > 0 && misfits < maxMisfits; round++ {
		t := slices.MaxFunc(candidates, func(a, b *table) int { return cmp.Compare(f.gain(a), f.gain(b)) })
		if round == 0 && first != nil {
			t = first
		}
		gain := f.gain(t)
		if gain < best/25 && t != first {
			return
		}
		var way []*table
		if round > 0 && round < maxPaths && f.hits[t] != nil && gain > best/8 {
			way = path(t, f.chosen, f.toll)
		}
		var taken []*table
		switch {
		case len(way) > 2 && f.write(way[:len(way)-1], pathLine(way)):
			taken = way[:len(way)-1]
		case f.write([]*table{t}, ""):
			taken = []*table{t}
		default:
			misfits++
		}
		for _, next := range taken {
			candidates = append(candidates, f.account(next, max(f.gain(next), gain/2))...)
		}
		candidates = slices.DeleteFunc(distinct(candidates), func(c *table) bool { return c == t || f.chosen(c) })
	}
}

func pathLine(way []*table) string {
	names := make([]string, len(way))
	for i, t := range way {
		names[i] = t.sqlName
	}
	return note("join path: " + strings.Join(names, " - "))
}

// account marks t as chosen, and returns the neighbours that become candidates:
// those that it refers to, which explain it, and those that now join two chosen tables.
func (f *finder) account(t *table, worth float64) (candidates []*table) {
	f.worth[t] = worth
	if h := f.hits[t]; h != nil {
		for term := range f.novelty {
			if h.named.terms.has(term) {
				f.novelty[term] = max(0.3, f.novelty[term]*(1-h.named.cover/2))
			}
		}
	}
	for _, n := range t.adjacent {
		was := f.ties[n]
		now := tie{max(was.first, worth), max(was.second, min(was.first, worth)), was.referrer}
		if t.refersTo(n) {
			now.referrer = max(now.referrer, worth)
		}
		if f.ties[n] = now; now.referrer > 0 || now.second > 0 {
			candidates = append(candidates, n)
		}
	}
	return candidates
}

// gain is what t would add: its terms, less so those accounted for, and its ties to the tables chosen.
func (f *finder) gain(t *table) (gain float64) {
	if h := f.hits[t]; h != nil {
		for term, s := range h.strength {
			gain += s * f.novelty[term]
		}
	}
	ties := f.ties[t]
	if t.link {
		return gain + ties.first/20 + ties.second/2
	}
	return gain + ties.first/12 + ties.second/10 + ties.referrer/10
}

// toll is the cost of joining through t.
func (f *finder) toll(t *table) float64 {
	toll := 1.0
	if t.link {
		toll = 0.7
	}
	if h := f.hits[t]; h != nil {
		toll *= 1 - 0.7*h.named.strength()
	}
	return toll
}

// write adds tables, the types that they use and a line about their path, if all fit.
func (f *finder) write(tables []*table, way string) bool {
	var lines []string
	for _, t := range tables {
		lines = append(lines, f.outline(t))
		for _, used := range t.uses {
			if line := clip(used.line, 400); !slices.Contains(f.lines, line) && !slices.Contains(lines, line) && !used.hasRows() {
				lines = append(lines, line)
			}
		}
	}
	text := strings.Join(lines, "\n") + "\n" + way
	if tokens(text) > f.tokens || len(text) > f.bytes {
		return false
	}
	f.tokens, f.bytes = f.tokens-tokens(text), f.bytes-len(text)-1
	for _, line := range lines {
		if !slices.Contains(f.lines, line) { // a type may be a hit as well
			f.lines = append(f.lines, line)
		}
	}
	if way != "" {
		f.paths = append(f.paths, way)
	}
	return true
}

// outline returns t's line, with fewer columns if it would take too much of the reply.
func (f *finder) outline(t *table) (line string) {
	for most := searchColumns; most > 1; most /= 2 {
		if line = string(f.render(nil, t.object, style{outline, f.columnsToShow(t, most)})); tokens(line) <= tableTokens {
			return line
		}
	}
	return clip(line, len(line)*tableTokens/tokens(line))
}

// columnsToShow picks a wide table's keys, then its best matching columns, then its first.
func (f *finder) columnsToShow(t *table, most int) []bool {
	if len(t.columns) <= most+2 {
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
	for _, i := range others[:min(len(others), max(most-keys, most/2))] {
		show[i] = true
	}
	return show
}
