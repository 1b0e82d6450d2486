package custom

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Problem is a fault in a file, or a remark on it.
type Problem struct {
	File    string // the base name
	Message string // the line, the cause and how to mend it
	Ignored bool   // a remark: the tool is loaded all the same
}

// Load parses the files, which are keyed by base name, and returns the valid tools sorted by name.
func Load(files map[string][]byte) ([]*Tool, []Problem) {
	definitions := make([]*definition, 0, len(files))
	ids, names := map[string][]string{}, map[string][]string{}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		d := parse(file, files[file])
		definitions = append(definitions, d)
		// An invalid file keeps its claim, or a slip in it would hand its name to a laxer twin.
		ids[d.tool.ID] = append(ids[d.tool.ID], file)
		names[d.tool.Name] = append(names[d.tool.Name], file)
	}
	var tools []*Tool
	var problems []Problem
	for _, d := range definitions {
		d.unique("id", d.tool.ID, d.idLine, ids)
		d.unique("displayName", d.tool.Name, d.nameLine, names)
		if len(d.faults) == 0 {
			tools = append(tools, d.tool)
			problems = append(problems, d.remarks...)
		}
		problems = append(problems, d.faults...)
	}
	slices.SortFunc(tools, func(a, b *Tool) int { return cmp.Compare(a.Name, b.Name) })
	return tools, problems
}

// unique fails the definition if another file has the same value of a property.
func (d *definition) unique(property, value string, line int, filesByValue map[string][]string) {
	files := filesByValue[value]
	if value == "" || len(files) == 1 {
		return
	}
	other := files[0]
	if other == d.tool.File {
		other = files[1]
	}
	d.fail(line, "%s %q is also in %s, so neither is loaded; change or remove one", property, value, other)
}

// maxFaults bounds what is said of one file.
const maxFaults = 10

func (d *definition) fail(line int, format string, args ...any) {
	if len(d.faults) < maxFaults {
		d.faults = append(d.faults, d.problem(line, fmt.Sprintf(format, args...), false))
	}
}

func (d *definition) remark(line int, message string) {
	if len(d.remarks) < maxFaults {
		d.remarks = append(d.remarks, d.problem(line, message, true))
	}
}

func (d *definition) problem(line int, message string, ignored bool) Problem {
	return Problem{File: d.tool.File, Message: fmt.Sprintf("line %d: %s", line, strings.TrimSpace(message)), Ignored: ignored}
}
