package console

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"sqlgate/internal/audit"
	"sqlgate/internal/auth"
	"sqlgate/internal/config"
	"sqlgate/internal/custom"
)

const (
	pageSize = 50
	// maxSQL bounds each statement on a page. `sqlgate audit list --json` gives the whole.
	maxSQL = 8 << 10
	// maxSearch bounds what one request reads: some three million lines.
	maxSearch = 1 << 30
)

// activity is one page of the Activity view.
type activity struct {
	Everyone bool   `json:"everyone"` // or only the caller's own calls
	Calls    []call `json:"calls"`
	More     bool   `json:"more"`
	Chart    *chart `json:"chart,omitempty"` // on the first page
	// As in [audit.Results].
	Damaged int       `json:"damaged"`
	Unread  time.Time `json:"unread,omitzero"`
}

type call struct {
	*audit.Call
	Cut bool `json:"cut"` // SQL is only the beginning
}

// chart counts calls in steps of time. Times are in seconds.
type chart struct {
	Start  int64 `json:"start"`
	Step   int64 `json:"step"`
	Calls  []int `json:"calls"`
	Errors []int `json:"errors"`
	Denied []int `json:"denied"`
}

// newChart returns an empty chart whose last step holds now.
func newChart(period string, now time.Time) (*chart, error) {
	shape, ok := map[string]struct{ steps, seconds int64 }{
		"1h": {60, 60}, "24h": {48, 1800}, "7d": {56, 3 * 3600}, "30d": {60, 12 * 3600},
	}[period]
	if !ok {
		return nil, fmt.Errorf("unknown period %q: use 1h, 24h, 7d or 30d", period)
	}
	// One step more, since the last has only begun.
	n := shape.steps + 1
	return &chart{
		Start: (now.Unix()/shape.seconds - shape.steps) * shape.seconds, Step: shape.seconds,
		Calls: make([]int, n), Errors: make([]int, n), Denied: make([]int, n),
	}, nil
}

func (c *chart) count(start time.Time, outcome audit.Outcome) {
	if start.Unix() < c.Start {
		return
	}
	i := min(int((start.Unix()-c.Start)/c.Step), len(c.Calls)-1) // another replica's clock may be ahead
	c.Calls[i]++
	switch outcome {
	case audit.Denied, audit.Refused:
		c.Denied[i]++
	case audit.Failed, audit.Busy, audit.TimedOut, audit.Unrecorded:
		c.Errors[i]++
	case audit.OK, audit.Cancelled, audit.Unfinished:
	}
}

// activityQuery reads a request's filters. The chart is nil for a later page.
func activityQuery(form url.Values) (audit.Query, *chart, error) {
	q := audit.Query{
		User: form.Get("user"), Database: form.Get("database"), Tool: form.Get("tool"), ECID: form.Get("ecid"),
		Limit: pageSize + 1, MaxBytes: maxSearch,
	}
	c, err := newChart(cmp.Or(form.Get("period"), "24h"), time.Now())
	if err != nil {
		return q, nil, err
	}
	if q.Outcome, err = audit.ParseOutcome(form.Get("outcome")); err != nil {
		return q, nil, err
	}
	if q.ECID == "" { // whoever has an ECID need not know its day
		q.Since = time.Unix(c.Start, 0)
	}
	if until := form.Get("until"); until != "" {
		return q, nil, q.Until.UnmarshalText([]byte(until))
	}
	q.Count = c.count
	return q, c, nil
}

func (c *console) activity(w http.ResponseWriter, r *http.Request, caller *auth.Caller) {
	if c.journal == config.Stdout {
		http.Error(w, "This server writes its journal to standard output, so its calls are in your log system. "+
			"To see them here, set mcp.audit.path to a folder.", http.StatusConflict)
		return
	}
	q, chart, err := activityQuery(r.URL.Query())
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	global := &c.Live.Current().Global
	page := activity{Everyone: caller.Allows(global.AuditScope, global.AuditRole), Chart: chart, Calls: []call{}}
	if !page.Everyone {
		q.Owner = &audit.Owner{Principal: caller.Principal, Issuer: caller.Issuer}
	}
	if err := c.search(r.Context(), q, &page); err != nil {
		if r.Context().Err() == nil {
			c.Log.Error("cannot read the audit journal", "error", err)
		}
		http.Error(w, "The journal cannot be read. The server's log has the cause.", http.StatusInternalServerError)
		return
	}
	reply(w, page)
}

// search fills a page. Searches take turns, so that they leave the other cores to calls.
func (c *console) search(ctx context.Context, q audit.Query, page *activity) error {
	if err := c.searches.Acquire(ctx, 1); err != nil {
		return err
	}
	defer c.searches.Release(1)
	found, err := audit.Search(ctx, c.journal, q)
	if err != nil {
		return err
	}
	page.More, page.Damaged, page.Unread = len(found.Calls) > pageSize, found.Damaged, found.Unread
	for _, f := range found.Calls[:min(len(found.Calls), pageSize)] {
		read, err := f.Read()
		if err != nil {
			page.Damaged++
			continue
		}
		if !page.Everyone && read.Tool != custom.SQLRun {
			read.SQL = "" // a custom tool's source is the administrator's, and would show that a denied tool exists
		}
		cut := len(read.SQL) > maxSQL
		if cut {
			read.SQL = strings.Clone(read.SQL[:maxSQL])
		}
		page.Calls = append(page.Calls, call{read, cut})
	}
	return nil
}
