package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sqlgate/internal/config"
)

func (a *app) configCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "config",
		Short: "Read, change and check settings",
		Long: `Read, change and check settings. A running server applies a change within two seconds.

A global key needs no flag. A pool key goes to the pool that --db-pool names, or with --global is the
default for all pools. With neither it goes to the pool "default", as in ORDS.`,
		Example: `  sqlgate config set feature.mcp true
  sqlgate config --db-pool hr set mcp.writes none`,
	}
	cmd.PersistentFlags().StringVar(&a.pool, "db-pool", "", "the `pool` to work on")
	_ = cmd.RegisterFlagCompletionFunc("db-pool", a.completePool) // fails only for an unknown flag
	cmd.AddCommand(
		a.configSetCommand(),
		a.configGetCommand(),
		a.configListCommand(),
		a.configDeleteCommand(),
		a.configInfoCommand(),
		a.configSecretCommand(),
		a.verifyCommand(),
	)
	return cmd
}

// keyCommand completes a command that works on one key: it adds --global, and
// runs it with the folder and the pool that is meant, "" being global.
func (a *app) keyCommand(cmd *cobra.Command, use folderUse, run func(dir, pool string, args []string) error) *cobra.Command {
	global := cmd.Flags().Bool("global", false, "work on the global settings, even for a pool key")
	cmd.ValidArgsFunction = completeKey
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		dir, err := a.dir()
		if use == writesFolder {
			dir, err = a.writableDir()
		}
		if err = cmp.Or(err, a.checkPoolFlag(cmd, *global)); err != nil {
			return err
		}
		pool := a.pool
		if s, _ := config.Lookup(args[0]); pool == "" && !*global && s != nil && s.Scope != config.ScopeGlobal {
			if pool, err = impliedPool(dir, s, use); err != nil {
				return err
			}
		}
		return run(dir, pool, args)
	}
	return cmd
}

// folderUse is what a command does with the folder.
type folderUse bool

const readsFolder, writesFolder folderUse = false, true

// impliedPool returns where a pool key is meant when no flag says.
func impliedPool(dir string, s *config.Setting, use folderUse) (string, error) {
	pools := config.PoolNames(dir)
	switch {
	case use == readsFolder && !slices.Contains(pools, config.DefaultPool):
		return "", nil
	case use == writesFolder && s.Scope == config.ScopePool && strings.HasPrefix(s.Name, "mcp.") && !slices.Equal(pools, []string{config.DefaultPool}):
		// Someone who types `set mcp.writes none` may believe that it holds for every pool.
		return "", fmt.Errorf("%s is a pool key; add --db-pool NAME for one pool, or --global for the default of all", s.Name)
	}
	return config.DefaultPool, nil
}

func (a *app) checkPoolFlag(cmd *cobra.Command, global bool) error {
	switch {
	case a.pool == "" && cmd.Flags().Changed("db-pool"): // a script's unset variable
		return errors.New("--db-pool is empty; give a pool's name")
	case a.pool != "" && global:
		return errors.New("give --db-pool or --global, not both")
	}
	return nil
}

// place names a pool, or the global settings, in a sentence.
func place(pool string) string {
	if pool == "" {
		return "the global settings"
	}
	return "pool " + pool
}

func completeKey(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	var keys []cobra.Completion
	for _, s := range config.Settings() {
		keys = append(keys, cobra.CompletionWithDesc(s.Name, s.Help))
	}
	return keys, cobra.ShellCompDirectiveNoFileComp
}

func (a *app) completePool(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	dir, err := a.dir()
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	return config.PoolNames(dir), cobra.ShellCompDirectiveNoFileComp
}
