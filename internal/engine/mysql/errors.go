package mysql

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	gomysql "github.com/go-sql-driver/mysql"

	"sqlgate/internal/engine"
)

// The server's codes that decide something here.
const (
	codeRewritten     = "1003" // a note that repeats an explained query
	codeSyntax        = "1064"
	codeNotRolledBack = "1196"
	codeBadValue      = "1210"
	codeNotPreparable = "1295"
	codeInterrupted   = "1317"
	codeReadOnly      = "1792"
)

var (
	accountHost = regexp.MustCompile("(['`])@(?:'[^']*'|`[^`]*`)")
	syntaxNear  = regexp.MustCompile(`(?s) near '(.*)' at line (\d+)$`)
	missing     = regexp.MustCompile(`(?s)^(?:Table|Unknown table|Unknown column) '(.*)'(?: doesn't exist| in '.*'| in [\w ]+)?$`)
)

// codeOf returns the code of a server's error, or "".
func codeOf(err error) string {
	if e, ok := errors.AsType[*gomysql.MySQLError](err); ok {
		return strconv.Itoa(int(e.Number))
	}
	return ""
}

// translate turns a server's error into an [engine.Error], unless it tells of a lost connection.
func (c *conn) translate(err error) error {
	failure, ok := errors.AsType[*gomysql.MySQLError](err)
	if !ok {
		if _, ours := errors.AsType[*engine.Error](err); err != nil && !ours {
			c.link.Abandon()
		}
		return err
	}
	e := &engine.Error{Code: codeOf(err)}
	e.Message = withoutHosts(e.Code, failure.Message)
	switch e.Code {
	case "1053", "1927": // the server is stopping; the session was killed
		c.link.Abandon()
		return err
	case "1146", "1051", "1109":
		e.MissingTable = missingName(e.Message)
	case "1054":
		e.MissingColumn = missingName(e.Message)
	case "1153":
		e.Hint = "The statement is larger than the server's max_allowed_packet; send it in parts."
	case "1205":
		e.Hint = "Another session holds a lock that this statement needs; try again later."
	default:
		if c.link.Dead() {
			return err
		}
	}
	return e
}

func missingName(message string) string {
	if m := missing.FindStringSubmatch(message); m != nil {
		name, _, _ := strings.Cut(m[1], "' in '")
		return name
	}
	return ""
}

// withoutHosts cuts the host from each 'user'@'host' in a message, and a remote server's words from FEDERATED's.
func withoutHosts(code, message string) string {
	switch code {
	case codeSyntax: // quotes only the caller's text
		return message
	case "1429", "1430":
		message, _, _ = strings.Cut(message, ":")
	}
	return accountHost.ReplaceAllString(message, "$1")
}

// locate gives a syntax error its position, from the line and the text that the server quotes.
func (s *statement) locate(err error) error {
	e, ok := errors.AsType[*engine.Error](err)
	if !ok || e.Code != codeSyntax {
		return err
	}
	m := syntaxNear.FindStringSubmatch(e.Message)
	if m == nil {
		return err
	}
	// The quotation runs to the end of the statement, unless it was cut.
	sql, near := strings.TrimRight(s.SQL, " \t\r\n"), m[1]
	at := len(sql) - len(near)
	if !strings.HasSuffix(sql, near) {
		line, _ := strconv.Atoi(m[2])
		lines := strings.SplitAfterN(sql, "\n", max(line, 1))
		rest := lines[len(lines)-1]
		near = strings.TrimSuffix(near, "...")
		if near, _, _ = strings.Cut(near, "?"); !strings.Contains(rest, near) { // "?" also stands for an emoji
			return err
		}
		at = len(sql) - len(rest) + strings.Index(rest, near)
	}
	at -= s.textAt
	for i, bind := range s.Binds {
		if at > bind.Start {
			at = max(at-len(s.placeholders[i])+bind.End-bind.Start, bind.Start)
		}
	}
	e.Position = max(at, 0) + 1
	return err
}

// explainConnect adds the remedy to the failures that have one.
func explainConnect(err error) error {
	var remedy string
	switch {
	case errors.Is(err, gomysql.ErrNoTLS):
		remedy = "turn TLS on at the server, or add ?ssl-mode=DISABLED to the URL if the network is trusted"
	case codeOf(err) == "3159":
		remedy = "add ?ssl-mode=REQUIRED to the URL, or set db.tls.ca"
	case codeOf(err) == "1045":
		remedy = "check the account and the secret db.password, and that the URL asks for TLS if the account requires it"
	default:
		return engine.ExplainTLS(err)
	}
	return fmt.Errorf("%w; %s", err, remedy)
}
