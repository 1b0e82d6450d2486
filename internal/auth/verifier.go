package auth

import (
	"context"
	"crypto/sha256"
	"errors"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-jose/go-jose/v4"
	lru "github.com/hashicorp/golang-lru/v2"

	"sqlgate/internal/config"
)

// cachedTokens bounds how many verified tokens are remembered.
const cachedTokens = 8192

var algorithms = []jose.SignatureAlgorithm{
	jose.RS256, jose.RS384, jose.RS512, jose.PS256, jose.PS384, jose.PS512,
	jose.ES256, jose.ES384, jose.ES512, jose.EdDSA,
}

// Verifier checks bearer tokens. It is safe for concurrent use.
type Verifier struct {
	log      *slog.Logger
	now      func() time.Time
	ring     atomic.Pointer[keyring]
	verified *lru.Cache[[sha256.Size]byte, verdict]
}

// verdict is an accepted token. It holds under the same rules and keys only.
type verdict struct {
	caller *Caller
	rules  *config.JWT
	keys   *keySet
	until  time.Time
}

// NewVerifier returns a Verifier that logs trouble with the issuer's keys.
func NewVerifier(log *slog.Logger) *Verifier {
	verified, _ := lru.New[[sha256.Size]byte, verdict](cachedTokens) // fails only for a size below 1
	return &Verifier{log: log, now: time.Now, verified: verified}
}

// Verify returns the caller that token names, if it meets rules and has the
// global scope. The rules must not be [Incomplete], and must never be modified:
// a change of settings is a new pointer.
func (v *Verifier) Verify(ctx context.Context, rules *config.JWT, token string) (*Caller, *Error) {
	if token == "" {
		return nil, refuse(Missing, "no bearer token came")
	}
	now, ring, digest := v.now(), v.keyring(rules.KeyURL), sha256.Sum256([]byte(token))
	if known, ok := v.verified.Get(digest); ok && known.rules == rules && now.Before(known.until) {
		if keys, err := ring.current(ctx, now); err == nil && keys == known.keys {
			return known.caller, nil
		}
	}

	jws, c, err := parseToken(token)
	if err != nil {
		return nil, err
	}
	keys, err := checkSignature(ctx, ring, jws, now)
	if err != nil {
		if got := c.text("/iss"); err.Kind == BadSignature && got != rules.Issuer {
			err = refuse(BadIssuer, "expected %q, got %.200q, and no trusted key signed it; get a token from the configured issuer", rules.Issuer, got)
		}
		return nil, err
	}
	caller, until, err := admit(c, rules, now)
	if err != nil {
		return nil, err
	}
	v.verified.Add(digest, verdict{caller, rules, keys, until})
	return caller, nil
}

// keyring returns the ring for url, and forgets that of any other.
func (v *Verifier) keyring(url string) *keyring {
	for {
		ring := v.ring.Load()
		if ring != nil && ring.url == url {
			return ring
		}
		v.ring.CompareAndSwap(ring, newKeyring(url, v.log))
	}
}

// parseToken returns claims that are not yet to be trusted. Its errors quote
// none of go-jose's, which may quote the token.
func parseToken(token string) (*jose.JSONWebSignature, claims, *Error) {
	jws, err := jose.ParseSignedCompact(token, algorithms)
	if alg, ok := errors.AsType[*jose.ErrUnexpectedSignatureAlgorithm](err); ok {
		return nil, nil, refuse(Malformed, "expected one of the algorithms %s, got %.20q; have the provider sign with RS256", algorithms, alg.Got)
	}
	if err != nil {
		return nil, nil, refuse(Malformed, "expected three base64url parts, got %d bytes in %d parts that do not parse; copy the whole token, and have the provider issue signed JWTs, not opaque or encrypted tokens",
			len(token), strings.Count(token, ".")+1)
	}
	c, err := parseClaims(jws.UnsafePayloadWithoutVerification())
	if err != nil {
		return nil, nil, refuse(Malformed, "expected a JSON object as its payload")
	}
	return jws, c, nil
}

// checkSignature returns the key set that vouches for jws.
func checkSignature(ctx context.Context, ring *keyring, jws *jose.JSONWebSignature, now time.Time) (*keySet, *Error) {
	keys, err := ring.current(ctx, now)
	if err != nil {
		return nil, refuse(NoKeys, "%v", err)
	}
	if keys.signed(jws) {
		return keys, nil
	}
	fresh, err := ring.afterMiss(ctx, now)
	if fresh != keys && fresh.signed(jws) {
		return fresh, nil
	}
	header := jws.Signatures[0].Header
	if err != nil {
		return nil, refuse(BadSignature, "expected one of the keys %q, got %.100q, and %v", fresh.ids(), header.KeyID, err)
	}
	return nil, refuse(BadSignature, "expected a signature by one of the keys %q of %s, got one that claims key %.100q (%s) and fits none; get a new token or, if these are not your provider's keys, run: %s",
		fresh.ids(), ring.url, header.KeyID, header.Algorithm, setCommand("jwk.url", "URL"))
}
