// Package verify proves a configuration against the real issuer and databases. It changes no data.
package verify

import (
	"context"
	"fmt"
	"strings"

	"sqlgate/internal/auth"
	"sqlgate/internal/config"
	"sqlgate/internal/engine"
)

// report prints findings as they are made.
type report struct {
	show     func(line string)
	subject  string
	failures int
}

func (r *report) line(mark, format string, args ...any) {
	r.show(fmt.Sprintf("%-7s %s: %s", mark, r.subject, fmt.Sprintf(format, args...)))
}

func (r *report) ok(format string, args ...any)   { r.line("ok", format, args...) }
func (r *report) warn(format string, args ...any) { r.line("warning", format, args...) }

func (r *report) fail(format string, args ...any) {
	r.failures++
	r.line("FAILED", format, args...)
}

// Run checks s, or only the named pool and its tools, prints a line for each
// finding, and returns how many are failures.
func Run(ctx context.Context, show func(line string), s *config.Snapshot, drivers map[string]engine.Driver, only string) (failures int) {
	r := &report{show: show}
	if only == "" {
		r.server(ctx, s)
	}
	r.problems(s, only)
	for _, p := range s.Pools {
		if only == "" || strings.EqualFold(only, p.Name) {
			r.pool(ctx, s, p, drivers[p.Target.Engine])
		}
	}
	switch {
	case only == "":
		r.toolFiles(s)
	case s.Pool(only) == nil && r.failures == 0:
		r.subject = "pool " + only
		r.fail("no such pool is served; `sqlgate db add %s URL` adds one", only)
	}
	return r.failures
}

func (r *report) server(ctx context.Context, s *config.Snapshot) {
	r.subject = "server"
	if !s.Global.Enabled {
		r.fail("feature.mcp is off; run `sqlgate init`, or `sqlgate config set feature.mcp true`")
	}
	if len(s.Pools) == 0 {
		r.fail("no pool is served; `sqlgate db add NAME URL` adds one")
	}
	r.subject = "JWT profile"
	rules := &s.Global.JWT
	if commands := auth.Incomplete(rules); len(commands) > 0 {
		r.fail("it is incomplete; run `sqlgate init` to use a local key, or:\n        %s", strings.Join(commands, "\n        "))
	} else if keys, err := auth.CheckKeys(ctx, rules.KeyURL); err != nil {
		r.fail("%v", err)
	} else {
		r.ok("issuer %s, audience %s, signing keys: %d", rules.Issuer, strings.Join(rules.Audiences, ", "), keys)
	}
}

func (r *report) problems(s *config.Snapshot, only string) {
	for _, p := range s.Problems {
		if only != "" && !strings.EqualFold(only, p.Pool) {
			continue
		}
		if r.subject = p.File; p.Ignored {
			r.line("ignored", "%s", p.Message)
		} else {
			r.fail("%s", p.Message)
		}
	}
}
