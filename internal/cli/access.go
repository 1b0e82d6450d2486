package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os/signal"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"sqlgate/internal/auth"
	"sqlgate/internal/config"
	"sqlgate/internal/custom"
	"sqlgate/internal/guard"
)

func (a *app) accessCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "access",
		Short: "Explain what a token may use",
		Long: `Reads a token on standard input and says whether the server accepts it. If so, it says for each
database and tool whether the token may use it, and why. The exit status is 1 if the token is refused.`,
		Example: "  sqlgate token --sub ana --scope sales | sqlgate access",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			signal.Reset() // so that Ctrl-C ends the wait for input
			token, err := readToken(cmd.InOrStdin())
			if err != nil {
				return err
			}
			snapshot, err := a.load()
			if err != nil {
				return err
			}
			if commands := auth.Incomplete(&snapshot.Global.JWT); commands != nil {
				return fmt.Errorf("the JWT profile is incomplete, so no token is accepted; run %s, or:\n  %s", a.command("init"), a.inFolder(strings.Join(commands, "\n  ")))
			}
			caller, refusal := verifyToken(cmd.Context(), &snapshot.Global.JWT, token)
			if refusal != nil {
				return errors.New("refused: " + a.inFolder(refusal.Error()))
			}
			return a.explainAccess(cmd.OutOrStdout(), snapshot, caller)
		},
	}
}

// readToken takes a token alone or as it stands in a header, in UTF-8 or UTF-16.
func readToken(in io.Reader) (string, error) {
	text, err := io.ReadAll(transform.NewReader(io.LimitReader(in, 1<<20), unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	if err != nil {
		return "", err
	}
	words := strings.Fields(string(text))
	if len(words) == 0 {
		return "", errors.New("no token came on standard input; run: sqlgate access < FILE")
	}
	return strings.Trim(words[len(words)-1], `"'`), nil
}

func (a *app) explainAccess(out io.Writer, snapshot *config.Snapshot, caller *auth.Caller) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "The token is accepted.\nPrincipal:\t%s\nIssuer:\t%s\nMode:\t%s\nScopes:\t%q\n", caller.Principal, caller.Issuer, caller.Mode, caller.Scopes)
	if caller.Mode == auth.RoleMode {
		fmt.Fprintf(w, "Roles:\t%q at %s\n", caller.Roles, snapshot.Global.JWT.RoleClaim)
	}
	if !snapshot.Global.Enabled {
		fmt.Fprintln(w, "\nNothing is served until you run:", a.command("config set feature.mcp true"))
	}
	if len(snapshot.Pools) == 0 {
		fmt.Fprintln(w, "\nNo database is served. Add one with:", a.command("db add NAME URL"))
	} else {
		fmt.Fprintln(w, "\nDATABASE\tTOOL\tALLOWED\tWHY")
	}
	for _, p := range snapshot.Pools {
		explainPool(w, snapshot, caller, p)
	}
	heading := "\nNot served to anyone:\n"
	for _, p := range snapshot.Problems {
		if !p.Ignored || p.Pool != "" && snapshot.Pool(p.Pool) == nil {
			fmt.Fprintf(w, "%s  %s: %s\n", heading, p.File, p.Message)
			heading = ""
		}
	}
	return w.Flush()
}

func explainPool(w io.Writer, snapshot *config.Snapshot, caller *auth.Caller, p *config.Pool) {
	row := func(tool, denial, scope, role string) {
		allowed, held := "yes", scope
		if denial != "" {
			allowed = "no"
		}
		if caller.Mode == auth.RoleMode {
			held = role
		}
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\n", p.Name, tool, allowed, cmp.Or(denial, fmt.Sprintf("the token has the %s %s", caller.Mode, held)))
	}
	builtIn := func(tool string, offered bool) {
		denial := guard.PoolDenial(caller, p)
		if denial == "" && !offered {
			denial = "the database's mcp.tools leaves it out"
		}
		row(tool, denial, p.Scope, p.Role)
	}
	builtIn("database_list", true)
	builtIn(custom.SchemaInformation, p.SchemaInformation)
	builtIn(custom.SQLRun, p.SQLRun)
	for _, t := range snapshot.Tools {
		if t.Access == nil {
			row(t.Name, guard.ToolDenial(caller, t, p), p.Scope, p.Role)
		} else {
			row(t.Name, guard.ToolDenial(caller, t, p), t.Access.Scope, t.Access.Role)
		}
	}
}
