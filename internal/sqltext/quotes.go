package sqltext

import (
	"strings"
	"unicode/utf8"
)

const modeInDoubt = "how this is read depends on a sql_mode that the script has changed; " +
	"set sql_mode to a literal, such as SET sql_mode = 'TRADITIONAL'"

// wordOrString measures a word, or the string of which that word is a prefix.
func (l *lexer) wordOrString(i int) (tokenKind, int) {
	end := l.nameEnd(i)
	prefix, after := l.src[i:end], l.at(end)
	switch {
	case after == '\'' && l.d.has(postgresStrings) && equalFold(prefix, "e"):
		return str, l.stringEnd(end, true)
	case after == '\'' && l.d.has(qStrings) && (equalFold(prefix, "q") || equalFold(prefix, "nq")):
		return str, l.qStringEnd(end)
	case after == '\'' && !l.d.has(stringNames) && equalFold(prefix, "n"):
		return l.quote(end)
	case after == '&' && l.d.has(postgresStrings) && equalFold(prefix, "u") && (l.at(end+1) == '\'' || l.at(end+1) == '"'):
		return l.quote(end + 1)
	}
	return word, end
}

// quote measures a token that starts with one of ' " ` [.
func (l *lexer) quote(i int) (tokenKind, int) {
	d, c := l.d, l.src[i]
	if d.has(unknownMode) && c != '`' {
		if c == '[' || l.closeQuote(i, c, false) != l.closeQuote(i, c, true) {
			return eof, l.fail(i, modeInDoubt)
		}
	}
	switch {
	case c == '\'', c == '"' && d.has(doubleQuotedText):
		return str, l.stringEnd(i, d.has(backslashEscapes))
	case c == '"', c == '`' && d.has(backticks):
		return quoted, l.quoteEnd(i, c, false)
	case c == '[' && d.has(brackets):
		// MariaDB reads ]] as ]. To SQLite the second ] is an error, wherever the name ends.
		return quoted, l.quoteEnd(i, ']', false)
	}
	return punct, i + 1
}

// closeQuote returns the end of the text quoted at start, or -1.
func (l *lexer) closeQuote(start int, closer byte, backslashes bool) int {
	for i := start + 1; i < len(l.src); i++ {
		switch c := l.src[i]; {
		case c == '\\' && backslashes, c == closer && l.at(i+1) == closer:
			i++
		case c == closer:
			return i + 1
		}
	}
	return -1
}

func (l *lexer) quoteEnd(start int, closer byte, backslashes bool) int {
	if end := l.closeQuote(start, closer, backslashes); end >= 0 {
		return end
	}
	return l.unclosed(start, string(closer))
}

func (l *lexer) unclosed(start int, closer string) int {
	return l.fail(start, "this quoted text is never closed; add "+brief(closer)+" at its end, or look for a stray quote before it")
}

func (l *lexer) stringEnd(i int, backslashes bool) int {
	for {
		end := l.quoteEnd(i, l.src[i], backslashes)
		if i = l.continuation(end); i < 0 {
			return end
		}
	}
}

// continuation returns where the string that ended at i goes on, or -1.
// PostgreSQL joins strings that a line break parts, under the first one's prefix.
func (l *lexer) continuation(i int) int {
	for broken := false; l.d.has(postgresStrings); {
		switch c := l.at(i); {
		case isSpace(c):
			broken = broken || c == '\n' || c == '\r'
			i++
		case c == '-' && l.at(i+1) == '-':
			i = l.lineCommentEnd(i)
		case c == '\'' && broken:
			return i
		default:
			return -1
		}
	}
	return -1
}

// dollarString measures $tag$text$tag$, or a lone dollar sign.
func (l *lexer) dollarString(start int) (tokenKind, int) {
	i := start + 1
	for isLetter(l.at(i)) || isDigit(l.at(i)) {
		i++
	}
	if l.at(i) != '$' {
		return punct, start + 1
	}
	return str, l.past(l.src[start:i+1], start, i+1)
}

// qStringEnd measures q'[text]' from its first quote.
func (l *lexer) qStringEnd(quote int) int {
	_, n := utf8.DecodeRuneInString(l.src[quote+1:])
	closer := l.src[quote+1 : quote+1+n]
	if i := strings.IndexByte("[({<", l.at(quote+1)); i >= 0 {
		closer = "])}>"[i : i+1]
	}
	return l.past(closer+"'", quote, quote+1+n)
}

// past returns the end of the first closer from body on.
func (l *lexer) past(closer string, start, body int) int {
	n := strings.Index(l.src[body:], closer)
	if n < 0 {
		return l.unclosed(start, closer)
	}
	return body + n + len(closer)
}

// unicodeEscape takes any UESCAPE clause after a U& token, and returns the escape character.
func (l *lexer) unicodeEscape() byte {
	ahead := *l
	ahead.skipSpace()
	if end := ahead.nameEnd(ahead.pos); equalFold(l.src[ahead.pos:end], "uescape") {
		ahead.pos = end
		ahead.skipSpace()
		if lower(ahead.at(ahead.pos)) != 'u' { // another U& is not allowed here, and would recurse
			if t := ahead.next(); t.kind == str && len(l.d.value(t)) == 1 {
				l.pos = ahead.pos
				return l.d.value(t)[0]
			}
		}
	}
	return '\\'
}

// brief shortens the caller's text for a message.
func brief(s string) string {
	const most = 40
	if len(s) > most {
		return Cut(s, most) + "..."
	}
	return s
}

// Cut returns the whole characters of s that fit in size bytes.
func Cut(s string, size int) string { return strings.ToValidUTF8(s[:min(len(s), size)], "") }
