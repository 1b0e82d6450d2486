package sqltext

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// lexer cuts text into tokens as the server does. A copy of it looks ahead.
type lexer struct {
	d         *Dialect
	src       string
	pos       int
	delimiter string // set by MySQL's DELIMITER; empty for the semicolon

	kept     int      // where the first comment that matters to the server starts, or -1
	hinted   bool     // a /*+ hint */ has been passed
	codeEnd  int      // where the */ of the open versioned comment is, or 0
	versions []string // of the versioned comments passed that only some servers run
	skipped  uint8    // bit i is set if comments of versions[i] are read as comments

	problem   string // why the text does not lex
	problemAt int
}

func (d *Dialect) lex(src string) lexer { return lexer{d: d, src: src, kept: -1} }

// fail records the first problem, ends the text and returns its length.
func (l *lexer) fail(at int, problem string) int {
	if l.problem == "" {
		l.problem, l.problemAt = problem, at
	}
	l.pos = len(l.src)
	return l.pos
}

// at returns the byte at i, or 0 past the end.
func (l *lexer) at(i int) byte {
	if i < len(l.src) {
		return l.src[i]
	}
	return 0
}

func (l *lexer) peek() token {
	ahead := *l
	return ahead.next()
}

// accept takes the next token if it is one of the keywords.
func (l *lexer) accept(keywords ...string) bool {
	ahead := *l
	if !ahead.next().isAny(keywords...) {
		return false
	}
	*l = ahead
	return true
}

// finds reports whether the rest of the text has the keyword.
func (l *lexer) finds(keyword string) bool {
	ahead := *l
	for t := ahead.next(); t.kind != eof; t = ahead.next() {
		if t.is(keyword) {
			return true
		}
	}
	return false
}

func (l *lexer) next() token {
	l.skipSpace()
	start := l.pos
	if start == len(l.src) {
		return token{pos: start}
	}
	kind, end := l.measure(start)
	if l.problem != "" {
		return token{pos: len(l.src)}
	}
	l.pos = end
	t := token{kind: kind, pos: start, text: l.src[start:end]}
	if (kind == str || kind == quoted) && lower(t.text[0]) == 'u' {
		t.escape = l.unicodeEscape()
	}
	return t
}

// measure returns the kind and the end of the token that starts at i.
func (l *lexer) measure(i int) (tokenKind, int) {
	d, c := l.d, l.src[i]
	switch {
	case l.atDelimiter(i):
		return terminator, i + len(l.delimiter)
	case isLetter(c), c == '$' && d.has(dollarNames):
		return l.wordOrString(i)
	case isDigit(c), c == '.' && isDigit(l.at(i+1)):
		return l.number(i)
	}
	switch c {
	case '\'', '"', '`', '[':
		return l.quote(i)
	case '$', '@', ':', '#', '?':
		return l.sigil(i)
	case '\\':
		if d.has(mysqlCommands) && l.at(i+1) == 'N' {
			return number, i + 2 // NULL
		}
		if d.has(mysqlCommands) && lower(l.at(i+1)) == 'g' {
			return terminator, i + 2
		}
	case '/':
		if l.aloneOnLine(i) && (d.has(sqlplusCommands) || strings.TrimLeft(l.src[i+1:], spaces) == "") {
			return terminator, i + 1
		}
	}
	return punct, i + 1
}

func (l *lexer) atDelimiter(i int) bool {
	return l.delimiter != "" && l.codeEnd == 0 && strings.HasPrefix(l.src[i:], l.delimiter)
}

func (l *lexer) aloneOnLine(i int) bool {
	const blanks = " \t\r"
	before, after := strings.TrimRight(l.src[:i], blanks), strings.TrimLeft(l.src[i+1:], blanks)
	return strings.HasSuffix(before, "\n") && (after == "" || after[0] == '\n')
}

// nameEnd returns the end of the run of name characters from i.
func (l *lexer) nameEnd(i int) int {
	for ; i < len(l.src); i++ {
		c := l.src[i]
		if !isNamePart(c) && (c != '#' || !l.d.has(hashNames)) || l.atDelimiter(i) ||
			c >= utf8.RuneSelf && l.unicodeSpace(i) > 0 {
			break
		}
	}
	return i
}

// unicodeSpace returns the length of the character at i if it is a space here, else 0.
func (l *lexer) unicodeSpace(i int) int {
	if r, n := utf8.DecodeRuneInString(l.src[i:]); l.d.has(unicodeSpaces) && unicode.IsSpace(r) {
		return n
	}
	return 0
}

func (l *lexer) digitsEnd(i int) int {
	for isDigit(l.at(i)) {
		i++
	}
	return i
}

// number stops where the server does, since a keyword may follow with no space: 1e0INTO.
func (l *lexer) number(start int) (tokenKind, int) {
	whole := l.digitsEnd(start)
	i := whole
	if l.at(i) == '.' {
		i = l.digitsEnd(i + 1)
	}
	if lower(l.at(i)) == 'e' {
		exponent := i + 1
		if c := l.at(exponent); c == '+' || c == '-' {
			exponent++
		}
		if isDigit(l.at(exponent)) {
			i = l.digitsEnd(exponent)
		}
	}
	if i == whole && l.d.has(digitNames) {
		if end := l.nameEnd(i); end > i {
			return word, end
		}
	}
	return number, i
}

// sigil measures a token that starts with one of $ @ : # ?.
func (l *lexer) sigil(i int) (tokenKind, int) {
	d, c, second := l.d, l.src[i], l.at(i+1)
	switch {
	case c == '?':
		if d.has(questionMarks) {
			return param, l.digitsEnd(i + 1)
		}
	case c == ':' && (second == ':' || second == '='), c == '@' && second == '@':
		return punct, i + 2
	case d.has(sigilVariables) && isNamePart(second):
		return param, l.tclVariableEnd(i + 1)
	case isDigit(second) && (c == '$' && d.has(postgresStrings) || c == ':' && d.has(numberedColons)):
		return param, l.digitsEnd(i + 1)
	case c == '$' && d.has(postgresStrings):
		return l.dollarString(i)
	case c == '@' && d.has(userVariables):
		if second == '\'' || second == '"' || second == '`' {
			_, end := l.quote(i + 1)
			return variable, end
		}
		end := l.nameEnd(i + 1)
		for l.at(end) == '.' {
			end = l.nameEnd(end + 1)
		}
		return variable, end
	}
	return punct, i + 1
}

// tclVariableEnd follows SQLite, where $a::b(any'thing) is one token.
func (l *lexer) tclVariableEnd(i int) int {
	for i = l.nameEnd(i); strings.HasPrefix(l.src[i:], "::"); {
		i = l.nameEnd(i + 2)
	}
	if l.at(i) != '(' {
		return i
	}
	for i < len(l.src) && !isSpace(l.src[i]) && l.src[i-1] != ')' {
		i++
	}
	return i
}
