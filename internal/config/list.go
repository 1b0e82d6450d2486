package config

import (
	"cmp"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Mask stands for a secret.
const Mask = "******"

// The sources of a [Value], beside the name of an environment variable.
const (
	FromDefault = "default"
	FromGlobal  = "global"
	FromPool    = "pool"
)

// Value is a setting as it may be shown: no part of a secret is in it.
type Value struct {
	Key, Text string
	Source    string
}

// List returns, sorted by key, the global settings, or those of a pool with the
// defaults that it takes from them. It includes defaults, unknown keys and bad
// values, since it serves to find and mend them.
func List(dir, pool string) ([]Value, error) {
	all := map[string]Value{}
	add := func(key, value, source string) {
		s := find(key)
		if pool != "" && source != FromPool && (s == nil || s.Scope == ScopeGlobal) {
			return
		}
		if s != nil {
			key = s.Name
		}
		all[strings.ToLower(key)] = Value{key, mask(key, value), source}
	}
	addFiles := func(pool, source string) error {
		for _, file := range []string{settingsFile(pool), secretsFile(pool)} {
			doc, err := openDocument(filepath.Join(dir, file))
			if err != nil {
				return err
			}
			for _, e := range doc.entries {
				if file == secretsFile(pool) {
					e.value = Mask
				}
				add(e.key, e.value, source)
			}
		}
		return nil
	}

	for _, s := range settings {
		if pool != "" || s.Scope != ScopePoolOnly {
			add(s.Name, s.Default, FromDefault)
		}
	}
	if err := addFiles("", FromGlobal); err != nil {
		return nil, err
	}
	for _, v := range environment() {
		if find(v.key) != nil {
			add(v.key, v.value, v.name)
		}
	}
	if pool != "" {
		name, err := FindPool(dir, pool)
		if err == nil {
			err = addFiles(name, FromPool)
		}
		if err != nil {
			return nil, err
		}
	}
	return slices.SortedFunc(maps.Values(all), func(a, b Value) int {
		return cmp.Compare(strings.ToLower(a.Key), strings.ToLower(b.Key))
	}), nil
}

var (
	secretKey = regexp.MustCompile(`(?i)pas+w|pwd|secret|token|credential$|key$|wallet\.zip$`)
	// secretText matches what may be a URL or connection string with a password in it.
	secretText = regexp.MustCompile(`(?i)[:/].*@|(password|pwd)\w*\s*=`)
	// otherPassword matches a password that stays in a URL, such as that of a client key.
	otherPassword = regexp.MustCompile(`(?is)((?:password|pwd)\w*\s*=).*`)
)

func mask(key, value string) string {
	switch s := find(key); {
	case value == "":
		return ""
	case s == nil && (secretKey.MatchString(key) || secretKey.MatchString(misspelt(key))), s != nil && s.Secret():
		return Mask
	case s == nil:
		return maskText(value)
	case s.Type.Name != databaseURL.Name:
		return value
	}
	at, err := parseURL(value)
	if err != nil {
		return Mask + " (not a valid URL)"
	}
	value = otherPassword.ReplaceAllString(at.url, "${1}"+Mask)
	if at.password != "" {
		value += " (password " + Mask + ")"
	}
	return value
}

// maskText hides a value of unknown form if it may hold a password.
func maskText(value string) string {
	if secretText.MatchString(value) {
		return Mask
	}
	return value
}
