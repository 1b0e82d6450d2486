package config

import (
	"errors"
	"fmt"
	"math"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Type is a kind of value.
type Type struct {
	Name  string // completes "must be"
	valid func(string) bool
}

// The types whose check accepts "" take it to mean that the key is not set.
var (
	text        = Type{"text", anything}
	secret      = Type{"a secret", anything}
	path        = Type{"a path", anything}
	databaseURL = Type{"a database URL", anything} // see parseURL
	list        = Type{"a comma-separated list", anything}
	boolean     = oneOf("true", "false")

	scope = Type{"one scope", func(s string) bool { return !strings.ContainsFunc(s, unicode.IsSpace) }}
	port  = Type{"a port number", func(s string) bool {
		_, err := strconv.ParseUint(s, 10, 16)
		return err == nil
	}}
	// A limit of 0 is refused: it could mean no limit, or that nothing is allowed.
	limit = Type{"a whole number from 1, or none", func(s string) bool {
		return strings.EqualFold(s, "none") || count(1).valid(s)
	}}
	duration = Type{"a duration such as 30s, or none", func(s string) bool {
		_, err := ParseDuration(s)
		return err == nil
	}}
	address = Type{"an address such as 127.0.0.1:9090", func(s string) bool {
		_, p, _ := net.SplitHostPort(s)
		return s == "" || port.valid(p)
	}}
	pointer = Type{"a JSON Pointer such as /roles", regexp.MustCompile(`^(/([^~]|~[01])+)?$`).MatchString}
	webURL  = Type{"an http or https URL", func(s string) bool { return s == "" || parseWebURL(s) != nil }}
	keyURL  = Type{"an https URL, a loopback http URL or file:PATH", func(s string) bool {
		if u := parseWebURL(s); u != nil {
			return u.Scheme == "https" || strings.EqualFold(u.Hostname(), "localhost") || net.ParseIP(u.Hostname()).IsLoopback()
		}
		file, ok := cutPrefixFold(s, "file:")
		return s == "" || ok && file != ""
	}}
	origins = Type{"origins such as https://app.example.com, comma-separated", func(s string) bool {
		return !slices.ContainsFunc(splitList(s), func(origin string) bool {
			u := parseWebURL(origin)
			return u == nil || strings.Trim(u.Path, "/") != ""
		})
	}}
	toolList = Type{"sql_run, schema_information, both or none", regexp.MustCompile(
		`^(?i:both|none|(sql_run|schema_information)([\s,]+(sql_run|schema_information))*)$`).MatchString}
)

func anything(string) bool { return true }

func oneOf(words ...string) Type {
	last := len(words) - 1
	return Type{strings.Join(words[:last], ", ") + " or " + words[last], func(s string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return strings.EqualFold(w, s) })
	}}
}

func count(least int64) Type {
	return Type{fmt.Sprint("a whole number from ", least), func(s string) bool {
		n, err := strconv.ParseInt(s, 10, 32)
		return err == nil && n >= least
	}}
}

// check returns why value will not do. It quotes no value that may hold a password.
func (s *Setting) check(value string) error {
	if s.Type.Name == databaseURL.Name && value != "" {
		if _, err := parseURL(value); err != nil {
			return fmt.Errorf("%s: %w", s.Name, err)
		}
	}
	if !s.Type.valid(value) {
		return fmt.Errorf("%s must be %s, not %.80q", s.Name, s.Type.Name, maskText(value))
	}
	return nil
}

func parseWebURL(s string) *url.URL {
	u, err := url.Parse(s)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.User != nil || u.Fragment != "" {
		return nil
	}
	return u
}

// splitList cuts at commas and line breaks. An item may hold spaces, as a principal may.
func splitList(s string) []string {
	var items []string
	for item := range strings.FieldsFuncSeq(s, func(r rune) bool { return r == ',' || r == '\n' }) {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func cutPrefixFold(s, prefix string) (rest string, ok bool) {
	if len(s) < len(prefix) || !strings.EqualFold(s[:len(prefix)], prefix) {
		return s, false
	}
	return s[len(prefix):], true
}

var (
	// ORDS writes -1 for no limit.
	noDuration   = regexp.MustCompile(`^(none|-1 ?(s|seconds?)?)$`)
	isoDuration  = regexp.MustCompile(`^p(\d+d)?(?:t(.+))?$`)
	durationPart = regexp.MustCompile(
		`^(\d+(?:\.\d+)?) ?(?:(ms|millis|milliseconds?)|(seconds?|secs?|s)|(minutes?|mins?|m)|(hours?|h)|(days?|d)) ?`)
)

// ParseDuration reads 90, 90s, 1m30s, 2 hours, 30d or PT90S. A bare number is
// seconds, and none is zero.
func ParseDuration(s string) (time.Duration, error) {
	rest := strings.ToLower(strings.TrimSpace(s))
	if noDuration.MatchString(rest) {
		return 0, nil
	}
	if strings.Trim(rest, "0123456789.") == "" {
		rest += "s"
	}
	rest = isoDuration.ReplaceAllString(rest, "$1$2")
	units := [...]time.Duration{time.Millisecond, time.Second, time.Minute, time.Hour, 24 * time.Hour}
	total := 0.0
	for {
		m := durationPart.FindStringSubmatchIndex(rest)
		if m == nil {
			return 0, fmt.Errorf("%.80q is not a duration; write it like 30s, 5m, 12h or 90d", s)
		}
		n, _ := strconv.ParseFloat(rest[m[2]:m[3]], 64)
		for i, unit := range units {
			if m[4+2*i] >= 0 {
				total += n * float64(unit)
			}
		}
		if total >= math.MaxInt64 {
			return 0, errors.New("the duration is longer than 292 years")
		}
		if rest = rest[m[1]:]; rest == "" {
			return time.Duration(math.Round(total)), nil
		}
	}
}
