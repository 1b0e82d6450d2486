package schema

import (
	"slices"
	"strings"
	"testing"
)

func TestWords(t *testing.T) {
	for text, want := range map[string]string{
		"invoice_line": "invoice line", "InvoiceLine": "invoice line", "INVOICE_LINE": "invoice line",
		"HTTPStatus2": "http status 2", "userIDs": "user ids", "Größe, in m²!": "größe in m",
	} {
		if got := strings.Join(slices.Collect(words(text)), " "); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestSearchSpellsNames(t *testing.T) {
	for _, c := range []struct {
		search, name string
		cover        float64
	}{
		{"invoice lines", "InvoiceLine", 1},
		{"invoiceline", "invoice_lines", 1},
		{"category", "CATEGORIES", 1},
		{"addresses", "address", 1},
		{"statuses", "status", 1},
		{"movie", "movies", 1},
		{"data sets and elements", "datasetelement", 1},
		{"organization units", "orgunit", 1},
		{"rented", "rental", 1},
		{"顧客", "顧客", 1},
		{"user", "userrole", 0.5},
		{"age", "package", 0},
		{"2024", "202", 0},
		{"the tracks of", "theatre", 0},
	} {
		if got := newPhrase(c.name).match(searchTerms(c.search)).cover; got != c.cover {
			t.Errorf("%q covers %v of %s, want %v", c.search, got, c.name, c.cover)
		}
	}
}

func FuzzSearchWords(f *testing.F) {
	f.Add("data sets", "DataSetElement_2")
	f.Add("İ\xff", "ȺȺ\xffȺa")
	f.Fuzz(func(t *testing.T, search, name string) {
		if m := newPhrase(name).match(searchTerms(search)); !(m.cover >= 0 && m.cover <= 1) {
			t.Errorf("cover is %v", m.cover)
		}
	})
}

func FuzzRequest(f *testing.F) {
	f.Add(`"a,b".[c], 'd'`, `%a\_(`)
	f.Fuzz(func(t *testing.T, objects, filter string) {
		if want, err := parseRequest(Request{Objects: objects, Filter: filter}); err == nil && slices.Contains(want.names, "") {
			t.Errorf("an empty name in %q", want.names)
		}
	})
}
