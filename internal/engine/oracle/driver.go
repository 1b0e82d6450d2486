// Package oracle is the Oracle engine, on the pure-Go driver go-ora.
package oracle

import (
	"context"
	"crypto/tls"
	"database/sql/driver"
	"embed"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	goora "github.com/sijms/go-ora/v2"
	"github.com/sijms/go-ora/v2/converters"
	"github.com/sijms/go-ora/v2/network"

	"sqlgate/internal/engine"
	"sqlgate/internal/engine/sqldb"
	"sqlgate/internal/sqltext"
)

//go:embed sql
var files embed.FS

// Driver returns the Oracle engine.
func Driver() engine.Driver {
	return engine.Driver{Open: open, SQL: engine.SQLFolder(files), Handover: engine.Reset}
}

type database struct {
	*target
	tls *tls.Config // the authorities and the client's certificate; nil if no address is TCPS
}

func open(t engine.Target) (engine.Database, error) {
	target, err := readTarget(t)
	if err != nil {
		return nil, err
	}
	d := &database{target: target}
	if slices.ContainsFunc(target.addresses, func(a address) bool { return a.secure }) {
		d.tls, err = target.loadTLS(t.CAFile)
	} else if t.CAFile != "" {
		err = errors.New("db.tls.ca is set, but the connection is not TCPS; use a db.customURL such as jdbc:oracle:thin:@tcps://HOST:2484/SERVICE")
	}
	if err != nil {
		return nil, err
	}
	return d, nil
}

func (*database) Dialect(context.Context) (*sqltext.Dialect, error) { return sqltext.Oracle, nil }

// Connect tries each address in turn, with an equal share of the time that is left.
func (d *database) Connect(ctx context.Context, _ bool) (engine.Conn, error) {
	if d.user == "" || d.password == "" {
		return nil, errors.New("an Oracle pool needs both db.username and the secret db.password")
	}
	addresses := slices.Clone(d.addresses)
	if d.balance {
		rand.Shuffle(len(addresses), func(i, j int) { addresses[i], addresses[j] = addresses[j], addresses[i] })
	}
	var failures []error
	for i, a := range addresses {
		c, err := d.connect(ctx, a, len(addresses)-i)
		if err == nil {
			return c, nil
		}
		failures = append(failures, fmt.Errorf("%s: %w", net.JoinHostPort(a.host, a.port), explainConnect(err)))
		if ctx.Err() != nil || refusesAccount(err) {
			break
		}
	}
	return nil, errors.Join(failures...)
}

// refusesAccount reports a failure that another address would repeat, and so bring the account nearer to being locked.
func refusesAccount(err error) bool {
	e, ok := errors.AsType[*network.OracleError](err)
	return ok && (e.ErrCode == oraBadLogon || e.ErrCode/100 == 280)
}

func (d *database) connect(ctx context.Context, a address, shares int) (*conn, error) {
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Until(deadline)/time.Duration(shares))
		defer cancel()
	}
	w := &wire{}
	db, err := sqldb.Connect(ctx, describe, func(dialer *sqldb.Dialer) (driver.Conn, error) {
		// A connector keeps the character sets of its first server, so none is used twice.
		connector := goora.NewConnector(d.driverURL(a)).(*goora.OracleConnector)
		connector.Dialer(w.dialer(ctx, dialer))
		if a.secure {
			connector.WithTLSConfig(a.verifying(d.tls))
		}
		// CLOBs travel as UTF-16, which the driver decodes only if that is the national character set.
		goora.SetStringConverter(connector, nil, converters.NewStringConverter(charsetUTF16))
		return connector.Connect(context.WithoutCancel(ctx))
	})
	if err != nil {
		return nil, err
	}
	c := newConn(db, w)
	if err = d.checkProtection(c.session, a); err == nil {
		err = c.prepare(ctx)
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// checkProtection holds the server to REQUIRED, which the driver only asks for.
func (d *database) checkProtection(session *network.Session, a address) error {
	agreed := session.Context.AdvancedService
	if !a.secure && (d.encryption == required && agreed.CryptAlgo == nil || d.checksum == required && agreed.HashAlgo == nil) {
		return errors.New("the URL requires native encryption or checksums, and the server did not agree to them; see SQLNET.ENCRYPTION_SERVER in its sqlnet.ora")
	}
	return nil
}

// driverURL is built here because the driver's own builder cuts a descriptor at its first comma.
func (d *database) driverURL(a address) string {
	options := url.Values{
		"connStr":        {a.descriptor()},
		"PROGRAM":        {"sqlgate"},
		"ENCRYPTION":     {d.encryption},
		"DATA INTEGRITY": {d.checksum},
		// LOBs come as locators and are read row by row, so that one row can be bounded.
		"LOB FETCH": {"POST"},
		// Saves a query at logon. Dates are read as they are stored, whatever this says.
		"SERVER LOCATION": {"UTC"},
	}
	if a.secure {
		options.Set("SSL", "true")
	}
	if sid := a.connectData.get("SID"); sid != "" {
		options.Set("SID", sid)
	}
	user := d.user
	if proxy, client, ok := strings.Cut(user, "["); ok {
		user = proxy
		options.Set("PROXY CLIENT NAME", strings.TrimSuffix(client, "]"))
	}
	u := url.URL{
		Scheme:   "oracle",
		User:     url.UserPassword(user, d.password),
		Host:     ":0",
		Path:     "/" + a.connectData.get("SERVICE_NAME"),
		RawQuery: options.Encode(),
	}
	return u.String()
}
