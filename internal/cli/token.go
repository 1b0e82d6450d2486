package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"strings"

	"github.com/spf13/cobra"

	"sqlgate/internal/auth"
	"sqlgate/internal/clients"
	"sqlgate/internal/config"
)

func (a *app) tokenCommand() *cobra.Command {
	var grant auth.Grant
	var ttl, client string
	cmd := &cobra.Command{
		Use:   "token --sub NAME",
		Short: "Print a token signed by the local key",
		Long: `Prints a JWT with the global scope, signed by the key that init made. To withdraw a person's
tokens before they expire, add the name to mcp.security.denied.principals.`,
		Example: `  sqlgate token --sub ana
  sqlgate token --sub ana --scope sales --ttl 12h --client cursor`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if grant.TTL, err = config.ParseDuration(ttl); err != nil || grant.TTL <= 0 {
				return fmt.Errorf("--ttl %q is not a length of time such as 90m, 12h or 7d", ttl)
			}
			snapshot, err := a.load()
			if err != nil {
				return err
			}
			text, err := a.issue(cmd.Context(), snapshot, grant)
			if err != nil {
				return err
			}
			if len(grant.Roles) > 0 && snapshot.Global.JWT.RoleClaim == "" {
				cmd.PrintErrln("The server is in scope mode, so roles open no database. For role mode, run:", a.command("config set mcp.security.jwt.profile.role.claim.name /roles"))
			}
			if client != "" {
				settings, err := clients.For(client, endpointURL(&snapshot.Global), text)
				if err != nil {
					return err
				}
				cmd.PrintErrf("For %s, paste this into %s:\n", settings.Title, settings.Where)
				text = settings.Text
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), text)
			return err
		},
	}
	cmd.Flags().StringVar(&grant.Subject, "sub", "", "`name` of the person or service, as the audit will show it")
	cmd.Flags().StringArrayVar(&grant.Scopes, "scope", nil, "a `scope` to grant; repeat it for more")
	cmd.Flags().StringArrayVar(&grant.Roles, "role", nil, "a `role` to grant; repeat it for more")
	cmd.Flags().StringVar(&ttl, "ttl", "30d", "how long the token is good: a `duration` such as 90m, 12h or 7d")
	cmd.Flags().StringVar(&client, "client", "", "print the settings of this `client` around the token: "+strings.Join(clients.Names(), ", "))
	_ = cmd.MarkFlagRequired("sub") // fails only if there is no such flag
	return cmd
}

// issue signs a token, and makes sure that the server would accept it.
func (a *app) issue(ctx context.Context, snapshot *config.Snapshot, grant auth.Grant) (string, error) {
	rules := &snapshot.Global.JWT
	issuer, err := auth.LoadIssuer(snapshot.Dir)
	if errors.Is(err, fs.ErrNotExist) || auth.Incomplete(rules) != nil {
		return "", fmt.Errorf("%s has no local signing key in use; get tokens from your identity provider or, if you have none, run: %s", snapshot.Dir, a.command("init"))
	}
	if err != nil {
		return "", err
	}
	token, err := issuer.Token(rules, grant)
	if err != nil {
		return "", err
	}
	if _, refusal := verifyToken(ctx, rules, token); refusal != nil {
		return "", errors.New("the server would refuse this token: " + a.inFolder(refusal.Error()))
	}
	return token, nil
}

func verifyToken(ctx context.Context, rules *config.JWT, token string) (*auth.Caller, *auth.Error) {
	return auth.NewVerifier(slog.New(slog.DiscardHandler)).Verify(ctx, rules, token)
}

// endpointURL returns the URL that users type, as far as the settings tell.
func endpointURL(global *config.Global) string {
	switch {
	case global.PublicURL != "":
		return global.PublicURL + "/mcp"
	case global.Secure:
		return localURL(true, global.Binds[0], global.HTTPSPort)
	}
	return localURL(false, global.Binds[0], global.HTTPPort)
}
