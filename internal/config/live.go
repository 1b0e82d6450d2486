package config

import (
	"context"
	"log/slog"
	"maps"
	"sync/atomic"
	"time"
)

// The folder is polled, which works alike for editors that save by rename,
// swapped symbolic links and network file systems. The pause between polls is
// a hundred times what a poll took, within these bounds.
const (
	minPause = 100 * time.Millisecond
	maxPause = time.Second
	// A change applies once the files have stayed the same for settleTime.
	settleTime  = 50 * time.Millisecond
	settleTries = 6
)

// Live is the configuration in force. It is safe for concurrent use.
type Live struct{ current atomic.Pointer[Snapshot] }

// NewLive starts from s.
func NewLive(s *Snapshot) *Live {
	l := &Live{}
	l.current.Store(s)
	return l
}

// Current returns the snapshot in force.
func (l *Live) Current() *Snapshot { return l.current.Load() }

// Watch follows the folder until ctx ends. It logs each new problem, but not
// those that it starts with, and calls changed after each swap. Only a snapshot
// from [Load] is ever replaced.
func (l *Live) Watch(ctx context.Context, log *slog.Logger, changed func(*Snapshot)) {
	old := l.Current()
	if old.source == nil {
		<-ctx.Done()
		return
	}
	files := maps.Clone(old.source.disk)
	for pause := minPause; sleep(ctx, pause); {
		began := time.Now()
		before := files.refresh()
		pause = min(max(100*time.Since(began), minPause), maxPause)
		if len(before) == 0 || !files.settle(ctx, before) {
			continue
		}
		s := old.source.next(files)
		l.current.Store(s)
		logChange(log, old, s)
		if changed != nil {
			changed(s)
		}
		old, files = s, maps.Clone(s.source.disk)
	}
}

// settle waits until nothing is being written, so that no file is taken half
// written or half way through a rename. A file that will not keep still goes
// back to its version in force, so as not to hold up the others. settle
// reports whether anything is left that differs from before.
func (d disk) settle(ctx context.Context, before disk) bool {
	var moving disk
	for range settleTries {
		if !sleep(ctx, settleTime) {
			return false
		}
		if moving = d.refresh(); len(moving) == 0 {
			break
		}
		for path, f := range moving {
			if before[path] == nil {
				before[path] = f
			}
		}
	}
	differs := false
	for path, f := range before {
		if moving[path] != nil {
			d[path] = f
		}
		differs = differs || !d[path].equal(f)
	}
	return differs
}

// sleep reports whether ctx outlived the pause.
func sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pause):
		return true
	}
}

func logChange(log *slog.Logger, old, s *Snapshot) {
	log.Info("configuration reloaded", "databases", len(s.Pools), "tools", len(s.Tools))
	known := make(map[Problem]bool, len(old.Problems))
	for _, p := range old.Problems {
		known[p] = true
	}
	for _, p := range s.Problems {
		if !known[p] {
			p.Log(log)
		}
	}
}

// Log writes a failure as an error, and a remark as information.
func (p Problem) Log(log *slog.Logger) {
	if p.Ignored {
		log.Info("configuration ignored", "file", p.File, "cause", p.Message)
	} else {
		log.Error("configuration refused", "file", p.File, "cause", p.Message)
	}
}
