package console

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	"sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

// shop returns an installation with the console on, and its one writable database.
func shop(t *testing.T, statements ...string) (*harness.Gate, *testdb.DB) {
	t.Helper()
	db := testdb.New(t, testdb.SQLite)
	db.Exec(t, append([]string{"CREATE TABLE notes (id INTEGER PRIMARY KEY, body TEXT)"}, statements...)...)
	g := harness.Init(t, "console.enabled=true", "mcp.audit.scope=audit")
	g.AddPool(t, "shop", db, "mcp.writes=all")
	return g, db
}

func TestOffByDefault(t *testing.T) {
	harness.Equal(t, harness.Init(t).Serve(t).Get(t, "/console").Status, http.StatusNotFound)
}

func TestSignIn(t *testing.T) {
	g, _ := shop(t)
	s, p, token := g.Serve(t), newPage(t), g.Token(t, "ada")
	harness.Equal(t, s.Get(t, "/console/activity").Status, http.StatusUnauthorized)

	p.do(chromedp.Navigate(s.Base + "/console"))
	p.wait("button", "Sign in")
	p.enter("token", "nonsense")
	p.wait("[role=alert]", "not a JWT")
	p.shoot("sign-in")
	p.enter("token", ` "Bearer `+token+`" `)
	p.wait(".user", "ada")
	p.click("button", "Sign out")
	harness.Eventually(t, "the page is loaded anew", func() bool {
		title, _ := chromedp.Run(p.ctx, chromedp.Title())
		return strings.HasPrefix(title, "Sign in")
	})

	p.signIn(s.Base, token)
	p.wait(".tile", "reachable")
	harness.Equal(t, eval[string](p, "location.href"), s.Base+"/console")
	harness.Equal(t, eval[int](p, "indexedDB.databases().then(d => d.length + localStorage.length + sessionStorage.length + document.cookie.length)"), 0)
	harness.Lacks(t, s.Log(t)+eval[string](p, "document.documentElement.outerHTML"), token)

	g.Set(t, "mcp.security.denied.principals=ada")
	harness.Eventually(t, "ada is denied", func() bool {
		return s.Get(t, "/console/activity", "Authorization: Bearer "+token).Status == http.StatusUnauthorized
	})
	p.click("nav a", "Activity")
	p.wait(".sign-in [role=alert]", "denied")
}

func TestDemoLinkSignsIn(t *testing.T) {
	s, p := harness.New(t).Start(t, "demo", "--port", "0", "--dir", t.TempDir()), newPage(t)
	var link string
	harness.Eventually(t, "demo prints its link", func() bool {
		link = strings.TrimSpace(regexp.MustCompile(`http\S+/console#token=\S+\s`).FindString(s.Stdout(t)))
		return link != ""
	})
	p.do(chromedp.Navigate(link))
	p.click(".tile a", "Schema")
	p.click(".objects a", "employees")
	p.wait(parents, "departments")
	eval[bool](p, "document.activeElement.blur(), true")
	p.shoot("demo")
}

func TestDatabases(t *testing.T) {
	g, db := shop(t)
	g.SetPool(t, "shop", "db.description=Orders, stock and <b>customers</b>")
	g.AddPool(t, "catalog", db, "mcp.tools=schema_information")
	g.AddPool(t, "kiosk", db, "mcp.tools=none", "mcp.writes=tools")
	g.AddPool(t, "payroll", db, "mcp.scope=payroll")
	g.Run(t, "db", "add", "gone", "sqlite:"+t.TempDir()+"/gone.db", "--no-verify")
	s, p, token := g.Serve(t), newPage(t), g.Token(t, "ada")
	p.signIn(s.Base, token)
	harness.Eventually(t, "every check ends", func() bool { return !strings.Contains(p.texts(".tiles")[0], "checking") })

	harness.Equal(t, p.texts(".tile h2"), []string{"catalog", "gone", "kiosk", "shop"})
	harness.Equal(t, p.texts(".tile [role=status]"), []string{"reachable", "unreachable", "not checked: custom tools only", "reachable"})
	p.wait(".tile p", "<b>customers</b>")
	p.shoot("databases")

	g.SetPool(t, "payroll", "mcp.scope="+harness.GlobalScope)
	c := s.Client(t, token)
	harness.Eventually(t, "the grant is in force", func() bool { return !c.SQL(t, "payroll", "SELECT 1").IsError })
	p.click("button", "Refresh")
	p.wait(".tile h2", "payroll")
}

func TestEmptyStates(t *testing.T) {
	g := harness.Init(t, "console.enabled=true", "mcp.audit.path=stdout")
	p := newPage(t)
	p.signIn(g.Serve(t).Base, g.Token(t, "ada"))
	p.wait(".empty", "No databases")
	p.open("Schema")
	p.wait(".empty", "No schema")
	p.open("Try")
	p.wait(".empty", "Nothing to run")
	p.open("Activity")
	p.wait("[role=alert]", "standard output")
}

func TestActivity(t *testing.T) {
	g, _ := shop(t)
	s, p := g.Serve(t), newPage(t)
	bob := s.Client(t, g.Token(t, "bob"))
	for range 60 {
		bob.SQL(t, "shop", "SELECT count(*) FROM notes").OK(t)
	}
	bob.SQL(t, "payroll", "SELECT 1").Failed(t)
	failed := bob.SQL(t, "shop", "SELECT <img src=x onerror=alert(1)>")

	p.signIn(s.Base, g.Token(t, "ada"))
	p.open("Activity")
	p.wait(".totals", "Your own calls")
	harness.Lacks(t, p.texts(".calls")[0], "bob")
	p.enter("ecid", failed.ECID)
	p.wait(".empty", "No calls")

	p.signIn(s.Base, g.Token(t, "eve", "--scope", "audit"))
	p.open("Activity")
	p.wait(".totals", "Everyone")
	p.shoot("activity")
	p.enter("user", "bob")
	p.wait(".total.call", "62")
	harness.Equal(t, p.texts(".total"), []string{"62 calls", "1 error", "1 denial"})
	p.click("button", "Show older calls")
	harness.Eventually(t, "all are listed, each once", func() bool { return len(p.texts(".disclose")) == 62 })

	p.set("outcome", "error")
	p.wait(".total.denial", "0")
	p.click(".disclose", "")
	p.wait(".details", failed.ECID)
	p.wait(".details pre", "<img src=x")
	p.shoot("activity-details")
}

func TestConnectBehindAProxyWithAPrefix(t *testing.T) {
	proxy := httptest.NewUnstartedServer(nil)
	base := "http://" + proxy.Listener.Addr().String() + "/data/sql"
	g, _ := shop(t)
	g.Set(t, "mcp.publicUrl="+base+"/mcp")
	p, token := newPage(t), g.Token(t, "ada")
	target, err := url.Parse(g.Serve(t).Base)
	p.check(err)
	proxy.Config.Handler = http.StripPrefix("/data/sql", httputil.NewSingleHostReverseProxy(target))
	proxy.Start()
	t.Cleanup(proxy.Close)

	p.do(chromedp.Navigate(base + "/console/#token=" + token))
	p.wait(".tile", "reachable")
	p.open("Connect")
	p.wait(".clients pre", base+"/mcp")
	harness.Lacks(t, p.texts("main")[0], token)
	p.shoot("connect")

	_, err = chromedp.CallBrowser(p.ctx, browser.SetPermission, browser.SetPermissionParams{
		Permission: &browser.PermissionDescriptor{Name: "clipboard-read"}, Setting: browser.PermissionSettingGranted,
	})
	p.check(err)
	p.click("button", "Copy")
	p.wait("button", "Copied")
	harness.Contains(t, eval[string](p, "navigator.clipboard.readText()"), base+"/mcp", "Bearer "+token)
}
