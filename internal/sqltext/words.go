package sqltext

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// table maps each word of the lists, which are in lower case, to its list's key.
func table[V comparable](lists map[V]string) map[string]V {
	m := map[string]V{}
	for v, list := range lists {
		for w := range strings.FieldsSeq(list) {
			m[w] = v
		}
	}
	return m
}

func set(list string) map[string]bool { return table(map[bool]string{true: list}) }

// lookup finds a phrase in m whatever its letter case, without allocating.
func lookup[V any](m map[string]V, words ...string) V {
	var buf [64]byte
	key := buf[:0]
	for i, w := range words {
		if len(key)+len(w) >= len(buf) {
			var none V
			return none
		}
		if i > 0 {
			key = append(key, ' ')
		}
		for j := range len(w) {
			key = append(key, lower(w[j]))
		}
	}
	return m[string(key)]
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}

// hasPrefixFold reports whether s starts with the lower-case prefix, in any ASCII case.
func hasPrefixFold(s, prefix string) bool {
	if len(s) < len(prefix) {
		return false
	}
	for i := range len(prefix) {
		if lower(s[i]) != prefix[i] {
			return false
		}
	}
	return true
}

func hasSuffixFold(s, suffix string) bool {
	return len(s) >= len(suffix) && hasPrefixFold(s[len(s)-len(suffix):], suffix)
}

func equalFold(s, lowered string) bool { return len(s) == len(lowered) && hasPrefixFold(s, lowered) }

func containsFold(s, lowered string) bool {
	for i := range len(s) {
		if lower(s[i]) == lowered[0] && hasPrefixFold(s[i:], lowered) {
			return true
		}
	}
	return false
}

// plain strips accents and width from a name. MySQL finds its variables by a
// collation that ignores accents, and Oracle may fold wide letters.
func plain(name string) string {
	for i := range len(name) {
		if name[i] >= utf8.RuneSelf {
			return strings.Map(plainLetter, norm.NFKD.String(name))
		}
	}
	return name
}

func plainLetter(r rune) rune {
	switch {
	case unicode.Is(unicode.Mn, r):
		return -1
	case r == 'ß':
		return 's'
	}
	return unicode.ToUpper(r)
}

func isDigit(c byte) bool    { return '0' <= c && c <= '9' }
func isSpace(c byte) bool    { return c == ' ' || '\t' <= c && c <= '\r' }
func isLetter(c byte) bool   { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c >= utf8.RuneSelf }
func isNamePart(c byte) bool { return isLetter(c) || isDigit(c) || c == '$' }

const (
	spaces        = " \t\n\v\f\r"
	byteOrderMark = "\ufeff"
)

// lineEnd returns the offset of the first line feed at or after i, or len(s).
func lineEnd(s string, i int) int {
	if n := strings.IndexByte(s[i:], '\n'); n >= 0 {
		return i + n
	}
	return len(s)
}
