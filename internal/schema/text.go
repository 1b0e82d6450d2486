package schema

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const ellipsis = "..."

// escape spells out each character that could end a line or move the cursor, as Go would: \n, \x1b.
func escape(s string) string {
	breaks := func(r rune) bool { return unicode.IsControl(r) || r == '\u2028' || r == '\u2029' }
	if !strings.ContainsFunc(s, breaks) {
		return s
	}
	var b strings.Builder
	for _, r := range s {
		if breaks(r) {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// clip returns s, or its start and an ellipsis, in at most limit bytes.
func clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	end := limit - len(ellipsis)
	if end < 0 {
		return ""
	}
	for end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end] + ellipsis
}

// list joins the texts of items with commas.
func list[T any](items []T, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, ", ")
}

// listWithin is list in about limit bytes, ending with how many items did not fit.
func listWithin[T any](items []T, limit int, text func(T) string) string {
	var texts []string
	for i, item := range items {
		t := text(item)
		if limit -= len(t) + len(", "); limit < 0 {
			texts = append(texts, fmt.Sprintf("... %d more", len(items)-i))
			break
		}
		texts = append(texts, t)
	}
	return strings.Join(texts, ", ")
}

func sqlName(o *object) string { return o.sqlName }

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
