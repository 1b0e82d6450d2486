package sqltext

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// value returns what a name or a string stands for, and any other token's text.
func (d *Dialect) value(t token) string {
	if t.kind != quoted && t.kind != str {
		return t.text
	}
	open := strings.IndexAny(t.text, "'\"`[")
	switch {
	case t.kind == str && t.text[0] == '$':
		tag := dollarTag(t)
		return t.text[len(tag) : len(t.text)-len(tag)]
	case open < 0:
		return t.text
	case open > 0 && lower(t.text[open-1]) == 'q':
		_, n := utf8.DecodeRuneInString(t.text[open+1:])
		return t.text[open+1+n : len(t.text)-1-n]
	}
	backslashes := t.kind == str && (d.has(backslashEscapes) || lower(t.text[0]) == 'e')
	s := d.unquote(t.text[open:], backslashes)
	if t.escape != 0 {
		return unescapeUnicode(s, t.escape)
	}
	return s
}

// name returns the value of t in the form in which it is looked up.
func (d *Dialect) name(t token) string { return plain(d.value(t)) }

// folded returns a name with A to Z in lower case, unless it is quoted on PostgreSQL.
func (d *Dialect) folded(t token) string {
	name := []byte(d.value(t))
	if !d.has(foldsDown) || !strings.HasSuffix(t.text, `"`) {
		for i, c := range name {
			name[i] = lower(c)
		}
	}
	return string(name)
}

func dollarTag(t token) string { return t.text[:strings.IndexByte(t.text[1:], '$')+2] }

func (d *Dialect) unquote(s string, backslashes bool) string {
	closer := s[len(s)-1]
	if body := s[1 : len(s)-1]; strings.IndexByte(body, closer) < 0 && !strings.Contains(body, `\`) {
		return body
	}
	l := d.lex(s)
	out := make([]byte, 0, len(s))
	for i := 1; i < len(s)-1; i++ {
		switch c := s[i]; {
		case c == '\\' && backslashes:
			text, n := d.unescape(s[i+1:])
			out = append(out, text...)
			i += n
		case c != closer:
			out = append(out, c)
		case s[i+1] == closer:
			out = append(out, c)
			i++
		default:
			i = max(i, l.continuation(i+1))
		}
	}
	return string(out)
}

// unescape reads what follows a backslash, and returns its meaning and length.
func (d *Dialect) unescape(s string) (string, int) {
	letters, meanings := "bnrtZ0", "\b\n\r\t\x1a\x00"
	if d.has(postgresStrings) {
		letters, meanings = "bnrtf", "\b\n\r\t\f"
		if code, n := leadingNumber(s, 8, 3); n > 0 {
			return string([]byte{byte(code & 0xff)}), n
		}
		if i := strings.IndexByte("xuU", s[0]); i >= 0 {
			if code, n := leadingNumber(s[1:], 16, 2<<i); n > 0 && i == 0 {
				return string([]byte{byte(code & 0xff)}), n + 1
			} else if n > 0 {
				return string(code), n + 1
			}
		}
	}
	if i := strings.IndexByte(letters, s[0]); i >= 0 {
		return meanings[i : i+1], 1
	}
	return s[:1], 1
}

// unescapeUnicode reads the \0061 and \+000061 of a U& token.
func unescapeUnicode(s string, escape byte) string {
	out := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		if s[i] != escape || i+1 == len(s) {
			out = append(out, s[i])
			continue
		}
		if s[i+1] == escape {
			out = append(out, escape)
			i++
			continue
		}
		width := 4
		if s[i+1] == '+' {
			width = 6
			i++
		}
		code, n := leadingNumber(s[i+1:], 16, width)
		out = utf8.AppendRune(out, code)
		i += n
	}
	return string(out)
}

// leadingNumber reads up to most digits from the start of s, and says how many it found.
func leadingNumber(s string, base, most int) (code rune, n int) {
	for n < min(most, len(s)) && strings.IndexByte("0123456789abcdef"[:base], lower(s[n])) >= 0 {
		n++
	}
	if n == 0 {
		return 0, 0
	}
	v, err := strconv.ParseInt(s[:n], base, 32)
	if err != nil {
		return utf8.RuneError, n
	}
	return rune(v), n
}
