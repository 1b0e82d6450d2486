package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"

	"github.com/spf13/cobra"

	"sqlgate/internal/audit"
)

const (
	callColumns = "%-20s  %-10s  %-20s  %-12s  %-18s  %6s  %9s  %-26s  %s\n"
	listedSQL   = 80 // characters
)

func (a *app) auditListCommand() *cobra.Command {
	var (
		q              audit.Query
		outcome, since string
		asJSON, follow bool
	)
	cmd := &cobra.Command{
		Use:   "list",
		Short: "Show the newest calls in the journal",
		Long: "Show the newest calls in the journal, oldest first. A filter matches a whole value, in any letter case.\n" +
			"A call that has a start and no end is \"unfinished\": it is running, or its server stopped.",
		Example: "  sqlgate audit list --user ana@example.com --since 1h\n  sqlgate audit list --outcome denied --follow\n" +
			"  sqlgate audit list --since 2026-03-01 --limit 0 --json",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if q.Limit < 0 {
				return errors.New("--limit cannot be negative; 0 shows every call")
			}
			if q.Outcome, err = audit.ParseOutcome(outcome); err != nil {
				return err
			}
			if q.Since, err = parseSince(since); err != nil {
				return err
			}
			return a.listCalls(cmd, q, asJSON, follow)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&q.User, "user", "", "only the calls of this principal")
	flags.StringVar(&q.Database, "database", "", "only calls to this database")
	flags.StringVar(&q.Tool, "tool", "", "only calls of this tool")
	flags.StringVar(&q.ECID, "ecid", "", "only the call with this ECID, a reply's Request-Id")
	flags.StringVar(&outcome, "outcome", "", fmt.Sprintf("only calls that ended so, one of %v", audit.Outcomes()))
	flags.StringVar(&since, "since", "", "only calls since an age (90d, 2h), a date in UTC (2026-03-01) or an RFC 3339 time")
	flags.IntVarP(&q.Limit, "limit", "n", 100, "show this many of the newest calls; 0 shows all")
	flags.BoolVar(&asJSON, "json", false, "print one JSON object for each call, with every field and the whole SQL")
	flags.BoolVarP(&follow, "follow", "f", false, "go on showing calls as they end")
	return cmd
}

func parseSince(text string) (time.Time, error) {
	if text = strings.TrimSpace(text); text == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			return t, nil
		}
	}
	age, err := parseAge(text)
	if err != nil {
		return time.Time{}, fmt.Errorf("--since: %w, nor a time such as 2026-03-01 or 2026-03-01T09:30:00Z", err)
	}
	return time.Now().Add(-age), nil
}

func (a *app) listCalls(cmd *cobra.Command, q audit.Query, asJSON, follow bool) error {
	dir, err := a.journalDir()
	if err != nil {
		return err
	}
	found, err := audit.Search(cmd.Context(), dir, q)
	if err != nil {
		return err
	}
	out, notes := cmd.OutOrStdout(), cmd.ErrOrStderr()
	write := writeCallJSON
	if !asJSON && (follow || len(found.Calls) > 0) {
		write = writeCallRow
		fmt.Fprintf(out, callColumns, "TIME", "OUTCOME", "USER", "DATABASE", "TOOL", "ROWS", "TOOK", "ECID", "SQL")
	}
	show := func(f *audit.Found) error {
		call, err := f.Read()
		if err != nil {
			fmt.Fprintf(notes, "A call cannot be read (%s). Run `sqlgate audit verify`.\n", printable(err.Error()))
			return nil
		}
		return write(out, call)
	}
	for _, f := range slices.Backward(found.Calls) {
		if err := show(&f); err != nil {
			return err
		}
	}
	if found.Damaged > 0 {
		fmt.Fprintf(notes, "%s of the journal cannot be read. Run `sqlgate audit verify`.\n", counted(found.Damaged, "line"))
	}
	switch {
	case follow:
		return found.Follow(cmd.Context(), show)
	case len(found.Calls) == 0:
		fmt.Fprintln(notes, "No calls match.")
	case len(found.Calls) == q.Limit && !cmd.Flags().Changed("limit"):
		fmt.Fprintf(notes, "These are the newest %d calls. --limit 0 shows all.\n", q.Limit)
	}
	return nil
}

func writeCallRow(w io.Writer, c *audit.Call) error {
	rows, took := "", ""
	if c.Outcome != audit.Unfinished {
		rows, took = fmt.Sprint(c.Rows), fmt.Sprintf("%.1fms", float64(c.Micros)/1000)
	}
	sql := []rune(strings.Join(strings.Fields(c.SQL), " "))
	if len(sql) > listedSQL {
		sql = append(sql[:listedSQL-1], '…')
	}
	_, err := fmt.Fprintf(w, callColumns, c.Time.Format(time.RFC3339), printable(string(c.Outcome)), printable(c.Principal),
		printable(c.Database), printable(c.Tool), rows, took, printable(c.ECID), printable(string(sql)))
	return err
}

func writeCallJSON(w io.Writer, c *audit.Call) error {
	var text strings.Builder
	enc := json.NewEncoder(&text)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(c); err != nil {
		return err
	}
	_, err := fmt.Fprintln(w, printable(strings.TrimSuffix(text.String(), "\n")))
	return err
}

// printable escapes whatever a terminal might obey or hide, in JSON's notation:
// controls, of which JSON itself lets some through, and marks of direction.
func printable(s string) string {
	var b strings.Builder
	for _, r := range s {
		if unicode.IsPrint(r) {
			b.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&b, `\u%04x`, unit)
		}
	}
	return b.String()
}
