package config

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// document is a file of Java properties XML. It keeps its text, so that an edit
// leaves comments, layout and other entries as they were.
type document struct {
	text    string // as UTF-8, and declared so
	entries []entry
	end     int // where </properties> starts
}

type entry struct {
	key, value       string
	line, start, end int
}

const emptyProperties = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE properties SYSTEM "http://java.sun.com/dtd/properties.dtd">
<properties>
</properties>
`

var declaredEncoding = regexp.MustCompile(`^(\s*<\?xml[^>]*?encoding\s*=\s*["'])([^"']*)`)

// decode returns a file as UTF-8 text. A byte order mark outranks the declaration.
func decode(data []byte) (string, error) {
	var declared transform.Transformer = transform.Nop
	if m := declaredEncoding.FindSubmatch(data); m != nil && !bytes.HasPrefix(bytes.ToLower(m[2]), []byte("utf")) {
		encoding, err := htmlindex.Get(string(m[2]))
		if err != nil {
			return "", fmt.Errorf("line 1: unknown encoding %.40q; save the file as UTF-8", m[2])
		}
		declared = encoding.NewDecoder()
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(declared), data)
	return string(declaredEncoding.ReplaceAll(data, []byte("${1}UTF-8"))), err
}

// parseDocument reads a file. It is strict about shape, since an entry that is
// passed over could be a restriction. Errors quote nothing: the file may hold a password.
func parseDocument(data []byte) (*document, error) {
	text, err := decode(data)
	if err != nil {
		return nil, err
	}
	d := &document{text: text}
	decoder := xml.NewDecoder(strings.NewReader(text))
	var open []string // the elements around the decoder
	var e entry
	var value strings.Builder
	for {
		start := int(decoder.InputOffset())
		line, _ := decoder.InputPos()
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) && d.end > 0 {
			return d, nil
		} else if err != nil {
			line, _ = decoder.InputPos()
			return nil, fmt.Errorf("line %d: %s", line, explainXML(err))
		}
		switch t := token.(type) {
		case xml.StartElement:
			open = append(open, strings.ToLower(t.Name.Local))
			switch at := strings.Join(open, "/"); {
			case at == "properties/entry" && len(t.Attr) == 1 && strings.EqualFold(t.Attr[0].Name.Local, "key"):
				e = entry{key: strings.TrimSpace(t.Attr[0].Value), line: line, start: start}
				value.Reset()
			case at == "properties" && d.end == 0, at == "properties/comment":
			default:
				return nil, misshapen(line)
			}
		case xml.CharData:
			if len(open) == 2 {
				value.Write(t)
			} else if stray := bytes.TrimLeft(t, " \t\r\n\u00a0"); len(stray) > 0 {
				return nil, misshapen(line + bytes.Count(t[:len(t)-len(stray)], []byte("\n")))
			}
		case xml.EndElement:
			if len(open) == 1 {
				d.end = start
			} else if open[1] == "entry" {
				e.value, e.end = trimValue(e.key, value.String()), int(decoder.InputOffset())
				d.entries = append(d.entries, e)
			}
			open = open[:len(open)-1]
		}
	}
}

func misshapen(line int) error {
	return fmt.Errorf(`line %d: expected <entry key="NAME">VALUE</entry>, inside one <properties> element`, line)
}

func explainXML(err error) string {
	switch message := err.Error(); {
	case strings.Contains(message, "EOF"):
		return "the file ends before </properties>; it is empty or cut short, or a tag or comment is left open"
	case strings.Contains(message, "UTF-8"), strings.Contains(message, "illegal character"):
		return "the text is not in the encoding that it declares, or holds a control character; save the file as UTF-8"
	case strings.Contains(message, "entity"):
		return "write & as &amp;"
	}
	return `not well-formed XML; close each tag, use plain " quotes, and write < as &lt;`
}

// trimValue drops stray spaces. Those of a password are kept, unless they are an editor's layout.
func trimValue(key, value string) string {
	if s := find(key); s != nil && s.Secret() && !strings.Contains(value, "\n") {
		return value
	}
	return strings.TrimSpace(value)
}

// set returns the text with key given once, in the place of its first entry or else last.
func (d *document) set(key, value string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(value)) // a Builder cannot fail
	element := `<entry key="` + key + `">` + escaped.String() + "</entry>"
	if i := slices.IndexFunc(d.entries, func(e entry) bool { return strings.EqualFold(e.key, key) }); i >= 0 {
		first := d.entries[i]
		return d.text[:first.start] + element + d.without(key, first.end)
	}
	newline := "\n"
	if strings.Contains(d.text, "\r\n") {
		newline = "\r\n"
	}
	head, tail := d.text[:d.end], d.text[d.end:]
	if strings.HasSuffix(head, "/>") && !strings.HasPrefix(tail, "</") { // <properties/>
		root := head[strings.LastIndex(head, "<")+1:]
		name := root[:strings.IndexAny(root, "/ \t\r\n")]
		head, tail = strings.TrimSuffix(head, "/>")+">"+newline, "</"+name+">"+tail
	}
	return head + d.indent() + element + newline + tail
}

// without returns the text from an offset on, less the entries for key and the lines that they leave empty.
func (d *document) without(key string, from int) string {
	var b strings.Builder
	for _, e := range d.entries {
		if e.start < from || !strings.EqualFold(e.key, key) {
			continue
		}
		before, after := d.text[from:e.start], d.text[e.end:]
		line, rest := strings.TrimRight(before, " \t"), strings.TrimLeft(after, " \t\r")
		if (line == "" || strings.HasSuffix(line, "\n")) && strings.HasPrefix(rest, "\n") {
			before, after = line, rest[1:]
		}
		b.WriteString(before)
		from = len(d.text) - len(after)
	}
	return b.String() + d.text[from:]
}

// indent returns the spaces before the last entry.
func (d *document) indent() string {
	if len(d.entries) == 0 {
		return ""
	}
	before := d.text[:d.entries[len(d.entries)-1].start]
	return before[len(strings.TrimRight(before, " \t")):]
}

// has reports whether the document has an entry for key.
func (d *document) has(key string) bool {
	return slices.ContainsFunc(d.entries, func(e entry) bool { return strings.EqualFold(e.key, key) })
}
