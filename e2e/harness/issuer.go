package harness

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
)

// Audience is the audience of an [Issuer]'s tokens.
const Audience = "https://sqlgate.example/mcp"

// Issuer stands in for an identity provider: it publishes a key on loopback and signs any claims.
type Issuer struct {
	URL string
	// Down makes the key set answer 503.
	Down atomic.Bool
	// Fetches counts the requests for the key set.
	Fetches atomic.Int64

	key atomic.Pointer[jose.JSONWebKey]
}

// NewIssuer starts an issuer.
func NewIssuer(t testing.TB) *Issuer {
	t.Helper()
	i := &Issuer{}
	i.Rotate(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		i.Fetches.Add(1)
		if i.Down.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		_ = json.NewEncoder(w).Encode(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{i.key.Load().Public()}})
	}))
	t.Cleanup(server.Close)
	i.URL = server.URL
	return i
}

// Rotate replaces the issuer's key.
func (i *Issuer) Rotate(t testing.TB) {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	i.key.Store(&jose.JSONWebKey{Key: key, KeyID: rand.Text(), Algorithm: string(jose.ES256), Use: "sig"})
}

// Settings returns the global settings that turn sqlgate on and make it trust the issuer.
func (i *Issuer) Settings() []string {
	return []string{
		"feature.mcp=true",
		"mcp.security.jwt.profile.issuer=" + i.URL,
		"mcp.security.jwt.profile.audience=" + Audience,
		"mcp.security.jwt.profile.jwk.url=" + i.URL + "/keys",
	}
}

// Claims are a token's claims.
type Claims = map[string]any

// Token signs a good token for sub, with the global scope. Each of changes
// replaces a claim or, if it is nil, removes it.
func (i *Issuer) Token(t testing.TB, sub string, changes Claims) string {
	t.Helper()
	claims := Claims{"iss": i.URL, "aud": Audience, "sub": sub, "scope": GlobalScope, "exp": time.Now().Add(2 * time.Hour).Unix()}
	maps.Copy(claims, changes)
	maps.DeleteFunc(claims, func(_ string, value any) bool { return value == nil })
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: i.key.Load()}, nil)
	must(t, err)
	token, err := jwt.Signed(signer).Claims(claims).Serialize()
	must(t, err)
	return token
}
