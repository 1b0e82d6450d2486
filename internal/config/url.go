package config

import (
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// location is a database URL with its password taken out. No error about one
// quotes any part of it, since any part may belong to a password.
type location struct {
	engine, url    string
	user, password string
}

const thinPrefix = "jdbc:oracle:thin:"

var (
	engines = map[string]string{
		"postgres": "postgresql", "postgresql": "postgresql", "mysql": "mysql", "mariadb": "mysql", "oracle": "oracle",
	}

	errScheme = errors.New("the URL must start with postgres://, postgresql://, mysql://, mariadb://, oracle://, " +
		"one of these after jdbc:, jdbc:oracle:thin:, or sqlite: and a path")
	errShape     = errors.New("the URL must look like SCHEME://USER@HOST:PORT/DATABASE?NAME=VALUE, with any other @ written %40")
	errAmbiguous = errors.New("the URL's password can be read in two ways; percent-encode it (% as %25, @ as %40, / as %2F, ? as %3F), " +
		"or leave it out and give it with `sqlgate config --db-pool NAME secret db.password`")
)

const hostPattern = `(?:\[[\w:.%]+\]|(?:[\pL\pN_.~-]|%[[:xdigit:]]{2})*)(?::\d{0,5})?`

var (
	hosts = regexp.MustCompile(`^` + hostPattern + `(?:,` + hostPattern + `)*(?:[/?]|$)`)
	// conventional matches what follows the host, if it could be a database name and parameters.
	conventional = regexp.MustCompile(`^(?:/[^/?#]*)?(?:\?[\w.-]+=[^#]*)?$`)
	// freeParameter starts a parameter whose value is likely to hold an @.
	freeParameter     = regexp.MustCompile(`(?i)[?&](?:user(?:name)?|\w*password|application_?name|options)=`)
	passwordParameter = regexp.MustCompile(`(?i)[?&]password=`)
	userParameter     = regexp.MustCompile(`(?i)[?&]user=([^&]*)`)
	nextParameter     = regexp.MustCompile(`&[A-Za-z_](?:[\w. +-]|%20)*=|&?$`)
	descriptor        = regexp.MustCompile(`(?i)@\s*\(\s*(?:description|address)`)
)

func parseURL(s string) (location, error) {
	s = strings.TrimSpace(s)
	if rest, ok := cutPrefixFold(s, thinPrefix); ok {
		return parseThin(rest)
	}
	rest, _ := cutPrefixFold(s, "jdbc:")
	if file, ok := cutPrefixFold(rest, "sqlite:"); ok {
		return parseSQLite(file)
	}
	scheme, rest, ok := strings.Cut(rest, "://")
	l := location{engine: engines[strings.ToLower(scheme)]}
	if !ok || l.engine == "" {
		return location{}, errScheme
	}
	l.url = strings.ToLower(s[:len(s)-len(rest)])

	at, err := endOfUser(rest)
	if err != nil {
		return location{}, err
	}
	if at >= 0 {
		user, password, _ := strings.Cut(rest[:at], ":")
		if l.password, err = unescape(password, "@/?# "); err != nil {
			return location{}, err
		}
		if l.user, _ = unescape(user, ""); user != "" {
			l.url += user + "@"
		}
	}
	if rest = rest[at+1:]; !hosts.MatchString(rest) {
		return location{}, errShape
	}
	return l.finish(rest)
}

// endOfUser returns the index of the @ after the user and password, or -1.
// People paste passwords without escaping them, so that may be any @.
func endOfUser(s string) (int, error) {
	head := s
	if m := freeParameter.FindStringIndex(s); m != nil {
		head = s[:m[0]]
	}
	last, end := strings.LastIndex(head, "@"), strings.IndexAny(head, "/?#")
	if end < 0 || last < end {
		return last, nil
	}
	if !strings.Contains(head[:end], ":") {
		return 0, errShape
	}
	host := head[strings.LastIndex(head[:end], "@")+1 : end]
	if hosts.MatchString(host) && conventional.MatchString(head[end:]) {
		return 0, errAmbiguous
	}
	return last, nil
}

// unescape decodes a percent-encoded value, and returns one that cannot be that
// as it is. A value with both escapes and characters that needed one is ambiguous.
func unescape(s, needEscape string) (string, error) {
	decoded, err := url.PathUnescape(s)
	switch {
	case err != nil:
		return s, nil //nolint:nilerr // a stray % shows that nothing was encoded
	case decoded != s && strings.ContainsAny(s, needEscape):
		return "", errAmbiguous
	}
	return decoded, nil
}

// finish appends the host and what follows it, less a password parameter.
func (l location) finish(rest string) (location, error) {
	if strings.Contains(strings.ToLower(rest), ";password=") { // as SQL Server's URLs have it
		return location{}, errShape
	}
	if m := passwordParameter.FindStringIndex(rest); m != nil {
		value := rest[m[1]:]
		next := nextParameter.FindStringIndex(value)[0]
		password, err := unescape(value[:next], "&# ")
		if err != nil {
			return location{}, err
		}
		if after := strings.TrimPrefix(value[next:], "&"); after == "" {
			rest = rest[:m[0]]
		} else {
			rest = rest[:m[0]+1] + after
		}
		if l.password != "" && l.password != password || passwordParameter.MatchString(rest) {
			return location{}, errors.New("the URL has two passwords; keep one")
		}
		l.password = password
	}
	if m := userParameter.FindStringSubmatch(rest); m != nil && l.user == "" {
		l.user, _ = unescape(m[1], "")
	}
	l.url += rest
	return l, nil
}

// parseThin reads what follows jdbc:oracle:thin:, which is [USER/PASSWORD]@ADDRESS.
// The user leaves the URL with the password.
func parseThin(s string) (location, error) {
	at := 0
	if !strings.HasPrefix(s, "@") {
		at = strings.LastIndex(s, "@")
		if m := descriptor.FindStringIndex(s); m != nil { // a certificate's name in it may hold an @
			at = m[0]
		}
	}
	if at < 0 || at == len(s)-1 {
		return location{}, errors.New("the URL must look like jdbc:oracle:thin:@//HOST:PORT/SERVICE")
	}
	l := location{engine: "oracle", url: thinPrefix}
	l.user, l.password, _ = strings.Cut(s[:at], "/")
	if strings.Contains(l.user, ":") {
		return location{}, errors.New("the URL must look like jdbc:oracle:thin:USER/PASSWORD@//HOST:PORT/SERVICE")
	}
	if p := l.password; len(p) > 1 && p[0] == '"' && p[len(p)-1] == '"' {
		l.password = p[1 : len(p)-1]
	}
	return l.finish(s[at:])
}

func parseSQLite(s string) (location, error) {
	file := filePath(s)
	if file == "" || file == ":memory:" {
		return location{}, errors.New("the URL must name an existing file, as in sqlite:/data/shop.db")
	}
	return location{engine: "sqlite", url: "sqlite:" + file}, nil
}

// from returns the URL with a relative SQLite path resolved against dir.
func (l location) from(dir string) string {
	if file, ok := strings.CutPrefix(l.url, "sqlite:"); ok {
		return "sqlite:" + resolve(dir, file)
	}
	return l.url
}

// filePath returns the path in what follows file: or sqlite:.
func filePath(s string) string {
	s = strings.TrimPrefix(s, "//")
	if drive := strings.TrimPrefix(s, "/"); filepath.VolumeName(drive) != "" {
		return drive
	}
	return s
}

// resolve makes a path absolute. No shell expands a ~ in a URL or a settings file, so it does.
func resolve(dir, file string) string {
	if rest, ok := strings.CutPrefix(file, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if file == "" || filepath.IsAbs(file) {
		return file
	}
	return filepath.Join(dir, file)
}
