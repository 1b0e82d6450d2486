package custom

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits of a definition.
const (
	maxFileBytes = 1 << 20
	maxDepth     = 32
	maxVariables = 1000
)

// node is a JSON value that knows where it was written.
type node struct {
	key      string // in the parent object, without surrounding spaces
	line     int
	raw      json.RawMessage
	children []*node // of an object or array
}

func (n *node) isObject() bool { return n.raw[0] == '{' }
func (n *node) isArray() bool  { return n.raw[0] == '[' }
func (n *node) isString() bool { return n.raw[0] == '"' }
func (n *node) isNull() bool   { return n.raw[0] == 'n' }

// get returns an object's property in any letter case, or nil.
func (n *node) get(key string) *node {
	for _, c := range n.children {
		if strings.EqualFold(c.key, key) {
			return c
		}
	}
	return nil
}

// treeReader builds nodes. After an error, line is where the fault is.
type treeReader struct {
	text    []byte
	decoder *json.Decoder
	line    int
	counted int // how much of text is counted in line
}

// read parses a whole file.
func (r *treeReader) read(data []byte) (*node, error) {
	r.line = 1
	if len(data) > maxFileBytes {
		return nil, errors.New("the file is larger than 1 MiB; move the code into a stored procedure")
	}
	var err error
	if r.text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return nil, err
	}
	for line := range bytes.Lines(r.text) {
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return nil, errors.New("the text is not UTF-8; save the file as UTF-8")
		}
		r.line++
	}
	r.line = 1
	if !json.Valid(r.text) {
		return nil, r.syntaxError()
	}
	r.decoder = json.NewDecoder(bytes.NewReader(r.text))
	r.decoder.UseNumber()
	return r.value(0)
}

func (r *treeReader) syntaxError() error {
	err := json.Unmarshal(r.text, new(json.RawMessage))
	hint := "JSON has no comments or trailing commas, and its quotes are plain \""
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		r.advance(max(0, int(syntax.Offset)-1))
		if strings.Contains(err.Error(), " in string ") {
			hint = `inside a string, write a line break as \n, a tab as \t and a backslash as \\`
		} else if int(syntax.Offset) == len(r.text) && strings.Contains(err.Error(), "end of") {
			hint = "the file is empty or cut short"
		}
	}
	return fmt.Errorf("not valid JSON: %w; %s", err, hint)
}

func (r *treeReader) advance(offset int) {
	r.line += bytes.Count(r.text[r.counted:offset], []byte("\n"))
	r.counted = offset
}

func (r *treeReader) value(depth int) (*node, error) {
	start := len(r.text) - len(bytes.TrimLeft(r.text[r.decoder.InputOffset():], " \t\r\n,:"))
	r.advance(start)
	if depth > maxDepth {
		return nil, fmt.Errorf("values are nested more than %d deep; flatten them", maxDepth)
	}
	n := &node{line: r.line}
	token, err := r.decoder.Token()
	if _, opens := token.(json.Delim); opens {
		err = r.children(n, token == json.Delim('{'), depth)
	}
	n.raw = r.text[start:r.decoder.InputOffset()]
	return n, err
}

func (r *treeReader) children(n *node, keyed bool, depth int) error {
	lines := map[string]int{}
	for r.decoder.More() {
		var key string
		if keyed {
			token, err := r.decoder.Token()
			if err != nil {
				return err
			}
			name, _ := token.(string)
			r.advance(int(r.decoder.InputOffset()))
			key = strings.TrimSpace(name)
			if line, twice := lines[strings.ToLower(key)]; twice {
				return fmt.Errorf("%.64q is already given on line %d; keep one", key, line)
			}
			lines[strings.ToLower(key)] = r.line
		}
		child, err := r.value(depth + 1)
		if err != nil {
			return err
		}
		child.key = key
		n.children = append(n.children, child)
	}
	_, err := r.decoder.Token()
	return err
}

// scalar returns a string's contents, or a number or boolean as it is written.
func scalar(raw json.RawMessage) (text string, ok bool) {
	switch raw[0] {
	case '{', '[', 'n':
		return "", false
	case '"':
		err := json.Unmarshal(raw, &text)
		return text, err == nil
	}
	return string(raw), true
}
