package sqltext

import "strings"

var auditName = strings.ToLower(AuditTable)

func isAuditTable(d *Dialect, t token) bool {
	return len(t.text) >= len(auditName) && equalFold(d.name(t), auditName)
}

// takesTable reports whether SQLite may read a string that follows t as the name of a table.
func takesTable(t token) bool {
	return t.isChar('.') || t.kind == word &&
		!t.isAny("select", "where", "when", "then", "else", "and", "or", "is", "not", "like", "glob", "between", "default")
}

// protectAudit refuses anything but a query that names the audit table, and
// code that has its name anywhere.
func (s *splitter) protectAudit(v *verdict, body *scan) {
	runsText := v.code || v.Escape != "" || v.Kind == Block || v.Kind == Unknown
	switch {
	case body.namesAudit && v.Kind != Query, v.dynamic && s.auditText:
		v.Refusal = auditOnlyRead
	case runsText && v.Kind == Query:
		v.refuseIf(s.d.stringsMentionAudit(v.Text, 0), auditOnlyRead)
	case runsText:
		v.refuseIf(s.d.mentionsAudit(v.Text, 0), auditOnlyRead)
	case body.lingers && s.d.has(userVariables):
		s.auditText = s.auditText || s.d.stringsMentionAudit(v.Text, 0)
	}
}

// maxQuoting is how deep strings within strings are read. Anything deeper counts as a mention.
const maxQuoting = 8

// mentionsAudit reports whether code has the audit table's name, under any escapes.
func (d *Dialect) mentionsAudit(code string, depth int) bool {
	return depth > maxQuoting || containsFold(plain(code), auditName) || d.stringsMentionAudit(code, depth)
}

// stringsMentionAudit reads each string as code, and all of them as if joined.
func (d *Dialect) stringsMentionAudit(code string, depth int) bool {
	var joined strings.Builder
	l := d.lex(code)
	for t := l.next(); t.kind != eof; t = l.next() {
		switch {
		case t.kind == str, t.kind == quoted && d.has(unknownMode):
			text := d.value(t)
			if d.mentionsAudit(text, depth+1) {
				return true
			}
			joined.WriteString(text)
		case t.kind == quoted && depth > 0 && isAuditTable(d, t):
			return true
		}
	}
	return containsFold(joined.String(), auditName)
}
