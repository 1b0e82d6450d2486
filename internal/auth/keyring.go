package auth

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"time"
)

// missGap is the least time between fetches caused by tokens that no key fits.
const missGap = 10 * time.Second

// keyring keeps the keys of one URL fresh. It fetches only when asked for keys,
// and one fetch serves everyone who waits.
type keyring struct {
	url string
	log *slog.Logger
	// Keys are fetched again after maxAge, and a failed fetch after retry. While
	// fetches fail, the last keys serve until they are as old as outage.
	maxAge, retry, outage time.Duration

	mu                     sync.Mutex
	set                    *keySet
	err                    error // of the last fetch
	fetched, tried, missed time.Time
	fetching               chan struct{} // closed when the fetch under way ends
}

func newKeyring(url string, log *slog.Logger) *keyring {
	if isFile(url) {
		return &keyring{url: url, log: log, maxAge: time.Second, retry: time.Second, outage: time.Minute}
	}
	return &keyring{url: url, log: log, maxAge: 5 * time.Minute, retry: 2 * time.Second, outage: 24 * time.Hour}
}

// current returns the keys in force. It waits for a fetch only if there are
// none, or if they grew old while nobody was calling.
func (k *keyring) current(ctx context.Context, now time.Time) (*keySet, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	age := now.Sub(k.fetched)
	if age < k.maxAge {
		return k.set, nil
	}
	if now.Sub(k.tried) >= k.retry {
		k.start(now)
	}
	if age >= k.outage || age >= 2*k.maxAge && k.err == nil {
		k.wait(ctx)
	}
	switch {
	case now.Sub(k.fetched) < k.outage:
		return k.set, nil
	case k.err != nil:
		return nil, k.err
	}
	return nil, errors.New("the request ended before the keys came")
}

// afterMiss returns the keys after one more look, since the issuer may have
// added one. Call it after current has succeeded, with the same time.
func (k *keyring) afterMiss(ctx context.Context, now time.Time) (*keySet, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if now.Sub(k.missed) >= missGap {
		k.missed = now
		if k.tried.Before(now) {
			k.start(now)
		}
	}
	k.wait(ctx)
	return k.set, k.err
}

// start begins a fetch unless one is under way. k.mu is held.
func (k *keyring) start(now time.Time) {
	if k.fetching != nil {
		return
	}
	k.tried, k.fetching = now, make(chan struct{})
	go func() {
		set, err := fetchKeySet(context.Background(), k.url)
		k.mu.Lock()
		defer k.mu.Unlock()
		switch {
		case err != nil && k.err == nil && k.set != nil:
			k.log.Warn("the last keys stay in force for now", "error", err, "for", k.outage-now.Sub(k.fetched))
		case err == nil && k.err != nil:
			k.log.Info("the key URL answers again", "url", k.url)
		}
		if k.err = err; err == nil {
			k.fetched = now
			// An unchanged set keeps its pointer, and so its verified tokens.
			if k.set == nil || k.set.document != set.document {
				k.set = set
				k.log.Debug("read signing keys", "url", k.url, "ids", strings.Join(set.ids(), ","))
			}
		}
		close(k.fetching)
		k.fetching = nil
	}()
}

// wait releases k.mu until the fetch under way, if any, or ctx ends.
func (k *keyring) wait(ctx context.Context) {
	done := k.fetching
	if done == nil {
		return
	}
	k.mu.Unlock()
	defer k.mu.Lock()
	select {
	case <-done:
	case <-ctx.Done():
	}
}
