package oracle

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sijms/go-ora/v2/network"

	"sqlgate/internal/engine"
)

// The ORA codes that are told apart.
const (
	oraBadColumn          = 904
	oraNoTable            = 942
	oraCancelled          = 1013
	oraBadLogon           = 1017
	oraNoData             = 1403
	oraDefinitionChanged  = 1466
	oraCompiledWithErrors = 24344
	oraCommitUnknown      = 25405
)

const (
	simpleName    = `(?:"[^"]+"|\pL[\pL\pN_$#]*)`
	qualifiedName = simpleName + `(?:\.` + simpleName + `)*`
)

var (
	namePart      = regexp.MustCompile(simpleName)
	leadingName   = regexp.MustCompile(`^` + qualifiedName)
	missingTable  = regexp.MustCompile(`ORA-00942: table or view (` + qualifiedName + `) does not exist`)
	missingColumn = regexp.MustCompile(`(` + qualifiedName + `): invalid identifier`)
	// Oracle Net's errors, which come through database links, may name hosts.
	netError = regexp.MustCompile(`(?m)((?:ORA|TNS)-12[1256]\d\d):.*(?:\n[^A-Z\n].*)*$`)
	helpLine = regexp.MustCompile(`\nHelp: https://docs\.oracle\.com\S*`)
)

// serverError returns err if it is the server's answer and the session goes on.
func serverError(err error) *network.OracleError {
	// Killed, marked for killing, instance ended, and past the profile's CPU, idle or connect time.
	fatal := []int{31, 603, 1092, 2392, 2396, 2399}
	if e, ok := errors.AsType[*network.OracleError](err); ok && !e.Bad() && !slices.Contains(fatal, e.ErrCode) {
		return e
	}
	return nil
}

func translate(from *network.OracleError) *engine.Error {
	e := &engine.Error{Code: fmt.Sprintf("ORA-%05d", from.ErrCode)}
	message := netError.ReplaceAllString(helpLine.ReplaceAllString(from.ErrMsg, ""), "$1: a connection to another server failed")
	e.Message = strings.TrimSpace(strings.TrimPrefix(message, e.Code+":"))
	if m := missingTable.FindStringSubmatch(message); m != nil { // from 23ai on
		e.MissingTable = strings.Join(nameParts(m[1]), ".")
	}
	if m := missingColumn.FindStringSubmatch(message); m != nil && raised(message, oraBadColumn) {
		e.MissingColumn = strings.Join(nameParts(m[1]), ".")
	}
	if from.ErrCode == oraDefinitionChanged {
		e.Hint = "The table was created or altered a moment ago. Try again in a few seconds."
	}
	return e
}

// raised reports whether code is in message, which PL/SQL's errors fill with others.
func raised(message string, code int) bool {
	return strings.Contains(message, fmt.Sprintf("ORA-%05d:", code))
}

// locate is translate with the fault's place in the caller's text.
func (c *conn) locate(from *network.OracleError, r *request) *engine.Error {
	e := translate(from)
	// The server counts bytes of its own character set, in 16 bits.
	sent, at := c.session.StrConv.Encode(r.text), from.ErrPos()
	if at <= 0 || at > len(sent) || len(sent) > maxString {
		return e
	}
	at = len(c.session.StrConv.Decode(sent[:at]))
	for _, s := range slices.Backward(r.spans) {
		if at >= s.sent {
			e.Position = min(s.source+at-s.sent, len(r.source)) + 1
			break
		}
	}
	if e.Position > 0 && e.MissingTable == "" && raised(from.ErrMsg, oraNoTable) {
		e.MissingTable = strings.Join(nameParts(leadingName.FindString(r.source[e.Position-1:])), ".")
	}
	return e
}

// nameParts returns the parts of a qualified name as the dictionary spells them.
func nameParts(name string) []string {
	parts := namePart.FindAllString(name, -1)
	for i, part := range parts {
		if parts[i] = strings.Trim(part, `"`); part[0] != '"' {
			parts[i] = strings.ToUpper(part)
		}
	}
	return parts
}

// unsupported is a refusal of sqlgate's own.
func unsupported(message, hint string) *engine.Error {
	return &engine.Error{Code: "UNSUPPORTED", Message: message, Hint: hint}
}

// explainConnect adds the remedy to the failures that a newcomer meets.
func explainConnect(err error) error {
	e, ok := errors.AsType[*network.OracleError](err)
	if !ok {
		return engine.ExplainTLS(err)
	}
	_ = e.Error() // fills in ErrMsg when the listener sent only a code
	message := strings.TrimSpace(helpLine.ReplaceAllString(e.ErrMsg, ""))
	switch e.ErrCode {
	case oraBadLogon:
		message += "; check db.username and the secret db.password"
	case 12505:
		message += ": the listener does not know this SID; a pluggable database needs a service name (db.servicename)"
	case 12514:
		message += "; check the service name (db.servicename) against lsnrctl services"
	}
	return errors.New(message)
}
