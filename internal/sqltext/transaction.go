package sqltext

// Transaction statements may be carried out without being sent, so no server
// would report a word too many. It usually means that a semicolon is missing.
var (
	beginWords = set(`work transaction isolation level serializable repeatable read committed uncommitted write only
		not deferrable deferred immediate exclusive with consistent snapshot use rollback segment name`)
	endWords = set("work transaction write wait nowait immediate batch comment and")
)

// begin reads the modes of BEGIN, START TRANSACTION and SET TRANSACTION.
func (v *verdict) begin(l *lexer) {
	var prev token
	for t := l.next(); t.kind != eof; prev, t = t, l.next() {
		if t.is("write") {
			v.Escape = "READ WRITE"
		}
		v.refuseIf(!lookup(beginWords, t.text) && t.kind != str && !t.isChar(',') && !prev.is("segment"), strayWords)
	}
}

// end reads what follows COMMIT or ROLLBACK.
func (v *verdict) end(l *lexer) {
	for t := l.next(); t.kind != eof; t = l.next() {
		switch {
		case t.is("to") && v.Verb == "ROLLBACK":
			v.Kind = Savepoint
			return
		case t.is("no") && l.accept("chain", "release"):
		case t.isAny("chain", "release"):
			v.refuseIf(true, chained)
		case t.isAny("prepared", "force"):
			v.refuseIf(true, twoPhase)
		default:
			v.refuseIf(!lookup(endWords, t.text) && t.kind != str, strayWords)
		}
	}
}
