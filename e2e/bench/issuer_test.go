package bench

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"sqlgate/e2e/harness"
)

// issuer differs from the harness's for Toolbox's sake: it has a discovery
// document, and signs with RS256, which is the cheapest to verify on each call.
type issuer struct {
	url    string
	signer jose.Signer
	tokens []string
}

func newIssuer(t *testing.T) *issuer {
	t.Helper()
	private, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	key := jose.JSONWebKey{Key: private, KeyID: "bench", Algorithm: string(jose.RS256), Use: "sig"}
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.RS256, Key: key}, nil)
	must(t, err)

	mux := http.NewServeMux()
	mux.HandleFunc("/keys", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{key.Public()}})
	})
	mux.HandleFunc("/.well-known/openid-configuration", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"issuer":"http://%[1]s","jwks_uri":"http://%[1]s/keys"}`, r.Host)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return &issuer{url: server.URL, signer: signer}
}

// token returns the token of user n. Each caller is another user.
func (i *issuer) token(t *testing.T, n int) string {
	t.Helper()
	for len(i.tokens) <= n {
		token, err := jwt.Signed(i.signer).Claims(harness.Claims{
			"iss": i.url, "aud": harness.Audience, "sub": fmt.Sprint("user", len(i.tokens)),
			"scope": harness.GlobalScope, "exp": time.Now().Add(24 * time.Hour).Unix(),
		}).Serialize()
		must(t, err)
		i.tokens = append(i.tokens, token)
	}
	return i.tokens[n]
}
