package auth

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"encoding/json"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/google/go-cmp/cmp"

	"sqlgate/internal/config"
)

const global = config.GlobalScope

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

var rsaKey = sync.OnceValue(func() *rsa.PrivateKey { return must(rsa.GenerateKey(rand.Reader, 2048)) })

func ecKey(id string) jose.JSONWebKey {
	return jose.JSONWebKey{Key: must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), KeyID: id, Algorithm: "ES256"}
}

// provider is an issuer with a key URL, and a verifier whose clock the test moves.
type provider struct {
	t        testing.TB
	key      jose.JSONWebKey
	rules    *config.JWT
	verifier *Verifier
	now      time.Time
	document atomic.Pointer[string] // nil is an outage
	fetches  atomic.Int32
}

func newProvider(t testing.TB) *provider {
	p := &provider{t: t, key: ecKey("one"), verifier: NewVerifier(slog.New(slog.DiscardHandler)), now: time.Unix(1_800_000_000, 0)}
	p.verifier.now = func() time.Time { return p.now }
	p.publish(p.key.Public())
	keys := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		p.fetches.Add(1)
		if document := p.document.Load(); document != nil {
			_, _ = w.Write([]byte(*document))
		} else {
			w.WriteHeader(http.StatusBadGateway)
		}
	}))
	t.Cleanup(keys.Close)
	p.rules = &config.JWT{Issuer: "https://idp.example.com/", Audiences: []string{"other", "sqlgate"}, KeyURL: keys.URL}
	return p
}

func (p *provider) publish(keys ...any) {
	p.document.Store(new(string(must(json.Marshal(map[string]any{"keys": append([]any{}, keys...)})))))
}

// token signs good claims, with changes. A nil removes a claim.
func (p *provider) token(changes claims) string {
	c := claims{"iss": p.rules.Issuer, "aud": "sqlgate", "sub": "ana", "scope": global, "exp": p.in(72 * time.Hour)}
	maps.Copy(c, changes)
	maps.DeleteFunc(c, func(_ string, v any) bool { return v == nil })
	return must(sign(p.key, c))
}

func (p *provider) in(d time.Duration) int64 { return p.now.Add(d).Unix() }

// expect verifies a token, which must fail with this kind or, if it is empty, pass.
func (p *provider) expect(token string, want Kind) (*Caller, string) {
	p.t.Helper()
	caller, err := p.verifier.Verify(p.t.Context(), p.rules, token)
	if err == nil {
		if want != "" {
			p.t.Fatalf("accepted, want %s", want)
		}
		return caller, ""
	}
	if err.Kind != want || caller != nil {
		p.t.Fatalf("got %s (%v) and caller %v, want %q", err.Kind, err, caller, want)
	}
	for part := range strings.SplitSeq(token, ".") {
		if len(part) > 8 && strings.Contains(err.Error(), part) {
			p.t.Errorf("the error holds part of the token: %v", err)
		}
	}
	return nil, err.Detail
}

func TestRules(t *testing.T) {
	now := newProvider(t).in
	for _, tt := range []struct {
		name   string
		rules  func(*config.JWT)
		claims claims
		want   Kind
		detail string
	}{
		{name: "good"},
		{name: "issuer without its slash", claims: claims{"iss": "https://idp.example.com"}, want: BadIssuer, detail: "profile.issuer https://idp.example.com"},
		{name: "issuer that a shell would run", claims: claims{"iss": "$(id)"}, want: BadIssuer, detail: "profile.issuer VALUE"},
		{name: "Keycloak with no mapper", claims: claims{"aud": "account"}, want: BadAudience, detail: `expected one of ["other" "sqlgate"], got ["account"]`},
		{name: "no audience", claims: claims{"aud": nil}, want: BadAudience, detail: "audience.claim.name"},
		{name: "no exp", claims: claims{"exp": nil}, want: Malformed},
		{name: "exp as text", claims: claims{"exp": "1900000000"}, want: Malformed},
		{name: "exp in milliseconds", claims: claims{"exp": now(time.Hour) * 1000}, want: Malformed, detail: "in seconds"},
		{name: "exp with a fraction", claims: claims{"exp": float64(now(0)) + 0.5}},
		{name: "exp zero", claims: claims{"exp": 0}, want: Expired},
		{name: "expires now", claims: claims{"exp": now(0)}, want: Expired},
		{name: "expired within the skew", rules: func(r *config.JWT) { r.Skew = time.Minute }, claims: claims{"exp": now(-59 * time.Second)}},
		{name: "clock a little ahead", claims: claims{"nbf": now(time.Minute), "iat": now(time.Minute)}},
		{name: "nbf ahead", claims: claims{"nbf": now(61 * time.Second)}, want: NotYetValid},
		{name: "iat ahead", claims: claims{"iat": now(61 * time.Second)}, want: NotYetValid},
		{name: "young enough", rules: func(r *config.JWT) { r.MaxAge = time.Hour }, claims: claims{"iat": now(-59 * time.Minute)}},
		{name: "too old", rules: func(r *config.JWT) { r.MaxAge = time.Hour }, claims: claims{"iat": now(-time.Hour)}, want: Expired, detail: "allowed.age"},
		{name: "age unknown", rules: func(r *config.JWT) { r.MaxAge = time.Hour }, want: Malformed, detail: "iat"},
		{name: "no principal", claims: claims{"sub": nil}, want: NoPrincipal, detail: "principal.claim.name"},
		{name: "blank principal", claims: claims{"sub": " "}, want: NoPrincipal},
		{name: "principal with a line break", claims: claims{"sub": "a\nb"}, want: NoPrincipal},
		{name: "denied in another case", rules: func(r *config.JWT) { r.DeniedPrincipals = []string{"ANA"} }, want: Denied},
		{name: "denied by subject", rules: func(r *config.JWT) { r.DeniedPrincipals, r.PrincipalClaim = []string{"ana"}, "/upn" }, claims: claims{"upn": "a@example.com"}, want: Denied},
		{name: "no global scope", claims: claims{"scope": "openid " + global + "x"}, want: NoScope, detail: "openid"},
		{name: "a prefix that is not advertised", claims: claims{"scope": "other/" + global}, want: NoScope},
		{name: "another advertised scope", rules: func(r *config.JWT) { r.AdvertisedScopes = []string{"openid"} }, claims: claims{"scope": "openid"}, want: NoScope},
		{name: "an empty role is not the unset global role", claims: claims{"scope": nil, "roles": []string{""}}, want: NoScope},
		{name: "a role is not split", rules: func(r *config.JWT) { r.GlobalRole = "admin" }, claims: claims{"scope": nil, "roles": "not admin"}, want: NoScope},
	} {
		t.Run(tt.name, func(t *testing.T) {
			p := newProvider(t)
			if tt.rules != nil {
				tt.rules(p.rules)
			}
			if _, detail := p.expect(p.token(tt.claims), tt.want); !strings.Contains(detail, tt.detail) {
				t.Errorf("detail %q lacks %q", detail, tt.detail)
			}
		})
	}
}

func TestProviders(t *testing.T) {
	const guid = "6e74172b-be56-4843-9ff4-e66a39bb12e3"
	for _, tt := range []struct {
		name   string
		rules  config.JWT
		claims claims
		want   Caller
	}{
		{
			"Entra ID user",
			config.JWT{Audiences: []string{guid}, PrincipalClaim: "/preferred_username", AdvertisedScopes: []string{"api://" + guid + "/" + global}},
			claims{"aud": guid, "sub": "pairwise", "preferred_username": "ana@example.com", "scp": global + " hr"},
			Caller{Principal: "ana@example.com", Subject: "pairwise", Mode: ScopeMode, Scopes: []string{global, "hr"}},
		},
		{
			"Entra ID service in role mode",
			config.JWT{Audiences: []string{guid}, PrincipalClaim: "/oid", RoleClaim: "/roles", GlobalRole: "Mcp.Use"},
			claims{"aud": guid, "oid": "object", "roles": []string{"Mcp.Use", "Sales"}},
			Caller{Principal: "object", Subject: "ana", Mode: RoleMode, Roles: []string{"Mcp.Use", "Sales"}},
		},
		{
			"Entra ID service in scope mode",
			config.JWT{Audiences: []string{guid}, GlobalRole: "Mcp.Use"},
			claims{"aud": guid, "roles": []string{"Mcp.Use"}},
			Caller{Principal: "ana", Subject: "ana", Mode: ScopeMode, Scopes: []string{global}},
		},
		{
			"Okta",
			config.JWT{Audiences: []string{"api://default"}, RoleClaim: "/groups"},
			claims{"aud": "api://default", "scp": []string{"openid", global}, "groups": []string{"Data Analysts"}},
			Caller{Principal: "ana", Subject: "ana", Mode: RoleMode, Scopes: []string{"openid", global}, Roles: []string{"Data Analysts"}},
		},
		{
			"Auth0",
			config.JWT{Audiences: []string{"https://db.example.com/mcp"}, RoleClaim: "/https:~1~1example.com~1roles"},
			claims{"aud": []string{"https://db.example.com/mcp", "https://idp.example.com/userinfo"}, "sub": "auth0|7", "scope": global, "https://example.com/roles": []string{"hr"}},
			Caller{Principal: "auth0|7", Subject: "auth0|7", Mode: RoleMode, Scopes: []string{global}, Roles: []string{"hr"}},
		},
		{
			"Keycloak",
			config.JWT{Audiences: []string{"sqlgate"}, RoleClaim: "/realm_access/roles"},
			claims{"aud": []string{"account", "sqlgate"}, "scope": "profile " + global, "realm_access": claims{"roles": []string{"hr"}}},
			Caller{Principal: "ana", Subject: "ana", Mode: RoleMode, Scopes: []string{"profile", global}, Roles: []string{"hr"}},
		},
		{
			"Keycloak user with no roles",
			config.JWT{Audiences: []string{"sqlgate"}, RoleClaim: "/realm_access/roles"},
			claims{"scope": global},
			Caller{Principal: "ana", Subject: "ana", Mode: RoleMode, Scopes: []string{global}},
		},
		{
			"OCI IAM",
			config.JWT{Audiences: []string{"https://db.example.com/"}},
			claims{"aud": []string{"https://db.example.com/"}, "scope": global, "tok_type": "AT", "sub_type": "user"},
			Caller{Principal: "ana", Subject: "ana", Mode: ScopeMode, Scopes: []string{global}},
		},
		{
			"Cognito",
			config.JWT{Audiences: []string{"app"}, AudienceClaim: "/client_id", PrincipalClaim: "/username", RoleClaim: "/cognito:groups", AdvertisedScopes: []string{"db/" + global}},
			claims{"aud": nil, "client_id": "app", "username": "bo", "token_use": "access", "scope": "db/" + global, "cognito:groups": []string{"hr"}},
			Caller{Principal: "bo", Subject: "ana", Mode: RoleMode, Scopes: []string{"db/" + global}, Roles: []string{"hr"}},
		},
		{
			"a number as principal keeps its digits",
			config.JWT{Audiences: []string{"sqlgate"}, PrincipalClaim: "/ids/1"},
			claims{"scope": global, "ids": []int64{1, 9007199254740995}},
			Caller{Principal: "9007199254740995", Subject: "ana", Mode: ScopeMode, Scopes: []string{global}},
		},
	} {
		t.Run(tt.name, func(t *testing.T) {
			p := newProvider(t)
			p.key = jose.JSONWebKey{Key: rsaKey(), KeyID: "rsa", Algorithm: "RS256", Use: "sig"}
			p.publish(jose.JSONWebKey{Key: rsaKey().Public(), KeyID: "enc", Algorithm: "RSA-OAEP", Use: "enc"}, p.key.Public())
			tt.rules.Issuer, tt.rules.KeyURL, tt.want.Issuer = p.rules.Issuer, p.rules.KeyURL, p.rules.Issuer
			p.rules = &tt.rules
			c := claims{"scope": nil}
			maps.Copy(c, tt.claims)
			got, _ := p.expect(p.token(c), "")
			if diff := cmp.Diff(&tt.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAlgorithms(t *testing.T) {
	_, edKey, _ := ed25519.GenerateKey(nil)
	for alg, key := range map[string]any{"RS512": rsaKey(), "PS256": rsaKey(), "ES384": must(ecdsa.GenerateKey(elliptic.P384(), rand.Reader)), "EdDSA": edKey} {
		p := newProvider(t)
		p.key = jose.JSONWebKey{Key: key} // with no id and no algorithm published
		p.publish(p.key.Public())
		p.key.Algorithm = alg
		p.expect(p.token(nil), "")
	}
}

func TestBadTokens(t *testing.T) {
	p := newProvider(t)
	good, other := strings.Split(p.token(nil), "."), strings.Split(p.token(claims{"sub": "root"}), ".")
	p.expect("", Missing)
	p.expect("an-opaque-token-of-some-length", Malformed)
	p.expect(good[0]+"."+good[1], Malformed)
	p.expect(good[0]+"."+other[1]+"."+good[2], BadSignature)
	p.expect(base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`))+"."+good[1]+".", Malformed)

	p.key = ecKey("one")
	p.expect(p.token(nil), BadSignature)
	if _, detail := p.expect(p.token(claims{"iss": "https://elsewhere.example.com"}), BadIssuer); strings.Contains(detail, "config set") {
		t.Errorf("advises trusting an unsigned claim: %s", detail)
	}

	p.key = jose.JSONWebKey{Key: []byte(strings.Repeat("k", 32)), KeyID: "one", Algorithm: "HS256"}
	p.publish(p.key)
	p.expect(p.token(nil), Malformed)
}

func TestRememberedTokens(t *testing.T) {
	p := newProvider(t)
	token := p.token(claims{"exp": p.in(time.Minute), "iat": p.in(0)})
	first, _ := p.expect(token, "")
	if again, _ := p.expect(token, ""); again != first {
		t.Error("the token was verified twice")
	}

	before := *p.rules
	change := func(edit func(*config.JWT)) { p.rules = new(before); edit(p.rules) }
	change(func(r *config.JWT) { r.DeniedPrincipals = []string{"ana"} })
	p.expect(token, Denied)
	change(func(r *config.JWT) { r.KeyURL = newProvider(t).rules.KeyURL })
	p.expect(token, BadSignature)

	for _, maxAge := range []time.Duration{30 * time.Second, 0} {
		change(func(r *config.JWT) { r.MaxAge = maxAge })
		p.expect(token, "")
		p.now = p.now.Add(30 * time.Second)
		p.expect(token, Expired)
	}
}

func TestAllows(t *testing.T) {
	for _, tt := range []struct {
		mode        Mode
		scope, role string
		want        bool
	}{
		{ScopeMode, "s", "", true}, {ScopeMode, "S", "r", false}, {ScopeMode, "", "r", false},
		{RoleMode, "", "r", true}, {RoleMode, "s", "x", false}, {RoleMode, "s", "", false},
		{Local, "", "", true}, {"", "s", "r", false},
	} {
		caller := Caller{Mode: tt.mode, Scopes: []string{"", "s"}, Roles: []string{"", "r"}}
		if got := caller.Allows(tt.scope, tt.role); got != tt.want {
			t.Errorf("%+v: got %v", tt, got)
		}
	}
}

func BenchmarkVerifyAgain(b *testing.B) {
	p := newProvider(b)
	token, ctx := p.token(nil), b.Context()
	b.ReportAllocs()
	for b.Loop() {
		if _, err := p.verifier.Verify(ctx, p.rules, token); err != nil {
			b.Fatal(err)
		}
	}
}
