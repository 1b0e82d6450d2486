package config

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

func TestAsEditorsSaveIt(t *testing.T) {
	clean := served("db.description=Café €", "mcp.writes=none")
	encode := func(e encoding.Encoding, declared string) string {
		text, err := e.NewEncoder().String(strings.Replace(clean, "UTF-8", declared, 1))
		must(t, err)
		return text
	}
	dir := folder(t, hrFile, clean)
	want := *onlyPool(t, dir)
	for name, text := range map[string]string{
		"BOM":                   encode(unicode.UTF8BOM, "utf-8"),
		"BOM over Latin-1":      encode(unicode.UTF8BOM, "ISO-8859-1"),
		"UTF-16LE":              encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "UTF-8"),
		"UTF-16BE":              encode(unicode.UTF16(unicode.BigEndian, unicode.UseBOM), "UTF-16"),
		"UTF-8 declared UTF-16": encode(unicode.UTF8, "utf-16"),
		"windows-1252":          encode(charmap.Windows1252, "windows-1252"),
		"ISO-8859-1":            encode(charmap.Windows1252, "ISO-8859-1"),
		"CRLF":                  strings.ReplaceAll(clean, "\n", "\r\n"),
		"spaces":                "\n " + strings.NewReplacer(`key="`, `key=" `, `">`, " \">\n\t", "</entry>", "\u00a0</entry>").Replace(clean),
		"case":                  strings.NewReplacer("mcp.writes", "MCP.Writes", "none", "NONE", "entry", "Entry").Replace(clean),
		"CDATA and comments":    strings.Replace(clean, "none</entry>", `<![CDATA[no]]><!-- x -->ne</entry><!-- <entry key="mcp.writes">all</entry> -->`, 1),
	} {
		write(t, dir, hrFile, text)
		if got := *onlyPool(t, dir); got != want {
			t.Errorf("%s: got %+v", name, got)
		}
		must(t, Set(dir, "hr", map[string]string{"mcp.writes": "none"}))
		if got := *onlyPool(t, dir); got != want {
			t.Errorf("%s, after an edit: got %+v", name, got)
		}
	}
}

var malformed = map[string]string{
	"":                                    "line 1: the file ends before",
	"<properties>\n<entry key='a'>Zq9":    "line 2: the file ends before",
	"<properties>\n<entry key='a'>a&Zq9;": "line 2: write & as &amp;",
	"<properties>\n<entry key='a'>a<Zq9 </entry>":                                                            "line 2: not well-formed",
	"<properties>\n<entry key='a'>Zq9\xe9</entry>":                                                           "line 2: the text is not in the encoding",
	"<properties>\n<entyr key='a'>Zq9</entyr></properties>":                                                  "line 2: expected <entry",
	"<properties>\n<entry key='a' value='Zq9'/></properties>":                                                "line 2: expected <entry",
	"<properties>\n\nmcp.writes=Zq9\n</properties>":                                                          "line 3: expected <entry",
	"<properties/>\n<entry key='a'>Zq9</entry>":                                                              "line 2: expected <entry",
	"<properties/>\n<properties/>":                                                                           "line 2: expected <entry",
	`<?xml version="1.0" encoding="x"?><properties/>`:                                                        "unknown encoding",
	`<!DOCTYPE properties [<!ENTITY e SYSTEM "file:x">]><properties><entry key="a">&e;</entry></properties>`: "write & as",
}

func TestMalformed(t *testing.T) {
	for text, want := range malformed {
		_, err := parseDocument([]byte(text))
		wantError(t, err, want)
		if err != nil && strings.Contains(err.Error(), "Zq9") {
			t.Errorf("%v quotes the file", err)
		}
	}
}

// Whatever parses can be edited, and the edit touches one key only.
func FuzzSettings(f *testing.F) {
	for text := range malformed {
		f.Add([]byte(text))
	}
	f.Add([]byte("<properties />"))
	f.Add([]byte(served("mcp.writes=all", "jdbc.statementTimeout=PT1M", "MCP.WRITES=none")))
	f.Fuzz(func(t *testing.T, data []byte) {
		doc, err := parseDocument(data)
		if err != nil {
			return
		}
		newGlobal("/", newValues(globalFile, doc, nil))
		edited, err := parseDocument([]byte(doc.set("mcp.writes", "<&>")))
		must(t, err)
		split := func(d *document) (ours, others []string) {
			for _, e := range d.entries {
				if strings.EqualFold(e.key, "mcp.writes") {
					ours = append(ours, e.value)
				} else {
					others = append(others, e.key, e.value)
				}
			}
			return ours, others
		}
		_, before := split(doc)
		if ours, after := split(edited); !slices.Equal(ours, []string{"<&>"}) || !slices.Equal(before, after) {
			t.Errorf("%q became %q", doc.text, edited.text)
		}
	})
}
