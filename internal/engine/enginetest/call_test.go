package enginetest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"sqlgate/internal/engine"
)

func identity(who string) *engine.Identity {
	return &engine.Identity{
		Model: "model-1", Tool: "sql_run", Principal: who, Subject: "sub-" + who, Issuer: "https://issuer.example/",
		Mode: "scope", ECID: "ecid-" + who, Roles: "r1,r2", Scopes: "s1,s2",
	}
}

func reading() *engine.Txn { return &engine.Txn{Identity: identity("ada"), ReadOnly: true} }
func writing() *engine.Txn { return &engine.Txn{Identity: identity("ada"), Writes: true} }

// option changes each statement of a script.
type option func(*engine.Statement)

func action(a engine.Action) option { return func(s *engine.Statement) { s.Action = a } }
func limit(rows int) option         { return func(s *engine.Statement) { s.MaxRows = rows } }

func bound(name string, arg engine.Arg) option {
	return func(s *engine.Statement) { s.Args, s.Trusted = map[string]engine.Arg{name: arg}, true }
}

func (f *fixture) statements(sql string, options ...option) []*engine.Statement {
	f.Helper()
	template := engine.Statement{Comment: "/* LLM in use is model-1 */ "}
	for _, o := range options {
		o(&template)
	}
	split := f.dialect.Split
	if template.Trusted {
		split = f.dialect.SplitBinds
	}
	parts, err := split(sql)
	f.must(err)
	var statements []*engine.Statement
	for _, part := range parts {
		s := template
		s.Statement = part
		statements = append(statements, &s)
	}
	return statements
}

// try makes one call as package session does, and returns its last statement's output.
func (f *fixture) try(ctx context.Context, txn *engine.Txn, sql string, options ...option) (*output, error) {
	f.Helper()
	statements := f.statements(sql, options...)
	statements[len(statements)-1].Last = true
	out, err := f.attempt(ctx, txn, statements)
	if errors.Is(err, engine.ErrStale) {
		f.drop()
		return f.attempt(ctx, txn, statements)
	}
	return out, err
}

func (f *fixture) attempt(ctx context.Context, txn *engine.Txn, statements []*engine.Statement) (*output, error) {
	f.Helper()
	conn, out, lingers := f.connection(), &output{}, false
	err := conn.Begin(ctx, txn)
	for _, s := range statements {
		if err == nil {
			out, lingers = &output{limit: s.MaxRows}, lingers || s.Lingers
			out.changed, err = conn.Exec(ctx, s, out)
		}
	}
	err = cmp.Or(err, engine.End(ctx, conn, err == nil && !txn.ReadOnly))
	if lingers || !conn.Reusable() {
		f.drop()
	}
	return out, err
}

// call is try for a call that must succeed.
func (f *fixture) call(txn *engine.Txn, sql string, options ...option) *output {
	f.Helper()
	ctx, cancel := context.WithTimeout(f.Context(), patience)
	defer cancel()
	out, err := f.try(ctx, txn, sql, options...)
	if err != nil {
		f.Fatalf("%.300s: %v", sql, err)
	}
	return out
}

// refusal is try for a call that the database must refuse.
func (f *fixture) refusal(txn *engine.Txn, sql string, options ...option) engine.Error {
	f.Helper()
	ctx, cancel := context.WithTimeout(f.Context(), patience)
	defer cancel()
	_, err := f.try(ctx, txn, sql, options...)
	var refusal *engine.Error
	if !errors.As(err, &refusal) {
		f.Errorf("%s: got %v, want the database's error", sql, err)
		return engine.Error{}
	}
	return *refusal
}

// value is call for a query of one value.
func (f *fixture) value(txn *engine.Txn, sql string, options ...option) string {
	f.Helper()
	return f.only(f.call(txn, sql, options...)).Text
}

func (f *fixture) only(out *output) field {
	f.Helper()
	if len(out.rows) != 1 || len(out.rows[0]) != 1 {
		f.Fatalf("want one value, got %v", out.rows)
	}
	return out.rows[0][0]
}

// exec runs one statement in a transaction that the test has begun.
func (f *fixture) exec(sql string) *output {
	f.Helper()
	out := &output{}
	_, err := f.conn.Exec(f.Context(), f.statements(sql)[0], out)
	f.must(err)
	return out
}

// script returns one of the engine's fixed statements.
func (f *fixture) script(name string, fields engine.Fields) string {
	f.Helper()
	sql, err := f.driver.Script(name, fields)
	f.must(err)
	return sql
}

// fixed runs one of the engine's fixed statements as sqlgate does.
func (f *fixture) fixed(txn *engine.Txn, name string, fields engine.Fields) (rows [][]string) {
	f.Helper()
	f.must(engine.Transact(f.Context(), f.connection(), f.dialect, txn, func(q engine.Query) (err error) {
		rows, err = q.Strings(f.script(name, fields), nil)
		return err
	}))
	f.drop()
	return rows
}

// field is a copy of an [engine.Value].
type field struct {
	Kind engine.ValueKind
	Text string
}

func text(s string) field   { return field{engine.Text, s} }
func number(s string) field { return field{engine.Number, s} }
func binary(s string) field { return field{engine.Binary, s} }

// shown returns the field as a result shows it.
func (v field) shown() string {
	if v.Kind == engine.Binary {
		return fmt.Sprintf("0x%x", v.Text)
	}
	return v.Text
}

// output is a sink that keeps what it is given.
type output struct {
	limit   int // of rows; zero is none
	results [][]engine.Column
	rows    [][]field
	notices []string
	changed int64
}

func (o *output) Columns(c []engine.Column) { o.results = append(o.results, slices.Clone(c)) }
func (o *output) Notice(text string)        { o.notices = append(o.notices, text) }

func (o *output) Row(values []engine.Value) bool {
	row := make([]field, len(values))
	for i, v := range values {
		row[i] = field{v.Kind, string(v.Data)}
	}
	o.rows = append(o.rows, row)
	return o.limit == 0 || len(o.rows) < o.limit
}
