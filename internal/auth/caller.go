// Package auth turns a bearer token into a Caller, and holds the one rule for
// scopes and roles.
package auth

import "slices"

// Mode is how a caller is authorized.
type Mode string

// The modes. Local is the user of `stdio`, who owns the configuration.
const (
	ScopeMode Mode = "scope"
	RoleMode  Mode = "role"
	Local     Mode = "local"
)

// Caller is an authenticated person or service. It is immutable.
type Caller struct {
	Principal, Subject, Issuer string
	Mode                       Mode
	Scopes, Roles              []string
}

// Allows reports whether the caller meets a rule. Only the half of the rule for
// the caller's mode counts, and if that half is empty nobody meets it. A Local
// caller meets every rule.
func (c *Caller) Allows(scope, role string) bool {
	switch c.Mode {
	case ScopeMode:
		return scope != "" && slices.Contains(c.Scopes, scope)
	case RoleMode:
		return role != "" && slices.Contains(c.Roles, role)
	}
	return c.Mode == Local
}
