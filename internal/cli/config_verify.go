package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"sqlgate/internal/verify"
)

func (a *app) verifyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "verify",
		Short: "Check the issuer, each pool and each tool for real",
		Long: `Check the JWT profile, each pool and each tool file for real, and say how to mend each failure.

On each database it reads back the identity, a sample of each type, the catalog and the account's rights, cancels a
slow query, and has each tool's SQL checked. It changes no data. The exit status is 1 if anything failed.`,
		Example: `  sqlgate config verify
  sqlgate config --db-pool hr verify`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := a.checkPoolFlag(cmd, false); err != nil {
				return err
			}
			snapshot, err := a.load()
			if err != nil {
				return err
			}
			show := func(line string) { _, _ = fmt.Fprintln(cmd.OutOrStdout(), a.inFolder(line)) }
			if failures := verify.Run(cmd.Context(), show, snapshot, a.drivers, a.pool); failures > 0 {
				return fmt.Errorf("checks failed: %d", failures)
			}
			return nil
		},
	}
}
