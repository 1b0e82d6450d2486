package audit

import (
	"context"
	"maps"
	"slices"
	"time"
)

const (
	pollEvery = 250 * time.Millisecond
	// patience is how long Follow waits for a call's end before it shows the start alone.
	patience = 3 * time.Second
)

// Follow goes on where the search stopped, until ctx ends or show fails. It
// shows each call as it ends, and before that as unfinished if it takes long.
func (r *Results) Follow(ctx context.Context, show func(*Found) error) error {
	r.query.Limit, r.oldest = 0, time.Time{}
	shown := maps.Clone(r.halves)
	tick := time.NewTicker(pollEvery)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case now := <-tick.C:
			if err := r.poll(now, shown); err != nil {
				return err
			}
		}
		for _, call := range slices.Backward(r.Calls) {
			if err := show(&call); err != nil {
				return err
			}
		}
	}
}

// poll replaces the calls by those that are new. shown holds the halves that are not.
func (r *Results) poll(now time.Time, shown map[uint64]Found) error {
	r.Calls = nil
	files, err := listFiles(r.dir)
	if err != nil {
		return err
	}
	for _, f := range files {
		if f.size > r.offsets[f.path] {
			if err := r.scan(f); err != nil {
				return err
			}
		}
	}
	maps.DeleteFunc(shown, func(key uint64, _ Found) bool { _, open := r.halves[key]; return !open })
	for key, half := range r.halves {
		if _, ok := shown[key]; !ok && (half.end.file != nil || now.Sub(half.time) > patience) {
			shown[key] = half
			r.add(half)
		}
	}
	r.trim()
	return nil
}
