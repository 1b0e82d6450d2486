package clients

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	h "sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

const (
	public = "https://data.example.com/mcp"
	guid   = "11111111-2222-3333-4444-555555555555"
)

// providers pairs the settings in docs/identity-providers.md with a token of that provider's shape.
var providers = map[string]struct {
	audience  string
	settings  []string
	claims    h.Claims
	grant     string // what the pool asks for
	principal string
}{
	"Entra ID v2": {
		guid, []string{profile + "principal.claim.name=/preferred_username", "mcp.security.scopes.advertised=" + public + "/" + h.GlobalScope},
		h.Claims{"iss": "https://login.microsoftonline.com/tenant/v2.0", "aud": guid, "sub": "pairwise", "preferred_username": "ana@example.com", "scp": "sales " + h.GlobalScope},
		"mcp.scope=sales", "ana@example.com",
	},
	"Entra ID v1": {
		public, []string{profile + "principal.claim.name=/upn", profile + "role.claim.name=/roles"},
		h.Claims{"iss": "https://sts.windows.net/tenant/", "aud": public, "sub": "pairwise", "upn": "ana@example.com", "scp": h.GlobalScope, "roles": []string{"Sales"}},
		"mcp.role=Sales", "ana@example.com",
	},
	"Entra ID service": {
		guid, []string{profile + "principal.claim.name=/oid", profile + "role.claim.name=/roles", "mcp.security.global.role=Mcp.Use"},
		h.Claims{"iss": "https://login.microsoftonline.com/tenant/v2.0", "aud": guid, "sub": "service", "oid": "service", "roles": []string{"Mcp.Use", "Sales"}},
		"mcp.role=Sales", "service",
	},
	"Okta": {
		"api://default", nil,
		h.Claims{"iss": "https://org.okta.com/oauth2/default", "aud": "api://default", "sub": "ana@example.com", "cid": "client", "scp": []string{h.GlobalScope, "sales"}},
		"mcp.scope=sales", "ana@example.com",
	},
	"Auth0": {
		public, []string{profile + "role.claim.name=/https:~1~1example.com~1roles"},
		h.Claims{
			"iss": "https://tenant.auth0.com/", "aud": []string{public, "https://tenant.auth0.com/userinfo"}, "sub": "auth0|64f1",
			"scope": "openid " + h.GlobalScope, "https://example.com/roles": []string{"sales"},
		},
		"mcp.role=sales", "auth0|64f1",
	},
	"Keycloak": {
		public, []string{profile + "principal.claim.name=/preferred_username", profile + "role.claim.name=/realm_access/roles"},
		h.Claims{
			"iss": "https://idp.example.com/realms/staff", "aud": []string{"account", public}, "sub": guid, "preferred_username": "ana",
			"scope": "profile " + h.GlobalScope, "realm_access": h.Claims{"roles": []string{"offline_access", "sales"}},
		},
		"mcp.role=sales", "ana",
	},
	"OCI IAM": {
		"sqlgate/", []string{"mcp.security.scopes.advertised=sqlgate/" + h.GlobalScope},
		h.Claims{"iss": "https://identity.oraclecloud.com/", "aud": "sqlgate/", "sub": "ana@example.com", "tok_type": "AT", "scope": h.GlobalScope + " sales"},
		"mcp.scope=sales", "ana@example.com",
	},
	"Cognito": {
		"client", []string{
			profile + "audience.claim.name=/client_id", profile + "principal.claim.name=/username", profile + "role.claim.name=/cognito:groups",
			"mcp.security.scopes.advertised=sqlgate/" + h.GlobalScope,
		},
		h.Claims{
			"iss": "https://cognito-idp.eu-west-1.amazonaws.com/eu-west-1_pool", "client_id": "client", "sub": guid, "username": "ana",
			"token_use": "access", "scope": "sqlgate/" + h.GlobalScope, "cognito:groups": []string{"sales"},
		},
		"mcp.role=sales", "ana",
	},
}

func TestProvidersTokens(t *testing.T) {
	t.Parallel()
	keyURL, sign := rsaKeys(t)
	for name, p := range providers {
		t.Run(name, func(t *testing.T) {
			g := h.New(t)
			g.Set(t, append(p.settings, "feature.mcp=true", profile+"issuer="+p.claims["iss"].(string), profile+"audience="+p.audience, profile+"jwk.url="+keyURL)...)
			g.AddPool(t, "sales", testdb.New(t, testdb.SQLite), p.grant)
			g.AddPool(t, "payroll", testdb.New(t, testdb.SQLite), p.grant+"-and-more")
			token := sign(t, p.claims)

			c := g.Serve(t).Client(t, token)
			h.Equal(t, c.Call(t, "database_list", nil).Value(t), "sales")
			h.Equal(t, c.SQL(t, "sales", whoAmI).Value(t), p.principal)
			c.SQL(t, "payroll", whoAmI).Failed(t)

			out := g.Try(t, token, "access")
			h.Equal(t, out.Code, 0)
			h.Contains(t, strings.Join(strings.Fields(out.Stdout), " "), "Principal: "+p.principal, "sales sql_run yes", "payroll sql_run no")
		})
	}
}

// rsaKeys publishes a signing key after an encryption key, as Keycloak does. Only the key URL is ever fetched.
func rsaKeys(t *testing.T) (keyURL string, sign func(*testing.T, h.Claims) string) {
	t.Helper()
	key := func(use, algorithm string) jose.JSONWebKey {
		private, err := rsa.GenerateKey(rand.Reader, 2048)
		must(t, err)
		return jose.JSONWebKey{Key: private, KeyID: use, Use: use, Algorithm: algorithm}
	}
	encrypting, signing := key("enc", "RSA-OAEP"), key("sig", "RS256")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{encrypting.Public(), signing.Public()}})
	}))
	t.Cleanup(server.Close)
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.RS256, Key: signing}, (&jose.SignerOptions{}).WithType("JWT"))
	must(t, err)
	return server.URL, func(t *testing.T, claims h.Claims) string {
		now := time.Now()
		token, err := jwt.Signed(signer).Claims(claims).Claims(h.Claims{"iat": now.Unix(), "exp": now.Add(time.Hour).Unix()}).Serialize()
		must(t, err)
		return token
	}
}
