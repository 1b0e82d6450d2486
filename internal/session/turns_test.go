package session

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// enqueue starts a call for each name, in order, that reports on served when it gets its slot.
func enqueue(t *testing.T, turns *turns, names string, served chan<- string) {
	for _, name := range strings.Fields(names) {
		go func() {
			if turns.acquire(t.Context(), name, 0) == nil {
				served <- name
			}
		}()
		synctest.Wait()
	}
}

func TestUsersAreServedInRotation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		turns, served := newTurns(1, 0), make(chan string)
		enqueue(t, turns, "a a a a b b c", served)
		var order []string
		for range 7 {
			order = append(order, <-served)
			turns.release(order[len(order)-1])
		}
		if got := strings.Join(order, " "); got != "a a b c a b a" || len(turns.users) != 0 {
			t.Errorf("served %s, and %d users remain", got, len(turns.users))
		}
	})
}

func TestOneUsersLimitLeavesSlotsToOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		turns, served := newTurns(3, 1), make(chan string, 9)
		enqueue(t, turns, "a a a b", served)
		if running, waiting := turns.counts(); running != 2 || waiting != 2 {
			t.Errorf("%d running and %d waiting, want 2 and 2", running, waiting)
		}
		turns.release("b")
		if running, _ := turns.counts(); running != 1 {
			t.Errorf("%d running after b left, want 1", running)
		}
	})
}

func TestWaitingIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		turns := newTurns(1, 0)
		enqueue(t, turns, strings.Repeat("a ", queuePerSlot+1), make(chan string, 1))
		if err := turns.acquire(t.Context(), "a", time.Hour); !errors.Is(err, errQueueFull) {
			t.Errorf("past the queue's end: %v", err)
		}
		if err := turns.acquire(t.Context(), "b", time.Second); !errors.Is(err, errWaited) {
			t.Errorf("another user, who waits in vain: %v", err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if err := turns.acquire(ctx, "b", time.Hour); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("past the call's deadline: %v", err)
		}
		if _, waiting := turns.counts(); waiting != queuePerSlot || len(turns.users) != 1 {
			t.Errorf("%d waiting from %d users after b gave up", waiting, len(turns.users))
		}
	})
}
