package session

import (
	"context"
	"errors"
	"slices"
	"testing"

	"sqlgate/internal/config"
	"sqlgate/internal/engine"
	"sqlgate/internal/guard"
	"sqlgate/internal/result"
	"sqlgate/internal/sqltext"
)

// staleOnce is a connection whose first statement finds it stale.
type staleOnce struct {
	engine.Conn
	verbs []string
}

func (*staleOnce) Begin(context.Context, *engine.Txn) error { return nil }
func (*staleOnce) End(context.Context, bool) error          { return nil }

func (c *staleOnce) Exec(_ context.Context, stmt *engine.Statement, _ engine.Sink) (int64, error) {
	if c.verbs = append(c.verbs, stmt.Verb); len(c.verbs) == 1 {
		return -1, engine.ErrStale
	}
	return -1, nil
}

func TestAnExplainIsUnchangedAfterAStaleConnection(t *testing.T) {
	work := &guard.Work{Pool: &config.Pool{}, Mode: guard.Explain, Statements: []engine.Statement{
		{Statement: sqltext.Statement{Kind: sqltext.Change, Verb: "DELETE"}, Action: engine.Explain},
	}}
	conn, out := &staleOnce{}, result.NewWriter(result.CSV, 0, 0, 1)
	for _, want := range []error{engine.ErrStale, nil} {
		if err := (&script{work: work, conn: conn, out: out}).run(t.Context()); !errors.Is(err, want) {
			t.Fatalf("got %v, want %v", err, want)
		}
	}
	if !slices.Equal(conn.verbs, []string{"DELETE", "DELETE"}) {
		t.Errorf("the engine was given %q", conn.verbs)
	}
	if got := out.Blocks(); !slices.Equal(got, []string{"Explain succeeded."}) {
		t.Errorf("the reply is %q", got)
	}
}
