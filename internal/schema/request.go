package schema

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sqlgate/internal/engine"
	"sqlgate/internal/near"
)

// Limits on a request.
const (
	maxNames     = 2000 // in objects_list
	maxListBytes = 200_000
	maxTextBytes = 2000 // of filter, schema and search
	maxMisses    = 10   // unmatched names that are given near names
)

// request is the part of a [Request] that selects objects.
type request struct {
	names   []string // without quotes
	schema  string
	filter  string
	pattern *regexp.Regexp // of filter
}

func parseRequest(req Request) (*request, error) {
	refuse := func(format string, limit int) error {
		return &engine.Error{Code: "too large", Message: fmt.Sprintf(format, limit)}
	}
	if max(len(req.Filter), len(req.Schema), len(req.Search)) > maxTextBytes {
		return nil, refuse("filter, schema and search take at most %d bytes each; shorten it", maxTextBytes)
	}
	if len(req.Objects) > maxListBytes {
		return nil, refuse("objects_list takes at most %d bytes; use filter or schema for more", maxListBytes)
	}
	want := &request{filter: strings.TrimSpace(req.Filter), schema: unquote(req.Schema)}
	items := listItem.FindAllString(req.Objects, maxNames+1)
	if len(items) > maxNames {
		return nil, refuse("objects_list takes at most %d names; use filter or schema for more", maxNames)
	}
	for _, item := range items {
		if name := unquote(item); name != "" {
			want.names = append(want.names, name)
		}
	}
	want.names = distinct(want.names)
	if want.filter != "" {
		want.pattern = like(want.filter)
	}
	return want, nil
}

const quoted = "(?:\"[^\"]*\")+|(?:`[^`]*`)+|\\[[^]]*\\]|^\\s*'[^']*'"

var (
	listItem = regexp.MustCompile("(?:" + quoted + "|[^,])+")
	namePart = regexp.MustCompile(quoted)
	likePart = regexp.MustCompile(`(?s)\\.|.`)
)

// unquote removes the space around a name and the quotes of any dialect from its parts.
func unquote(name string) string {
	return namePart.ReplaceAllStringFunc(strings.TrimSpace(name), func(part string) string {
		quote := part[len(part)-1:]
		return strings.ReplaceAll(part[1:len(part)-1], quote+quote, quote)
	})
}

// like compiles a LIKE pattern that ignores letter case, with \ as its escape.
func like(pattern string) *regexp.Regexp {
	body := likePart.ReplaceAllStringFunc(strings.ToValidUTF8(pattern, "_"), func(part string) string {
		switch {
		case part == "%":
			return ".*"
		case part == "_":
			return "."
		case len(part) > 1 && part[0] == '\\':
			part = part[1:]
		}
		return regexp.QuoteMeta(part)
	})
	return regexp.MustCompile("(?is)^" + body + "$")
}

// schemaIn returns the one of schemas that name means, or "".
func schemaIn(schemas []string, name string) string {
	if slices.Contains(schemas, name) {
		return name
	}
	if i := slices.IndexFunc(schemas, func(s string) bool { return strings.EqualFold(s, name) }); i >= 0 {
		return schemas[i]
	}
	return ""
}

// schemasToRead returns each value of :in_schema that is needed. Those apart are read only when named.
func (want *request) schemasToRead(schemas, apart []string) []string {
	if want.schema != "" {
		return []string{schemaIn(schemas, want.schema)}
	}
	read := []string{""}
	for _, name := range want.names {
		if qualifier, _, ok := strings.Cut(name, "."); ok {
			read = append(read, schemaIn(apart, qualifier))
		}
	}
	return distinct(read)
}

// selection is the objects that a request matches, with notes on what matched nothing.
type selection struct {
	objects []*object
	notes   []string
}

func (want *request) from(c *catalog) selection {
	s := selection{objects: c.objects}
	schema := schemaIn(c.schemas, want.schema)
	if want.schema != "" && schema == "" {
		return selection{notes: []string{fmt.Sprintf("no schema is named %s; the schemas are: %s",
			clip(want.schema, 200), schemaList(c, near.Names(want.schema, c.schemas, 3)))}}
	}
	elsewhere := func(o *object) bool { return schema != "" && o.schema != schema }
	if len(want.names) > 0 {
		s.objects = nil
		var missed []string
		for _, name := range want.names {
			found := slices.DeleteFunc(c.named(name), elsewhere)
			if s.objects = append(s.objects, found...); len(found) == 0 {
				missed = append(missed, name)
			}
		}
		s.objects, s.notes = distinct(s.objects), notFound(c, missed)
	}
	if schema != "" || want.pattern != nil {
		s.objects = slices.DeleteFunc(slices.Clone(s.objects), func(o *object) bool { return elsewhere(o) || !want.passes(o) })
	}
	switch {
	case len(s.objects) > 0 || len(s.notes) > 0:
	case want.pattern != nil:
		s.notes = []string{fmt.Sprintf("no name matches the filter %s; it is a LIKE pattern, in which %% stands for any text%s",
			clip(want.filter, 200), didYouMean(nearObjects(c.objects, strings.Trim(want.filter, "%"))))}
	default:
		s.notes = []string{"this account can read no objects here; pass schema to look in one of: " + schemaList(c, nil)}
	}
	return s
}

func (want *request) passes(o *object) bool {
	return want.pattern == nil || want.pattern.MatchString(o.name) ||
		strings.Contains(want.filter, ".") && want.pattern.MatchString(o.schema+"."+o.name)
}

func schemaList(c *catalog, first []string) string {
	return listWithin(distinct(append(first, c.schemas...)), 500, c.dialect.Ident)
}

func notFound(c *catalog, missed []string) (notes []string) {
	for i, name := range missed {
		if i == maxMisses {
			return append(notes, "not found: "+listWithin(missed[i:], 500, func(name string) string { return name }))
		}
		notes = append(notes, "not found: "+clip(name, 200)+didYouMean(nearObjects(c.objects, name)))
	}
	return notes
}

func didYouMean(objects []*object) string {
	if len(objects) == 0 {
		return ""
	}
	return "; nearest: " + list(objects, sqlName)
}
