package server

import (
	"context"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// callKey is how a notification names the call that it cancels.
type callKey struct {
	principal, session string
	id                 jsonrpc.ID
}

// calls holds the tool calls in flight. The zero value is ready.
type calls struct {
	mu    sync.Mutex
	byKey map[callKey]sharedKey
}

// sharedKey is the calls under one key. There are several if a principal's
// clients send no session id and choose the same request id.
type sharedKey struct {
	count  int
	cancel context.CancelFunc // nil once the key has been ambiguous
}

// add returns the context of a new call, and a function to call at its end.
func (c *calls) add(ctx context.Context, key callKey) (context.Context, func()) {
	ctx, cancel := context.WithCancel(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byKey == nil {
		c.byKey = map[callKey]sharedKey{}
	}
	if n := c.byKey[key].count; n > 0 {
		c.byKey[key] = sharedKey{count: n + 1}
	} else {
		c.byKey[key] = sharedKey{1, cancel}
	}
	return ctx, func() {
		cancel()
		c.mu.Lock()
		defer c.mu.Unlock()
		if n := c.byKey[key].count; n > 1 {
			c.byKey[key] = sharedKey{count: n - 1}
		} else {
			delete(c.byKey, key)
		}
	}
}

// cancel stops the call that key names, if it names exactly one.
func (c *calls) cancel(key callKey) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if cancel := c.byKey[key].cancel; cancel != nil {
		cancel()
	}
}
