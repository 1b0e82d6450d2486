package sqltext

import "strings"

// objects are the types of thing that DDL names. Other words before them are modifiers.
var objects = func() map[string]string {
	index := map[string]string{}
	for object := range strings.SplitSeq("ACCESS METHOD,AGGREGATE,ANALYTIC VIEW,CAST,CLUSTER,COLLATION,CONTEXT,CONVERSION,"+
		"DATA WRAPPER,DATABASE,DATABASE LINK,DEFAULT PRIVILEGES,DIMENSION,DIRECTORY,DOMAIN,EDITION,EVENT,EVENT TRIGGER,"+
		"EXTENSION,FOREIGN TABLE,FUNCTION,GROUP,INDEX,INSTANCE,JAVA,LANGUAGE,LIBRARY,MATERIALIZED VIEW,MLE MODULE,OPERATOR,OWNED,"+
		"PACKAGE,PACKAGE BODY,PLUGGABLE DATABASE,POLICY,PROCEDURE,PROFILE,PUBLICATION,RESOURCE GROUP,ROLE,ROUTINE,RULE,SCHEMA,"+
		"SEQUENCE,SERVER,STATISTICS,SUBSCRIPTION,SYNONYM,TABLE,TABLESPACE,TEXT SEARCH,TRIGGER,TYPE,TYPE BODY,USER,USER MAPPING,VIEW", ",") {
		index[strings.ToLower(object)] = object
	}
	index["aggregate function"] = "FUNCTION"
	index["data wrapper"] = "FOREIGN DATA WRAPPER"
	return index
}()

// maxModifiers is more tokens than stand between CREATE and any object type.
const maxModifiers = 20

// object moves past the modifiers and the type of object that follow CREATE, ALTER or DROP.
func (l *lexer) object() (object string, temporary bool) {
	var prev token
	for range maxModifiers {
		t := l.next()
		if t.ends() {
			break
		}
		if t.kind == word && !prev.isChar('=') { // DEFINER = user
			if pair := lookup(objects, t.text, l.peek().text); pair != "" {
				l.next()
				return pair, temporary
			}
			if object = lookup(objects, t.text); object != "" {
				return object, temporary
			}
			temporary = temporary || t.isAny("temp", "temporary")
		}
		prev = t
	}
	return "", false
}

// hasCode reports whether the definition of such an object may hold statements.
func hasCode(object string) bool {
	switch object {
	case "FUNCTION", "PROCEDURE", "TRIGGER", "EVENT", "RULE", "PACKAGE", "PACKAGE BODY", "TYPE", "TYPE BODY", "JAVA", "MLE MODULE":
		return true
	}
	return false
}

// definition classifies CREATE, ALTER and DROP.
func (v *verdict) definition(l *lexer) {
	d := l.d
	object, temporary := l.object()
	if object != "" {
		v.Verb += " " + object
	}
	v.code, v.defines = hasCode(object), d.has(numberedColons)
	if v.Verb != "CREATE TABLE" || !l.finds("select") {
		v.Calls = nil // types and column lists look like calls, and nothing is called yet
	}
	switch {
	case d.has(tempLingers):
		v.Lingers = temporary || l.namesTempSchema()
	case d.has(userVariables):
		v.Commits = !temporary || object != "TABLE"
	case !d.has(atomicBodies):
	case object == "INDEX", v.Verb == "ALTER TABLE":
		v.Alone = l.finds("concurrently")
	case v.Verb == "ALTER DATABASE":
		l.next()
		v.Alone = l.finds("tablespace")
	case v.Verb == "ALTER SUBSCRIPTION":
		v.Alone = l.finds("publication")
	}
}

// namesTempSchema reports whether the object's name, which is next, is qualified by temp.
func (l *lexer) namesTempSchema() bool {
	for l.accept("if", "not", "exists") {
	}
	return equalFold(l.d.value(l.next()), "temp") && l.next().isChar('.')
}

// maintenance finds the forms of PostgreSQL's REINDEX and CLUSTER that take no transaction.
func (v *verdict) maintenance(l *lexer) {
	v.Calls = nil
	concurrently := l.finds("concurrently")
	l.explainOptions()
	next := l.next()
	v.Alone = concurrently || next.kind == eof || v.Verb == "REINDEX" && next.isAny("database", "system", "schema")
}
