package auth

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
)

func (p *provider) expectFetches(want int32) {
	p.t.Helper()
	ring := p.verifier.ring.Load()
	ring.mu.Lock()
	ring.wait(p.t.Context())
	ring.mu.Unlock()
	if got := p.fetches.Load(); got != want {
		p.t.Fatalf("%d fetches, want %d", got, want)
	}
}

func TestOneFetchServesAll(t *testing.T) {
	p := newProvider(t)
	token := p.token(nil)
	var callers sync.WaitGroup
	for range 20 {
		callers.Go(func() {
			if _, err := p.verifier.Verify(t.Context(), p.rules, token); err != nil {
				t.Error(err)
			}
		})
	}
	callers.Wait()
	p.expectFetches(1)
}

func TestRotation(t *testing.T) {
	p := newProvider(t)
	old := p.token(nil)
	p.expect(old, "")

	p.now, p.key = p.now.Add(time.Second), ecKey("two")
	p.publish(p.key.Public())
	p.expect(p.token(nil), "")
	p.expect(old, BadSignature)
	p.expectFetches(2)

	p.key = ecKey("three")
	p.publish(p.key.Public())
	for range 9 {
		p.now = p.now.Add(time.Second)
		p.expect(p.token(nil), BadSignature)
	}
	p.expectFetches(2)
	p.now = p.now.Add(time.Second)
	p.expect(p.token(nil), "")
	p.expectFetches(3)
}

func TestWithdrawnKey(t *testing.T) {
	t.Run("under steady calls", func(t *testing.T) {
		p := newProvider(t)
		token := p.token(nil)
		p.expect(token, "")
		p.publish()
		p.now = p.now.Add(5 * time.Minute)
		p.expect(token, "") // starts the fetch
		p.expectFetches(2)
		p.expect(token, BadSignature)
	})
	t.Run("after a quiet hour", func(t *testing.T) {
		p := newProvider(t)
		token := p.token(nil)
		p.expect(token, "")
		p.publish()
		p.now = p.now.Add(time.Hour)
		p.expect(token, BadSignature)
	})
}

func TestOutage(t *testing.T) {
	p := newProvider(t)
	p.document.Store(nil)
	for range 3 {
		if _, detail := p.expect(p.token(nil), NoKeys); !strings.Contains(detail, "502") || !strings.Contains(detail, "jwk.url") {
			t.Errorf("detail %q lacks the cause or the command", detail)
		}
	}
	p.expectFetches(1)

	p.publish(p.key.Public())
	p.now = p.now.Add(2 * time.Second)
	token := p.token(nil)
	p.expect(token, "")

	p.document.Store(nil)
	p.now = p.now.Add(23 * time.Hour)
	p.expect(token, "")
	p.expect(p.token(claims{"sub": "new"}), "")
	p.now = p.now.Add(time.Hour)
	p.expect(token, NoKeys)
}

func TestKeysThatDoNotSign(t *testing.T) {
	p := newProvider(t)
	p.key = jose.JSONWebKey{Key: rsaKey(), KeyID: "k", Algorithm: "RS256"}
	for _, tt := range []struct {
		member string
		value  any
		want   Kind
	}{
		{"use", "enc", BadSignature},
		{"key_ops", []string{"encrypt"}, BadSignature},
		{"alg", "PS256", BadSignature},
		{"key_ops", []string{"encrypt", "verify"}, ""},
		{"x5c", []string{"not a certificate"}, ""},
	} {
		var key map[string]any
		if err := json.Unmarshal(must(p.key.Public().MarshalJSON()), &key); err != nil {
			t.Fatal(err)
		}
		key[tt.member] = tt.value
		p.publish(map[string]string{"kty": "AKP", "kid": "k"}, 7, nil, key)
		p.now = p.now.Add(time.Hour)
		p.expect(p.token(nil), tt.want)
	}

	p.key.Key = must(rsa.GenerateKey(rand.Reader, 1024))
	p.publish(p.key.Public())
	p.now = p.now.Add(time.Hour)
	p.expect(p.token(nil), BadSignature)
}

func TestCheckKeys(t *testing.T) {
	p := newProvider(t)
	if n, err := CheckKeys(t.Context(), p.rules.KeyURL); n != 1 || err != nil {
		t.Errorf("got %d keys, %v", n, err)
	}
	text := func(s string) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, s) })
	}
	for want, handler := range map[string]http.Handler{
		"404":                     http.NotFoundHandler(),
		"not a JSON object":       text("<html>"),
		"no signing key":          text(`{"keys":[]}`),
		"https://idp.example/jwk": text(`{"jwks_uri":"https://idp.example/jwk"}`),
		"over 1 MiB":              text(strings.Repeat(" ", maxKeySetBytes+1)),
		"plain http":              http.RedirectHandler(p.rules.KeyURL, http.StatusFound),
		"too often":               http.RedirectHandler("/again", http.StatusFound),
	} {
		server := httptest.NewServer(handler)
		if _, err := CheckKeys(t.Context(), server.URL); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		server.Close()
	}
}

func TestNoRedirectFromHTTPSToHTTP(t *testing.T) {
	from, to := &url.URL{Scheme: "https", Host: "idp.example"}, &url.URL{Scheme: "http", Host: "idp.example"}
	if checkRedirect(&http.Request{URL: to}, []*http.Request{{URL: from}}) == nil {
		t.Error("the redirect is followed")
	}
}

func FuzzVerify(f *testing.F) {
	p := newProvider(f)
	good := p.token(nil)
	f.Add(good)
	f.Add("e30.e30.")
	f.Fuzz(func(t *testing.T, token string) {
		if caller, err := p.verifier.Verify(t.Context(), p.rules, token); err == nil && caller.Principal != "ana" {
			t.Errorf("accepted a token for %q", caller.Principal)
		}
	})
}
