package custom

import (
	"regexp"
	"strings"

	"sqlgate/internal/engine"
)

// variableName is what is both a bind's name and a property key that every client accepts.
var variableName = regexp.MustCompile(`^\w+$`)

// variable is one declared input.
type variable struct {
	name        string // as declared
	bind        string // in lower case
	description string
	typeName    string
	form        *form
	required    bool
	fallback    engine.Arg // the default, or NULL
}

func (v *variable) null() engine.Arg {
	return engine.Arg{Type: v.form.family, TypeName: v.typeName, Null: true}
}

// arg converts a JSON value other than null.
func (v *variable) arg(raw []byte) (engine.Arg, bool) {
	text, ok := scalar(raw)
	if !ok && v.form.family == engine.ArgJSON {
		text, ok = string(raw), true
	}
	if ok && v.form.normalize != nil {
		text, ok = v.form.normalize(strings.TrimSpace(text))
	}
	return engine.Arg{Type: v.form.family, TypeName: v.typeName, Value: text}, ok
}

func (d *definition) variables(n *node) {
	if n == nil || n.isNull() {
		return
	}
	const form = `"variables" must be a list of objects, such as [{"name": "id", "type": "NUMBER"}]`
	if !n.isArray() {
		d.fail(n.line, form)
		return
	}
	if len(n.children) > maxVariables {
		d.fail(n.line, "there are more than %d variables; pass them in one JSON variable", maxVariables)
		return
	}
	for _, c := range n.children {
		if c.isObject() {
			d.variable(c)
		} else {
			d.fail(c.line, form)
		}
	}
}

func (d *definition) variable(n *node) {
	d.object(n, variableProperties)
	name, line := d.required(n, "name")
	v := variable{name: name, bind: strings.ToLower(name), description: d.text(n.get("description"))}
	switch {
	case name == "":
	case len(name) > 64, !variableName.MatchString(name):
		d.fail(line, "variable name %.64q must be at most 64 letters, digits and underscores, with no colon", name)
	case v.bind == currentUserBind:
		d.fail(line, "%q is reserved; remove the variable, since :current_user is always the caller", name)
	case v.bind == "database":
		d.fail(line, "%q is reserved; give the variable another name", name)
	case d.tool.variable(name) >= 0:
		d.fail(line, "variable %q is declared twice (letter case does not count); keep one", name)
	}

	declared, line := d.required(n, "type")
	if v.typeName, v.form = lookUpType(declared); v.form == nil {
		if declared != "" {
			d.fail(line, "%.64q is not a type name; use one such as NUMBER, VARCHAR2, DATE or hr.address_t", declared)
		}
		return
	}
	if v.form == customForm {
		d.checkCustomType(declared, line)
	}

	fallback := n.get("default")
	v.required, v.fallback = d.boolean(n.get("required"), fallback == nil), v.null()
	if fallback != nil && v.required {
		d.fail(fallback.line, `variable %q is required, so its default would never apply; remove "required" or "default"`, name)
	} else if fallback != nil && !fallback.isNull() {
		var ok bool
		if v.fallback, ok = v.arg(fallback.raw); !ok {
			d.fail(fallback.line, "the default of %q must be %s", name, v.form.expected)
		}
	}
	d.tool.variables = append(d.tool.variables, v)
}

// checkCustomType remarks on a custom type that may be a slip for a known one.
// Names as short as int or uuid are near everything.
func (d *definition) checkCustomType(declared string, line int) {
	if hint := suggest(declared, typeNames()); hint != "" && len(declared) > 4 && !strings.EqualFold(declared, "jsonb") {
		d.remark(line, "type "+declared+" is left for the database to resolve"+hint)
	}
}
