package sqltext

// style says how to find the end of a statement that may hold semicolons.
type style uint8

const (
	flat          style = iota // at the first semicolon
	atomicBody                 // outside parentheses and BEGIN ATOMIC ... END
	triggerBody                // after "; END"
	compound                   // outside MySQL's BEGIN ... END and flow control
	unit                       // after the END of a PL/SQL unit
	inlineUnit                 // after the query that follows WITH FUNCTION ... END;
	toTerminator               // at the client's terminator alone
	foreignSource              // at a / line, in text that is not SQL
)

// nesting follows the blocks of one statement. A wrong guess is safe: each
// part is classified by itself, and a server rejects two statements sent as one.
type nesting struct {
	style       style
	prev, prev2 token
	parens      int
	blocks      int // open BEGINs

	flows int // open IFs, loops and CASE statements outside any block
	cases int // open CASE expressions

	declaring  []int // the levels of blocks whose BEGIN is still to come
	header     bool  // an IS or AS would open a body
	justClosed bool  // no semicolon has followed the last END of a unit
}

// nesting chooses a style by the first token and those that follow it.
func (s *splitter) nesting(first token) nesting {
	d, chosen := s.d, flat
	switch {
	case first.isAny("create", "alter") || first.is("explain") && d.has(triggerBodies):
		chosen = d.definitionStyle(first, s.lexer)
	case d.has(plsql) && (first.isAny("begin", "declare") || first.isChar('<')):
		chosen = unit
	case d.has(compounds) && s.opensCompound(first):
		chosen = compound
	}
	if chosen != flat && s.delimiter != "" {
		chosen = toTerminator
	}
	return nesting{style: chosen}
}

func (d *Dialect) definitionStyle(first token, l lexer) style {
	object, _ := l.object()
	switch {
	case !hasCode(object), first.is("alter") && object != "EVENT":
		return flat
	case d.has(sqlplusCommands) && (object == "JAVA" || object == "MLE MODULE"):
		return foreignSource
	case d.has(plsql):
		return unit
	case d.has(compounds):
		return compound
	case d.has(atomicBodies):
		return atomicBody
	}
	return triggerBody
}

// opensCompound reports whether the token just taken starts one of MariaDB's anonymous blocks.
func (l *lexer) opensCompound(first token) bool {
	if first.is("begin") {
		return l.peek().is("not")
	}
	return first.isAny("if", "case", "loop", "while", "repeat", "for") ||
		first.isName() && !first.is("select") && l.atLabelEnd()
}

func (l *lexer) atLabelEnd() bool {
	ahead := *l
	return ahead.next().isChar(':') && ahead.accept("begin", "loop", "while", "repeat", "for")
}

// closed reports whether the semicolon just taken ends the statement.
func (n *nesting) closed(l *lexer) bool {
	switch n.style {
	case atomicBody:
		return n.blocks == 0 && n.parens <= 0
	case triggerBody:
		return n.justClosed
	case compound:
		return n.blocks <= 0 && n.flows <= 0
	case unit:
		// Half a package would replace the whole, so go on at any sign of more.
		return n.blocks <= 0 && !l.peek().isAny("end", "exception", "procedure", "function", "when", "else", "elsif")
	case inlineUnit:
		return n.blocks <= 0 && n.parens <= 0 && !n.justClosed
	default:
		return n.style == flat
	}
}

func (n *nesting) keepsSemicolon() bool { return n.style == unit }

func (n *nesting) visit(t token, l *lexer) {
	switch {
	case t.isChar('('):
		n.parens++
	case t.isChar(')'):
		n.parens--
	case n.style == triggerBody:
		n.justClosed = t.is("end") && n.prev.isChar(';')
	case n.parens > 0:
	case n.prev.isChar('.'):
		t.kind = quoted
	case n.style == atomicBody:
		if t.is("atomic") && n.prev.is("begin") {
			n.blocks = 1
		} else if t.is("end") && (n.prev.isChar(';') || n.prev.is("atomic")) {
			n.blocks = 0
		}
	case n.style == compound:
		n.visitCompound(t, l)
	case n.style == unit, n.style == inlineUnit:
		n.visitUnit(t, l)
	}
	n.prev2, n.prev = n.prev, t
}

// visitCompound allows for BEGIN and END being legal column names, and IF and REPEAT functions.
func (n *nesting) visitCompound(t token, l *lexer) {
	flow := func(t token) bool { return t.isAny("if", "case", "loop", "while", "repeat", "for") }
	switch {
	case t.is("begin"):
		if next := l.peek(); n.beginsBlock(next) {
			n.blocks++
		}
	case t.is("end"):
		next, closes := l.peek(), n.prev.isChar(';') || n.prev.isAny("begin", "atomic")
		switch {
		case next.is("repeat"), closes && flow(next):
			if n.blocks == 0 {
				n.flows--
			}
		case n.cases > 0:
			n.cases--
		case closes:
			n.blocks--
		}
	case t.isChar(';'):
		n.cases = 0
	case !flow(t), n.prev.is("end"):
	case !n.startsStatement(), t.is("for") && l.peek().isAny("each", "update", "share"):
		if t.is("case") {
			n.cases++
		}
	case n.blocks == 0:
		n.flows++
	}
}

func (n *nesting) beginsBlock(next token) bool {
	if n.prev.kind == punct && !n.prev.isChar(')') && !n.startsStatement() || n.cases > 0 ||
		n.prev.isAny("select", "declare", "distinct", "where", "and", "or", "by", "as", "on", "into", "if", "between", "return") {
		return false
	}
	return next.isName() && !next.isAny("from", "is", "as", "in") || next.isChar('(')
}

// startsStatement reports whether a statement of a body can follow the last token.
func (n *nesting) startsStatement() bool {
	p := n.prev
	return p.kind == eof || p.isChar(';') || p.isChar(':') ||
		p.isAny("begin", "atomic", "do", "loop", "repeat", "row") ||
		n.prev2.isAny("follows", "precedes") || p.isAny("then", "else") && n.cases == 0 ||
		n.blocks+n.flows == 0 && (p.isChar(')') || p.kind == str || p.isAny("deterministic", "data", "sql", "invoker", "definer"))
}

func (n *nesting) visitUnit(t token, l *lexer) {
	declaring := len(n.declaring) > 0 && n.declaring[len(n.declaring)-1] == n.blocks
	switch {
	case t.isChar(';'):
		n.header, n.justClosed = false, false
	case t.is("if") && n.prev.isChar('$'): // conditional compilation need not balance
		n.style = toTerminator
	case t.isAny("procedure", "function", "package"), t.is("body") && n.prev.is("type"):
		n.header = true
	case t.is("declare"), n.header && t.isAny("is", "as") && !l.peek().isAny("language", "external", "mle"):
		n.header = false
		n.blocks++
		n.declaring = append(n.declaring, n.blocks)
	case t.is("begin") && declaring:
		n.declaring = n.declaring[:len(n.declaring)-1]
	case t.is("begin"), t.is("case") && !n.prev.is("end"), t.is("trigger") && n.prev.is("compound"):
		n.blocks++
	case t.is("end") && !l.peek().isAny("if", "loop"):
		if declaring {
			n.declaring = n.declaring[:len(n.declaring)-1]
		}
		n.blocks--
		n.justClosed = n.prev.isChar(';')
	}
}
