package sqltext

import (
	"strings"
	"testing"
)

// In these sources « and » enclose each bind.
func TestBinds(t *testing.T) {
	for d, sources := range map[*Dialect][]string{
		Postgres: {
			`SELECT «:a»::int, «:A»,«:b_2», ':c', ":d", $$:e$$ /* :f */ -- :g`,
			"SELECT a[1:n], a[i:j], a[1 :n], a[f(1):n], a[«:n»], a[«:lo»:hi], a[1: «:hi»], ARRAY[«:x», 1 + «:y»] LIMIT«:n»",
			"SELECT f(a := «:a»), j ? 'k', JSON_OBJECT('k':v); UPDATE t SET a = «:new» WHERE a = «:old»",
			"DO $x$ DECLARE n int := «:n»; BEGIN RAISE NOTICE ':no', $$:no$$; END $x$",
			"CREATE FUNCTION f(int) RETURNS int RETURN $1",
		},
		MySQL:  {"SELECT @a := «:a», `:b`, \"\\\":c\" # :d", "BEGIN NOT ATOMIC l:LOOP SELECT «:a»; END LOOP; END"},
		SQLite: {"SELECT «:a», [:b], «:é» FROM t WHERE a=«:a»"},
		Oracle: {
			`SELECT JSON_OBJECT('k':v, "k" :w, k:x, 'j': «:j»), q'[':no]', «:a»-1 FROM dual`,
			"BEGIN n:=«:n»; :NEW.a := :old.a; END;",
			"CREATE TRIGGER g BEFORE INSERT ON t REFERENCING NEW AS n FOR EACH ROW BEGIN :n.a := 1; END;",
		},
	} {
		for _, marked := range sources {
			source := strings.NewReplacer("«", "", "»", "").Replace(marked)
			stmts, err := d.SplitBinds(source)
			if err != nil {
				t.Fatalf("%s: %s: %v", d.Name, source, err)
			}
			got, at := "", 0
			for _, stmt := range stmts {
				for _, b := range stmt.Binds {
					got += source[at:stmt.Offset+b.Start] + "«" + stmt.Text[b.Start:b.End] + "»"
					at = stmt.Offset + b.End
					if b.Name != strings.ToLower(stmt.Text[b.Start+1:b.End]) {
						t.Errorf("%s: %q is named %q", d.Name, stmt.Text[b.Start:b.End], b.Name)
					}
				}
			}
			if got += source[at:]; got != marked {
				t.Errorf("%s:\n got %s\nwant %s", d.Name, got, marked)
			}
		}
	}
}

func TestBindsInRewrittenText(t *testing.T) {
	stmts, err := Oracle.SplitBinds("EXEC p(:Id)")
	if err != nil || len(stmts[0].Binds) != 1 || stmts[0].Binds[0] != (Bind{"id", len("BEGIN p("), len("BEGIN p(:Id")}) {
		t.Errorf("got %+v, %v", stmts, err)
	}
}

func TestNativePlaceholders(t *testing.T) {
	for d, placeholders := range map[*Dialect][]string{
		Postgres: {"$1"}, MySQL: {"?"}, SQLite: {"?", "?2", "$a", "@a", ":1", ":a::b"}, Oracle: {":1"},
	} {
		for _, p := range placeholders {
			_, err := d.SplitBinds("SELECT " + p)
			if err == nil || !strings.Contains(err.Error(), "column 8: "+p+" is the database's own kind of placeholder") {
				t.Errorf("%s: %s: got %v", d.Name, p, err)
			}
		}
	}
}
