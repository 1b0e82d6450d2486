package sqltext

import (
	"os"
	"strings"
	"testing"
)

// summary describes a statement as the files in testdata do.
func summary(s Statement) string {
	kinds := [...]string{"Unknown", "Query", "Change", "Write", "Block", "Setting", "Begin", "SetTransaction",
		"Commit", "Rollback", "Savepoint", "Directive"}
	text := strings.TrimSpace(kinds[s.Kind] + " " + s.Verb)
	for _, trait := range []struct {
		name string
		has  bool
	}{
		{"audit", s.Refusal == auditOnlyRead},
		{"refused", s.Refusal != "" && s.Refusal != auditOnlyRead},
		{"escape", s.Escape != ""},
		{"alone", s.Alone},
		{"commits", s.Commits},
		{"lingers", s.Lingers},
		{"calls=" + strings.Join(s.Calls, ","), len(s.Calls) > 0},
	} {
		if trait.has {
			text += " " + trait.name
		}
	}
	return text
}

// example is a script and the summary of its last statement.
type example struct{ script, want string }

// examples reads a dialect's file, where "== summary" heads scripts of one line each.
func examples(tb testing.TB, d *Dialect) []example {
	tb.Helper()
	data, err := os.ReadFile("testdata/" + d.Name + ".txt")
	if err != nil {
		tb.Fatal(err)
	}
	var all []example
	var want string
	for line := range strings.Lines(string(data)) {
		line = strings.TrimSpace(line)
		if heading, ok := strings.CutPrefix(line, "== "); ok {
			want = heading
		} else if line != "" {
			all = append(all, example{strings.ReplaceAll(line, "↵", "\n"), want})
		}
	}
	return all
}

var dialects = []*Dialect{Postgres, MySQL, SQLite, Oracle}

func TestClassify(t *testing.T) {
	for _, d := range dialects {
		for _, ex := range examples(t, d) {
			stmts := mustSplit(t, d, ex.script)
			if got := summary(stmts[len(stmts)-1]); got != ex.want {
				t.Errorf("%s: %s\n got %s\nwant %s", d.Name, ex.script, got, ex.want)
			}
		}
	}
}
