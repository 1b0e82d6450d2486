package console

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"sqlgate/internal/audit"
	"sqlgate/internal/auth"
	"sqlgate/internal/config"
)

// journal records n calls in the past hour, by 100 users in turn, and returns a
// configuration that shows them. One call in 10 fails and one in 25 is denied.
func journal(t testing.TB, n int, change func(int, *audit.Entry)) config.Global {
	t.Helper()
	dir := t.TempDir()
	j, err := audit.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	start := time.Now().Add(-50 * time.Minute)
	for i := range n {
		e := &audit.Entry{
			Time: start.Add(time.Duration(i) * time.Millisecond), ECID: fmt.Sprintf("%026d", i),
			Principal: fmt.Sprintf("user%d@example.com", i%100), Issuer: issuer,
			Client: "claude-desktop", Model: "some-model", Tool: "sql_run", Database: "hr",
			SQL:     fmt.Sprintf("SELECT e.name, d.name FROM employees e JOIN departments d ON d.id = e.department_id WHERE e.id = %d", i),
			Outcome: audit.OK, Rows: 1, Duration: time.Millisecond,
		}
		if i%10 == 1 {
			e.Outcome = audit.Failed
		} else if i%25 == 2 {
			e.Outcome = audit.Denied
		}
		if change != nil {
			change(i, e)
		}
		err = errors.Join(err, j.Start(e, false), j.End(e))
	}
	if err := errors.Join(err, j.Close()); err != nil {
		t.Fatal(err)
	}
	return config.Global{Console: true, AuditPath: dir, AuditScope: "audit", AuditRole: "auditor"}
}

func user(n int, scopes ...string) *auth.Caller {
	return &auth.Caller{Principal: fmt.Sprintf("user%d@example.com", n), Issuer: issuer, Mode: auth.ScopeMode, Scopes: scopes}
}

func page(t testing.TB, global config.Global, caller *auth.Caller, query string) (p activity) {
	t.Helper()
	w := get(handler(global, caller), "/console/activity?"+query)
	if err := json.Unmarshal(w.Body.Bytes(), &p); err != nil {
		t.Fatalf("%s: %d %s", query, w.Code, w.Body)
	}
	return p
}

func sum(counts []int) (n int) {
	for _, c := range counts {
		n += c
	}
	return n
}

func TestWhoSeesWhichCalls(t *testing.T) {
	global := journal(t, 300, nil)
	ungranted := global
	ungranted.AuditScope = ""
	for name, tt := range map[string]struct {
		global config.Global
		caller *auth.Caller
		query  string
		calls  int
	}{
		"own":                  {global, user(7), "", 3},
		"another's, by name":   {global, user(7), "user=user8@example.com", 0},
		"another's, by ECID":   {global, user(7), fmt.Sprintf("ecid=%026d", 8), 0},
		"same name elsewhere":  {global, &auth.Caller{Principal: user(7).Principal, Issuer: "other", Mode: auth.ScopeMode}, "", 0},
		"scope":                {global, user(7, "audit"), "", 300},
		"scope, filtered":      {global, user(7, "audit"), "outcome=ERROR&database=HR&tool=sql_run", 30},
		"scope not configured": {ungranted, user(7, "audit", ""), "", 3},
		"role":                 {global, &auth.Caller{Mode: auth.RoleMode, Roles: []string{"auditor"}}, "", 300},
		"scope in role mode":   {global, &auth.Caller{Mode: auth.RoleMode, Scopes: []string{"audit"}}, "", 0},
	} {
		p := page(t, tt.global, tt.caller, tt.query)
		if sum(p.Chart.Calls) != tt.calls || len(p.Calls) != min(tt.calls, pageSize) || p.More != (tt.calls > pageSize) {
			t.Errorf("%s: charted %d and listed %d, more = %v; want %d", name, sum(p.Chart.Calls), len(p.Calls), p.More, tt.calls)
		}
	}
}

func TestOnlyAuditorsSeeACustomToolsSource(t *testing.T) {
	global := journal(t, 1, func(_ int, e *audit.Entry) { e.Tool, e.SQL = "salaries", "SELECT secret" })
	own, all := page(t, global, user(0), "").Calls[0], page(t, global, user(0, "audit"), "").Calls[0]
	if own.SQL != "" || all.SQL != "SELECT secret" {
		t.Errorf("the caller sees %q, an auditor %q", own.SQL, all.SQL)
	}
}

func TestChartAndPages(t *testing.T) {
	global := journal(t, 100, func(i int, e *audit.Entry) {
		switch i {
		case 0:
			e.Time = e.Time.Add(-72 * time.Hour)
		case 99:
			e.SQL = strings.Repeat("é", maxSQL)
		}
	})
	admin := user(0, "audit")
	first := page(t, global, admin, "period=1h")
	if c := first.Chart; sum(c.Calls) != 99 || sum(c.Errors) != 10 || sum(c.Denied) != 4 {
		t.Errorf("chart = %+v", c)
	}
	if c := first.Calls[0]; !c.Cut || len(c.SQL) != maxSQL || first.Calls[1].Cut {
		t.Errorf("the long statement has %d bytes, cut = %v", len(c.SQL), c.Cut)
	}
	last := first.Calls[pageSize-1]
	second := page(t, global, admin, "period=1h&until="+last.Time.Format(time.RFC3339Nano))
	if second.More || len(second.Calls) != 50 || second.Calls[0].ECID != last.ECID {
		t.Errorf("the second page has %d calls, more = %v", len(second.Calls), second.More)
	}
	if got := sum(page(t, global, admin, "period=7d").Chart.Calls); got != 100 {
		t.Errorf("a week has %d calls", got)
	}
	if got := page(t, global, admin, fmt.Sprintf("period=1h&ecid=%026d", 0)).Calls; len(got) != 1 {
		t.Errorf("an ECID from before the period finds %d calls", len(got))
	}
}

func TestActivityExplainsFailures(t *testing.T) {
	dir := t.TempDir()
	for _, tt := range []struct {
		path, query string
		status      int
		want        string
	}{
		{dir, "period=1y", http.StatusBadRequest, "24h"},
		{dir, "outcome=fine", http.StatusBadRequest, "unfinished"},
		{dir, "until=noon", http.StatusBadRequest, "noon"},
		{"stdout", "", http.StatusConflict, "mcp.audit.path"},
		{dir + "/gone", "", http.StatusInternalServerError, "log"},
	} {
		w := get(handler(config.Global{Console: true, AuditPath: tt.path}, user(0)), "/console/activity?"+tt.query)
		if body := w.Body.String(); w.Code != tt.status || !strings.Contains(body, tt.want) || strings.Contains(body, dir) {
			t.Errorf("%+v: %d %s", tt, w.Code, body)
		}
	}
}

// BenchmarkActivity times the first page, list and chart, on a journal of a
// million lines that all lie within the period. Nothing is kept between requests.
func BenchmarkActivity(b *testing.B) {
	global := journal(b, 500_000, nil)
	for _, tt := range []struct {
		name   string
		caller *auth.Caller
		query  string
		calls  int
	}{
		{"everyone", user(0, "audit"), "", 500_000},
		{"one ECID", user(0, "audit"), fmt.Sprintf("ecid=%026d", 3), 1},
		{"own calls", user(7), "", 5000},
		{"no match", user(7), "tool=lookup", 0},
	} {
		b.Run(tt.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if p := page(b, global, tt.caller, tt.query); sum(p.Chart.Calls) != tt.calls || len(p.Calls) != min(tt.calls, pageSize) {
					b.Fatalf("charted %d calls and listed %d", sum(p.Chart.Calls), len(p.Calls))
				}
			}
		})
	}
}
