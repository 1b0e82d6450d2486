package result

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// counted reports whether the verb's outcome is a number of rows.
func counted(verb string) bool { return rowsWere(verb) != "" }

func rowsWere(verb string) string {
	switch verb {
	case "INSERT":
		return "inserted"
	case "UPDATE":
		return "updated"
	case "DELETE":
		return "deleted"
	case "MERGE":
		return "merged"
	case "REPLACE":
		return "affected"
	}
	return ""
}

// outcome words a statement's success as SQL*Plus does.
func outcome(verb string, changed int64) string {
	switch {
	case counted(verb) && changed == 1:
		return "1 row " + rowsWere(verb) + "."
	case counted(verb) && changed >= 0:
		return strconv.FormatInt(changed, 10) + " rows " + rowsWere(verb) + "."
	}
	action, object, _ := strings.Cut(verb, " ")
	past := ""
	switch action {
	case "CREATE":
		past = "created"
	case "DROP":
		past = "dropped"
	case "ALTER":
		past = "altered"
	case "TRUNCATE":
		past, object = "truncated", "TABLE"
	case "COMMIT", "ROLLBACK":
		return sentence(verb + " complete")
	}
	if past != "" && object != "" {
		return sentence(object + " " + past)
	}
	return sentence(cmp.Or(verb, "statement") + " succeeded")
}

func sentence(words string) string {
	return strings.ToUpper(words[:1]) + strings.ToLower(words[1:]) + "."
}

// folded returns the results. If they would not fit in the byte limit, each run
// of statements with the same outcome becomes one result.
func (w *Writer) folded() []*result {
	size := 0
	for _, r := range w.results {
		size += len(r.body) + len(r.outcome) + len(r.cut)
		if w.format == JSON {
			size += len(`{"rowsAffected":1,"message":""},`)
		}
	}
	if w.maxBytes == 0 || size <= w.maxBytes {
		return w.results
	}
	var out []*result
	for rest := w.results; len(rest) > 0; {
		first, n := rest[0], 1
		for n < len(rest) && first.head+rest[n].head == 0 && rest[n].outcome == first.outcome && rest[n].cut == first.cut {
			n++
		}
		if n > 1 {
			first = &result{
				outcome: strings.TrimSpace(fmt.Sprintf("Statements %d to %d, each: %s", first.statement, rest[n-1].statement, first.outcome)),
				hasRows: first.hasRows, cut: first.cut,
				changed: max(first.changed*int64(n), -1),
			}
		}
		out, rest = append(out, first), rest[n:]
	}
	return out
}
