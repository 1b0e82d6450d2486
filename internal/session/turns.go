package session

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"time"
)

// queuePerSlot bounds one user's waiting calls, for each connection. The whole
// queue holds twice that, so one user cannot fill it.
const queuePerSlot = 100

var (
	errQueueFull = errors.New("too many calls are waiting")
	errWaited    = errors.New("no connection came free in time")
)

// turns shares a pool's slots. Users who wait are served in rotation, however
// many calls each has queued.
type turns struct {
	slots, perUser int

	mu       sync.Mutex
	running  int
	waiting  int
	users    map[string]*user
	rotation []*user // those who wait, the next to be served first
}

type user struct {
	name    string
	running int
	queue   []chan struct{}
}

func newTurns(slots, perUser int) *turns {
	slots = cmp.Or(slots, math.MaxInt32/(2*queuePerSlot))
	return &turns{slots: slots, perUser: cmp.Or(perUser, slots), users: map[string]*user{}}
}

// acquire waits for a slot, at most patience if that is not zero. On success the caller must release.
func (t *turns) acquire(ctx context.Context, name string, patience time.Duration) error {
	t.mu.Lock()
	u := t.users[name]
	if u == nil {
		u = &user{name: name}
		t.users[name] = u
	}
	if t.running < t.slots && u.running < t.perUser {
		t.running++
		u.running++
		t.mu.Unlock()
		return nil
	}
	if len(u.queue) >= queuePerSlot*t.slots || t.waiting >= 2*queuePerSlot*t.slots {
		t.forget(u)
		t.mu.Unlock()
		return errQueueFull
	}
	granted := make(chan struct{})
	if u.queue = append(u.queue, granted); len(u.queue) == 1 {
		t.rotation = append(t.rotation, u)
	}
	t.waiting++
	t.mu.Unlock()

	timer := time.NewTimer(cmp.Or(patience, math.MaxInt64))
	defer timer.Stop()
	select {
	case <-granted:
		return nil
	case <-ctx.Done():
		t.withdraw(u, granted)
		return ctx.Err()
	case <-timer.C:
		t.withdraw(u, granted)
		return errWaited
	}
}

func (t *turns) withdraw(u *user, granted chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	i := slices.Index(u.queue, granted)
	if i < 0 { // granted meanwhile
		t.pass(u)
		return
	}
	t.waiting--
	if u.queue = slices.Delete(u.queue, i, i+1); len(u.queue) == 0 {
		t.rotation = slices.DeleteFunc(t.rotation, func(other *user) bool { return other == u })
		t.forget(u)
	}
}

func (t *turns) release(name string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.pass(t.users[name])
}

// pass gives a slot of from's to the next user in the rotation who may have it.
func (t *turns) pass(from *user) {
	t.running--
	from.running--
	t.forget(from)
	i := slices.IndexFunc(t.rotation, func(u *user) bool { return u.running < t.perUser })
	if i < 0 {
		return
	}
	u := t.rotation[i]
	t.rotation = slices.Delete(t.rotation, i, i+1)
	close(u.queue[0])
	if u.queue = u.queue[1:]; len(u.queue) > 0 {
		t.rotation = append(t.rotation, u)
	}
	t.waiting--
	t.running++
	u.running++
}

func (t *turns) forget(u *user) {
	if u.running == 0 && len(u.queue) == 0 {
		delete(t.users, u.name)
	}
}

func (t *turns) counts() (running, waiting int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.running, t.waiting
}
