// Package cli is the command line: one file for each command.
package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"sqlgate/internal/engine"
	"sqlgate/internal/near"
)

// app is what every command shares.
type app struct {
	drivers    map[string]engine.Driver
	configFlag string
	pool       string // config's --db-pool
}

// Main runs the command line and returns the exit code.
func Main(drivers map[string]engine.Driver) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	a := &app{drivers: drivers}
	if err := a.rootCommand().ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "sqlgate:", err)
		return 1
	}
	return 0
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "sqlgate",
		Short: "Authenticated, authorized and audited SQL access for AI clients, over MCP",
		Example: `  sqlgate demo
  sqlgate init && sqlgate db add shop sqlite:shop.db && sqlgate serve`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("sqlgate {{.Version}}\n")
	root.PersistentFlags().StringVar(&a.configFlag, "config", "",
		"the configuration `folder` (default: $SQLGATE_CONFIG, $ORDS_CONFIG, or sqlgate in the user's configuration folder)")
	root.AddCommand(
		a.serveCommand(),
		a.stdioCommand(),
		a.demoCommand(),
		a.initCommand(),
		a.tokenCommand(),
		a.accessCommand(),
		a.configCommand(),
		a.dbCommand(),
		a.auditCommand(),
		a.versionCommand(),
	)
	addCompletion(root)
	root.SetFlagErrorFunc(usageError)
	checkUsage(root)
	return root
}

func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\nusage: %s; see `%s --help`", err, cmd.UseLine(), cmd.CommandPath())
}

// checkUsage makes wrong arguments an error with the usage line, on cmd and all below it.
func checkUsage(cmd *cobra.Command) {
	if !cmd.Runnable() {
		// Cobra would answer a mistyped subcommand with help, and succeed.
		cmd.Args = noSubcommand
		cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	} else if check := cmd.Args; check != nil {
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			if err := check(cmd, args); err != nil {
				return usageError(cmd, err)
			}
			return nil
		}
	}
	for _, child := range cmd.Commands() {
		checkUsage(child)
	}
}

func noSubcommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var names []string
	for _, child := range cmd.Commands() {
		if child.IsAvailableCommand() {
			names = append(names, child.Name())
		}
	}
	if meant := near.Names(args[0], names, 1); meant != nil {
		return fmt.Errorf("unknown command %q; the nearest is `%s %s`", args[0], cmd.CommandPath(), meant[0])
	}
	return fmt.Errorf("unknown command; `%s` has %s", cmd.CommandPath(), strings.Join(names, ", "))
}

// addCompletion adds cobra's own completion command, with examples.
func addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	completion.Short = "Print a shell's completion script"
	examples := map[string]string{
		"bash":       "  source <(sqlgate completion bash)",
		"zsh":        "  source <(sqlgate completion zsh)",
		"fish":       "  sqlgate completion fish | source",
		"powershell": "  sqlgate completion powershell | Out-String | Invoke-Expression",
	}
	completion.Long, completion.Example = "", examples["bash"]
	for _, shell := range completion.Commands() {
		shell.Example = examples[shell.Name()]
	}
}
