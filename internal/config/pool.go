package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"sqlgate/internal/engine"
)

// pool builds a pool from valid values, whether or not it may be served. It also
// returns the database account. With an error, the pool holds what could be built.
func (l *loader) pool(name string, v *values) (p *Pool, account string, err error) {
	tools := v.word("mcp.tools")
	p = &Pool{
		Name:              name,
		Description:       v.text("db.description"),
		Scope:             v.own["mcp.scope"],
		Role:              v.own["mcp.role"],
		Writes:            Writes(v.word("mcp.writes")),
		SQLRun:            tools == "both" || strings.Contains(tools, "sql_run"),
		SchemaInformation: tools == "both" || strings.Contains(tools, "schema_information"),
		AuditTable:        AuditTable(v.word("mcp.audit.table")),
		MaxConns:          v.number("jdbc.MaxLimit"),
		MinConns:          min(v.number("jdbc.MinLimit"), v.number("jdbc.MaxLimit")),
		IdleTimeout:       v.duration("jdbc.InactivityTimeout"),
		WaitTimeout:       v.duration("jdbc.ConnectionWaitTimeout"),
		StatementTimeout:  v.duration("jdbc.statementTimeout"),
		LockTimeout:       v.duration("mcp.lockTimeout"),
		MaxRows:           v.number("mcp.maxRows"),
		MaxBytes:          v.number("mcp.maxBytes"),
		MaxRowsChanged:    v.number("mcp.maxRowsChanged"),
		MaxCallsPerUser:   v.number("mcp.maxCallsPerUser"),
	}
	at, err := l.locate(&p.Target, v)
	if err != nil || p.Target.Engine == "sqlite" {
		return p, "", err
	}
	err = l.signIn(&p.Target, v, at)
	return p, cmp.Or(p.Target.Username, at.user), err
}

// locate fills in where the database is.
func (l *loader) locate(t *engine.Target, v *values) (location, error) {
	t.Engine = "oracle"
	var needs string
	switch connectionType(v) {
	case "customurl":
		if v.text("db.customURL") == "" {
			needs = "db.customURL"
			break
		}
		at, err := parseURL(v.text("db.customURL"))
		t.Engine, t.URL = at.engine, at.from(l.dir)
		if strings.HasPrefix(t.URL, thinPrefix) { // it may name an alias
			t.TNSDirectory = l.tnsDirectory(v)
		}
		return at, err
	case "tns":
		if t.TNSDirectory, t.TNSAlias = l.tnsDirectory(v), v.text("db.tnsAliasName"); t.TNSDirectory == "" || t.TNSAlias == "" {
			needs = "db.tnsDirectory and db.tnsAliasName"
		}
	case "wallet":
		if t.WalletZip, t.WalletService = v.path(l.dir, "db.wallet.zip.path"), v.text("db.wallet.zip.service"); t.WalletService == "" {
			needs = "db.wallet.zip.service"
		}
	default:
		t.Hostname, t.Port = v.text("db.hostname"), v.text("db.port")
		if t.ServiceName = v.text("db.servicename"); t.ServiceName == "" {
			t.SID = v.text("db.sid")
		}
		if at, err := parseURL(v.own["db.customURL"]); err == nil && at.engine != "oracle" {
			needs = "db.connectionType=customurl for its db.customURL to count"
		} else if t.ServiceName == "" && t.SID == "" {
			needs = "db.customURL, or for Oracle db.hostname and db.servicename"
		}
	}
	if needs != "" {
		return location{}, errors.New("it needs " + needs)
	}
	return location{}, nil
}

// connectionType returns db.connectionType, or what the other keys show it to be, or "wallet".
func connectionType(v *values) string {
	declared := strings.ToLower(v.given("db.connectionType"))
	basic := v.given("db.servicename") != "" || v.given("db.sid") != ""
	switch {
	case declared != "" && declared != "basic":
		return declared
	case v.given("db.wallet.zip.path") != "":
		return "wallet"
	case declared == "" && !basic && v.given("db.customURL") != "":
		return "customurl"
	case declared == "" && !basic && v.given("db.tnsAliasName") != "":
		return "tns"
	}
	return "basic"
}

func (l *loader) tnsDirectory(v *values) string {
	return cmp.Or(v.path(l.dir, "db.tnsDirectory"), os.Getenv("TNS_ADMIN"))
}

// signIn fills in the account and its secrets.
func (l *loader) signIn(t *engine.Target, v *values, at location) error {
	t.CAFile = v.path(l.dir, "db.tls.ca")
	// The global account and its password are no default for a pool that names another account.
	own, globalUser := cmp.Or(v.own["db.username"], at.user), v.global.own["db.username"]
	inherits := own == "" || globalUser == "" || globalUser == own
	switch {
	case own == "":
		t.Username = globalUser
	case strings.HasPrefix(t.URL, thinPrefix): // the URL has lost its user
		t.Username = own
	default:
		t.Username = v.own["db.username"]
	}

	var err error
	if t.Password, err = l.secret(v, "db.password"); err != nil {
		return err
	}
	if t.Password = cmp.Or(t.Password, at.password); t.Password == "" && inherits {
		if t.Password, err = l.secret(v.global, "db.password"); err != nil {
			return err
		}
	}
	if t.IdentityKey, err = l.secret(v, "mcp.identity.key"); err == nil && t.IdentityKey == "" && t.Engine == "postgresql" {
		t.IdentityKey, err = l.secret(v.global, "mcp.identity.key")
	}
	return err
}

// secret returns the value that v itself gives for a secret key, or "".
// A file or a variable outranks the store, which outranks a clear value.
func (l *loader) secret(v *values, key string) (string, error) {
	file, variable := v.own[key+".file"], v.own[key+".env"]
	switch {
	case file != "" && variable != "":
		return "", fmt.Errorf("both %[1]s.file and %[1]s.env are set; delete one", key)
	case variable != "":
		value := os.Getenv(variable)
		if value == "" {
			// The name is not shown, in case it is the password itself.
			return "", fmt.Errorf("the environment variable that %s.env names is not set; set it for this process", key)
		}
		return value, nil
	case file != "":
		data, err := l.read(file).contents()
		if err == nil {
			data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
		}
		if err != nil {
			return "", fmt.Errorf("%s.file cannot be read: %w", key, err)
		}
		value := strings.TrimRight(string(data), "\r\n")
		if value == "" {
			return "", fmt.Errorf("%s.file is empty; write the secret to %s", key, resolve(l.dir, file))
		}
		return value, nil
	}
	return v.own[key], nil
}
