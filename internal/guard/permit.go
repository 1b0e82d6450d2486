package guard

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"time"

	"sqlgate/internal/audit"
	"sqlgate/internal/config"
	"sqlgate/internal/custom"
	"sqlgate/internal/engine"
	"sqlgate/internal/schema"
	"sqlgate/internal/sqltext"
)

// Mode is what a call does with its statements.
type Mode string

// The modes of sql_run.
const (
	Run     Mode = "run"
	Explain Mode = "explain"
	DryRun  Mode = "dry_run"
)

// Permit is proof that a call is authorized, admitted and in the journal.
type Permit struct{ work *Work }

// Work returns what is permitted, which is nil unless this package made p.
func (p *Permit) Work() *Work { return p.work }

// Work is what a [Permit] allows.
type Work struct {
	Pool     *config.Pool
	Dialect  *sqltext.Dialect
	Deadline time.Time
	Txn      engine.Txn
	Mode     Mode
	// Entry and Message make the row of the audit table.
	Entry   *audit.Entry
	Message string

	// Statements is what to run, unless the work is to answer Schema.
	Statements []engine.Statement
	Schema     schema.Request
	// Script is the caller's own text, in which errors are placed. A custom tool has none.
	Script string
}

// PermitSQL admits the SQL that was given to [Call.Note].
func (c *Call) PermitSQL(ctx context.Context, mode Mode) (*Permit, error) {
	p, err := c.prepare(ctx, SQLRun(), mode)
	if err != nil {
		return nil, err
	}
	p.work.Script = c.sql
	statements, err := p.work.Dialect.Split(c.sql)
	return c.admit(ctx, p, statements, err, nil)
}

// PermitTool admits a call of t with these variables.
func (c *Call) PermitTool(ctx context.Context, t *custom.Tool, variables json.RawMessage) (*Permit, error) {
	c.sql = t.Source
	p, err := c.prepare(ctx, Custom(t), Run)
	if err != nil {
		return nil, err
	}
	statements, err := t.Statements(p.work.Dialect)
	args, argsErr := t.Args(variables, c.Caller.Principal)
	return c.admit(ctx, p, statements, cmp.Or(err, argsErr), &toolCall{args})
}

// PermitSchema admits a read of the catalog.
func (c *Call) PermitSchema(ctx context.Context, req schema.Request) (*Permit, error) {
	p, err := c.prepare(ctx, SchemaInformation(), Run)
	if err != nil {
		return nil, err
	}
	w := p.work
	w.Schema, w.Txn.ReadOnly = req, true
	w.Schema.MaxBytes = w.Pool.MaxBytes
	w.Message = "get schema metadata for " + clip(cmp.Or(req.Schema, w.Pool.Name))
	if err := c.Record(); err != nil {
		return nil, err
	}
	return p, nil
}

// prepare authorizes the call and fills in what all work has.
func (c *Call) prepare(ctx context.Context, o Offer, mode Mode) (*Permit, error) {
	pool, err := c.choose(o)
	if err != nil {
		return nil, err
	}
	deadline := c.entry.Time.Add(cmp.Or(pool.StatementTimeout, 24*time.Hour))
	dialect, err := c.guard.Databases.Dialect(ctx, pool)
	if err != nil {
		return nil, err
	}
	c.entry.SQL = dialect.Redact(c.sql)
	if mode != Run {
		c.entry.Mode = string(mode)
	}
	return &Permit{&Work{
		Pool: pool, Dialect: dialect, Deadline: deadline, Mode: mode, Entry: &c.entry,
		Txn: engine.Txn{LockTimeout: pool.LockTimeout, Identity: &engine.Identity{
			Model: c.entry.Model, Tool: c.entry.Tool, ECID: c.entry.ECID,
			Principal: c.Caller.Principal, Subject: c.Caller.Subject, Issuer: c.Caller.Issuer, Mode: string(c.Caller.Mode),
			Roles: strings.Join(c.Caller.Roles, ","), Scopes: strings.Join(c.Caller.Scopes, ","),
		}},
	}}, nil
}

// toolCall marks statements as a custom tool's.
type toolCall struct{ args map[string]engine.Arg }

// admit applies the pool's rules to statements, unless reading them failed with
// err, and records the call either way.
func (c *Call) admit(ctx context.Context, p *Permit, statements []sqltext.Statement, err error, tool *toolCall) (*Permit, error) {
	w := p.work
	comment := "/* LLM in use is " + c.entry.Model + " */ "
	w.Message = comment + c.entry.SQL
	if w.Mode != Run {
		w.Message = comment + "/* " + string(w.Mode) + " */ " + c.entry.SQL
	}
	rules := RulesOf(w.Pool, tool != nil, w.Mode)
	if err == nil {
		err = rules.Check(statements)
	}
	if err != nil {
		if unrecorded := c.Record(); unrecorded != nil {
			return nil, unrecorded
		}
		c.guard.Databases.RecordRefusal(ctx, w.Pool, &c.entry, w.Message+"\n/* refused */")
		return nil, Refuse("Refused: %s. Nothing ran.", strings.TrimSuffix(err.Error(), "."))
	}

	w.Statements = make([]engine.Statement, len(statements))
	for i, s := range statements {
		stmt := engine.Statement{Statement: s, Comment: comment, Last: i == len(statements)-1}
		if tool != nil {
			stmt.Args, stmt.Trusted = tool.args, true
		}
		if w.Mode == Explain {
			stmt.Action = engine.Explain
		}
		w.Statements[i] = stmt
		w.Txn.Writes = w.Txn.Writes || writes(s)
		w.Txn.Bare = w.Txn.Bare || s.Alone
	}
	w.Txn.MustUndo = rules.MayWrite && w.Mode == DryRun || rules.counted
	w.Txn.ReadOnly = !rules.MayWrite || w.Mode == Explain && !w.Txn.Writes
	if err := c.record(rules.MayWrite && w.Mode != Explain); err != nil {
		return nil, err
	}
	return p, nil
}
