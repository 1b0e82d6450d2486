package audit

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Unfinished is the outcome that readers give a call with a start and no end:
// it is still running, or its server stopped.
const Unfinished Outcome = "unfinished"

// Outcomes returns every outcome that a search can give.
func Outcomes() []Outcome {
	return []Outcome{OK, Failed, Denied, Refused, Busy, TimedOut, Cancelled, Unrecorded, Unfinished}
}

// ParseOutcome returns the outcome with this name, in any letter case. No name is no outcome.
func ParseOutcome(name string) (Outcome, error) {
	o := Outcome(strings.ToLower(strings.TrimSpace(name)))
	if o != "" && !slices.Contains(Outcomes(), o) {
		return "", fmt.Errorf("unknown outcome %q: use one of %v", name, Outcomes())
	}
	return o, nil
}

// Query selects calls. A field left empty selects all.
type Query struct {
	// Each of these matches a whole value, in any letter case.
	User, Database, Tool, ECID string

	Outcome      Outcome
	Since, Until time.Time // inclusive bounds of a call's start
	// Owner hides the calls of everyone else.
	Owner *Owner

	// Limit keeps only so many of the newest calls.
	Limit int
	// MaxBytes stops the search, at the end of a file, once it has read so much.
	MaxBytes int64
	// Count is called for each selected call, those beyond Limit too, in no order.
	Count func(start time.Time, outcome Outcome)
}

// Owner is one person or service, exactly.
type Owner struct{ Principal, Issuer string }

// matcher returns the test of q's names, which compares them as the journal writes them.
func (q *Query) matcher() func(*head) bool {
	written := func(s string) []byte {
		if s = strings.TrimSpace(s); s == "" {
			return nil
		}
		return appendText(nil, "", s)
	}
	is := func(want, got []byte) bool { return want == nil || bytes.EqualFold(want, got) }
	user, database, tool, ecid := written(q.User), written(q.Database), written(q.Tool), written(q.ECID)
	var principal, issuer []byte
	if q.Owner != nil {
		principal, issuer = appendText(nil, "", q.Owner.Principal), appendText(nil, "", q.Owner.Issuer)
	}
	return func(h *head) bool {
		return (q.Owner == nil || bytes.Equal(principal, h.principal) && bytes.Equal(issuer, h.issuer)) &&
			is(ecid, h.ecid) && is(user, h.principal) && is(database, h.database) && is(tool, h.tool)
	}
}
