package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"sqlgate/internal/audit"
	"sqlgate/internal/config"
	"sqlgate/internal/engine"
	"sqlgate/internal/result"
	"sqlgate/internal/schema"
	"sqlgate/internal/sqltext"
)

// cancelAfter is how long the slow query runs, and cancelWithin
// the soonest after that at which an engine stops waiting for the server's answer.
const cancelAfter, cancelWithin = 300 * time.Millisecond, 500 * time.Millisecond

func (r *report) pool(ctx context.Context, s *config.Snapshot, pool *config.Pool, driver engine.Driver) {
	r.subject = "pool " + pool.Name
	p, err := connect(ctx, driver, pool)
	if err != nil {
		r.fail("%v\n        `sqlgate config --db-pool %s list` shows its settings, and `sqlgate config --db-pool %[2]s secret db.password` changes its password", err, pool.Name)
		return
	}
	defer func() { p.conn.Close() }()
	r.ok("connected to %s, mcp.writes=%s", pool.Target.Engine, pool.Writes)
	for _, check := range []struct {
		name string
		run  func(context.Context, *probe) error
	}{
		{"identity", r.identity}, {"values", r.values}, {"catalog", r.catalog},
		{"audit table", r.auditTable}, {"powers", r.powers}, {"cancellation", r.cancellation},
	} {
		if err := check.run(ctx, p); err != nil {
			r.fail("%s: %s", check.name, withHint(err))
		}
	}
	r.tools(ctx, s, p)
}

func withHint(err error) string {
	var e *engine.Error
	if errors.As(err, &e) && e.Hint != "" {
		return err.Error() + ". " + e.Hint
	}
	return err.Error()
}

func (r *report) identity(ctx context.Context, p *probe) error {
	rows, err := p.rows(ctx, "identity.sql")
	if err != nil {
		return err
	}
	var want []string
	for _, a := range identity().Attributes() {
		want = append(want, a.Value)
	}
	if len(rows) != 1 || !slices.Equal(rows[0], want) {
		return fmt.Errorf("set %q and read back %q", want, rows)
	}
	if p.pool.Target.IdentityKey != "" && p.dialect != sqltext.Postgres {
		return errors.New("mcp.identity.key is set, and only PostgreSQL has signed identity; delete the secret")
	}
	if p.pool.Target.IdentityKey != "" {
		r.ok("identity: the database accepts its signature")
	}
	r.ok("identity: all seven attributes read back")
	return nil
}

// samples collects the pairs of samples.sql as a caller would see them.
type samples struct {
	columns []engine.Column
	checked int
	wrong   []error
}

func (s *samples) Columns(columns []engine.Column) { s.columns = columns }
func (*samples) Notice(string)                     {}

func (s *samples) Row(values []engine.Value) bool {
	for i := 0; i+1 < len(values); i += 2 {
		if got, want := result.Text(values[i]), result.Text(values[i+1]); got != want {
			s.wrong = append(s.wrong, fmt.Errorf("%s reads as %q, not %q", s.columns[i].Name, got, want))
		}
		s.checked++
	}
	return true
}

func (r *report) values(ctx context.Context, p *probe) error {
	sql, err := p.driver.Script("samples.sql", engine.Fields{})
	if err != nil {
		return err
	}
	statements, err := p.dialect.Split(sql)
	if err != nil {
		return err
	}
	var s samples
	for _, stmt := range statements {
		s.wrong = append(s.wrong, p.transact(ctx, true, func(ctx context.Context) error {
			_, err := p.conn.Exec(ctx, &engine.Statement{Statement: stmt}, &s)
			return err
		}))
	}
	if err := errors.Join(s.wrong...); err != nil {
		return err
	}
	r.ok("values: %d samples of its types are exact", s.checked)
	return nil
}

func (r *report) catalog(ctx context.Context, p *probe) error {
	return p.read(ctx, func(q engine.Query) error {
		text, err := schema.NewReader(p.driver.SQL).Describe(q, p.dialect, schema.Request{Detailed: true, MaxBytes: 50000})
		if err == nil {
			server, _, _ := strings.Cut(text, "\n")
			r.ok("catalog: read; %s", strings.TrimLeft(server, "- "))
		}
		return err
	})
}

func (r *report) auditTable(ctx context.Context, p *probe) error {
	if p.pool.AuditTable == config.AuditOff {
		return nil
	}
	var state audit.TableState
	if err := p.read(ctx, func(q engine.Query) (err error) {
		state, err = audit.FindTable(p.driver, q)
		return err
	}); err != nil {
		return err
	}
	remedy := fmt.Sprintf("`sqlgate db setup %s` prints the SQL for a DBA", p.pool.Name)
	switch {
	case state.Writable && state.Exists:
		r.ok("audit table: the account may add to %s", state.Name)
	case state.Writable:
		r.ok("audit table: the first call will create %s", state.Name)
	case p.pool.AuditTable == config.AuditRequired:
		return fmt.Errorf("the account cannot write %s, so every call is refused; %s", state.Name, remedy)
	default:
		r.warn("audit table: the account cannot write %s, so only the journal records calls; %s", state.Name, remedy)
	}
	return nil
}

func (r *report) powers(ctx context.Context, p *probe) error {
	rows, err := p.rows(ctx, "powers.sql")
	for _, row := range rows {
		switch power, matters := row[0], row[1]; {
		case matters == "identity" && p.pool.Target.IdentityKey != "":
			r.fail("the account %s, which defeats signed identity; revoke that, or use the account of `sqlgate db setup %s`", power, p.pool.Name)
		case matters == "always", matters == "write" && p.pool.Writes == config.WritesNone:
			r.warn("the account %s, which this pool does not need; `sqlgate db setup %s` prints the SQL for a read-only one", power, p.pool.Name)
		}
	}
	return err
}

func (r *report) cancellation(ctx context.Context, p *probe) error {
	sql, err := p.driver.Script("slow.sql", engine.Fields{})
	if err != nil {
		return err
	}
	var took time.Duration
	err = p.transact(ctx, true, func(ctx context.Context) error {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		start := time.Now()
		defer time.AfterFunc(cancelAfter, cancel).Stop()
		_, err := engine.QueryOn(ctx, p.conn, p.dialect).Strings(sql, nil)
		took = time.Since(start) - cancelAfter
		return err
	})
	switch {
	case err == nil:
		return errors.New("a cancelled query ran to its end; check for a proxy or firewall that drops cancel requests")
	case !errors.Is(err, context.Canceled):
		return err
	case took >= cancelWithin:
		r.warn("cancellation: a slow query got no prompt answer to its cancel, and may still be running; check for a proxy or firewall that drops cancel requests")
		return nil
	}
	r.ok("cancellation: a slow query returned %s after its cancel", took.Round(time.Millisecond))
	return nil
}
