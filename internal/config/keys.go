package config

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"

	"sqlgate/internal/near"
)

// Lookup returns the setting with this key in any letter case. An error names the nearest key.
func Lookup(key string) (*Setting, error) {
	if s := find(key); s != nil {
		return s, nil
	}
	return nil, unknownKey(key)
}

func unknownKey(key string) error {
	// What follows an = or a space is a value typed in the wrong place, perhaps a password.
	if at := strings.IndexAny(key, "= "); at > 0 && find(key[:at]) != nil {
		return fmt.Errorf("%s and its value must be given apart", key[:at])
	}
	if meant := nearestKey(key); meant != "" {
		return fmt.Errorf("%.80q is not a setting; did you mean %s?", key, meant)
	}
	return fmt.Errorf("%.80q is not a setting of sqlgate; see `sqlgate config list --include-defaults`", key)
}

func nearestKey(key string) string {
	if meant := misspelt(key); meant != "" {
		return meant
	}
	names := make([]string, len(settings))
	for i, s := range settings {
		names[i] = s.Name
	}
	return strings.Join(near.Names(key, names, 1), "")
}

// meantForUs reports whether an unknown key is a slip that must not be passed
// over, as opposed to one of ORDS's many other settings.
func meantForUs(key string) bool {
	key = strings.ToLower(key)
	if key == "standalone.https.host" { // ORDS's own, and two letters from ours
		return false
	}
	return strings.HasPrefix(key, "mcp") || strings.HasPrefix(key, "mpc") || strings.HasPrefix(key, "sqlgate") ||
		strings.Contains(key, ".mcp.") && !strings.HasPrefix(key, "feature.") || misspelt(key) != ""
}

// misspelt returns the setting that key differs from only by punctuation, by up
// to two letters, or by a lost "mcp." prefix.
func misspelt(key string) string {
	key = letters(key)
	nearest, least := "", 3
	for _, s := range settings {
		name := letters(s.Name)
		if tail, ok := strings.CutPrefix(name, "mcp"); ok && s.Scope != ScopeGlobal && strings.TrimPrefix(key, "db") == tail {
			return s.Name
		}
		if max(len(key)-len(name), len(name)-len(key)) >= least {
			continue
		}
		if d := levenshtein.ComputeDistance(key, name); d < least {
			nearest, least = s.Name, d
		}
	}
	return nearest
}

func letters(key string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("._- ", r) {
			return -1
		}
		return r
	}, strings.ToLower(key))
}
