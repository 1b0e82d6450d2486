package schema

import (
	"regexp"
	"slices"
	"strings"
)

// token cuts SQL that a database has stored into comments, quoted texts, runs
// of space, words and single characters. It serves layout only, and decides
// nothing about what may run.
var token = regexp.MustCompile(`(?s)--[^\n]*|/\*.*?\*/|\b[nN]?[qQ]'(?:\[.*?\]|\{.*?\}|\(.*?\)|<.*?>|!.*?!|#.*?#)'|` +
	"(?:'[^']*')+|(?:\"[^\"]*\")+|(?:`[^`]*`)+|" + `\[[^]['"]*\]|\s+|[\w$\x{80}-\x{10ffff}]+|.`)

func isSpace(t string) bool   { return strings.TrimSpace(t) == "" }
func isComment(t string) bool { return strings.HasPrefix(t, "--") || strings.HasPrefix(t, "/*") }

// oneLine returns sql with each run of space as one space, and line comments as block comments.
func oneLine(sql string) string {
	if strings.ContainsAny(sql, "\n\r\t") || strings.Contains(sql, "--") {
		sql = token.ReplaceAllStringFunc(sql, func(t string) string {
			switch {
			case isSpace(t):
				return " "
			case strings.HasPrefix(t, "--"):
				return "/* " + strings.ReplaceAll(commentText(t), "*/", "* /") + " */"
			}
			return t
		})
	}
	return strings.TrimSpace(sql)
}

func commentText(t string) string {
	if strings.HasPrefix(t, "/*") {
		t = t[2 : len(t)-2]
	}
	return strings.Join(strings.Fields(strings.TrimPrefix(t, "--")), " ")
}

// closing returns the index of the token that closes the parenthesis at open, or len(tokens).
func closing(tokens []string, open int) int {
	depth := 0
	for i := open; i < len(tokens); i++ {
		switch tokens[i] {
		case "(":
			depth++
		case ")":
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return len(tokens)
}

// unwrap removes a pair of parentheses around the whole of an expression.
func unwrap(expression string) string {
	if strings.HasPrefix(expression, "(") {
		if tokens := token.FindAllString(expression, -1); closing(tokens, 0) == len(tokens)-1 {
			return expression[1 : len(expression)-1]
		}
	}
	return expression
}

// readDDL takes from SQLite's stored DDL what its pragmas do not tell.
func (o *object) readDDL(ddl string) {
	upper := strings.ToUpper(ddl)
	plain := strings.HasPrefix(upper, "CREATE TABLE") && !slices.ContainsFunc(
		[]string{"--", "/*", "CHECK", "AS(", "AS ", "AS\n", "AS\r", "AS\t", "AUTOINCREMENT", "STRICT", "WITHOUT"},
		func(sign string) bool { return strings.Contains(upper, sign) })
	if plain {
		return
	}
	// SQLite rewrites the first words in this one spelling.
	tokens := token.FindAllString(ddl, -1)
	word := func(w string) int {
		return slices.IndexFunc(tokens, func(t string) bool { return strings.EqualFold(t, w) })
	}
	text := func(from, to int) string { return oneLine(strings.Join(tokens[min(from, to):to], "")) }
	open := word("(")
	switch {
	case strings.HasPrefix(ddl, "CREATE VIEW") && word("AS") >= 0:
		body := word("AS") + 1
		for body < len(tokens) && (isSpace(tokens[body]) || isComment(tokens[body])) {
			body++
		}
		addComments(&o.comment, tokens[:body])
		o.query = text(body, len(tokens))
	case strings.HasPrefix(ddl, "CREATE VIRTUAL") && word("USING") >= 0:
		extend(&o.clause, " ", text(word("USING"), len(tokens)))
	case open < 0:
	case strings.HasPrefix(ddl, "CREATE TABLE"):
		end := closing(tokens, open)
		addComments(&o.comment, tokens[:open])
		o.readDefinitions(tokens[open+1 : end])
		o.clause = text(end+1, len(tokens))
	default:
		end := closing(tokens, open)
		k := &key{owner: o, kind: indexKey, parts: []part{{expression: text(open+1, end)}}, options: text(end+1, len(tokens))}
		if strings.HasPrefix(ddl, "CREATE UNIQUE") {
			k.kind = uniqueKey
		}
		o.keys = append(o.keys, k)
	}
}

func addComments(comment *string, tokens []string) {
	for _, t := range tokens {
		if isComment(t) {
			extend(comment, " ", commentText(t))
		}
	}
}

// readDefinitions reads the columns and constraints of a CREATE TABLE. A comment
// belongs to what stands before it on its line, or else to the next definition.
func (o *object) readDefinitions(tokens []string) {
	var (
		started  int    // how many definitions have begun
		between  = true // the next word begins one
		sameLine = true // a comment here is for last
		last     = &o.comment
		waiting  []string // comments for the next definition
		keyword  string
	)
	for i := 0; i < len(tokens); i++ {
		t := tokens[i]
		switch {
		case isSpace(t):
			sameLine = sameLine && !strings.Contains(t, "\n")
			continue
		case isComment(t) && (sameLine || !between):
			addComments(last, tokens[i:i+1])
			continue
		case isComment(t):
			waiting = append(waiting, t)
			continue
		case t == ",":
			between = true
			continue
		}
		if between {
			started++
		}
		// The columns come first, in order; constraints follow, and their comments go to the table.
		col := &column{}
		if last = &o.comment; started <= len(o.columns) {
			col = &o.columns[started-1]
			last = &col.comment
		}
		addComments(last, waiting)
		between, sameLine, waiting = false, true, nil

		if t == "(" {
			end := closing(tokens, i)
			inside := oneLine(strings.Join(tokens[i+1:end], ""))
			switch keyword {
			case "CHECK":
				o.keys = append(o.keys, &key{owner: o, kind: checkKey, parts: []part{{expression: inside}}})
			case "AS":
				col.setValue("GENERATED", inside)
			}
			i = end
		}
		if keyword = strings.ToUpper(t); keyword == "AUTOINCREMENT" {
			col.clause = keyword
		}
	}
}
