package custom

import (
	"encoding/json"
	"strings"

	"sqlgate/internal/engine"
)

// schema is the part of JSON Schema that every MCP client accepts.
type schema struct {
	Type        string            `json:"type"`
	Format      string            `json:"format,omitempty"`
	Description string            `json:"description,omitempty"`
	Enum        []string          `json:"enum,omitempty"`
	Default     json.RawMessage   `json:"default,omitempty"`
	Properties  map[string]schema `json:"properties,omitzero"`
	Required    []string          `json:"required,omitempty"`
}

func (s *schema) add(name string, property schema, required bool) {
	s.Properties[name] = property
	if required {
		s.Required = append(s.Required, name)
	}
}

func object() schema { return schema{Type: "object", Properties: map[string]schema{}} }

// InputSchema returns the tool's JSON Schema. If databases is not empty, the
// schema has a database argument with these choices, required if there are several.
func (t *Tool) InputSchema(databases []string) json.RawMessage {
	root := object()
	if len(databases) > 0 {
		root.add("database", schema{Type: "string", Enum: databases}, len(databases) > 1)
	}
	if len(t.variables) > 0 {
		variables := object()
		for _, v := range t.variables {
			variables.add(v.name, v.schema(), v.required)
		}
		root.add("variables", variables, len(variables.Required) > 0)
	}
	return marshal(root)
}

func (v *variable) schema() schema {
	s := schema{Type: v.form.jsonType, Format: v.form.format, Description: v.description, Default: v.shownDefault()}
	note := v.form.note
	if v.form == customForm {
		note = v.typeName
	}
	if note != "" {
		s.Description = strings.TrimSpace(s.Description + " (" + note + ")")
	}
	return s
}

// shownDefault returns the default where it is a valid value of the variable's schema.
func (v *variable) shownDefault() json.RawMessage {
	switch value := v.fallback.Value; {
	case v.fallback.Null, v.form.family == engine.ArgBinary, v.form.format == "date-time":
		return nil
	case v.form.jsonType == "string":
		return marshal(value)
	case json.Valid([]byte(value)): // not NaN or an infinity
		return json.RawMessage(value)
	}
	return nil
}

// marshal encodes types that cannot fail to encode.
func marshal[T schema | string](v T) json.RawMessage {
	b, _ := json.Marshal(v)
	return b
}
