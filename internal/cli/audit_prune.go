package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/spf13/cobra"

	"sqlgate/internal/audit"
	"sqlgate/internal/config"
)

func (a *app) auditPruneCommand() *cobra.Command {
	var olderThan string
	cmd := &cobra.Command{
		Use:   "prune --older-than AGE",
		Short: "Delete old journal files and old rows of the audit tables",
		Long: "Delete the journal files whose last line is older than AGE, never one in use, and then the rows as old\n" +
			"in each pool's DBTOOLS$MCP_LOG. Where the pool's account may not delete them, print the DELETE for a DBA.",
		Example: "  sqlgate audit prune --older-than 90d",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			age, err := parseAge(olderThan)
			if err != nil {
				return fmt.Errorf("--older-than: %w", err)
			}
			s, err := a.load()
			if err != nil {
				return err
			}
			// One failure does not keep the rest from being pruned.
			err = pruneJournal(cmd, s.Global.AuditPath, age)
			for _, pool := range s.Pools {
				if pool.AuditTable != config.AuditOff {
					err = errors.Join(err, a.pruneTable(cmd, pool, age))
				}
			}
			return err
		},
	}
	cmd.Flags().StringVar(&olderThan, "older-than", "", "the age from which records go, such as 90d or 12h")
	cobra.CheckErr(cmd.MarkFlagRequired("older-than"))
	return cmd
}

func pruneJournal(cmd *cobra.Command, dir string, age time.Duration) error {
	out := cmd.OutOrStdout()
	if dir == config.Stdout {
		fmt.Fprintln(out, "Journal: it goes to standard output, so there are no files to remove.")
		return nil
	}
	removed, size, err := audit.Prune(dir, age)
	if errors.Is(err, fs.ErrNotExist) {
		fmt.Fprintf(out, "Journal: there is none in %s.\n", dir)
		return nil
	}
	fmt.Fprintf(out, "Journal: removed %s, %.1f MB.\n", counted(removed, "file"), float64(size)/1e6)
	return err
}

func (a *app) pruneTable(cmd *cobra.Command, pool *config.Pool, age time.Duration) error {
	out := cmd.OutOrStdout()
	deleted, err := audit.PruneTable(cmd.Context(), a.drivers[pool.Target.Engine], pool, age)
	if protected, ok := errors.AsType[*audit.ProtectedError](err); ok {
		fmt.Fprintf(out, "Database %s: its account may not delete from the audit table. A DBA can run:\n  %s\n", pool.Name, protected.SQL)
		return nil
	} else if err != nil {
		return fmt.Errorf("cannot prune the audit table of %s: %w", pool.Name, err)
	}
	fmt.Fprintf(out, "Database %s: deleted %s.\n", pool.Name, counted(deleted, "row"))
	return nil
}
