package auth

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"sqlgate/internal/config"
)

// clockGrace is how far an issuer's clock may always run ahead of ours.
const clockGrace = time.Minute

// Incomplete returns a command for each setting that rules still needs. Until
// there is none, no token is accepted.
func Incomplete(rules *config.JWT) (commands []string) {
	if rules.Issuer == "" {
		commands = append(commands, setCommand("issuer", "ISSUER"))
	}
	if len(rules.Audiences) == 0 {
		commands = append(commands, setCommand("audience", "AUDIENCE"))
	}
	if rules.KeyURL == "" {
		commands = append(commands, setCommand("jwk.url", "URL"))
	}
	return commands
}

// admit applies the rules to claims whose signature is good. It returns the
// caller, and the time until which the answer holds.
func admit(c claims, rules *config.JWT, now time.Time) (*Caller, time.Time, *Error) {
	if err := checkAddress(c, rules); err != nil {
		return nil, now, err
	}
	until, err := checkTimes(c, rules, now)
	if err != nil {
		return nil, now, err
	}
	caller, err := identify(c, rules)
	if err != nil {
		return nil, now, err
	}
	return caller, until, checkGlobalScope(c, rules, caller)
}

// checkAddress checks who the token is from and for.
func checkAddress(c claims, rules *config.JWT) *Error {
	if got := c.text("/iss"); got != rules.Issuer {
		return refuse(BadIssuer, "expected %q, got %.200q; if that is your provider, run: %s",
			rules.Issuer, got, setCommand("issuer", got))
	}
	pointer := cmp.Or(rules.AudienceClaim, "/aud")
	got := c.list(pointer)
	if len(got) == 0 {
		return refuse(BadAudience, "expected one of %q, got no claim at %s; have the provider add it, or name another claim: %s",
			rules.Audiences, pointer, setCommand("audience.claim.name", "POINTER"))
	}
	if !slices.ContainsFunc(got, func(a string) bool { return slices.Contains(rules.Audiences, a) }) {
		return refuse(BadAudience, "expected one of %q, got %.200q; have the provider issue tokens for this server or, if that audience means this server alone, run: %s",
			rules.Audiences, got, setCommand("audience", got[0]))
	}
	return nil
}

func checkTimes(c claims, rules *config.JWT, now time.Time) (until time.Time, _ *Error) {
	exp, expOK := c.date("exp")
	nbf, nbfOK := c.date("nbf")
	iat, iatOK := c.date("iat")
	if !expOK || !nbfOK || !iatOK || exp.IsZero() {
		return now, refuse(Malformed, "expected exp, and any nbf and iat, in seconds since 1970; got exp %q, nbf %q, iat %q",
			c.text("/exp"), c.text("/nbf"), c.text("/iat"))
	}
	stamp := func(t time.Time) string { return t.UTC().Format(time.RFC3339) }
	if until = exp.Add(rules.Skew); !now.Before(until) {
		return now, refuse(Expired, "it expired at %s and the time is %s; get a new token", stamp(exp), stamp(now))
	}
	for _, start := range []time.Time{nbf, iat} {
		if start.After(now.Add(max(rules.Skew, clockGrace))) {
			return now, refuse(NotYetValid, "it starts at %s and the time is %s; set the clocks right, or run: sqlgate config set security.jwt.allowed.skew DURATION",
				stamp(start), stamp(now))
		}
	}
	if rules.MaxAge <= 0 {
		return until, nil
	}
	if iat.IsZero() {
		return now, refuse(Malformed, "expected iat, since security.jwt.allowed.age is set; got none")
	}
	tooOld := iat.Add(rules.MaxAge + rules.Skew)
	if !now.Before(tooOld) {
		return now, refuse(Expired, "it was issued at %s and security.jwt.allowed.age is %s; get a new token", stamp(iat), rules.MaxAge)
	}
	if tooOld.Before(until) {
		until = tooOld
	}
	return until, nil
}

func identify(c claims, rules *config.JWT) (*Caller, *Error) {
	pointer := cmp.Or(rules.PrincipalClaim, "/sub")
	caller := &Caller{Principal: c.text(pointer), Subject: c.text("/sub"), Issuer: rules.Issuer, Mode: ScopeMode, Scopes: c.scopes()}
	if strings.TrimSpace(caller.Principal) == "" || strings.ContainsFunc(caller.Principal, unicode.IsControl) {
		return nil, refuse(NoPrincipal, "expected a name at %s, got %.200q among the claims %q; to use another claim, run: %s",
			pointer, caller.Principal, slices.Sorted(maps.Keys(c)), setCommand("principal.claim.name", "POINTER"))
	}
	for _, denied := range rules.DeniedPrincipals {
		if strings.EqualFold(denied, caller.Principal) || denied == caller.Subject {
			return nil, refuse(Denied, "%q is in mcp.security.denied.principals", denied)
		}
	}
	if rules.RoleClaim != "" {
		caller.Mode, caller.Roles = RoleMode, c.list(rules.RoleClaim)
	}
	return caller, nil
}

// checkGlobalScope requires the global scope or something that stands in for
// it. In scope mode a stand-in also opens the pools that ask for that scope.
func checkGlobalScope(c claims, rules *config.JWT, caller *Caller) *Error {
	if slices.Contains(caller.Scopes, config.GlobalScope) {
		return nil
	}
	// Cognito puts its resource server's name before every scope.
	prefixed := slices.ContainsFunc(rules.AdvertisedScopes, func(s string) bool {
		return strings.HasSuffix(s, "/"+config.GlobalScope) && slices.Contains(caller.Scopes, s)
	})
	roles := c.list(cmp.Or(rules.RoleClaim, "/roles"))
	switch {
	case prefixed || rules.GlobalRole != "" && slices.Contains(roles, rules.GlobalRole):
		if caller.Mode == ScopeMode {
			caller.Scopes = append(caller.Scopes, config.GlobalScope)
		}
		return nil
	case rules.GlobalRole != "":
		return refuse(NoScope, "expected the scope %s or the role %q; %q has the scopes %q and the roles %q; grant one of them at the provider",
			config.GlobalScope, rules.GlobalRole, caller.Principal, caller.Scopes, roles)
	}
	return refuse(NoScope, "expected the scope %s; %q has %q; grant it at the provider, or let a role stand in: sqlgate config set mcp.security.global.role ROLE",
		config.GlobalScope, caller.Principal, caller.Scopes)
}
