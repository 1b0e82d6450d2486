package audit

import (
	"context"
	"hash/maphash"
	"slices"
	"time"
)

// clockSlack allows for a file's time being coarser than the times within it.
const clockSlack = 2 * time.Second

// Results is what a search found.
type Results struct {
	Calls []Found // newest first
	// Damaged counts the lines that could not be read.
	Damaged int
	// Unread, if set, is the time before which Query.MaxBytes left calls out.
	Unread time.Time

	dir      string
	query    Query
	matches  func(*head) bool
	outcomes []Outcome
	seed     maphash.Seed
	halves   map[uint64]Found // calls of which one line has been seen
	offsets  map[string]int64 // how far each file has been read
	oldest   time.Time        // no older call can be within the limit
}

// Search reads the journal in dir, newest file first, and no further back than
// it must. It keeps no index: memory grows with the limit, not with the journal.
func Search(ctx context.Context, dir string, q Query) (*Results, error) {
	files, err := listFiles(dir)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(files, func(a, b *file) int { return b.modified.Compare(a.modified) })
	r := &Results{
		dir: dir, query: q, matches: q.matcher(), outcomes: Outcomes(), seed: maphash.MakeSeed(),
		halves: map[uint64]Found{}, offsets: map[string]int64{},
	}
	var read int64
	for _, f := range files {
		newest := f.modified.Add(clockSlack)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case newest.Before(q.Since), q.Count == nil && newest.Before(r.oldest), !r.Unread.IsZero():
			r.offsets[f.path] = f.size
		case q.MaxBytes > 0 && read >= q.MaxBytes:
			r.offsets[f.path], r.Unread = f.size, f.modified
		default:
			if err := r.scan(f); err != nil {
				return nil, err
			}
			if read += f.size; q.Limit > 0 {
				r.trim()
			}
		}
	}
	for _, half := range r.halves {
		r.add(half)
	}
	r.trim()
	return r, nil
}

// scan reads what is new in a file, and adds each call whose second line it meets.
// Either line may be met first, since a call can end in a newer file than it began in.
func (r *Results) scan(f *file) (err error) {
	var h head
	r.offsets[f.path], err = f.lines(r.offsets[f.path], func(line []byte, offset int64) {
		if !h.parse(line) {
			if len(line) > 1 {
				r.Damaged++
			}
			return
		}
		if q := &r.query; h.time.Before(q.Since) || !q.Until.IsZero() && h.time.After(q.Until) {
			return
		}
		key := maphash.Bytes(r.seed, h.call)
		call, second := r.halves[key]
		if here := (place{f, offset, len(line)}); h.end {
			call.end, call.outcome, call.selected = here, r.outcome(h.outcome), r.matches(&h)
		} else if call.start = here; !second {
			call.outcome, call.selected = Unfinished, r.matches(&h)
		}
		call.time = h.time
		if second {
			delete(r.halves, key)
			r.add(call)
		} else {
			r.halves[key] = call
		}
	})
	return err
}

// outcome turns a JSON string into an Outcome, without allocating if it is a known one.
func (r *Results) outcome(text []byte) Outcome {
	text = text[1 : len(text)-1]
	for _, o := range r.outcomes {
		if string(text) == string(o) {
			return o
		}
	}
	return Outcome(text)
}

func (r *Results) add(call Found) {
	q := &r.query
	if !call.selected || q.Outcome != "" && q.Outcome != call.outcome {
		return
	}
	if q.Count != nil {
		q.Count(call.time, call.outcome)
	}
	if call.time.Before(r.oldest) {
		return
	}
	r.Calls = append(r.Calls, call)
	if q.Limit > 0 && len(r.Calls)/4 > q.Limit {
		r.trim()
	}
}

// trim orders the calls and drops those beyond the limit.
func (r *Results) trim() {
	slices.Reverse(r.Calls) // which nearly sorts them
	slices.SortFunc(r.Calls, func(a, b Found) int { return b.time.Compare(a.time) })
	if limit := r.query.Limit; limit > 0 && len(r.Calls) >= limit {
		r.Calls, r.oldest = r.Calls[:limit], r.Calls[limit-1].time
	}
}
