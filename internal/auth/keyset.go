package auth

import (
	"context"
	"crypto/rsa"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4"
)

const (
	fetchTimeout   = 5 * time.Second
	maxKeySetBytes = 1 << 20
	minRSABits     = 2048
)

// keySet is the signing keys that an issuer published. It is immutable.
type keySet struct {
	document string
	keys     []jose.JSONWebKey
}

// signed reports whether one of the keys made the signature.
func (s *keySet) signed(jws *jose.JSONWebSignature) bool {
	header := jws.Signatures[0].Header
	return slices.ContainsFunc(s.keys, func(key jose.JSONWebKey) bool {
		if key.KeyID != "" && header.KeyID != "" && key.KeyID != header.KeyID ||
			key.Algorithm != "" && key.Algorithm != header.Algorithm {
			return false
		}
		_, err := jws.Verify(key.Key)
		return err == nil
	})
}

func (s *keySet) ids() []string {
	ids := make([]string, len(s.keys))
	for i, key := range s.keys {
		ids[i] = key.KeyID
	}
	return ids
}

// publicJWK is the part of a JWK that checks a signature. Certificates are left
// behind, since go-jose refuses a whole key for a flaw in one.
type publicJWK struct {
	Kty string   `json:"kty"`
	Kid string   `json:"kid,omitempty"`
	Alg string   `json:"alg,omitempty"`
	Use string   `json:"use,omitempty"`
	Ops []string `json:"key_ops,omitempty"`
	N   string   `json:"n,omitempty"`
	E   string   `json:"e,omitempty"`
	Crv string   `json:"crv,omitempty"`
	X   string   `json:"x,omitempty"`
	Y   string   `json:"y,omitempty"`
}

// signingKey reads one member of a key set, and reports whether it is a sound
// public key for signatures.
func signingKey(raw json.RawMessage) (key jose.JSONWebKey, ok bool) {
	var jwk publicJWK
	if json.Unmarshal(raw, &jwk) != nil || jwk.Use != "" && jwk.Use != "sig" ||
		len(jwk.Ops) > 0 && !slices.Contains(jwk.Ops, "verify") {
		return key, false
	}
	raw, err := json.Marshal(jwk)
	if err != nil || key.UnmarshalJSON(raw) != nil || !key.IsPublic() {
		return key, false
	}
	public, isRSA := key.Key.(*rsa.PublicKey)
	return key, !isRSA || public.N.BitLen() >= minRSABits
}

// parseKeySet skips the keys that it cannot use, as RFC 7517 asks.
func parseKeySet(document []byte) (*keySet, error) {
	var doc struct {
		Keys    []json.RawMessage `json:"keys"`
		JWKSURI string            `json:"jwks_uri"`
	}
	err := json.Unmarshal(document, &doc)
	if doc.Keys == nil && doc.JWKSURI != "" {
		return nil, fmt.Errorf("it is the provider's metadata, whose jwks_uri is %.200q", doc.JWKSURI)
	}
	if err != nil || doc.Keys == nil {
		return nil, errors.New(`it is not a JSON object with "keys"`)
	}
	set := &keySet{document: string(document)}
	for _, raw := range doc.Keys {
		if key, ok := signingKey(raw); ok {
			set.keys = append(set.keys, key)
		}
	}
	return set, nil
}

// CheckKeys reads a key URL and returns how many signing keys it holds. An error
// says how to mend it; none at all is an error.
func CheckKeys(ctx context.Context, keyURL string) (int, error) {
	set, err := fetchKeySet(ctx, keyURL)
	if err != nil {
		return 0, err
	}
	if len(set.keys) == 0 {
		return 0, keyURLError(keyURL, fmt.Errorf("it has no signing key: EC, Ed25519, or RSA of %d bits or more", minRSABits))
	}
	return len(set.keys), nil
}

func keyURLError(keyURL string, cause error) error {
	return fmt.Errorf("cannot use the key URL %s: %w; if the address is wrong, run: %s", keyURL, cause, setCommand("jwk.url", "URL"))
}

func fetchKeySet(ctx context.Context, keyURL string) (*keySet, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	body, err := openKeyURL(ctx, keyURL)
	if err != nil {
		return nil, keyURLError(keyURL, err)
	}
	defer body.Close()
	document, err := io.ReadAll(io.LimitReader(body, maxKeySetBytes+1))
	if err != nil {
		return nil, keyURLError(keyURL, err)
	}
	if len(document) > maxKeySetBytes {
		return nil, keyURLError(keyURL, errors.New("it is over 1 MiB"))
	}
	set, err := parseKeySet(document)
	if err != nil {
		return nil, keyURLError(keyURL, err)
	}
	return set, nil
}

func isFile(keyURL string) bool { return strings.HasPrefix(keyURL, "file:") }

func openKeyURL(ctx context.Context, keyURL string) (io.ReadCloser, error) {
	if isFile(keyURL) {
		u, err := url.Parse(keyURL)
		if err != nil {
			return nil, err
		}
		if drive := strings.TrimPrefix(u.Path, "/"); filepath.VolumeName(drive) != "" {
			return os.Open(drive)
		}
		return os.Open(u.Path)
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, keyURL, nil)
	if err != nil {
		return nil, err
	}
	resp, err := (&http.Client{CheckRedirect: checkRedirect}).Do(req)
	if err != nil {
		return nil, errors.Unwrap(err) // a url.Error, which repeats the URL
	}
	if resp.StatusCode != http.StatusOK {
		resp.Body.Close()
		return nil, fmt.Errorf("it answered %s", resp.Status)
	}
	return resp.Body, nil
}

// checkRedirect allows plain http only within the loopback server that was configured.
func checkRedirect(req *http.Request, via []*http.Request) error {
	first := via[0].URL
	if req.URL.Scheme != "https" && (first.Scheme != "http" || req.URL.Host != first.Host) {
		return errors.New("it redirects to plain http")
	}
	if len(via) > 5 {
		return errors.New("it redirects too often")
	}
	return nil
}
