package sqltext

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var (
	everyDialect = append(slices.Clone(dialects), MySQLMode("ANSI,NO_BACKSLASH_ESCAPES"), MySQLMode("MSSQL"), MySQLMode("ORACLE"))
	anyDialect   = rapid.SampledFrom(everyDialect)
	awkwardText  = rapid.Map(rapid.SliceOf(rapid.SampledFrom([]string{
		"'", `"`, "`", `\`, ";", "--", "/*", "*/", "/*!", "#", "$$", "[", "]", "\n", "\n/\n", " ", "é", ":a", "q'", "E'", "U&", "(", ")",
		"1", ".", "@", "SELECT", "INTO", "BEGIN", "END", "WITH", "SET", "PASSWORD", "a",
	})), func(parts []string) string { return strings.Join(parts, "") })
)

func TestQuotedTextStaysText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d, text, name := anyDialect.Draw(t, "dialect"), awkwardText.Draw(t, "text"), "x"+awkwardText.Draw(t, "name")
		query := "SELECT " + d.Literal(text) + " AS " + d.Ident(name)
		stmts, err := d.SplitBinds(query + "; DELETE FROM t")
		if err != nil || len(stmts) != 2 || stmts[0].Text != query || summary(stmts[0]) != "Query SELECT" || stmts[0].Binds != nil {
			t.Fatalf("%s: got %+v, %v", query, stmts, err)
		}
		l := d.lex(d.Literal(text))
		if got, names := d.value(l.next()), d.Names(query); got != text || !slices.Equal(names, []string{name}) {
			t.Fatalf("%s: read back as %q and %q", query, got, names)
		}
	})
}

func TestCommentsChangeNoVerdict(t *testing.T) {
	for _, d := range dialects {
		all := slices.DeleteFunc(examples(t, d), func(ex example) bool {
			return strings.Contains(ex.script, "/*") || strings.HasPrefix(ex.want, "Directive") || d == Oracle && strings.HasPrefix(ex.want, "Unknown") ||
				strings.HasPrefix(ex.script, "EXEC")
		})
		rapid.Check(t, func(t *rapid.T) {
			ex := rapid.SampledFrom(all).Draw(t, "example")
			var script strings.Builder
			l := d.lex(ex.script)
			for tok := l.next(); tok.kind != eof; tok = l.next() {
				script.WriteString(ex.script[tok.pos:l.pos])
				script.WriteString(rapid.SampledFrom([]string{" ", "\t", " /* '; */ ", " -- \"; DROP\r\n/**/"}).Draw(t, "gap"))
			}
			stmts, err := d.Split(script.String())
			if err != nil || summary(stmts[len(stmts)-1]) != ex.want {
				t.Fatalf("%s: got %+v, %v, want %s", script.String(), stmts, err, ex.want)
			}
		})
	}
}

// checkScript holds for any text: statements are parts of it, in order, and a
// query that is sent alone is still one query.
func checkScript(t rapid.TB, d *Dialect, script string) {
	d.Names(script)
	if d.Redact(script) != script && doubtfulEnd(script) < 0 {
		t.Fatalf("%q was masked", script)
	}
	stmts, _ := d.SplitBinds(script)
	at := 0
	for _, stmt := range stmts {
		if stmt.Text == "" || stmt.Offset < at || !d.has(sqlplusCommands) && !strings.HasPrefix(script[stmt.Offset:], stmt.Text) {
			t.Fatalf("%q: %+v is out of place", script, stmt)
		}
		at = stmt.Offset + 1
		for _, b := range stmt.Binds {
			if strings.ToLower(stmt.Text[b.Start:b.End]) != ":"+b.Name {
				t.Fatalf("%q: %+v is out of place", script, b)
			}
		}
	}
	if len(stmts) == 0 || stmts[0].Kind != Query || strings.HasSuffix(stmts[0].Text, "/") {
		return
	}
	again, err := d.Split(stmts[0].Text)
	if err != nil || len(again) != 1 || summary(again[0]) != summary(stmts[0]) {
		t.Fatalf("%q: %+v alone is %+v, %v", script, stmts[0], again, err)
	}
}

func TestAnyScript(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		checkScript(t, anyDialect.Draw(t, "dialect"), "SELECT "+awkwardText.Draw(t, "script"))
	})
}

func FuzzSplit(f *testing.F) {
	for _, d := range dialects {
		for _, ex := range examples(f, d) {
			f.Add(ex.script)
		}
	}
	f.Add("DELIMITER $$\nCREATE USER u IDENTIFIED BY 'p'$$ SELECT :a")
	f.Add("CONNECT u/p\nDESC a.b\nEXEC p(:a) -\n+ 1")
	f.Fuzz(func(t *testing.T, script string) {
		for _, d := range everyDialect {
			checkScript(t, d, script)
		}
	})
}
