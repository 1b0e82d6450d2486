package auth

import (
	"cmp"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4"

	"sqlgate/internal/config"
)

// The local issuer's name, and its files in the configuration folder. Only
// [Issuer.Token] needs the private key.
const (
	LocalIssuer    = "urn:sqlgate:local"
	PrivateKeyFile = "global/issuer/private.pem"
	PublicKeyFile  = "global/issuer/jwks.json"
)

// Issuer signs tokens with a local key, for teams without an identity provider.
type Issuer struct{ key jose.JSONWebKey }

// CreateIssuer makes whichever of the issuer's files dir lacks. A public key
// alone is left so: its private half is kept elsewhere.
func CreateIssuer(dir string) error {
	private, public := filepath.Join(dir, PrivateKeyFile), filepath.Join(dir, PublicKeyFile)
	if _, err := os.Stat(public); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(private), 0o755); err != nil {
		return err
	}
	if err := createPrivateKey(private); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	issuer, err := LoadIssuer(dir)
	if err != nil {
		return err
	}
	set, err := json.MarshalIndent(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{issuer.key.Public()}}, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(public, append(set, '\n'), 0o644)
}

func createPrivateKey(path string) error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	der, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(pem.Encode(f, &pem.Block{Type: "PRIVATE KEY", Bytes: der}), f.Close())
}

// LoadIssuer reads the private key in dir. If there is none, the error is [fs.ErrNotExist].
func LoadIssuer(dir string) (*Issuer, error) {
	path := filepath.Join(dir, PrivateKeyFile)
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	block, _ := pem.Decode(text)
	if block == nil {
		return nil, fmt.Errorf("%s is not a PEM file; restore it, or delete its folder and run: sqlgate init", path)
	}
	private, err := x509.ParsePKCS8PrivateKey(block.Bytes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	key := jose.JSONWebKey{Key: private, Algorithm: string(jose.ES256), Use: "sig"}
	thumbprint, err := key.Thumbprint(crypto.SHA256)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	key.KeyID = base64.RawURLEncoding.EncodeToString(thumbprint[:6])
	return &Issuer{key}, nil
}

// Grant is what a token is to say. The global scope is added to Scopes.
type Grant struct {
	Subject       string
	Scopes, Roles []string
	TTL           time.Duration
}

// Token signs a token with each claim where rules, which are complete, look for it.
func (i *Issuer) Token(rules *config.JWT, g Grant) (string, error) {
	now := time.Now()
	scopes := append([]string{config.GlobalScope}, slices.DeleteFunc(slices.Clone(g.Scopes), func(s string) bool { return s == config.GlobalScope })...)
	c := claims{"iss": rules.Issuer, "sub": g.Subject, "iat": now.Unix(), "exp": now.Add(g.TTL).Unix(), "scope": strings.Join(scopes, " ")}
	c.put(cmp.Or(rules.AudienceClaim, "/aud"), rules.Audiences[0])
	c.put(cmp.Or(rules.PrincipalClaim, "/sub"), g.Subject)
	if len(g.Roles) > 0 {
		c.put(cmp.Or(rules.RoleClaim, "/roles"), g.Roles)
	}
	return sign(i.key, c)
}

func sign(key jose.JSONWebKey, c claims) (string, error) {
	payload, err := json.Marshal(c)
	if err != nil {
		return "", err
	}
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.SignatureAlgorithm(key.Algorithm), Key: key}, new(jose.SignerOptions).WithType("JWT"))
	if err != nil {
		return "", err
	}
	jws, err := signer.Sign(payload)
	if err != nil {
		return "", err
	}
	return jws.CompactSerialize()
}
