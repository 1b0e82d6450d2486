package config

import (
	"errors"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const nasty = "a@b%zz%41#/?: &$x"

var urlCases = map[string]location{
	"postgres://h/d":                       {"postgresql", "postgres://h/d", "", ""},
	" POSTGRESQL://u:p@H:5432/D?a=b ":      {"postgresql", "postgresql://u@H:5432/D?a=b", "u", "p"},
	"postgres://u:a%40b+%25@h":             {"postgresql", "postgres://u@h", "u", "a@b+%"},
	"postgres://u:100%@h":                  {"postgresql", "postgres://u@h", "u", "100%"},
	"postgres://u:p@ss@h/d":                {"postgresql", "postgres://u@h/d", "u", "p@ss"},
	"postgres://u:a/b@h/d":                 {"postgresql", "postgres://u@h/d", "u", "a/b"},
	"postgres://u:12/34@h/d":               {"postgresql", "postgres://u@h/d", "u", "12/34"},
	"postgres://u:12#34@h":                 {"postgresql", "postgres://u@h", "u", "12#34"},
	"postgres://u:" + nasty + "@h:1/d?a=b": {"postgresql", "postgres://u@h:1/d?a=b", "u", nasty},
	"postgres://u@srv:p@h/d":               {"postgresql", "postgres://u@srv@h/d", "u@srv", "p"},
	"postgres://u:p@[::1]:1,h2:2/d":        {"postgresql", "postgres://u@[::1]:1,h2:2/d", "u", "p"},
	"postgres://u:p@/d?host=/run/pg":       {"postgresql", "postgres://u@/d?host=/run/pg", "u", "p"},
	"postgres://h:1/d?user=a@b.c":          {"postgresql", "postgres://h:1/d?user=a@b.c", "a@b.c", ""},

	"jdbc:postgresql://h:1/d?password=p@s&user=u":          {"postgresql", "jdbc:postgresql://h:1/d?user=u", "u", "p@s"},
	"jdbc:mysql://h/d?user=u&PASSWORD=" + nasty + "&tls=1": {"mysql", "jdbc:mysql://h/d?user=u&tls=1", "u", nasty},
	"mariadb://u@h/d?password=a%26b":                       {"mysql", "mariadb://u@h/d", "u", "a&b"},

	"oracle://u:p@h/s?SSL=true":                        {"oracle", "oracle://u@h/s?SSL=true", "u", "p"},
	"jdbc:oracle:thin:@h:1521:XE":                      {"oracle", "jdbc:oracle:thin:@h:1521:XE", "", ""},
	"JDBC:Oracle:thin:u/" + nasty + "@//h/s":           {"oracle", "jdbc:oracle:thin:@//h/s", "u", nasty},
	`jdbc:oracle:thin:u/"p@ss"@(DESCRIPTION=(DN=a@b))`: {"oracle", "jdbc:oracle:thin:@(DESCRIPTION=(DN=a@b))", "u", "p@ss"},

	"sqlite:a b?.db":       {"sqlite", "sqlite:a b?.db", "", ""},
	"sqlite:///data/a.db":  {"sqlite", "sqlite:/data/a.db", "", ""},
	"jdbc:sqlite:../a@.db": {"sqlite", "sqlite:../a@.db", "", ""},
}

func TestParseURL(t *testing.T) {
	for text, want := range urlCases {
		if got, err := parseURL(text); got != want || err != nil {
			t.Errorf("%s: got %+v, %v, want %+v", text, got, err, want)
		}
	}
}

func TestBadURLShowsNothing(t *testing.T) {
	for text, want := range map[string]string{
		"Zq9.db":                            "must start with",
		"host=h password=Zq9":               "must start with",
		"sqlserver://u:Zq9@h":               "must start with",
		"postgres://u:Zq9/d":                "must look like",
		"oracle://u/Zq9@h/s":                "must look like",
		"mysql://u:Zq9@tcp(h:3306)/d":       "must look like",
		"jdbc:oracle:thin:u/Zq9":            "must look like",
		"jdbc:oracle:thin:u:Zq9@h":          "must look like",
		"postgres://u:Zq9@%41@h":            "two ways",
		"postgres://u:Zq9@h/d@x":            "two ways",
		"postgres://u:Zq9@h?password=other": "two passwords",
		"postgres://h/d;password=Zq9":       "must look like",
		"sqlite::memory:":                   "existing file",
	} {
		_, err := parseURL(text)
		wantError(t, err, want)
		if shown := mask("db.customURL", text); err != nil && strings.Contains(shown+err.Error(), "Zq9") {
			t.Errorf("%s: shown as %q, with %v", text, shown, err)
		}
	}
}

// A password, escaped or not, comes out whole and leaves nothing in the URL, or is refused.
func TestAnyPassword(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		password := rapid.StringMatching(`[ab1@:/?#&=$ é]{1,10}`).Draw(t, "password")
		tail := rapid.SampledFrom([]string{"@h", "@h:5432/d", "@h/d?sslmode=disable", "@h/d?application_name=a@b"}).Draw(t, "tail")
		want := location{"postgresql", "postgres://u" + tail, "u", password}
		if got, err := parseURL("postgres://" + url.UserPassword("u", password).String() + tail); got != want {
			t.Fatalf("escaped: got %+v, %v", got, err)
		}
		if got, err := parseURL("postgres://u:" + password + tail); got != want && !errors.Is(err, errAmbiguous) {
			t.Fatalf("as typed: got %+v, %v", got, err)
		}
	})
}

func FuzzURL(f *testing.F) {
	for text := range urlCases {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		at, err := parseURL(text)
		if err != nil || at.engine == "sqlite" {
			return
		}
		if again, err := parseURL(at.url); err == nil && again.password != "" {
			t.Errorf("%q still holds the password %q", at.url, again.password)
		}
	})
}
