package config

import (
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// values holds the valid settings of one pool, or the global ones, by [Setting.Name].
type values struct {
	own    map[string]string
	global *values // nil for the global ones

	faults  []fault
	ignored []string // ORDS's other keys
}

// fault is a key that was meant for sqlgate and cannot be used.
type fault struct {
	file, key, message string
}

// newValues checks the entries of a settings file. global is nil for the global one.
func newValues(file string, doc *document, global *values) *values {
	v := &values{own: map[string]string{}, global: global}
	lines := map[string]int{}
	for _, e := range doc.entries {
		s := find(e.key)
		var err error
		switch {
		case s == nil && !meantForUs(e.key), s != nil && global != nil && s.Scope == ScopeGlobal && !strings.Contains(s.Name, "mcp"):
			// ORDS allows some of our global keys in a pool, for its other services.
			v.ignored = append(v.ignored, fmt.Sprintf("%.80s", e.key))
			continue
		case s == nil:
			err = unknownKey(e.key)
		case lines[s.Name] != 0 && v.own[s.Name] != e.value:
			err = fmt.Errorf("%s has another value on line %d; keep one", s.Name, lines[s.Name])
		default:
			err = s.checkIn(global != nil, e.value)
		}
		if err != nil {
			v.faults = append(v.faults, fault{file, e.key, fmt.Sprintf("line %d: %v", e.line, err)})
			continue
		}
		v.own[s.Name], lines[s.Name] = e.value, e.line
	}
	return v
}

// checkIn checks a value and its place: a pool's file, or else the global one.
func (s *Setting) checkIn(pool bool, value string) error {
	switch {
	case pool && s.Scope == ScopeGlobal:
		return fmt.Errorf("%s is a global setting and cannot be given to one pool; set it without --db-pool", s.Name)
	case !pool && s.Scope == ScopePoolOnly:
		return fmt.Errorf("%s has no global default; set it on each pool, with --db-pool", s.Name)
	}
	return s.check(value)
}

// addSecrets lays the secret store over the clear values.
func (v *values) addSecrets(file string, doc *document) {
	for _, e := range doc.entries {
		s := find(e.key)
		value, err := base64.StdEncoding.DecodeString(e.value)
		if s == nil || !s.Secret() || err != nil {
			v.faults = append(v.faults, fault{file, e.key, fmt.Sprintf(
				"line %d: not an entry that `sqlgate config secret` wrote; remove it and run that command", e.line)})
			continue
		}
		v.own[s.Name] = string(value)
	}
}

// given returns the pool's value, else the global one, else "".
func (v *values) given(key string) string {
	if value, ok := v.own[key]; ok || v.global == nil {
		return value
	}
	return v.global.own[key]
}

// text returns the given value or the default. The methods below convert it; it has been checked.
func (v *values) text(key string) string {
	if value := v.given(key); value != "" {
		return value
	}
	return find(key).Default
}

func (v *values) word(key string) string      { return strings.ToLower(v.text(key)) }
func (v *values) boolean(key string) bool     { return v.word(key) == "true" }
func (v *values) list(key string) []string    { return splitList(v.text(key)) }
func (v *values) path(dir, key string) string { return resolve(dir, v.text(key)) }

// number returns 0 for none.
func (v *values) number(key string) int {
	n, _ := strconv.Atoi(v.text(key))
	return n
}

func (v *values) duration(key string) time.Duration {
	d, _ := ParseDuration(v.text(key))
	return d
}
