package config

import (
	"bytes"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sqlgate/internal/custom"
)

// toolSet is the custom tools and the files that they came from.
type toolSet struct {
	files    map[string][]byte
	tools    []*custom.Tool
	problems []custom.Problem
}

func (l *loader) loadTools() {
	files := map[string][]byte{}
	for _, name := range l.list(toolsFolder) {
		file := toolsFolder + "/" + name
		if !strings.EqualFold(filepath.Ext(name), ".json") {
			l.report(Problem{File: file, Message: "not a tool: its name does not end in .json", Ignored: true})
		} else if data, err := l.read(file).contents(); err != nil {
			l.report(Problem{File: file, Message: err.Error()})
		} else {
			files[name] = data
		}
	}
	if l.tools = l.last.tools; !maps.EqualFunc(files, l.tools.files, bytes.Equal) {
		l.tools.files = files
		l.tools.tools, l.tools.problems = custom.Load(files)
	}
	l.snapshot.Tools = l.tools.tools
	for _, p := range l.tools.problems {
		l.report(Problem{File: toolsFolder + "/" + p.File, Message: p.Message, Ignored: p.Ignored})
	}
}

// reportStrandedTools remarks on tools that nobody will see because none of their databases exists.
func (l *loader) reportStrandedTools() {
	exists := map[string]bool{}
	for _, name := range l.read(poolsFolder).names {
		exists[strings.ToLower(name)] = true
	}
	for _, t := range l.snapshot.Tools {
		if t.Databases != nil && !slices.ContainsFunc(t.Databases, func(name string) bool { return exists[strings.ToLower(name)] }) {
			message := fmt.Sprintf("not offered: there is no pool %.200q", strings.Join(t.Databases, " or "))
			l.report(Problem{File: toolsFolder + "/" + t.File, Message: message, Ignored: true})
		}
	}
}
