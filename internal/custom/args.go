package custom

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/segmentio/encoding/json"

	"sqlgate/internal/engine"
)

// Args checks the "variables" object of a call, which may be empty, and returns
// a value for each bind by lower-case name, current_user included. An error
// names the variable and the form expected, never the value.
func (t *Tool) Args(variables json.RawMessage, currentUser string) (map[string]engine.Arg, error) {
	given := map[string]json.RawMessage{} // the decoder would make a large one
	if len(variables) > 0 && json.Unmarshal(variables, &given) != nil {
		return nil, errors.New(`"variables" must be an object of names and values`)
	}
	values := make([]json.RawMessage, len(t.variables))
	for name, raw := range given {
		i := t.variable(name)
		if i < 0 {
			return nil, t.unknownVariable(given)
		}
		if values[i] != nil {
			return nil, fmt.Errorf("variable %q is given twice; letter case does not count", t.variables[i].name)
		}
		values[i] = raw
	}

	args := make(map[string]engine.Arg, len(t.variables)+1)
	args[currentUserBind] = engine.Arg{TypeName: "VARCHAR2", Value: currentUser}
	var faults []error
	for i, raw := range values {
		v := &t.variables[i]
		arg, ok := v.fallback, true
		// Some clients send null for whatever the model left out.
		if raw != nil && string(raw) != "null" {
			arg, ok = v.arg(raw)
		} else if v.required {
			faults = append(faults, fmt.Errorf(`variable %q is required in "variables": %s`, v.name, v.form.expected))
		}
		if !ok {
			faults = append(faults, fmt.Errorf("variable %q must be %s", v.name, v.form.expected))
		}
		args[v.bind] = arg
	}
	if faults != nil {
		return nil, errors.Join(faults...)
	}
	return args, nil
}

// unknownVariable names the first of given that the tool does not declare.
func (t *Tool) unknownVariable(given map[string]json.RawMessage) error {
	names := slices.Sorted(maps.Keys(given))
	name := names[slices.IndexFunc(names, func(name string) bool { return t.variable(name) < 0 })]
	switch {
	case strings.EqualFold(name, currentUserBind):
		return errors.New(`"current_user" is always the signed-in caller; leave it out`)
	case len(t.variables) == 0:
		return fmt.Errorf("unknown variable %.64q; this tool has none", name)
	}
	return fmt.Errorf("unknown variable %.64q; the variables are %s", name, strings.Join(t.variableNames(), ", "))
}

// NullArgs returns a typed NULL for each bind, to have the source checked.
func (t *Tool) NullArgs() map[string]engine.Arg {
	args := map[string]engine.Arg{currentUserBind: {TypeName: "VARCHAR2", Null: true}}
	for _, v := range t.variables {
		args[v.bind] = v.null()
	}
	return args
}
