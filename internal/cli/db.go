package cli

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"sqlgate/internal/config"
	"sqlgate/internal/engine"
	"sqlgate/internal/sqltext"
	"sqlgate/internal/verify"
)

func (a *app) dbCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "db",
		Short:   "Add a database, or prepare one for production",
		Example: `  sqlgate db add shop sqlite:shop.db`,
	}
	cmd.AddCommand(a.dbAddCommand(), a.dbSetupCommand())
	return cmd
}

func (a *app) dbAddCommand() *cobra.Command {
	var o config.PoolOptions
	var noVerify bool
	cmd := &cobra.Command{
		Use:   "add NAME URL",
		Short: "Add a database in one line",
		Long: `Add a database in one line. It is read-only unless --writes says otherwise, and nothing is created in it.
A password in the URL moves to the secret store. Nothing is saved unless the connection works.`,
		Example: `  sqlgate db add shop sqlite:shop.db
  sqlgate db add sales postgres://reporter:secret@db.example.com/sales --scope sales:read`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir, err := a.writableDir()
			if err != nil {
				return err
			}
			o.Name, o.URL = args[0], args[1]
			draft, err := config.DraftPool(dir, o)
			if err != nil {
				return err
			}
			pool := draft.Pool
			driver := a.drivers[pool.Target.Engine]
			if noVerify {
				_, err = driver.Open(pool.Target)
			} else if err = verify.Connect(cmd.Context(), driver, pool); err != nil {
				err = fmt.Errorf("%w\nNothing was saved. Mend the URL or its password; or add --no-verify, and give a password later with: %s secret db.password",
					err, config.Command(dir, pool.Name))
			}
			if err != nil {
				return err
			}
			if err := draft.Save(); err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Added %s (%s). %s may %s.\n", pool.Name, pool.Target.Engine, grantees(pool), powers(pool))
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.Writes, "writes", "none", "who may write: none, tools (only custom tools) or all")
	flags.StringVar(&o.Scope, "scope", "", "the `scope` that a token needs (default: the global scope)")
	flags.StringVar(&o.Role, "role", "", "the `role` that a token needs, in role mode")
	flags.StringVar(&o.CAFile, "ca", "", "a PEM `file` with the authority that signed the server's certificate")
	flags.BoolVar(&noVerify, "no-verify", false, "do not test the connection")
	return cmd
}

func grantees(p *config.Pool) string {
	switch {
	case p.Role != "" && p.Scope != "":
		return fmt.Sprintf("Tokens with the scope %s, or in role mode the role %s,", p.Scope, p.Role)
	case p.Role != "":
		return "Tokens with the role " + p.Role
	case p.Scope == config.GlobalScope:
		return "Every token that this server accepts"
	}
	return "Tokens with the scope " + p.Scope
}

func powers(p *config.Pool) string {
	switch p.Writes {
	case config.WritesAll:
		return "read and change whatever its account can"
	case config.WritesTools:
		return "read whatever its account can, and write through custom tools"
	default:
		return "read whatever its account can"
	}
}

func (a *app) dbSetupCommand() *cobra.Command {
	var account string
	cmd := &cobra.Command{
		Use:   "setup NAME",
		Short: "Print the SQL that prepares a database for production",
		Long: `Print the SQL that a DBA runs to make a read-only account, an audit table that the account can add to but
not change and, on PostgreSQL, signed identity. It runs nothing. The steps that follow go to standard error.`,
		Example:           `  sqlgate db setup sales > setup.sql`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completePool,
		RunE: func(cmd *cobra.Command, args []string) error {
			dir, err := a.dir()
			if err != nil {
				return err
			}
			pool, err := config.LoadPool(dir, args[0])
			if err != nil {
				return err
			}
			dialect := sqltext.ForEngine(pool.Target.Engine)
			name := cmp.Or(account, regexp.MustCompile(`\W`).ReplaceAllString("sqlgate_"+strings.ToLower(pool.Name), "_"))
			if !regexp.MustCompile(`^[A-Za-z_][\w.@-]{0,62}$`).MatchString(name) {
				return fmt.Errorf("%q is no plain account name; give --account one of up to 63 letters, digits and underscores", name)
			}
			if dialect == sqltext.Oracle {
				name = strings.ToUpper(name)
			}
			table := strings.ToLower(sqltext.AuditTable)
			sql, err := a.drivers[pool.Target.Engine].Script("setup.sql",
				engine.Fields{Table: table, Account: dialect.Ident(name), AccountLiteral: dialect.Literal(name)})
			if err != nil {
				return err
			}
			if _, err := fmt.Fprint(cmd.OutOrStdout(), sql); err != nil {
				return err
			}
			cmd.PrintErrln("\nOnce a DBA has run this:")
			for _, step := range setupSteps(dialect, name) {
				cmd.PrintErrln(" ", config.Command(dir, pool.Name), step)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&account, "account", "", "the read-only account's `name` (default: sqlgate_NAME)")
	return cmd
}

func setupSteps(dialect *sqltext.Dialect, account string) (steps []string) {
	if dialect != sqltext.SQLite {
		steps = append(steps, "set db.username "+account, "secret db.password")
	}
	if dialect == sqltext.Postgres {
		steps = append(steps, "secret mcp.identity.key")
	}
	return append(steps, "set mcp.audit.table required", "verify")
}
