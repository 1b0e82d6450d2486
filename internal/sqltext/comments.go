package sqltext

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// maxVersions bounds the readings of one statement, which double with each version.
const maxVersions = 4

const (
	openComment = "this comment is never closed; add */"
	endInDoubt  = "where this versioned comment ends depends on the server's version; " +
		"write its code outside a comment"
)

// skipSpace moves past spaces and comments, and into and out of versioned comments.
func (l *lexer) skipSpace() {
	for {
		if l.codeEnd != 0 && l.pos > l.codeEnd {
			l.fail(l.codeEnd, endInDoubt)
		}
		i := l.pos
		switch c := l.at(i); {
		case isSpace(c):
			l.pos++
		case l.atDelimiter(i):
			return
		case c == '-' && l.at(i+1) == '-' && (!l.d.has(mysqlComments) || l.at(i+2) <= ' ' || l.at(i+2) == 0x7f),
			c == '#' && l.d.has(mysqlComments):
			l.pos = l.lineCommentEnd(i)
		case c == '/' && l.at(i+1) == '*':
			l.pos = l.blockComment(i)
		case c == '*' && l.codeEnd != 0 && l.at(i+1) == '/':
			if l.pos = i + 2; i != l.codeEnd {
				l.fail(i, endInDoubt)
			}
			l.codeEnd = 0
		case c < utf8.RuneSelf:
			return
		case l.d.has(markIsSpace) && strings.HasPrefix(l.src[i:], byteOrderMark):
			l.pos += len(byteOrderMark)
		case l.unicodeSpace(i) > 0:
			l.pos += l.unicodeSpace(i)
		default:
			return
		}
	}
}

func (l *lexer) lineCommentEnd(i int) int {
	if l.d.has(returnEndsLine) {
		if n := strings.IndexAny(l.src[i:], "\r\n"); n >= 0 {
			return i + n
		}
		return len(l.src)
	}
	end := lineEnd(l.src, i)
	if l.d.has(returnInDoubt) && strings.Contains(strings.TrimRight(l.src[i:end], spaces), "\r") {
		return l.fail(i, "this comment holds a carriage return with no line feed; end each line with a line feed")
	}
	return end
}

// blockComment returns where to go on after the /* at i.
func (l *lexer) blockComment(i int) int {
	body := l.src[i+2:]
	if l.d.has(mysqlComments) && (strings.HasPrefix(body, "!") || strings.HasPrefix(body, "M!")) {
		return l.versionedComment(i)
	}
	if strings.HasPrefix(body, "+") {
		l.hinted = true
		if l.d.has(leadingHints) && l.kept < 0 {
			l.kept = i
		}
	}
	if l.d.has(nestedComments) {
		return l.commentEnd(i, len(l.src))
	}
	return l.commentEnd(i, 1)
}

// commentEnd returns the end of the comment at start, in which comments nest to maxDepth.
func (l *lexer) commentEnd(start, maxDepth int) int {
	depth := 1
	for i := start + 2; i+1 < len(l.src); i++ {
		switch pair := l.src[i : i+2]; {
		case pair == "*/":
			if depth--; depth == 0 {
				return i + 2
			}
			i++
		case pair == "/*" && depth < maxDepth:
			depth++
			i++
		}
	}
	return l.fail(start, openComment)
}

// versionedComment enters or skips /*!80000 code */ or /*M!100500 code */. One
// server runs the code and another skips it, so both must find the same end.
func (l *lexer) versionedComment(i int) int {
	if l.codeEnd != 0 {
		return l.fail(i, endInDoubt)
	}
	end := l.commentEnd(i, 2)
	mariaOnly := l.src[i+2] == 'M'
	code := i + len("/*!")
	if mariaOnly {
		code++
		if end != l.commentEnd(i, 1) { // as MySQL reads it
			return l.fail(i, endInDoubt)
		}
	}
	release := l.src[code:l.digitsEnd(code)]
	switch {
	case l.problem != "", release == "999999": // how MariaDB's dumps address the client
		return end
	case len(release) < 5:
		release = ""
	case len(release) > 6, len(release) == 6 && !isSpace(l.at(code+6)):
		return l.fail(i, "servers differ on where this comment's version number ends; put a space after it")
	}
	code += len(release)
	if l.kept < 0 {
		l.kept = i
	}
	// Every MySQL since 5.7 and every MariaDB runs the code of older releases.
	if (mariaOnly || len(release) == 6 || release >= "50700") && l.skips(i, l.src[i:code]) {
		return end
	}
	if l.problem != "" {
		return len(l.src)
	}
	l.codeEnd = end - 2
	return code
}

// skips notes a version that only some servers run, and reports whether this reading skips it.
func (l *lexer) skips(at int, version string) bool {
	n := slices.Index(l.versions, version)
	if n < 0 {
		n = len(l.versions)
		l.versions = append(l.versions, version)
	}
	if n >= maxVersions {
		l.fail(at, "this statement has comments for more than 4 server versions; write their code outside comments")
	}
	return l.skipped&(1<<n) != 0
}
