package schema

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// words yields the words of prose, snake_case or CamelCase, in lower case.
func words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start := -1
		var before rune
		for i, r := range text {
			inWord := unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
			if start >= 0 && (!inWord || startsWord(before, r, text[i:])) {
				if !yield(strings.ToLower(text[start:i])) {
					return
				}
				start = -1
			}
			if inWord && start < 0 {
				start = i
			}
			before = r
		}
		if start >= 0 {
			yield(strings.ToLower(text[start:]))
		}
	}
}

// startsWord reports whether r, with which rest begins, starts a word in userId, HTTPStatus or line2.
func startsWord(before, r rune, rest string) bool {
	if !unicode.IsUpper(r) || !unicode.IsUpper(before) {
		return unicode.IsUpper(r) || unicode.IsDigit(r) != unicode.IsDigit(before)
	}
	next, _ := utf8.DecodeRuneInString(rest[utf8.RuneLen(r):])
	return unicode.IsLower(next) && next != 's' // IDs is one word
}

// singular undoes the usual English plurals.
func singular(word string) string {
	ends := func(suffixes ...string) bool {
		return slices.ContainsFunc(suffixes, func(s string) bool { return len(word) > len(s) && strings.HasSuffix(word, s) })
	}
	switch {
	case word == "people":
		return "person"
	case word == "children":
		return "child"
	case len(word) < 3 || word[len(word)-1] != 's' || ends("ss", "us", "is"):
		return word
	case ends("ies"):
		return word[:len(word)-3] + "y"
	case ends("sses", "xes", "ches", "shes", "tuses"):
		return word[:len(word)-2]
	}
	return word[:len(word)-1]
}

// endings may follow a stem. Longer ones come first.
var endings = [...]string{"ing", "ies", "ied", "es", "ed", "al", "ie", "s", "e", "y"}

// stem returns what the forms of a word share: categor, approv, rent.
func stem(word string) string {
	word = singular(word)
	for _, ending := range endings {
		if base, ok := strings.CutSuffix(word, ending); ok && ending != "s" && len(base) >= 3 && len(word) > 4 {
			return base
		}
	}
	return word
}

// fold makes British and American spellings alike.
func fold(word string) string { return strings.ReplaceAll(word, "iz", "is") }

// stopWords say nothing about a table.
const stopWords = " a about all an and any are as at be been by can did do does each every for from give had has have how i in" +
	" into is it its many me most much my never no not of on or our over per s show than that the their them there these they" +
	" this those to up us was we were what when where which who whom whose why will with without "

// maxTerms is the most words of a search that count; a termSet has a bit for each.
const maxTerms = 64

type termSet uint64

func (s termSet) has(term int) bool { return s&(1<<term) != 0 }

// searchTerms returns the stems of the words of a search.
func searchTerms(search string) []string {
	var all, telling []string
	for word := range words(search) {
		all = append(all, stem(fold(word)))
		if !strings.Contains(stopWords, " "+word+" ") {
			telling = append(telling, all[len(all)-1])
		}
	}
	if len(telling) == 0 {
		telling = all
	}
	telling = distinct(telling)
	return telling[:min(len(telling), maxTerms)]
}

// phrase is a name or a comment, prepared for matching.
type phrase struct {
	text  string // its words, run together
	edges []bool // by offset in text, and one more: whether a word starts or ends there
}

func newPhrase(text string) phrase {
	var joined []byte
	edges := make([]bool, 1, len(text)+1)
	edges[0] = true
	for word := range words(text) {
		joined = append(joined, fold(word)...)
		edges = append(edges, make([]bool, len(joined)+1-len(edges))...)
		edges[len(joined)] = true
	}
	return phrase{string(joined), edges}
}

// match is how well a search's terms spell a phrase.
type match struct {
	terms termSet
	cover float64 // the share of the phrase that they make up
}

// strength falls steeply with cover: half of a name is seldom the table that was meant.
func (m match) strength() float64 { return m.cover * m.cover * m.cover }

// match spells p with terms, from left to right. It needs no dictionary to cut
// a run-together name: the search's own words do that.
func (p phrase) match(terms []string) (m match) {
	covered, joined := 0.0, 0 // joined is where the last piece ended
	for at := 0; at < len(p.text); {
		term, end := p.piece(terms, at, p.edges[at] || at == joined)
		if end == 0 {
			at++
			continue
		}
		if m.terms.has(term) {
			covered += float64(end-at) / 2
		} else {
			covered += float64(end - at)
		}
		m.terms |= 1 << term
		at, joined = end, end
	}
	if m.terms != 0 {
		m.cover = covered / float64(len(p.text))
	}
	return m
}

// piece returns the term that spells the most of p from at, and where it ends; or an end of 0.
func (p phrase) piece(terms []string, at int, atEdge bool) (term, end int) {
	rest := p.text[at:]
	for i, t := range terms {
		if t[0] != rest[0] {
			continue
		}
		n := 1
		for n < len(t) && n < len(rest) && t[n] == rest[n] {
			n++
		}
		whole := n == len(t)
		if whole {
			n += p.ending(terms, at+n)
		}
		closed := p.closes(terms, at+n)
		var ok bool
		switch {
		case !whole: // an abbreviation, as org in orgunit
			ok = n >= 3 && atEdge && closed && t[0] > '9'
		case len(t) >= 5:
			ok = true
		case len(t) == 4:
			ok = atEdge || closed
		default:
			ok = atEdge && (closed || len(t) == 3)
		}
		if ok && at+n > end {
			term, end = i, at+n
		}
	}
	return term, end
}

// ending returns the length of the ending at at, which takes no letter from a term that follows.
func (p phrase) ending(terms []string, at int) (n int) {
	if p.closes(terms, at) {
		return 0
	}
	for _, e := range endings {
		if !strings.HasPrefix(p.text[at:], e) {
			continue
		}
		if p.closes(terms, at+len(e)) {
			return len(e)
		}
		n = len(e)
	}
	return n
}

// closes reports whether a word ends at at, or a term starts there.
func (p phrase) closes(terms []string, at int) bool {
	return p.edges[at] || slices.ContainsFunc(terms, func(t string) bool { return len(t) >= 3 && strings.HasPrefix(p.text[at:], t) })
}
