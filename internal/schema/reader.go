// Package schema describes a database's objects in few tokens, the same way for every engine.
package schema

import (
	"io/fs"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"sqlgate/internal/engine"
	"sqlgate/internal/sqltext"
)

// keepFor is how long a catalog stays in memory after its last use.
const keepFor = 10 * time.Minute

// Request is the arguments of schema_information.
type Request struct {
	Detailed bool
	Objects  string // objects_list: comma-separated names, plain or qualified
	Filter   string
	Schema   string
	Search   string
	MaxBytes int // zero means no limit
}

// Reader reads the catalog of one pool. It is safe for concurrent use.
type Reader struct {
	sql     fs.FS
	reading sync.Mutex // held while the whole catalog is read, so that callers share the read
	kept    atomic.Pointer[catalog]
	idle    *time.Timer
}

// NewReader returns a Reader that runs the catalog/ files of an [engine.Driver]'s SQL.
func NewReader(sql fs.FS) *Reader {
	r := &Reader{sql: sql}
	r.idle = time.AfterFunc(keepFor, func() { r.kept.Store(nil) })
	r.idle.Stop()
	return r
}

// Describe answers schema_information. q runs in a read-only transaction.
// A request past a limit of size gets an [*engine.Error].
func (r *Reader) Describe(q engine.Query, d *sqltext.Dialect, req Request) (string, error) {
	want, err := parseRequest(req)
	if err != nil {
		return "", err
	}
	search := strings.TrimSpace(req.Search)
	var detailed picker
	if req.Detailed || search != "" {
		detailed = func(c *catalog) []*object { return withUsed(want.from(c).objects) }
	}
	c, err := r.catalog(source{q, r.sql, d}, want, detailed)
	if err != nil {
		return "", err
	}
	out := newReply(want.from(c), req.MaxBytes)
	switch {
	case search != "":
		return out.search(c, search), nil
	case req.Detailed:
		return out.detailed(c, len(want.names) > 0), nil
	}
	return out.brief(), nil
}

// A picker chooses, from a catalog that holds only names, the objects whose details are needed.
type picker func(*catalog) []*object

// catalog returns a catalog that is current, with the details of at least the
// objects that detailed picks. If detailed is nil, names are enough.
func (r *Reader) catalog(src source, want *request, detailed picker) (*catalog, error) {
	asked := time.Now()
	now, err := src.session()
	if err != nil {
		return nil, err
	}
	if now.fingerprint == "" {
		return src.read(now, want, detailed)
	}
	defer r.idle.Reset(keepFor)
	if c := r.kept.Load(); c != nil && c.session == now {
		return c, nil
	}
	if detailed == nil {
		return src.read(now, want, nil)
	}

	r.reading.Lock()
	defer r.reading.Unlock()
	if c := r.kept.Load(); c != nil && (c.session == now || c.began.After(asked)) {
		return c, nil
	}
	c, err := src.read(now, &request{}, func(c *catalog) []*object { return c.objects })
	if err != nil {
		return nil, err
	}
	// The queries share no snapshot. If a table was made during the read, dropping
	// it would bring the first fingerprint back, so that one must never match.
	after, err := src.session()
	if err != nil {
		return nil, err
	}
	if after != now {
		c.fingerprint = ""
	}
	r.kept.Store(c)
	return c, nil
}
