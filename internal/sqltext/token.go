package sqltext

import "slices"

type tokenKind uint8

const (
	eof    tokenKind = iota // also what follows an error
	word                    // a keyword or a bare name
	quoted                  // a quoted name, or a word that cannot be a keyword where it stands
	str                     // a string, with its prefix and continuations
	number
	variable   // @name
	param      // the engine's own placeholder
	punct      // one character, or one of :: := @@
	terminator // what only a client takes for the end of a statement
)

type token struct {
	text   string
	pos    int
	kind   tokenKind
	escape byte // of a U& string or name
}

func (t token) end() int { return t.pos + len(t.text) }

// is reports whether t is the keyword, which is given in lower case.
func (t token) is(keyword string) bool {
	return len(t.text) == len(keyword) && t.kind == word && hasPrefixFold(t.text, keyword)
}

func (t token) isAny(keywords ...string) bool { return slices.ContainsFunc(keywords, t.is) }

// isChar reports whether t is the punctuation mark c.
func (t token) isChar(c byte) bool { return t.kind == punct && len(t.text) == 1 && t.text[0] == c }

func (t token) isName() bool { return t.kind == word || t.kind == quoted }

// ends reports whether t can only be the end of a statement.
func (t token) ends() bool { return t.kind == eof || t.kind == terminator || t.isChar(';') }

// nests returns what t adds to the depth of parentheses.
func (t token) nests() int {
	switch {
	case t.isChar('('):
		return 1
	case t.isChar(')'):
		return -1
	}
	return 0
}
