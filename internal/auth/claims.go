package auth

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
	"time"
)

// claims is a token's payload, with numbers as [json.Number].
type claims map[string]any

func parseClaims(payload []byte) (claims, error) {
	var c claims
	dec := json.NewDecoder(bytes.NewReader(payload))
	dec.UseNumber()
	err := dec.Decode(&c)
	return c, err
}

// steps splits a JSON Pointer (RFC 6901).
func steps(pointer string) []string {
	path := strings.Split(strings.TrimPrefix(pointer, "/"), "/")
	for i, step := range path {
		path[i] = strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")
	}
	return path
}

// at returns the value at a JSON Pointer, or nil.
func (c claims) at(pointer string) any {
	var v any = map[string]any(c)
	for _, step := range steps(pointer) {
		switch parent := v.(type) {
		case map[string]any:
			v = parent[step]
		case []any:
			i, err := strconv.Atoi(step)
			if err != nil || i < 0 || i >= len(parent) {
				return nil
			}
			v = parent[i]
		default:
			return nil
		}
	}
	return v
}

// put stores v at a JSON Pointer, making objects on the way.
func (c claims) put(pointer string, v any) {
	path, parent := steps(pointer), map[string]any(c)
	for _, step := range path[:len(path)-1] {
		child, ok := parent[step].(map[string]any)
		if !ok {
			child = map[string]any{}
			parent[step] = child
		}
		parent = child
	}
	parent[path[len(path)-1]] = v
}

// text returns a string or a number as text, and anything else as "".
func (c claims) text(pointer string) string {
	switch v := c.at(pointer).(type) {
	case string:
		return v
	case json.Number:
		return v.String()
	}
	return ""
}

// list returns the strings of an array. A lone string is a list of one, spaces
// and all: the role "not admin" must not grant "admin".
func (c claims) list(pointer string) []string {
	var list []string
	switch v := c.at(pointer).(type) {
	case string:
		list = append(list, v)
	case []any:
		for _, item := range v {
			if s, ok := item.(string); ok {
				list = append(list, s)
			}
		}
	}
	return list
}

// scopes returns what scope and scp hold, each an array or words in a string.
func (c claims) scopes() []string {
	var scopes []string
	for _, pointer := range []string{"/scope", "/scp"} {
		if words, ok := c.at(pointer).(string); ok {
			scopes = append(scopes, strings.Fields(words)...)
		} else {
			scopes = append(scopes, c.list(pointer)...)
		}
	}
	return scopes
}

// date returns a NumericDate, or the zero time if the claim is absent. It is not
// ok if the claim is anything else, milliseconds included.
func (c claims) date(name string) (t time.Time, ok bool) {
	const year10000 = 253402300800
	if c[name] == nil {
		return time.Time{}, true
	}
	n, _ := c[name].(json.Number)
	seconds, err := n.Float64()
	if err != nil || seconds < 0 || seconds >= year10000 {
		return time.Time{}, false
	}
	return time.UnixMilli(int64(seconds * 1000)).UTC(), true
}
