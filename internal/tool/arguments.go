package tool

import (
	"slices"
	"strings"

	"github.com/segmentio/encoding/json"

	"sqlgate/internal/guard"
)

// arguments reads a call's arguments and keeps the first fault in them. A null
// is an argument left out, since models send one for what they do not need.
type arguments struct {
	values map[string]json.RawMessage
	err    error
}

func readArguments(raw []byte, valid ...string) *arguments {
	a := &arguments{values: map[string]json.RawMessage{}} // the decoder would make a large one
	if len(raw) > 0 && json.Unmarshal(raw, &a.values) != nil {
		a.fail("The arguments must be a JSON object.")
	}
	var unknown []string
	for name := range a.values {
		if !slices.Contains(valid, name) {
			unknown = append(unknown, name)
		}
	}
	if len(unknown) > 0 {
		a.fail("Unknown argument %.64q. The arguments are: %s.", slices.Min(unknown), strings.Join(valid, ", "))
	}
	return a
}

func (a *arguments) fail(format string, args ...any) {
	if a.err == nil {
		a.err = guard.Refuse(format, args...)
	}
}

func (a *arguments) text(name string) (s string) {
	if raw := a.values[name]; raw != nil && json.Unmarshal(raw, &s) != nil {
		a.fail("The argument %s must be a string.", name)
	}
	return s
}

// list is text, or an array of strings joined by commas.
func (a *arguments) list(name string) string {
	var items []string
	if json.Unmarshal(a.values[name], &items) == nil {
		return strings.Join(items, ",")
	}
	return a.text(name)
}

func (a *arguments) flag(name string) bool {
	value := strings.ToLower(strings.Trim(string(a.values[name]), `"`))
	if !slices.Contains([]string{"", "null", "false", "true"}, value) {
		a.fail("The argument %s must be true or false.", name)
	}
	return value == "true"
}

// choice returns the one of choices that was given in any letter case, or the first.
func (a *arguments) choice(name string, choices ...string) string {
	given := strings.TrimSpace(a.text(name))
	for _, c := range choices {
		if given == "" || strings.EqualFold(given, c) {
			return c
		}
	}
	a.fail("The argument %s must be one of: %s.", name, strings.Join(choices, ", "))
	return ""
}

// check returns the fault, unless the caller is not to know that the tool exists.
func (a *arguments) check(call *guard.Call, offer guard.Offer) error {
	if a.err != nil && !call.Sees(offer) {
		return guard.UnknownTool()
	}
	return a.err
}
