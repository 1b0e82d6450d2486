package custom

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sqlgate/internal/near"
)

var (
	identifier = regexp.MustCompile(`^[\w.-]+$`)

	toolProperties       = []string{"id", "displayName", "description", "source", "variables", "databases", "access", "annotations", "$schema"}
	variableProperties   = []string{"name", "type", "description", "required", "default"}
	accessProperties     = []string{"scope", "role"}
	annotationProperties = []string{"readOnly", "destructive"}

	// restrictions are the properties whose absence widens a tool's reach, with
	// the other words that people write for them.
	restrictions = []struct {
		property string
		others   []string
	}{
		{"access", []string{"scope", "scopes", "role", "roles", "auth", "authorization", "permissions"}},
		{"databases", []string{"db", "dbs", "pool", "pools"}},
	}
)

// definition is one file as it is being checked.
type definition struct {
	tool             *Tool
	root             *node
	idLine, nameLine int
	faults, remarks  []Problem
}

func parse(file string, data []byte) *definition {
	t := &Tool{File: file, Destructive: true}
	d := &definition{tool: t}
	var r treeReader
	root, err := r.read(data)
	if err != nil {
		d.fail(r.line, "%v", err)
		return d
	}
	if !root.isObject() {
		d.fail(root.line, "a definition is one JSON object; give each tool its own file")
		return d
	}
	d.root = root
	d.object(root, toolProperties)
	t.ID, d.idLine = d.identifier("id")
	t.Name, d.nameLine = d.identifier("displayName")
	if BuiltIn(strings.ToLower(t.Name)) {
		d.fail(d.nameLine, "%q is a built-in tool; choose another displayName", t.Name)
	}
	t.Description = d.text(root.get("description"))
	source, sourceLine := d.required(root, "source")
	t.Source = source
	d.variables(root.get("variables"))
	d.databases(root.get("databases"))
	d.access(root.get("access"))
	if n := root.get("annotations"); n != nil && !n.isNull() && d.object(n, annotationProperties) {
		t.ReadOnly = d.boolean(n.get("readOnly"), false)
		t.Destructive = d.boolean(n.get("destructive"), true)
	}
	if len(d.faults) == 0 {
		if err := t.checkSource(); err != nil {
			d.fail(sourceLine, `in "source": %v`, err)
		}
	}
	return d
}

// object checks that n is an object, and reports the properties that are not known.
func (d *definition) object(n *node, known []string) bool {
	if !n.isObject() {
		d.fail(n.line, "%q must be an object with %s", n.key, strings.Join(known, ", "))
		return false
	}
	for _, c := range n.children {
		if slices.ContainsFunc(known, func(k string) bool { return strings.EqualFold(k, c.key) }) {
			continue
		}
		if meant := d.absentRestriction(c.key); meant != "" {
			d.fail(c.line, "%.64q is not known here and would restrict nothing; write %q at the top level", c.key, meant)
		} else {
			d.remark(c.line, fmt.Sprintf("unknown property %.64q is ignored%s", c.key, suggest(c.key, known)))
		}
	}
	return true
}

// absentRestriction returns the restriction that the file lacks and key resembles, if any.
func (d *definition) absentRestriction(key string) string {
	key = strings.ToLower(key)
	for _, r := range restrictions {
		resembles := slices.Contains(r.others, key) || strings.Contains(key, strings.TrimSuffix(r.property, "s")) ||
			len(near.Names(key, []string{r.property}, 1)) > 0
		if resembles && d.root.get(r.property) == nil {
			return r.property
		}
	}
	return ""
}

// text returns an optional string, trimmed.
func (d *definition) text(n *node) string {
	if n == nil || n.isNull() {
		return ""
	}
	if !n.isString() {
		d.fail(n.line, "%q must be a string in double quotes", n.key)
		return ""
	}
	s, _ := scalar(n.raw)
	return strings.TrimSpace(s)
}

// required returns a string that must be there and not blank, and its line.
func (d *definition) required(parent *node, key string) (string, int) {
	n := parent.get(key)
	if n == nil {
		for _, c := range parent.children {
			if len(near.Names(c.key, []string{key}, 1)) > 0 {
				d.fail(c.line, "%q is required; is %.64q meant to be it?", key, c.key)
				return "", c.line
			}
		}
		d.fail(parent.line, "%q is required; add it", key)
		return "", parent.line
	}
	s := d.text(n)
	if s == "" && (n.isString() || n.isNull()) {
		d.fail(n.line, "%q must not be blank", key)
	}
	return s, n.line
}

func (d *definition) identifier(key string) (string, int) {
	s, line := d.required(d.root, key)
	if len(s) > 128 || s != "" && !identifier.MatchString(s) {
		d.fail(line, "%s %.64q must be at most 128 letters, digits, underscores, dots and hyphens", key, s)
	}
	return s, line
}

func (d *definition) boolean(n *node, otherwise bool) bool {
	if n == nil || n.isNull() {
		return otherwise
	}
	s, _ := scalar(n.raw)
	value := strings.EqualFold(s, "true")
	if !value && !strings.EqualFold(s, "false") {
		d.fail(n.line, "%q must be true or false", n.key)
	}
	return value
}

func (d *definition) databases(n *node) {
	if n == nil {
		return
	}
	const form = `"databases" must be a list of one or more names, such as ["sales"]; leave it out to allow any database`
	if !n.isArray() || len(n.children) == 0 {
		d.fail(n.line, form)
		return
	}
	seen := map[string]bool{}
	for _, c := range n.children {
		name, _ := scalar(c.raw)
		name = strings.TrimSpace(name)
		if !c.isString() || name == "" {
			d.fail(c.line, form)
		} else if key := strings.ToLower(name); !seen[key] {
			seen[key] = true
			d.tool.Databases = append(d.tool.Databases, name)
		}
	}
}

func (d *definition) access(n *node) {
	if n == nil || !d.object(n, accessProperties) {
		return
	}
	a := &Access{Scope: d.text(n.get("scope")), Role: d.text(n.get("role"))}
	if *a == (Access{}) {
		d.fail(n.line, `"access" needs a "scope" or a "role"; leave it out to allow everyone who may use the database`)
	}
	if len(strings.Fields(a.Scope)) > 1 {
		d.fail(n.line, `"scope" must be one scope, without spaces`)
	}
	d.tool.Access = a
}

// suggest returns a closing hint that names the candidate nearest to name, or "".
func suggest(name string, candidates []string) string {
	if names := near.Names(name, candidates, 1); len(names) > 0 {
		return fmt.Sprintf(" (did you mean %q?)", names[0])
	}
	return ""
}
