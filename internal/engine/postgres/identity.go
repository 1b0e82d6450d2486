package postgres

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"sqlgate/internal/engine"
	"sqlgate/internal/sqltext"
)

const (
	// identify sets, for the transaction if $1, the attributes in the order of
	// [engine.Identity.Attributes] and the time limits. No call returns NULL, so
	// each is made, and there is no row to build and send.
	identify = `SELECT WHERE pg_catalog.set_config('clientcontext.oauth_principal', $2, $1) IS NULL
OR pg_catalog.set_config('clientcontext.oauth_sub', $3, $1) IS NULL
OR pg_catalog.set_config('clientcontext.oauth_issuer', $4, $1) IS NULL
OR pg_catalog.set_config('clientcontext.oauth_mode', $5, $1) IS NULL
OR pg_catalog.set_config('clientcontext.request_ecid', $6, $1) IS NULL
OR pg_catalog.set_config('clientcontext.oauth_app_roles', $7, $1) IS NULL
OR pg_catalog.set_config('clientcontext.oauth_app_scopes', $8, $1) IS NULL
OR pg_catalog.set_config('application_name', $9, $1) IS NULL
OR pg_catalog.set_config('lock_timeout', $10, $1) IS NULL
OR pg_catalog.set_config('statement_timeout', $11, $1) IS NULL
OR pg_catalog.set_config('idle_in_transaction_session_timeout', $11, $1) IS NULL`

	// The output forms that keep values exact: for a session of our own, or for one transaction behind a pooler.
	exactSession     = `SET DateStyle = ISO; SET extra_float_digits = 3; SET bytea_output = hex`
	exactTransaction = `SELECT pg_catalog.set_config('DateStyle', 'ISO', true),
pg_catalog.set_config('extra_float_digits', '3', true), pg_catalog.set_config('bytea_output', 'hex', true)`

	// enter must stay as sql/setup.sql expects it, to the letter: that is how the
	// function tells sqlgate from a caller, whose SQL always starts with a comment.
	enter = `SELECT sqlgate.enter($1, $2, $3)`
	// signatureLife allows for a database whose clock runs ahead.
	signatureLife = 5 * time.Minute
)

func (c *conn) queueIdentity(ctx context.Context) {
	id := c.txn.Identity
	if id == nil {
		id = &engine.Identity{Tool: "sqlgate"}
	}
	// The server's own limit is a backstop, for when sqlgate dies or its cancel is lost.
	var limit time.Duration
	if deadline, ok := ctx.Deadline(); ok {
		limit = max(time.Until(deadline), 0) + cancelGrace
	}
	params := make([][]byte, 0, 11)
	params = append(params, strconv.AppendBool(nil, !c.txn.Bare))
	for _, a := range id.Attributes() {
		params = append(params, []byte(a.Value))
	}
	// The server keeps 63 bytes, and a longer name draws a notice.
	name := id.Model[:min(len(id.Model), 24)] + "/" + id.Tool + "/" + id.Principal
	params = append(params, []byte(sqltext.Cut(name, 63)), milliseconds(c.txn.LockTimeout), milliseconds(limit))
	c.queue(identify, nil, params...)
	if !c.direct {
		c.queue(exactTransaction, nil)
	}

	if len(c.identityKey) > 0 && c.txn.Identity != nil && !c.txn.Bare {
		c.queue(enter, nil, sign(c.identityKey, id, time.Now().Add(signatureLife))...)
	}
}

// sign returns the arguments of sqlgate.enter: the attributes, the expiry and their HMAC.
func sign(key []byte, id *engine.Identity, expiry time.Time) [][]byte {
	values := map[string]string{}
	for _, a := range id.Attributes() {
		values[strings.ToLower(a.Name)] = a.Value
	}
	attributes, _ := json.Marshal(values) // strings always marshal
	expires := strconv.FormatInt(expiry.Unix(), 10)
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte("enter " + expires + " "))
	mac.Write(attributes)
	return [][]byte{attributes, []byte(expires), hex.AppendEncode(nil, mac.Sum(nil))}
}

func milliseconds(d time.Duration) []byte {
	return strconv.AppendInt(nil, min(d.Milliseconds(), 1<<31-1), 10)
}
