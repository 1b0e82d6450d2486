package sqltext

import (
	"regexp"
	"strings"
)

const mask = "***"

var (
	// urlPassword is the password of scheme://user:password@host.
	urlPassword = regexp.MustCompile(`(://[^\s:/@'"]*:)[^\s'"]+@`)
	// loosePassword finds passwords in what is not code: connection strings and comments.
	loosePassword = regexp.MustCompile(`(?i)((?:password|passwd|pwd)"?\s*[=:]\s*|identified\s+by\s+(?:values\s+)?|\bconn(?:ect)?\s+\w+/)` +
		`(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|(?:[^\s\\]|\\.)+)|(password\s+)'[^']*'`)
)

// Redact returns script with every password masked. It never fails: text that
// does not lex is masked from the first doubtful word on.
func (d *Dialect) Redact(script string) string {
	if doubtfulEnd(script) < 0 {
		return script
	}
	// Each statement is read as it will run, so that no doubt about one hides another from the record.
	var out strings.Builder
	s, done := splitter{lexer: d.lex(script)}, 0
	upTo := func(end int, d *Dialect) {
		masked, _ := d.redact(script[done:end], 0)
		out.WriteString(masked)
		done = end
	}
	for s.pos < len(script) {
		d := s.d
		if stmt, ok := s.statement(); ok && s.problem == "" && strings.HasPrefix(script[stmt.Offset:], stmt.Text) {
			upTo(stmt.Offset, d)
			upTo(stmt.Offset+len(stmt.Text), d)
		} else if s.problem == "" {
			upTo(s.pos, d)
		}
	}
	if s.problem != "" { // none of it will run
		masked, _ := d.redact(script, 0)
		return maskURLs(masked)
	}
	upTo(len(script), s.d)
	return out.String()
}

// doubtfulEnd returns the end of the first word that a password may follow, or -1.
func doubtfulEnd(s string) int {
	for i := range len(s) {
		var words []string
		switch lower(s[i]) {
		case 'p':
			words = []string{"password", "passw", "pwd", "pragma"}
		case 'i':
			words = []string{"identified"}
		case 'c':
			words = []string{"connection", "connect", "conn"}
		case 's':
			words = []string{"secret"}
		case ':':
			words = []string{"://"}
		}
		for _, w := range words {
			if hasPrefixFold(s[i:], w) {
				return i + len(w)
			}
		}
	}
	return -1
}

// redactor masks the passwords of one piece of code.
type redactor struct {
	lexer
	depth int // of quoting
	out   strings.Builder
	done  int // how much of src has been written to out

	first   token // of the statement
	prev    token
	expects bool // a password is next, after any = or parenthesis
	account bool // the statement sets a credential, so that more words introduce one
	login   bool // the statement creates or alters an account
	rest    bool // every further string of the statement may be a password
}

// redact also reports whether the code stops short of a password, which is then joined to it.
func (d *Dialect) redact(code string, depth int) (masked string, open bool) {
	r := redactor{lexer: d.lex(code), depth: depth}
	for {
		from := r.pos
		t := r.next()
		if r.problem != "" || depth > maxQuoting {
			if end := doubtfulEnd(code); end >= 0 {
				return code[:end] + " " + mask, true
			}
			return code, false
		}
		if gap := code[from:t.pos]; len(gap) > 1 && doubtfulEnd(gap) >= 0 {
			r.replace(from, t.pos, maskLoosely(gap))
		}
		if t.kind == eof {
			return r.out.String() + code[r.done:], open || r.expects
		}
		open = open || r.expects && t.isChar('%')
		r.visit(t)
		r.prev = t
	}
}

func maskURLs(text string) string { return urlPassword.ReplaceAllString(text, "${1}"+mask+"@") }

func maskLoosely(text string) string {
	return maskURLs(loosePassword.ReplaceAllString(text, "${1}${2}"+mask))
}

func (r *redactor) replace(start, end int, with string) {
	r.out.WriteString(r.src[r.done:start])
	r.out.WriteString(with)
	r.done = end
}

func (r *redactor) visit(t token) {
	expected := r.expects
	r.expects = false
	if r.prev.ends() {
		r.first = t
	}
	switch {
	case t.ends():
		r.account, r.login, r.rest = false, false, false
	case strings.HasPrefix(r.src[t.pos:], "://"): // a URL that was pasted as SQL
		r.maskBare(t.pos+1, spaces+";")
	case t.kind == str && (expected || r.rest), t.kind == quoted && expected && r.account:
		r.replace(t.pos, t.end(), "'"+mask+"'")
		r.expects = expected && r.peek().kind == str // MySQL joins neighbours
	case t.kind == str:
		r.visitString(t)
	case t.kind == quoted && urlPassword.MatchString(t.text):
		r.replace(t.pos, t.end(), maskURLs(t.text))
	case expected && (t.isChar('=') || t.isChar('(') || t.isChar('>') || t.text == ":="),
		expected && t.kind == word && r.introduces(t):
		r.expects = true
	case expected && r.account && (!t.is("random") || !r.peek().is("password")):
		r.maskBare(t.pos, spaces+";")
	case t.isChar('='):
		r.expects = r.account
	case t.isName():
		r.visitName(t)
	}
}

// introduces reports whether a word where a password was expected only leads up to it:
// BY VALUES 'hash', = crypt('password'), _utf8'password'.
func (r *redactor) introduces(t token) bool {
	next := r.peek()
	if next.isChar('(') {
		return r.prev.isChar('=') || t.is("password")
	}
	return next.kind == str && (t.isAny("values", "password") || r.d.has(digitNames) && t.text[0] == '_')
}

// maskBare masks from start up to the first of stops, whatever lies between.
func (r *redactor) maskBare(start int, stops string) {
	end := len(r.src)
	if n := strings.IndexAny(r.src[r.pos:], stops); n >= 0 {
		end = r.pos + n
	}
	r.replace(start, end, mask)
	r.pos = end
}

func (r *redactor) visitName(t token) {
	name := r.d.value(t)
	switch {
	case t.isAny("user", "role") && r.prev.isAny("create", "alter"):
		r.login = true
	case r.login && t.is("identified") && r.peek().kind == str, // BY is missing
		r.login && t.is("password") && !r.prev.isAny("user", "role") && r.peek().isName() && !r.account && r.d.has(postgresStrings) &&
			!r.peek().isAny("null", "expire"): // the quotes are missing
		r.account, r.expects = true, true
	case t.is("identified") && r.peek().isAny("by", "with", "via"):
		r.account = r.account || !r.first.isChar('(') && !r.first.isAny("select", "with", "insert", "update", "delete", "merge")
	case t.is("pragma") && r.d.has(dotCommands) && r.setsKey():
		r.account = true
	case t.is("password") && r.prev.is("set") && r.d.has(userVariables) && r.peek().is("for"):
		r.account = true
	case t.isAny("conn", "connect") && r.d.has(sqlplusCommands) && !r.peek().isAny("by", "to"):
		r.maskLogin()
	case r.account && (t.isAny("by", "replace") || t.isAny("as", "using") && r.d.has(userVariables)),
		r.account && r.d.has(dotCommands) && hasSuffixFold(name, "key"):
		r.expects = true
	case t.is("replace") && r.prev.kind == str, t.is("secret"), t.is("pwd"),
		hasSuffixFold(name, "password"):
		r.expects = !r.account || r.peek().kind != word
	}
}

func (r *redactor) setsKey() bool {
	ahead := r.lexer
	t := ahead.next()
	if ahead.next().isChar('.') {
		t = ahead.next()
	}
	return hasSuffixFold(r.d.value(t), "key")
}

// maskLogin masks the rest of the line in CONNECT user/password@service.
func (r *redactor) maskLogin() {
	ahead := r.lexer
	if ahead.next().isName() && ahead.next().isChar('/') {
		r.pos = ahead.pos
		r.maskBare(r.pos, "\r\n")
	}
}

// visitString masks within a string, which may be code or a connection string.
func (r *redactor) visitString(t token) {
	text := r.d.value(t)
	if doubtfulEnd(text) < 0 {
		return
	}
	inner := r.d.lex(text)
	var masked string
	if first := inner.next(); first.isChar('<') || first.isAny("create", "alter", "grant", "set", "change", "start", "begin", "declare", "do", "select", "execute", "call") {
		var open bool
		masked, open = r.d.redact(text, r.depth+1)
		r.rest = r.rest || open
	} else {
		masked = maskLoosely(text)
		r.rest = r.rest || hasSuffixFold(text, "password=") || containsFold(text, "password=%")
	}
	switch {
	case masked == text:
	case t.text[0] == '$':
		r.replace(t.pos, t.end(), dollarTag(t)+masked+dollarTag(t))
	default:
		r.replace(t.pos, t.end(), r.d.Literal(masked))
	}
}
