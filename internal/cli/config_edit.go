package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"sqlgate/internal/config"
)

func (a *app) configSetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "set KEY VALUE",
		Short: "Set a key",
		Long:  "Set a key, creating the pool if need be. Unknown keys, bad values and secrets are refused.",
		Example: `  sqlgate config set mcp.publicUrl https://sql.example.com/mcp
  sqlgate config --db-pool hr set mcp.scope hr:read
  sqlgate config set --global mcp.maxRows 200`,
		Args: cobra.ExactArgs(2),
	}
	return a.keyCommand(cmd, writesFolder, func(dir, pool string, args []string) error {
		_, missing := config.FindPool(dir, pool)
		if err := config.Set(dir, pool, map[string]string{args[0]: args[1]}); err != nil {
			return err
		}
		where := place(pool)
		if pool != "" && missing != nil {
			where = "the new " + where
		}
		// Read back, to show it masked and to notice a variable that outranks the file.
		v, err := readValue(dir, pool, args[0])
		if err != nil {
			return err
		}
		if v.Source != config.FromGlobal && v.Source != config.FromPool {
			fmt.Fprintf(cmd.OutOrStdout(), "Set %s in %s, but %s outranks it here.\n", v.Key, where, v.Source)
			return nil
		}
		fmt.Fprintf(cmd.OutOrStdout(), "Set %s to %q in %s.\n", v.Key, v.Text, where)
		return nil
	})
}

func (a *app) configDeleteCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "delete KEY",
		Short:   "Remove a key or a secret",
		Long:    "Remove a key or a secret, so that its default applies. The key need not be one that sqlgate knows.",
		Example: "  sqlgate config --db-pool hr delete mcp.maxRows",
		Args:    cobra.ExactArgs(1),
	}
	return a.keyCommand(cmd, writesFolder, func(dir, pool string, args []string) error {
		found, err := config.Delete(dir, pool, args[0])
		if err != nil {
			return err
		}
		if found {
			fmt.Fprintf(cmd.OutOrStdout(), "Deleted %s from %s.\n", args[0], place(pool))
			return nil
		}
		if _, err := config.Lookup(args[0]); err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "%s was not set in %s.\n", args[0], place(pool))
		return nil
	})
}
