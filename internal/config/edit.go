package config

import (
	"encoding/base64"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"sqlgate/internal/near"
)

// Set checks the values and writes them all at once to a pool's file, which it
// creates if need be, or to the global one if pool is "". It refuses secrets.
func Set(dir, pool string, values map[string]string) error {
	entries, err := checkEntries(dir, pool, values)
	if err != nil {
		return err
	}
	return edit(dir, pool, func(settings, _ string) error { return setEntries(settings, entries) })
}

// checkEntries returns values as they are to be written.
func checkEntries(dir, pool string, values map[string]string) (map[string]string, error) {
	entries := map[string]string{}
	for key, value := range values {
		s, err := Lookup(key)
		if err != nil {
			return nil, err
		}
		value = strings.TrimSpace(value)
		if s.Secret() {
			return nil, fmt.Errorf("%s is a secret, and is not written in clear; run: %s secret %[1]s", s.Name, Command(dir, pool))
		}
		if err := s.checkIn(pool != "", value); err != nil {
			return nil, err
		}
		if at, _ := parseURL(value); s.Type.Name == databaseURL.Name && at.password != "" {
			return nil, fmt.Errorf("%s must not hold a password; set it without one, then run: %s secret db.password", s.Name, Command(dir, pool))
		}
		if !utf8.ValidString(value) || strings.ContainsFunc(value, func(r rune) bool { return r < ' ' && !strings.ContainsRune("\t\r\n", r) }) {
			return nil, fmt.Errorf("the value of %s holds a control character or is not UTF-8, and XML cannot keep that", s.Name)
		}
		entries[s.Name] = value
	}
	return entries, nil
}

// LookupSecret is [Lookup] for a key that must be a secret.
func LookupSecret(key string) (*Setting, error) {
	s, err := Lookup(key)
	if err == nil && !s.Secret() {
		return nil, fmt.Errorf("%s is not a secret; use `config set`", s.Name)
	}
	return s, err
}

// SetSecret stores a secret, which may be any bytes, for a pool or globally for
// "". It takes the place of a clear value in the settings file.
func SetSecret(dir, pool, key, value string) error {
	s, err := LookupSecret(key)
	if err != nil {
		return err
	}
	if value == "" {
		return fmt.Errorf("the secret is empty; to have none, run: %s delete %s", Command(dir, pool), s.Name)
	}
	return edit(dir, pool, func(settings, secrets string) error {
		doc, err := openDocument(settings)
		if err != nil {
			return err
		}
		for _, other := range []string{s.Name + ".file", s.Name + ".env"} {
			if doc.has(other) {
				return fmt.Errorf("%s would outrank a stored secret; first run: %s delete %[1]s", other, Command(dir, pool))
			}
		}
		if err := storeSecret(secrets, s.Name, value); err != nil {
			return err
		}
		if readFile(settings).missing() {
			return setEntries(settings, nil)
		}
		_, err = deleteEntry(settings, s.Name)
		return err
	})
}

func storeSecret(path, key, value string) error {
	return setEntries(path, map[string]string{key: base64.StdEncoding.EncodeToString([]byte(value))})
}

// Delete removes a key, known or not, from a pool, or from the global settings
// for "". It reports whether the key was there.
func Delete(dir, pool, key string) (found bool, err error) {
	if pool != "" {
		if pool, err = FindPool(dir, pool); err != nil {
			return false, err
		}
	}
	err = edit(dir, pool, func(settings, secrets string) error {
		for _, path := range []string{settings, secrets} {
			had, err := deleteEntry(path, strings.TrimSpace(key))
			if err != nil {
				return err
			}
			found = found || had
		}
		return nil
	})
	return found, err
}

// edit calls change, under the folder's lock, with the paths of a pool's two files.
func edit(dir, pool string, change func(settings, secrets string) error) error {
	if pool != "" {
		if err := checkPoolName(pool); err != nil {
			return err
		}
	}
	return locked(dir, func() error {
		if existing, err := FindPool(dir, pool); err == nil {
			pool = existing
		}
		return change(filepath.Join(dir, settingsFile(pool)), filepath.Join(dir, secretsFile(pool)))
	})
}

// PoolNames returns the name of every configured pool, served or not.
func PoolNames(dir string) []string { return newLoader(dir, &loader{}).poolNames() }

// FindPool returns the folder's own spelling of a configured pool's name.
func FindPool(dir, name string) (string, error) {
	names := PoolNames(dir)
	if slices.Contains(names, name) {
		return name, nil
	}
	if i := slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) }); i >= 0 {
		return names[i], nil
	}
	if err := checkPoolName(name); err != nil {
		return "", err
	}
	hint := "add it with `sqlgate db add " + name + " URL`"
	if meant := near.Names(name, names, 1); meant != nil {
		hint = "the nearest is " + meant[0]
	}
	return "", fmt.Errorf("there is no pool %s in %s; %s", name, dir, hint)
}
