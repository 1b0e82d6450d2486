package auth

import (
	"fmt"
	"regexp"
)

// Kind is a kind of failure. It tells a client nothing of the configuration.
type Kind string

// The kinds of failure.
const (
	Missing      Kind = "missing_token"
	Malformed    Kind = "malformed_token"
	BadSignature Kind = "bad_signature"
	BadIssuer    Kind = "wrong_issuer"
	BadAudience  Kind = "wrong_audience"
	Expired      Kind = "expired"
	NotYetValid  Kind = "not_yet_valid"
	NoPrincipal  Kind = "no_principal"
	Denied       Kind = "denied_principal"
	NoScope      Kind = "insufficient_scope"
	NoKeys       Kind = "keys_unavailable" // the server's fault, not the token's
)

// Message describes the kind for the client.
func (k Kind) Message() string {
	switch k {
	case Missing:
		return "send an access token in the header Authorization: Bearer TOKEN"
	case Malformed:
		return "the token is not a JWT with an asymmetric signature and an expiry"
	case BadSignature:
		return "the token's signature is not by a trusted key"
	case BadIssuer:
		return "the token is from another issuer"
	case BadAudience:
		return "the token is for another audience"
	case Expired:
		return "the token has expired"
	case NotYetValid:
		return "the token is not valid yet"
	case NoPrincipal:
		return "the token names no principal"
	case Denied:
		return "the token's principal is denied"
	case NoScope:
		return "the token lacks the scope that this server requires"
	case NoKeys:
		return "the issuer's keys cannot be read, so no token can be checked"
	}
	return string(k)
}

// Error is why a token was refused. It never holds the token.
type Error struct {
	Kind Kind
	// Detail is for the administrator: what was expected, what came, and how to mend it.
	Detail string
}

func (e *Error) Error() string { return e.Kind.Message() + ": " + e.Detail }

func refuse(kind Kind, format string, args ...any) *Error {
	return &Error{kind, fmt.Sprintf(format, args...)}
}

// profile starts the keys of the JWT profile.
const profile = "mcp.security.jwt.profile."

var plainWord = regexp.MustCompile(`^\w[\w.:/@+-]{0,200}$`)

// setCommand returns the command that sets a key of the JWT profile. A value
// that a shell would interpret is left for the reader to fill in.
func setCommand(key, value string) string {
	if !plainWord.MatchString(value) {
		value = "VALUE"
	}
	return "sqlgate config set " + profile + key + " " + value
}
