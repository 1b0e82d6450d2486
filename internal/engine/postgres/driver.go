// Package postgres is the PostgreSQL engine. It speaks the extended protocol
// itself, so that a whole read-only call fits one round trip, and passes the
// server's text values straight through.
package postgres

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"sqlgate/internal/engine"
	"sqlgate/internal/sqltext"
)

//go:embed sql
var files embed.FS

// Driver returns the PostgreSQL engine.
func Driver() engine.Driver {
	return engine.Driver{Open: open, SQL: engine.SQLFolder(files)}
}

type database struct {
	config      *pgconn.Config
	identityKey []byte
}

func open(target engine.Target) (engine.Database, error) {
	config, err := parseTarget(target)
	if err != nil {
		return nil, err
	}
	// The lexer assumes the first two.
	config.RuntimeParams["client_encoding"] = "UTF8"
	config.RuntimeParams["standard_conforming_strings"] = "on"
	config.RuntimeParams["application_name"] = "sqlgate"
	config.MaxProtocolMessageBodyLen = engine.MaxRowBytes
	return &database{config: config, identityKey: []byte(target.IdentityKey)}, nil
}

// parseTarget reads a libpq or JDBC URL.
func parseTarget(target engine.Target) (*pgconn.Config, error) {
	_, rest, _ := strings.Cut(target.URL, "://")
	address, rawQuery, _ := strings.Cut(rest, "?")
	query, err := url.ParseQuery(strings.ReplaceAll(rawQuery, "+", "%2B")) // to libpq, + is not a space
	if err != nil {
		return nil, fmt.Errorf("db.customURL: %w", err)
	}
	fromJDBC(query)
	if target.Username != "" {
		query.Set("user", target.Username)
	}
	if target.CAFile != "" {
		if _, err := engine.TLSConfig("", target.CAFile); err != nil {
			return nil, err
		}
		query.Set("sslrootcert", target.CAFile)
	}
	parse := func() (*pgconn.Config, error) {
		return pgconn.ParseConfig("postgres://" + address + "?" + strings.ReplaceAll(query.Encode(), "+", "%20"))
	}
	config, err := parse()
	if err == nil && !query.Has("sslmode") {
		query.Set("sslmode", defaultSSLMode(config, target.CAFile))
		config, err = parse()
	}
	if err != nil {
		return nil, fmt.Errorf("db.customURL: %w", err)
	}
	if target.Password != "" {
		config.Password = target.Password
	}
	return config, nil
}

// fromJDBC turns the common parameters of a JDBC URL into libpq's.
func fromJDBC(query url.Values) {
	if query.Get("ssl") == "true" && !query.Has("sslmode") {
		query.Set("sslmode", "verify-full")
	}
	if query.Get("ssl") == "false" && !query.Has("sslmode") {
		query.Set("sslmode", "disable")
	}
	query.Del("ssl")
	query.Del("ApplicationName")
	for jdbc, libpq := range map[string]string{"currentSchema": "search_path", "connectTimeout": "connect_timeout"} {
		if query.Has(jdbc) {
			query[libpq] = query[jdbc]
			query.Del(jdbc)
		}
	}
}

// defaultSSLMode verifies any server that is not on this machine. On this
// machine, TLS is used only if the server insists.
func defaultSSLMode(config *pgconn.Config, caFile string) string {
	local := engine.IsLocal(config.Host)
	for _, fallback := range config.Fallbacks {
		local = local && engine.IsLocal(fallback.Host)
	}
	if local && caFile == "" {
		return "allow"
	}
	return "verify-full"
}

func (*database) Dialect(context.Context) (*sqltext.Dialect, error) { return sqltext.Postgres, nil }

func (db *database) Connect(ctx context.Context, _ bool) (engine.Conn, error) {
	pg, err := pgconn.ConnectConfig(ctx, db.config)
	if err != nil {
		return nil, explainConnect(err)
	}
	c := &conn{pipeline: newPipeline(pg), identityKey: db.identityKey}
	if err := c.introduce(ctx); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// explainConnect picks the server's own words, if any, from the attempts that pgconn made.
func explainConnect(err error) error {
	var refusal *pgconn.PgError
	switch {
	case errors.As(err, &refusal) && refusal.Code == "28P01":
		return refusal
	case strings.Contains(err.Error(), "server refused TLS") && refusal == nil:
		return fmt.Errorf("%w; turn TLS on at the server, or add sslmode=disable to the URL to do without it", err)
	}
	return engine.ExplainTLS(err)
}
