package sqltext

import "strings"

// rule says what a statement is, by its first word or two.
type rule struct {
	verb    string
	kind    Kind
	form    form
	traits  trait
	refusal string
}

type trait uint8

const (
	alone trait = 1 << iota
	commits
	lingering
	escaping
	dynamic // runs SQL that is given as a string
)

// form names the reader of the rest of a statement, where its first words do not tell all.
type form uint8

const (
	whole form = iota
	queryForm
	changeForm
	withForm
	explainForm
	analyzeForm
	cursorForm
	copyForm
	definitionForm
	maintenanceForm
	beginForm
	endForm
	postgresSetForm
	mysqlSetForm
	setStatementForm
	alterSessionForm
	pragmaForm
	vacuumForm
	loadForm
)

// rules indexes each rule by every phrase in its comma-separated key.
func rules(own map[string]rule) map[string]rule {
	index := map[string]rule{}
	for _, list := range []map[string]rule{commonRules, own} {
		for phrases, r := range list {
			for phrase := range strings.SplitSeq(phrases, ", ") {
				r.verb = phrase
				index[strings.ToLower(phrase)] = r
			}
		}
	}
	return index
}

var commonRules = map[string]rule{
	"SELECT, VALUES":         {kind: Query, form: queryForm},
	"WITH, (":                {form: withForm},
	"INSERT, UPDATE, DELETE": {kind: Change, form: changeForm},
	"CREATE, ALTER, DROP":    {kind: Write, form: definitionForm, traits: commits},
	"COMMIT":                 {kind: Commit, form: endForm},
	"ROLLBACK":               {kind: Rollback, form: endForm},
	"SAVEPOINT, RELEASE":     {kind: Savepoint},
}

// Why statements are refused.
const (
	twoPhase   = "Two-phase commit would outlive the call. Leave it out: a call commits when all of it succeeds."
	copyClient = "COPY cannot read from or write to the client here. Use INSERT to load rows and SELECT to read them."
	loadLocal  = "LOAD DATA LOCAL cannot read the client's files here. Use INSERT to load rows."
	otherFiles = "SQLite may reach no file but its own database: ATTACH, DETACH, VACUUM INTO, extensions and " +
		"pragmas that name a folder are refused. Ask an administrator to add the other file as a database."
	writableSchema   = "This pragma can corrupt the database. Change the schema with ALTER, CREATE and DROP."
	autocommit       = "Autocommit cannot be changed. Leave it out: a call commits when all of it succeeds."
	otherEncoding    = "The connection's encoding must stay UTF-8. Leave the setting out, and send the text as UTF-8."
	otherStrings     = "standard_conforming_strings must stay on. Leave the setting out, and write E'...' for backslash escapes."
	chained          = "A transaction cannot be chained or a connection released here. Write a plain COMMIT or ROLLBACK, then BEGIN if more follows."
	strayWords       = "This transaction statement has words that do not belong to it. End it with a semicolon before the next statement."
	versionedControl = "Whether this begins or ends a transaction depends on the server's version. Write it outside a versioned comment."
	clientFile       = "SOURCE and SYSTEM are commands of the mysql client. Remove the line, and send the SQL itself."
	auditOnlyRead    = "Only a query may name " + AuditTable + ", the audit table. Read it with a plain SELECT."
)
