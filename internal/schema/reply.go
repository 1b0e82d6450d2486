package schema

import (
	"encoding/csv"
	"fmt"
	"math"
	"slices"
	"strings"
)

// referrersBytes bounds the "referenced by" lines of a reply, together.
const referrersBytes = 12000

// reply writes the answer for a selection within a limit of bytes.
type reply struct {
	selection
	limit int
	text  strings.Builder
}

func newReply(s selection, limit int) *reply {
	if limit <= 0 {
		limit = math.MaxInt
	}
	return &reply{selection: s, limit: limit}
}

func (r *reply) line(text string) {
	r.text.WriteString(text)
	r.text.WriteByte('\n')
}

func note(text string) string { return "-- " + escape(text) }

func (c *catalog) heading() string { return note(c.product + ", time zone " + c.zone) }

// finish returns the text, which a limit too small even for the notes cuts anywhere.
func (r *reply) finish() string {
	return clip(strings.TrimSuffix(r.text.String(), "\n"), r.limit)
}

// listing is a reply's lines, less those that depend on what fits.
type listing struct {
	first, header string // before and after the counts
	objects       []*object
	entry         func(*object) string
	// shorten describes an object whose entry alone is over the limit. It may be nil.
	shorten func(o *object, room int) string
}

func (r *reply) brief() string {
	var row strings.Builder
	rows := csv.NewWriter(&row)
	// Overloads of a routine are neighbours, and one row stands for all.
	objects := slices.CompactFunc(slices.Clone(r.objects), func(a, b *object) bool {
		return a.name == b.name && a.schema == b.schema && a.kind == b.kind
	})
	return r.write(listing{
		header:  "Basic Schema Objects Listing:\nOWNER,OBJECT_TYPE,OBJECT_NAME\n",
		objects: objects,
		entry: func(o *object) string {
			row.Reset()
			_ = rows.Write([]string{escape(o.schema), o.kind, escape(o.name)}) // a Builder never fails
			rows.Flush()
			return strings.TrimSuffix(row.String(), "\n")
		},
	})
}

func (r *reply) detailed(c *catalog, withReferrers bool) string {
	objects := r.objects
	if len(objects) < len(c.objects) {
		objects = withUsed(objects)
	}
	return r.write(listing{
		first:   c.heading() + "\n",
		objects: objects,
		entry: func(o *object) string {
			if !withReferrers || len(o.referrers) == 0 {
				return o.line
			}
			return o.line + "\n" + note("referenced by: "+listWithin(o.referrers, max(200, min(referrersBytes, r.limit/4)/len(r.objects)), func(k *key) string {
				return k.owner.sqlName + "(" + c.parts(k) + ")"
			}))
		},
		shorten: func(o *object, room int) string {
			line, lost := c.shorten(o, room-100) // for the note
			return line + "\n" + note("shortened to fit: "+lost)
		},
	})
}

func (r *reply) write(l listing) string {
	var notes string
	for _, n := range r.notes {
		notes += note(n) + "\n"
	}
	room := r.limit + len("\n") - len(l.first) - len(l.header) - len(notes)
	entries, size := l.fit(room)
	var counts, advice string
	if len(entries) < len(l.objects) {
		counts = countBySchema(l.objects, r.limit/4)
		entries, size = l.fit(room - len(counts) - len(r.advice(len(l.objects), len(l.objects))))
		advice = r.advice(len(l.objects)-len(entries), len(l.objects))
	}
	r.text.Grow(size + 1000)
	r.text.WriteString(l.first + counts + l.header)
	for _, entry := range entries {
		r.line(entry)
	}
	r.text.WriteString(notes + advice)
	return r.finish()
}

// fit returns the first entries, as many as fit in room bytes, and their size.
func (l *listing) fit(room int) (entries []string, size int) {
	for _, o := range l.objects {
		entry := l.entry(o)
		if len(entry) >= room && l.shorten != nil {
			entry = l.shorten(o, room/min(2, len(l.objects)))
		}
		if size+len(entry) >= room {
			break
		}
		entries = append(entries, entry)
		size += len(entry) + len("\n")
	}
	return entries, size
}

func (r *reply) advice(left, all int) string {
	return note(fmt.Sprintf("truncated: %d of %d objects left out (mcp.maxBytes is %d); narrow with schema, filter or objects_list, or use search",
		left, all, r.limit)) + "\n"
}

// countBySchema returns a line for each schema, largest first, in about limit bytes.
func countBySchema(objects []*object, limit int) string {
	type tally struct {
		kinds  []string
		byKind map[string]int
		total  int
	}
	var schemas []string
	tallies := map[string]*tally{}
	for _, o := range objects {
		t := tallies[o.schema]
		if t == nil {
			t = &tally{byKind: map[string]int{}}
			tallies[o.schema] = t
			schemas = append(schemas, o.schema)
		}
		if t.byKind[o.kind] == 0 {
			t.kinds = append(t.kinds, o.kind)
		}
		t.byKind[o.kind]++
		t.total++
	}
	slices.SortStableFunc(schemas, func(a, b string) int { return tallies[b].total - tallies[a].total })
	var lines strings.Builder
	for i, schema := range schemas {
		t := tallies[schema]
		line := note("schema " + schema + ": " + list(t.kinds, func(kind string) string { return count(t.byKind[kind], strings.ToLower(kind)) }))
		if lines.Len()+len(line) > limit {
			lines.WriteString(note(count(len(schemas)-i, "more schema")) + "\n")
			break
		}
		lines.WriteString(line + "\n")
	}
	return lines.String()
}
