package console

import (
	"fmt"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"

	"sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

const (
	children = `[aria-label="Referenced by"]`
	parents  = `[aria-label="References"]`
)

// neighbours pages through one side of the diagram.
func (p *page) neighbours(side string) (names []string) {
	p.t.Helper()
	for {
		names = append(names, p.texts(side+" .node span")...)
		if len(p.texts(side+` [aria-label="Next tables"]:enabled`)) == 0 {
			return names
		}
		p.click(side+` [aria-label="Next tables"]`, "")
	}
}

func TestDiagramOfAwkwardNames(t *testing.T) {
	const awkward = `"<b>a, (b"" REFERENCES c"`
	statements := []string{
		"CREATE TABLE pairs (a INT, b INT, PRIMARY KEY (a, b))",
		`CREATE TABLE ` + awkward + ` (id INTEGER PRIMARY KEY, "it's, )" DECIMAL(10,2) NOT NULL DEFAULT 0 CHECK (id > 0),
			label TEXT DEFAULT 'x REFERENCES y, z', note_id INT REFERENCES notes (id) ON DELETE CASCADE,
			a INT, b INT, FOREIGN KEY (a, b) REFERENCES pairs (a, b))`,
	}
	want := []string{awkward}
	for i := range 120 {
		want = append(want, fmt.Sprintf("note_attachment_%03d", i))
		statements = append(statements, "CREATE TABLE "+want[i+1]+" (note_id INT REFERENCES notes (id))")
	}
	g, db := shop(t, statements...)
	g.AddPool(t, "tight", db, "mcp.maxBytes=4500") // too little for all that refer to notes
	p := newPage(t)
	p.signIn(g.Serve(t).Base, g.Token(t, "ada"))
	p.open("Schema")

	p.set("search", "<B>")
	p.click(".objects a", `<b>a, (b" REFERENCES c`)
	p.wait(".centre h3", awkward)
	harness.Equal(t, p.texts(".centre li"), []string{"idPKINTEGER", `"it's, )"DECIMAL(10,2)`, "labelTEXT", "note_idFKINT", "aFKINT", "bFKINT"})
	harness.Equal(t, p.texts(parents+" .node"), []string{"notesnote_id", "pairsa, b"})
	p.shoot("schema-awkward")

	p.click(parents+" .node", "notes")
	p.wait(children+" h3", "121 tables")
	harness.Equal(t, p.neighbours(children), want)
	p.click("a", "Query")
	p.wait("h1", "Try")
	harness.Equal(t, eval[string](p, `document.querySelector("textarea").value`), "SELECT * FROM notes")

	p.open("Schema")
	p.set("database", "tight")
	p.wait(".empty", "Choose a table")
	p.enter("search", "notes")
	p.click(`.objects a[title="notes"]`, "")
	p.wait(".side h3", "Referenced by at least 37 tables")
	p.wait("footer", "84 more foreign keys")

	p.do(chromedp.EmulateViewport(390, 860))
	harness.Equal(t, eval[bool](p, `[...document.querySelectorAll(".centre, .node")].every(e => e.getBoundingClientRect().right < innerWidth)`), true)
}

func TestDiagramOfDHIS2(t *testing.T) {
	path := testdb.Shared(t, "data/dhis2/dhis2_base_schema.sql")
	db := testdb.New(t, testdb.Postgres)
	db.Exec(t, "CREATE DOMAIN geometry AS text")
	db.Load(t, path)
	g := harness.Init(t, "console.enabled=true")
	g.AddPool(t, "dhis2", db)
	p := newPage(t)
	p.signIn(g.Serve(t).Base, g.Token(t, "ada"))
	p.open("Schema")
	p.wait(".objects", "473 tables")

	for _, table := range []string{"userinfo", "organisationunit", "programstageinstance"} {
		p.enter("search", table)
		p.wait(".objects", "Best matches")
		p.click(fmt.Sprintf(".objects a[title=%q]", table), "")
		p.wait(".centre h3", table)
		p.shoot("schema-" + table)
		for selector, query := range map[string]string{
			children: "SELECT DISTINCT conrelid::regclass::text FROM pg_constraint WHERE confrelid = '%s'::regclass",
			parents:  "SELECT DISTINCT confrelid::regclass::text FROM pg_constraint WHERE contype = 'f' AND conrelid = '%s'::regclass",
		} {
			want := slices.Concat(db.Query(t, fmt.Sprintf(query, table))...)
			harness.Equal(t, slices.Sorted(slices.Values(p.neighbours(selector))), slices.Sorted(slices.Values(want)))
		}
	}
}
