package oracle

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxIncludes bounds the files that one tnsnames.ora may bring in, and so ends a loop.
const maxIncludes = 32

var (
	entryStart  = regexp.MustCompile(`^\s*([\w.$-]+(?:\s*,\s*[\w.$-]+)*)\s*=`)
	quotedOrEnd = regexp.MustCompile(`"[^"]*"|#.*`)
)

// tnsNames holds the entries of a tnsnames.ora and of the files that it includes.
// Only the entry that is asked for is parsed, so a fault in another does no harm.
type tnsNames struct {
	read    func(name string) ([]byte, error)
	entries map[string]*strings.Builder // by alias, in upper case
	files   int
}

// lookUp returns the connect string of alias in the tnsnames.ora that read gives.
func lookUp(alias string, read func(name string) ([]byte, error)) (string, error) {
	names := tnsNames{read: read, entries: map[string]*strings.Builder{}}
	if err := names.load("tnsnames.ora"); err != nil {
		return "", err
	}
	entry, ok := names.entries[strings.ToUpper(strings.TrimSpace(alias))]
	if !ok {
		known := slices.Sorted(maps.Keys(names.entries))
		if len(known) > 20 {
			known = append(known[:20], "...")
		}
		return "", fmt.Errorf("tnsnames.ora has no alias %q; it has: %s", alias, strings.Join(known, ", "))
	}
	return strings.TrimSpace(entry.String()), nil
}

func (n *tnsNames) load(file string) error {
	if n.files++; n.files > maxIncludes {
		return errors.New("tnsnames.ora includes itself or too many files; check its IFILE lines")
	}
	data, err := n.read(file)
	if err != nil {
		return err
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	entry, depth := new(strings.Builder), 0
	for line := range strings.Lines(string(data)) {
		line = quotedOrEnd.ReplaceAllStringFunc(line, dropComment)
		// In the first column a name starts an entry even if the last one was left open.
		if m := entryStart.FindStringSubmatchIndex(line); m != nil && (depth <= 0 || m[2] == 0) {
			aliases := strings.ToUpper(line[m[2]:m[3]])
			entry, depth, line = new(strings.Builder), 0, line[m[1]:]
			if aliases == "IFILE" {
				if err := n.load(strings.Trim(strings.TrimSpace(line), `"`)); err != nil {
					return err
				}
				continue
			}
			for alias := range strings.SplitSeq(aliases, ",") {
				n.entries[strings.TrimSpace(alias)] = entry
			}
		}
		entry.WriteString(line)
		depth += strings.Count(line, "(") - strings.Count(line, ")")
	}
	return nil
}

func dropComment(match string) string {
	if match[0] == '#' {
		return ""
	}
	return match
}
