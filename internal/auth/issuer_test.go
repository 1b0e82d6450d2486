package auth

import (
	"errors"
	"io/fs"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"sqlgate/internal/config"
)

func TestLocalIssuer(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a folder")
	if err := CreateIssuer(dir); err != nil {
		t.Fatal(err)
	}
	private := filepath.Join(dir, PrivateKeyFile)
	if mode := must(os.Stat(private)).Mode().Perm(); mode != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("the private key has mode %o", mode)
	}
	rules := &config.JWT{
		Issuer: LocalIssuer, Audiences: []string{"a"}, PrincipalClaim: "/upn", RoleClaim: "/realm_access/roles",
		KeyURL: (&url.URL{Scheme: "file", Path: filepath.ToSlash(filepath.Join(dir, PublicKeyFile))}).String(),
	}
	token := must(must(LoadIssuer(dir)).Token(rules, Grant{Subject: "ana", Scopes: []string{"hr", global}, Roles: []string{"r"}, TTL: time.Hour}))

	// A server holds the public key alone, and a second init must not replace it.
	if err := errors.Join(os.Remove(private), CreateIssuer(dir)); err != nil {
		t.Fatal(err)
	}
	if _, err := LoadIssuer(dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v, want no private key", err)
	}
	got, err := NewVerifier(slog.New(slog.DiscardHandler)).Verify(t.Context(), rules, token)
	if err != nil {
		t.Fatal(err)
	}
	want := &Caller{Principal: "ana", Subject: "ana", Issuer: LocalIssuer, Mode: RoleMode, Scopes: []string{global, "hr"}, Roles: []string{"r"}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestPointerReadsWhatItWrote(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pointer, c := rapid.StringMatching(`(/([a-c:.]|~0|~1){0,4}){1,4}`).Draw(t, "pointer"), claims{"a": "taken"}
		if c.put(pointer, "value"); c.text(pointer) != "value" {
			t.Errorf("got %v", c)
		}
	})
}
