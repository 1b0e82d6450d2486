package sqltext

import (
	"slices"
	"testing"
)

func TestIdent(t *testing.T) {
	names := []string{"note", "NOTE", "Mixed.Case", "order", "a$1", "1a", "_a", "a\"`b", ""}
	for d, want := range map[*Dialect][]string{
		Postgres: {"note", `"NOTE"`, `"Mixed.Case"`, `"order"`, "a$1", `"1a"`, "_a", "\"a\"\"`b\"", `""`},
		MySQL:    {"note", "NOTE", "`Mixed.Case`", "`order`", "a$1", "`1a`", "`_a`", "`a\"``b`", "``"},
		SQLite:   {"note", "NOTE", `"Mixed.Case"`, `"order"`, "a$1", `"1a"`, "_a", "\"a\"\"`b\"", `""`},
		Oracle:   {`"note"`, "NOTE", `"Mixed.Case"`, `"order"`, `"a$1"`, `"1a"`, `"_a"`, "\"a\"\"`b\"", `""`},
	} {
		for i, name := range names {
			if got := d.Ident(name); got != want[i] {
				t.Errorf("%s: Ident(%q) = %s, want %s", d.Name, name, got, want[i])
			}
		}
	}
}

func TestNames(t *testing.T) {
	got := Postgres.Names(`SELECT a, 'b', "C ""d" FROM s.U&"\0074" -- e`)
	if want := []string{"a", `C "d`, "s", "t"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEqualDialectsAreOnePointer(t *testing.T) {
	for _, d := range dialects {
		if ForEngine(d.Name) != d {
			t.Errorf("ForEngine(%q) is another dialect", d.Name)
		}
	}
	if ForEngine("db2") != nil {
		t.Error("an unknown engine has a dialect")
	}
	if MySQLMode("STRICT_TRANS_TABLES,NO_ZERO_DATE") != MySQL || MySQLMode("") != MySQL {
		t.Error("a mode that leaves quoting alone has its own dialect")
	}
	if ansi := MySQLMode("ansi"); ansi == MySQL || ansi != MySQLMode("PIPES_AS_CONCAT, ANSI_QUOTES") {
		t.Error("ANSI and ANSI_QUOTES differ, or change nothing")
	}
}

func TestLineColumn(t *testing.T) {
	const script = "\ufeffab\r\néc"
	for offset, want := range map[int][2]int{-1: {1, 1}, 4: {1, 2}, 7: {2, 1}, 9: {2, 2}, 99: {2, 3}} {
		if line, column := LineColumn(script, offset); [2]int{line, column} != want {
			t.Errorf("offset %d: got %d:%d, want %v", offset, line, column, want)
		}
	}
}
