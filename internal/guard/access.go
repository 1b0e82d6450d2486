package guard

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"sqlgate/internal/audit"
	"sqlgate/internal/auth"
	"sqlgate/internal/config"
	"sqlgate/internal/custom"
	"sqlgate/internal/sqltext"
)

// Access answers what one caller may use under one configuration.
type Access struct {
	Snapshot *config.Snapshot
	Caller   *auth.Caller
	pools    []*config.Pool
}

// Pools returns the pools that the caller may use, by name.
func (a *Access) Pools() []*config.Pool {
	if a.pools == nil {
		a.pools = []*config.Pool{}
		for _, p := range a.Snapshot.Pools {
			if a.Caller.Allows(p.Scope, p.Role) {
				a.pools = append(a.pools, p)
			}
		}
	}
	return a.pools
}

// Offer says which pools offer a tool, whoever asks.
type Offer struct {
	on   func(*config.Pool) bool
	tool *custom.Tool // nil for a built-in tool
}

// SQLRun is the Offer of sql_run.
func SQLRun() Offer { return Offer{on: func(p *config.Pool) bool { return p.SQLRun }} }

// SchemaInformation is the Offer of schema_information.
func SchemaInformation() Offer {
	return Offer{on: func(p *config.Pool) bool { return p.SchemaInformation }}
}

// Custom is the Offer of t.
func Custom(t *custom.Tool) Offer {
	return Offer{tool: t, on: func(p *config.Pool) bool { return unfit(t, p) == nil }}
}

// Names reports whether p is among t's databases.
func Names(t *custom.Tool, p *config.Pool) bool {
	return t == nil || t.Databases == nil || slices.ContainsFunc(t.Databases, func(name string) bool { return strings.EqualFold(name, p.Name) })
}

// unfit returns why the pool's engine cannot read t's source.
func unfit(t *custom.Tool, p *config.Pool) error {
	_, err := t.Statements(sqltext.ForEngine(p.Target.Engine))
	return err
}

// allows is the rule for a pool that the tool names: the pool's own, the tool's, and the offer.
func (a *Access) allows(o Offer, p *config.Pool) bool {
	return p != nil && a.Caller.Allows(p.Scope, p.Role) && a.meetsToolRule(o) && o.on(p)
}

func (a *Access) meetsToolRule(o Offer) bool {
	return o.tool == nil || o.tool.Access == nil || a.Caller.Allows(o.tool.Access.Scope, o.tool.Access.Role)
}

// Where yields the pools on which the caller may use the tool. Its cost does
// not grow with the pools that the tool does not name.
func (a *Access) Where(o Offer) iter.Seq[*config.Pool] {
	return func(yield func(*config.Pool) bool) {
		if !a.meetsToolRule(o) {
			return
		}
		var candidates []*config.Pool
		if o.tool == nil || o.tool.Databases == nil {
			candidates = a.Pools()
		} else {
			for _, name := range o.tool.Databases {
				candidates = append(candidates, a.Snapshot.Pool(name))
			}
		}
		for _, p := range candidates {
			if a.allows(o, p) && !yield(p) {
				return
			}
		}
	}
}

// Sees reports whether the tool exists for the caller. A caller with no
// database at all still sees the built-in tools, as in ORDS.
func (a *Access) Sees(o Offer) bool {
	for range a.Where(o) {
		return true
	}
	return o.tool == nil && len(a.Pools()) == 0
}

// UnknownTool is the error for a tool that does not exist, or not for this caller.
func UnknownTool() *Error {
	return &Error{Outcome: audit.Denied, NoSuchTool: true, Message: "unknown tool; tools/list names those that you may use"}
}

// choose returns the pool that the call names, or the only one if it names none.
// What is forbidden and what does not exist give the same error.
func (c *Call) choose(o Offer) (*config.Pool, error) {
	var pool *config.Pool
	if name := strings.TrimSpace(c.entry.Database); name != "" {
		pool = c.Snapshot.Pool(name)
	} else if pools := slices.Collect(c.Where(o)); len(pools) > 1 {
		return nil, Refuse("Give the argument database, since you may use %d. database_list names them.", len(pools))
	} else if len(pools) == 1 {
		pool = pools[0]
	}
	switch {
	case c.allows(o, pool) && Names(o.tool, pool):
		c.entry.Database = pool.Name
		return pool, nil
	case !c.Sees(o):
		return nil, UnknownTool()
	}
	return nil, &Error{Outcome: audit.Denied, Message: "Access denied: no such database is available to you for this tool. database_list names yours."}
}

// PoolDenial tells an administrator why the caller may not use p, or returns "".
func PoolDenial(caller *auth.Caller, p *config.Pool) string {
	return lack(caller, p.Scope, p.Role)
}

// ToolDenial tells an administrator why the caller may not run t on p, or returns "".
func ToolDenial(caller *auth.Caller, t *custom.Tool, p *config.Pool) string {
	if !Names(t, p) {
		return "the tool's databases do not include it"
	}
	if err := unfit(t, p); err != nil {
		return err.Error()
	}
	if t.Access == nil {
		return PoolDenial(caller, p)
	}
	return cmp.Or(PoolDenial(caller, p), lack(caller, t.Access.Scope, t.Access.Role))
}

func lack(caller *auth.Caller, scope, role string) string {
	needed := scope
	if caller.Mode == auth.RoleMode {
		needed = role
	}
	switch {
	case caller.Allows(scope, role):
		return ""
	case needed == "":
		return fmt.Sprintf("the server is in %s mode and the rule names no %[1]s", caller.Mode)
	}
	return fmt.Sprintf("the token lacks the %s %s", caller.Mode, needed)
}
