package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"sqlgate/internal/audit"
	"sqlgate/internal/config"
)

func (a *app) auditCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "audit",
		Short:   "Read, check and prune the record of calls",
		Example: "  sqlgate audit list --user ana@example.com --since 1h\n  sqlgate audit verify",
	}
	cmd.AddCommand(a.auditListCommand(), a.auditVerifyCommand(), a.auditPruneCommand())
	return cmd
}

func (a *app) auditVerifyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "verify",
		Short: "Check that no line of the journal was changed, removed or moved",
		Long: "Check the journal's hash chain. It shows a line that was changed, removed or moved, and a file\n" +
			"missing between two others. It cannot show that the end of a file was cut off.",
		Example: "  sqlgate audit verify",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := a.journalDir()
			if err != nil {
				return err
			}
			out := cmd.OutOrStdout()
			r, err := audit.Verify(cmd.Context(), dir, func(fault string) { fmt.Fprintln(out, printable(fault)) })
			if err != nil {
				return err
			}
			if r.Faults > 0 {
				return fmt.Errorf("the journal in %s is not as it was written: %s; compare those files with a backup", dir, counted(r.Faults, "fault"))
			}
			fmt.Fprintf(out, "The journal is intact: %s in %s.\n", counted(r.Lines, "line"), counted(r.Files, "file"))
			if r.Torn > 0 {
				fmt.Fprintf(out, "A last line is incomplete in %s: it is being written, or its server was killed.\n", counted(r.Torn, "file"))
			}
			return nil
		},
	}
}

// journalDir returns the journal's folder, or why there is none to read.
func (a *app) journalDir() (string, error) {
	s, err := a.load()
	if err != nil {
		return "", err
	}
	path := s.Global.AuditPath
	if path == config.Stdout {
		return "", errors.New("mcp.audit.path is stdout, so the journal is wherever the server's output goes; " +
			"to read a saved copy, name it FOLDER/NAME.jsonl and set SQLGATE_MCP_AUDIT_PATH=FOLDER")
	}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("there is no journal in %s; a server makes it when it starts, so check --config and mcp.audit.path", path)
	}
	return path, nil
}

// parseAge reads "90d", or a duration such as "1h30m".
func parseAge(text string) (time.Duration, error) {
	const day = 24 * time.Hour
	clean := strings.ToLower(strings.ReplaceAll(text, " ", ""))
	age, err := time.ParseDuration(clean)
	if number, ok := strings.CutSuffix(clean, "d"); ok {
		var days uint64
		days, err = strconv.ParseUint(number, 10, 32)
		age = time.Duration(min(days, uint64(math.MaxInt64/day))) * day
	}
	if err != nil || age < 0 || clean == "0" { // which may be meant as "never"
		return 0, fmt.Errorf("%q is not an age such as 90d, 12h or 30m", text)
	}
	return age, nil
}

func counted[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
