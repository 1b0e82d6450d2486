package sqltext

import (
	"strings"
	"unicode/utf8"
)

// Dialect holds the lexical rules and word lists of one engine. It is
// immutable, and equal dialects are the same pointer.
type Dialect struct {
	Name string // the engine: "postgresql", "mysql", "sqlite" or "oracle"

	features feature
	rules    map[string]rule // by the first word or two of a statement
	builtins map[string]role // by function or package name
	settings map[string]guard
	reserved map[string]bool // words that cannot be bare names
}

// feature is one way in which engines differ.
type feature uint64

const (
	// Quotes and names.
	backslashEscapes feature = 1 << iota // 'it\'s'
	doubleQuotedText                     // "text"
	unknownMode                          // a script has set a sql_mode that cannot be followed
	backticks                            // `name`
	brackets                             // [name]
	postgresStrings                      // E'', U&'', $$, and strings continued on the next line
	qStrings                             // q'[text]'
	stringNames                          // 'name', where only a name can stand
	digitNames                           // 1st
	dollarNames                          // $name
	hashNames                            // name#
	foldsDown                            // a bare name means its lower case
	foldsUp                              // a bare name means its upper case

	// Comments and spaces.
	nestedComments // /* /* */ */
	returnEndsLine // a carriage return ends a -- comment
	returnInDoubt  // it may or may not
	mysqlComments  // #, a space after --, and /*! code */
	leadingHints   // /*+ hint */ before the statement
	unicodeSpaces  // U+00A0, U+3000 and the like part words
	markIsSpace    // a byte order mark is a space between any two tokens

	// Variables and placeholders.
	userVariables  // @name, @@name
	questionMarks  // ?
	sigilVariables // $name(x), @name, :name, #name
	numberedColons // :1
	bareCalls      // x.f may call f
	databaseLinks  // t@link

	// Statements that hold semicolons.
	atomicBodies  // BEGIN ATOMIC ... END and CREATE RULE ... (;)
	triggerBodies // CREATE TRIGGER ... END
	compounds     // BEGIN ... END, IF ... END IF
	plsql         // PL/SQL units

	// The engine's own client.
	psqlCommands
	mysqlCommands
	dotCommands
	sqlplusCommands

	// Transactions and sessions.
	implicitCommits // DDL commits, and procedures may
	noReset         // a session cannot be reset
	tempLingers     // temporary objects outlive the reset
)

func (d *Dialect) has(f feature) bool { return d.features&f != 0 }

// ForEngine returns the default dialect of the named engine, or nil.
func ForEngine(name string) *Dialect {
	for _, d := range [...]*Dialect{Postgres, MySQL, SQLite, Oracle} {
		if d.Name == name {
			return d
		}
	}
	return nil
}

// Ident returns name as a query must spell it: bare if it can be, else quoted.
func (d *Dialect) Ident(name string) string {
	if d.canBeBare(name) {
		return name
	}
	quote := `"`
	if d.has(mysqlComments) {
		quote = "`"
	}
	return quote + strings.ReplaceAll(name, quote, quote+quote) + quote
}

func (d *Dialect) canBeBare(name string) bool {
	for i := range len(name) {
		switch c := name[i]; {
		case 'a' <= c && c <= 'z' && !d.has(foldsUp):
		case 'A' <= c && c <= 'Z' && !d.has(foldsDown):
		case c == '_' && !d.has(foldsUp|mysqlComments): // on MySQL, _latin1 introduces a string
		case i > 0 && (isDigit(c) || c == '_' || c == '$' || c == '#' && d.has(hashNames)):
		default:
			return false
		}
	}
	return name != "" && !lookup(d.reserved, name)
}

// Literal returns s as a string literal.
func (d *Dialect) Literal(s string) string {
	s = strings.ReplaceAll(s, "'", "''")
	if d.has(backslashEscapes) {
		s = strings.ReplaceAll(s, `\`, `\\`)
	}
	return "'" + s + "'"
}

// Names returns the identifiers in script, unquoted, in order. Reserved words
// are left out; other keywords cannot be told from names.
func (d *Dialect) Names(script string) []string {
	var names []string
	l := d.lex(strings.TrimPrefix(script, byteOrderMark))
	for t := l.next(); t.kind != eof; t = l.next() {
		if t.kind == quoted || t.kind == word && !lookup(d.reserved, t.text) {
			names = append(names, d.value(t))
		}
	}
	return names
}

// LineColumn turns a byte offset in script into a line and a column, from 1, in characters.
func LineColumn(script string, offset int) (line, column int) {
	before := strings.TrimPrefix(script[:max(0, min(offset, len(script)))], byteOrderMark)
	lastLine := before[strings.LastIndexByte(before, '\n')+1:]
	return strings.Count(before, "\n") + 1, utf8.RuneCountInString(lastLine) + 1
}
