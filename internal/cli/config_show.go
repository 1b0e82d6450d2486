package cli

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"sqlgate/internal/config"
)

func (a *app) configGetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "get KEY",
		Short:   "Print a key's value",
		Long:    "Print the value that applies, which may be the default. A secret prints masked. A key with no value is an error.",
		Example: "  sqlgate config --db-pool hr get mcp.writes",
		Args:    cobra.ExactArgs(1),
	}
	return a.keyCommand(cmd, readsFolder, func(dir, pool string, args []string) error {
		if s, _ := config.Lookup(args[0]); s != nil && s.Scope == config.ScopeGlobal {
			pool = ""
		}
		v, err := readValue(dir, pool, args[0])
		if err != nil {
			return err
		}
		if v.Text == "" && v.Source == config.FromDefault {
			return fmt.Errorf("%s is not set in %s", v.Key, place(pool))
		}
		fmt.Fprintln(cmd.OutOrStdout(), v.Text)
		return nil
	})
}

func readValue(dir, pool, key string) (config.Value, error) {
	values, err := config.List(dir, pool)
	if err != nil {
		return config.Value{}, err
	}
	for _, v := range values {
		if strings.EqualFold(v.Key, strings.TrimSpace(key)) {
			return v, nil
		}
	}
	if _, err := config.Lookup(key); err != nil {
		return config.Value{}, err
	}
	return config.Value{Key: key, Source: config.FromDefault}, nil
}

func (a *app) configListCommand() *cobra.Command {
	var defaults, global bool
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the settings, and where each comes from",
		Long:  "List the global settings and the names of the pools, or with --db-pool the settings of that pool. Secrets print masked.",
		Example: `  sqlgate config list
  sqlgate config --db-pool hr list --include-defaults`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := a.dir()
			if err = cmp.Or(err, a.checkPoolFlag(cmd, global)); err != nil {
				return err
			}
			values, err := config.List(dir, a.pool)
			if err != nil {
				return err
			}
			w := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			fmt.Fprintf(w, "Folder: %s\n", dir)
			if a.pool != "" {
				fmt.Fprintf(w, "Pool: %s\n", a.pool)
			} else if !global {
				fmt.Fprintf(w, "Pools: %s\n", cmp.Or(strings.Join(config.PoolNames(dir), ", "), "none"))
			}
			fmt.Fprint(w, "\nSETTING\tSOURCE\tVALUE\n")
			for _, v := range values {
				if defaults || v.Source != config.FromDefault {
					fmt.Fprintf(w, "%s\t%s\t%s\n", v.Key, v.Source, strings.Join(strings.Fields(v.Text), " "))
				}
			}
			return w.Flush()
		},
	}
	cmd.Flags().BoolVar(&defaults, "include-defaults", false, "also list the keys that are not set")
	cmd.Flags().BoolVar(&global, "global", false, "list only the global settings")
	return cmd
}

func (a *app) configInfoCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "info KEY",
		Short:             "Describe a key",
		Example:           "  sqlgate config info mcp.writes",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeKey,
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := config.Lookup(args[0])
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%s\n  %s\n\nValue:    %s\nDefault:  %s\nScope:    %s\n",
				s.Name, s.Help, s.Type.Name, cmp.Or(s.Default, "not set"), s.Scope)
			if variable := s.Variable(); variable != "" {
				fmt.Fprintf(cmd.OutOrStdout(), "Variable: %s\n", variable)
			}
			return nil
		},
	}
}
