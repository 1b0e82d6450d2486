package guard

import "sqlgate/internal/auth"

// Origin is where a call comes from.
type Origin struct {
	Caller      *auth.Caller
	ECID        string
	Client      string // the name that the client gave, if any
	Traceparent string // the caller's W3C trace context, if valid
}
