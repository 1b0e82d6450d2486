package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sqlgate/internal/config"
	"sqlgate/internal/custom"
	"sqlgate/internal/engine"
	"sqlgate/internal/guard"
	"sqlgate/internal/sqltext"
)

// maxPortableName leaves room for the server's name, which clients put before a tool's and cut at about 60.
const maxPortableName = 48

// toolFiles checks what needs no database.
func (r *report) toolFiles(s *config.Snapshot) {
	roleMode := s.Global.JWT.RoleClaim != ""
	for _, t := range s.Tools {
		r.subject = "tool " + t.Name + " (" + t.File + ")"
		for _, name := range t.Databases {
			if s.Pool(name) == nil {
				r.fail("its database %s is not served; mend \"databases\", or add the pool with `sqlgate db add`", name)
			}
		}
		switch {
		case t.Access == nil:
		case roleMode && t.Access.Role == "":
			r.fail("the server is in role mode and \"access\" has no \"role\", so nobody may use it")
		case !roleMode && t.Access.Scope == "":
			r.fail("the server is in scope mode and \"access\" has no \"scope\", so nobody may use it")
		}
		if len(t.Name) > maxPortableName || strings.Contains(t.Name, ".") {
			r.warn("some clients refuse a name with a dot or of more than %d characters; change \"displayName\"", maxPortableName)
		}
	}
}

// tools has the pool's database check the SQL of each tool that may run there.
func (r *report) tools(ctx context.Context, s *config.Snapshot, p *probe) {
	for _, t := range s.Tools {
		if !guard.Names(t, p.pool) {
			continue
		}
		r.subject = "tool " + t.Name + " (" + t.File + ") on " + p.pool.Name
		var doubts notices
		err := p.check(ctx, t, &doubts)
		switch {
		case err != nil && t.Databases == nil && len(s.Pools) > 1:
			r.fail("%s. If it is not meant for this database, list its \"databases\"", strings.TrimSuffix(withHint(err), "."))
		case err != nil:
			r.fail("%s", withHint(err))
		case len(doubts.lines) > 0:
			r.warn("%s", strings.Join(doubts.lines, " "))
		default:
			r.ok("the database accepts its SQL")
		}
	}
}

// notices keeps what is said about statements that return nothing.
type notices struct{ lines []string }

func (*notices) Columns([]engine.Column) {}
func (*notices) Row([]engine.Value) bool { return true }
func (n *notices) Notice(text string)    { n.lines = append(n.lines, text) }

func (p *probe) check(ctx context.Context, t *custom.Tool, out engine.Sink) error {
	statements, err := t.Statements(p.dialect)
	if err != nil {
		return err
	}
	if t.ReadOnly && slices.ContainsFunc(statements, guard.PlainlyWrites) {
		return errors.New(`it is marked "readOnly" and its source writes; correct the annotation`)
	}
	if err := guard.RulesOf(p.pool, true, guard.Run).Check(statements); err != nil {
		return errors.New("every call would be refused: " + err.Error())
	}
	return p.transact(ctx, false, func(ctx context.Context) error {
		for i, s := range statements {
			if s.Kind == sqltext.Directive || guard.ControlsTransaction(s) {
				continue
			}
			if _, err := p.conn.Exec(ctx, &engine.Statement{Statement: s, Action: engine.Check, Args: t.NullArgs()}, out); err != nil {
				return err
			}
			if i+1 < len(statements) && (s.Kind == sqltext.Setting || strings.HasPrefix(s.Verb, "CREATE") || strings.HasPrefix(s.Verb, "ALTER")) {
				out.Notice(fmt.Sprintf("The statements after number %d may depend on it, so they were not checked.", i+1))
				break
			}
		}
		return nil
	})
}
