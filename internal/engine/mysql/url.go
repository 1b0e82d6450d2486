package mysql

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"

	gomysql "github.com/go-sql-driver/mysql"

	"sqlgate/internal/engine"
)

// errURL quotes nothing, since a mistyped URL may have a password anywhere in it.
var errURL = errors.New("the URL must look like mysql://USER@HOST:PORT/DATABASE, with one host, and with %-escapes for reserved characters")

// parameters is what a URL's query asks for.
type parameters struct {
	user, password, socket string
	cleartext              bool
	tls                    tlsOptions
}

func parseURL(target engine.Target) (*gomysql.Config, error) {
	text := strings.TrimSpace(target.URL)
	if len(text) > 5 && strings.EqualFold(text[:5], "jdbc:") {
		text = text[5:]
	}
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "mysql" && u.Scheme != "mariadb" || u.Opaque != "" || u.Fragment != "" || strings.ContainsAny(u.Host, ",()") {
		return nil, errURL
	}
	query, err := url.ParseQuery(u.RawQuery)
	if err != nil {
		return nil, errURL
	}
	var p parameters
	for _, name := range slices.Sorted(maps.Keys(query)) {
		if len(query[name]) > 1 {
			return nil, fmt.Errorf("URL parameter %s is given twice", name)
		}
		if err := p.set(name, query[name][0]); err != nil {
			return nil, fmt.Errorf("URL parameter %s %w", name, err)
		}
	}

	config := gomysql.NewConfig()
	password, _ := u.User.Password()
	config.User = cmp.Or(target.Username, u.User.Username(), p.user)
	config.Passwd = cmp.Or(target.Password, password, p.password)
	config.DBName = strings.TrimPrefix(u.Path, "/")
	if config.User == "" {
		return nil, errors.New("no account is named: put USER@ before the host in the URL, or set db.username")
	}
	host := cmp.Or(u.Hostname(), "localhost")
	config.Net, config.Addr = "tcp", net.JoinHostPort(host, cmp.Or(u.Port(), "3306"))
	if p.socket != "" {
		if !engine.IsLocal(host) {
			return nil, errors.New("the URL has both a socket and another machine's name; leave one out")
		}
		config.Net, config.Addr = "unix", p.socket
	}

	p.tls.ca = cmp.Or(target.CAFile, p.tls.ca)
	mode := p.tls.resolve(host)
	if config.TLS, err = p.tls.config(mode, host); err != nil {
		return nil, err
	}
	config.AllowFallbackToPlaintext = mode == tlsPreferred
	if config.AllowCleartextPasswords = p.cleartext; p.cleartext && mode < tlsRequired && !engine.IsLocal(host) {
		return nil, errors.New("a cleartext password needs TLS: remove ssl-mode from the URL, or set it to VERIFY_IDENTITY")
	}
	return config, nil
}

// fold makes one word of the spellings that clients have for it: ssl-mode, ssl_mode, sslMode.
func fold(s string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(s, "-", ""), "_", ""))
}

// set takes a parameter of the mysql client, a JDBC driver or the Go driver.
// Its error continues a sentence that starts with the name.
func (p *parameters) set(name, value string) (err error) {
	switch fold(name) {
	case "user":
		p.user = value
	case "password":
		p.password = value
	case "socket", "unixsocket", "localsocket":
		p.socket = value
	case "allowcleartextpasswords", "enablecleartextplugin":
		p.cleartext, err = parseBool(value)
	case "sslmode", "tls", "ssl", "usessl":
		return p.tls.setMode(value)
	case "requiressl":
		if on, err := parseBool(value); !on {
			return err
		}
		p.tls.required = true
	case "verifyservercertificate", "trustservercertificate":
		on, err := parseBool(value)
		p.tls.unverified = on == (fold(name) == "trustservercertificate")
		return err
	case "sslca", "serversslcert":
		p.tls.ca = value
	case "sslcert":
		p.tls.cert = value
	case "sslkey":
		p.tls.key = value
	case "charset", "characterencoding", "defaultcharacterset":
		if !strings.HasPrefix(fold(value), "utf8") {
			return errors.New("must be utf8mb4 or left out: the server converts other character sets to it")
		}
	case "multistatements", "allowmultiqueries", "interpolateparams", "allowoldpasswords",
		"allowallfiles", "localinfile", "allowlocalinfile", "allowloadlocalinfile", "allowurlinlocalinfile":
		if on, err := parseBool(value); on || err != nil {
			return errors.New("is unsafe, and sqlgate never turns it on; remove it")
		}
	case "parsetime", "loc", "servertimezone", "uselegacydatetimecode", "zerodatetimebehavior", "tinyint1isbit",
		"useunicode", "allowpublickeyretrieval", "allownativepasswords", "autoreconnect", "timeout", "connecttimeout",
		"cacheprepstmts", "useserverprepstmts", "rewritebatchedstatements":
		// These tune another client and say nothing about the database.
	default:
		return errors.New("is not known; remove it (the main ones are ssl-mode, ssl-ca, ssl-cert, ssl-key and socket)")
	}
	return err
}

func parseBool(value string) (bool, error) {
	on, err := strconv.ParseBool(strings.ToLower(value))
	if err != nil {
		return false, errors.New("must be true or false")
	}
	return on, nil
}
