package audit

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

func searchCalls(t testing.TB, dir string, q Query) []*Call {
	t.Helper()
	r, err := Search(t.Context(), dir, q)
	noError(t, err)
	calls := make([]*Call, len(r.Calls))
	for i := range calls {
		calls[i], err = r.Calls[i].Read()
		noError(t, err)
	}
	return calls
}

// searchECIDs returns the numbers of the sample calls that q selects.
func searchECIDs(t testing.TB, dir string, q Query) string {
	t.Helper()
	var ids []string
	for _, c := range searchCalls(t, dir, q) {
		ids = append(ids, strings.TrimPrefix(c.ECID, "ecid-"))
	}
	return strings.Join(ids, " ")
}

func TestSearchSelects(t *testing.T) {
	dir := t.TempDir()
	journals := []*Journal{openJournal(t, dir), openJournal(t, dir)}
	journals[0].maxBytes = 1
	for n, change := range []func(*Entry){
		0: func(*Entry) {},
		1: func(e *Entry) { e.Principal = "Zoë" },
		2: func(e *Entry) { e.Issuer = "https://other.example.com/" },
		3: func(e *Entry) { e.Database, e.Outcome = "sales", Denied },
		4: func(e *Entry) { e.Tool, e.Outcome = "lookup", Failed },
		5: func(e *Entry) { e.Principal, e.Client = "ANA@example.com", `x","principal":"Zoë` },
	} {
		e := sampleCall(n)
		change(e)
		recordCalls(t, journals[n%2], e)
	}
	noError(t, journals[0].Start(sampleCall(6), false))
	noError(t, journals[1].End(sampleCall(7))) // its start was pruned

	ana := &Owner{"ana@example.com", "https://issuer.example.com/"}
	for _, tt := range []struct {
		q    Query
		want string
	}{
		{Query{}, "7 6 5 4 3 2 1 0"},
		{Query{Limit: 1}, "7"},
		{Query{Limit: 3, Outcome: OK}, "7 5 2"},
		{Query{User: " ZOË "}, "1"},
		{Query{User: "ana"}, ""},
		{Query{Database: "SALES"}, "3"},
		{Query{Tool: "lookup"}, "4"},
		{Query{ECID: "ecid-2"}, "2"},
		{Query{Outcome: Unfinished}, "6"},
		{Query{Since: sampleCall(3).Time, Until: sampleCall(4).Time}, "4 3"},
		{Query{Owner: ana}, "7 6 4 3 0"},
		{Query{Owner: ana, User: "Zoë"}, ""},
		{Query{Owner: &Owner{}}, ""},
	} {
		if got := searchECIDs(t, dir, tt.q); got != tt.want {
			t.Errorf("%+v selects %q, want %q", tt.q, got, tt.want)
		}
	}
}

func TestSearchReadsNoFurtherThanItMust(t *testing.T) {
	dir := t.TempDir()
	for n := range 3 { // three files, an hour apart, each with a damaged line
		j, e := openJournal(t, dir), sampleCall(n*3_600_000)
		recordCalls(t, j, e)
		noError(t, j.seg.append([]byte("damaged\n")))
		noError(t, os.Chtimes(j.seg.file.Name(), e.Time, e.Time))
	}
	counted := 0
	for _, tt := range []struct {
		q     Query
		files int
	}{
		{Query{}, 3},
		{Query{Limit: 1}, 1},
		{Query{Limit: 1, Count: func(time.Time, Outcome) { counted++ }}, 3},
		{Query{Since: sampleCall(3_600_000).Time}, 2},
		{Query{MaxBytes: 1}, 1},
	} {
		r, err := Search(t.Context(), dir, tt.q)
		noError(t, err)
		if r.Damaged != tt.files || r.Unread.IsZero() != (tt.q.MaxBytes == 0) {
			t.Errorf("%+v read %d files, want %d; Unread = %v", tt.q, r.Damaged, tt.files, r.Unread)
		}
	}
	if counted != 3 {
		t.Errorf("counted %d calls", counted)
	}
}

func TestFollowShowsEachCallOnce(t *testing.T) {
	dir := t.TempDir()
	j := openJournal(t, dir)
	j.maxBytes = 1
	recordCalls(t, j, sampleCall(1))
	noError(t, j.Start(sampleCall(2), false))
	r, err := Search(t.Context(), dir, Query{Limit: 1})
	noError(t, err)

	recordCalls(t, j, sampleCall(3))
	noError(t, j.Start(sampleCall(4), false))
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	var got []string
	noError(t, r.Follow(ctx, func(f *Found) error {
		c, err := f.Read()
		noError(t, err)
		switch got = append(got, c.ECID+" "+string(c.Outcome)); len(got) {
		case 2:
			return j.End(sampleCall(2))
		case 3:
			stop()
		}
		return nil
	}))
	if got, want := strings.Join(got, ", "), "ecid-3 ok, ecid-4 unfinished, ecid-2 ok"; got != want {
		t.Errorf("followed %q, want %q", got, want)
	}
}

// FuzzHead checks that any text parses without a panic, and that what the
// writer makes of it reads the same by position as by a JSON decoder.
func FuzzHead(f *testing.F) {
	f.Add(string(appendEnd(nil, sampleCall(1))))
	f.Add(`\\"\`)
	f.Fuzz(func(t *testing.T, text string) {
		var h head
		h.parse([]byte(text))

		e := sampleCall(1)
		e.Principal, e.Model = text, text
		var out bytes.Buffer
		noError(t, ToWriter(&out).End(e))
		var principal string
		if !h.parse(out.Bytes()) || json.Unmarshal(h.principal, &principal) != nil ||
			utf8.ValidString(text) && principal != text || string(h.outcome) != `"ok"` {
			t.Errorf("%s parses as %+v", &out, h)
		}
	})
}
