package console

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"sqlgate/e2e/harness"
	"sqlgate/internal/audit"
)

func (p *page) run(sql string) {
	p.t.Helper()
	p.set("sql", sql)
	p.click("button.primary", "Run")
}

func TestHostileValuesStayText(t *testing.T) {
	values := []struct{ cell, saved string }{
		{`<img src=x onerror="document.title='owned'">`, `"<img src=x onerror=""document.title='owned'"">"`},
		{`</td><script>alert(1)</script>`, `"</td><script>alert(1)</script>"`},
		{`=cmd|' /C calc'!A0`, `"'=cmd|' /C calc'!A0"`},
		{" @SUM(A1);+1\t-2", "\"' @SUM(A1);'+1\t'-2\""},
		{"-1.5", "-1.5"},
		{"a,\"b\"\r\ntruncated: no", "\"a,\"\"b\"\"\r\ntruncated: no\""},
		{"", `""`},
		{"Zoë 😀", `"Zoë 😀"`},
		{"no rows selected", `"no rows selected"`},
	}
	g, db := shop(t)
	var cells []string
	saved := "\ufeff\"'=<b>body\"\r\n"
	for _, v := range values {
		db.Exec(t, fmt.Sprintf("INSERT INTO notes (body) VALUES (CAST(x'%x' AS TEXT))", v.cell))
		cells, saved = append(cells, v.cell), saved+v.saved+"\r\n"
	}
	db.Exec(t, "INSERT INTO notes (body) VALUES (NULL)")
	cells, saved = append(cells, "NULL"), saved+"\r\n"

	const sql = `SELECT body AS "=<b>body" FROM notes ORDER BY id`
	s, p, token := g.Serve(t), newPage(t), g.Token(t, "ada")
	p.signIn(s.Base, token)
	p.open("Try")
	for _, format := range []string{"json", "csv"} {
		want := s.Client(t, token).Call(t, "sql_run", harness.Args{"sql": sql, "format": format}).OK(t)
		p.set("format", format)
		p.run(sql)
		p.wait(".exact [role=status]", fmt.Sprint(len(want), " bytes"))
		harness.Equal(t, p.texts(".exact pre"), []string{want})
		harness.Equal(t, p.texts(".reply th"), []string{"=<b>body"})
		harness.Equal(t, p.texts(".reply td"), cells)
		harness.Equal(t, p.texts(".reply :is(th, td) *"), []string{"NULL"})
	}
	p.shoot("try-hostile")

	downloads := t.TempDir()
	_, err := chromedp.CallBrowser(p.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
		Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: downloads,
	})
	p.check(err)
	p.click("button", "Download CSV")
	var got []byte
	harness.Eventually(t, "the file is saved", func() bool {
		got, _ = os.ReadFile(filepath.Join(downloads, "result.csv"))
		return len(got) > 0
	})
	harness.Equal(t, string(got), saved)
}

func TestAsksBeforeAWriteAndRunsItOnce(t *testing.T) {
	g, db := shop(t)
	g.WriteFile(t, "global/mcp_tools/add.json", `{"id": "add_note", "displayName": "add_note", "description": "Files a note.",
		"source": "INSERT INTO notes VALUES (:id, :body)",
		"variables": [{"name": "id", "type": "NUMBER", "description": "Its number."}, {"name": "body", "type": "VARCHAR2", "required": false}]}`)
	p := newPage(t)
	p.signIn(g.Serve(t).Base, g.Token(t, "ada"))
	p.open("Try")

	const insert = "INSERT INTO notes (body) VALUES ('hello') RETURNING id, body"
	p.run(insert)
	p.wait("dialog", insert)
	p.shoot("try-confirm")
	p.pressEnter() // on Cancel, which has the focus
	p.wait("button.primary:not([aria-disabled])", "Run")
	harness.Equal(t, db.Query(t, "SELECT count(*) FROM notes"), [][]string{{"0"}})

	p.run(insert)
	p.click("dialog button", "Run and commit")
	p.wait(".reply footer", "1 row inserted.")
	harness.Equal(t, p.texts(".reply td"), []string{"1", "hello"})

	p.set("mode", "dry_run")
	p.run("DELETE FROM notes; SELECT id FROM notes; SELECT nonesuch FROM notes")
	p.wait(".reply [role=alert]", "nonesuch")
	p.wait(".reply .notice", "1 row deleted.")
	p.wait(".reply footer", "no rows selected")
	p.shoot("try-script")

	p.set("tool", "add_note")
	p.wait(".empty", "No result yet") // and not the other tool's
	p.enter("variables.id", "9007199254740993")
	p.click("dialog button", "Run and commit")
	p.wait(".reply .notice", "1 row inserted.")
	p.shoot("try-tool")
	harness.Equal(t, db.Query(t, "SELECT id, body FROM notes ORDER BY id"), [][]string{{"1", "hello"}, {"9007199254740993", "NULL"}})

	var inserts []string
	for _, call := range g.Journal(t) {
		if call.SQL == insert {
			inserts = append(inserts, call.Client)
		}
	}
	harness.Equal(t, inserts, []string{"sqlgate-console"})

	for sql, want := range map[string]bool{
		"-- how many?\nSELECT count(*) FROM t WHERE a IN (1, 2);": false,
		"with x as (select 1) select * from x":                    false,
		"WITH x AS (DELETE FROM t RETURNING 1) SELECT * FROM x":   true,
		"SELECT archive(id) FROM t":                               true,
		"SELECT app.count (id) FROM t":                            true,
		`SELECT "archive"(id) FROM t`:                             true,
		"SELECT archive/**/(id) FROM t":                           true,
		"SELECT * INTO copy FROM t":                               true,
		"SELECT 1; DROP TABLE t":                                  true,
		"-- SELECT\nDROP TABLE t":                                 true,
	} {
		if got := eval[bool](p, fmt.Sprintf(`import("./console/writes.js").then(m => m.mayWrite(%q))`, sql)); got != want {
			t.Errorf("mayWrite(%q) = %v", sql, got)
		}
	}
}

func TestStopCancelsTheStatement(t *testing.T) {
	g, _ := shop(t)
	p := newPage(t)
	p.signIn(g.Serve(t).Base, g.Token(t, "ada"))
	p.open("Try")
	const endless = "WITH RECURSIVE n AS (SELECT 1 UNION ALL SELECT * FROM n) SELECT count(*) FROM n"
	p.run(endless)
	await := func(outcome audit.Outcome) {
		harness.Eventually(t, "the call is "+string(outcome), func() bool {
			for _, call := range g.Journal(t) {
				if call.SQL == endless && call.Outcome == outcome {
					return true
				}
			}
			return false
		})
	}
	await(audit.Unfinished)
	p.do(chromedp.KeyEvent(kb.Tab)) // from Run to Stop
	p.pressEnter()
	p.wait("[role=alert]", "Stopped")
	await(audit.Cancelled)
}
