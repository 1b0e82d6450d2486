package cli

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sqlgate/internal/auth"
	"sqlgate/internal/config"
)

func (a *app) initCommand() *cobra.Command {
	var publicURL string
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Turn MCP on, with a local signing key as the issuer",
		Long: `For teams without an identity provider: makes a signing key and the settings that trust it.
It overwrites nothing. Only the token command needs the private key, so servers can do without that file.`,
		Example: `  sqlgate init
  sqlgate init --url https://data.example.com/mcp`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := a.writableDir()
			if err != nil {
				return err
			}
			out := cmd.OutOrStdout()
			if err := a.initialize(out, dir, publicURL); err != nil {
				return err
			}
			fmt.Fprintf(out, "Whoever can read %s can sign in as anyone.\n\nNext:\n", filepath.Join(dir, auth.PrivateKeyFile))
			for _, step := range []string{"db add NAME URL", "token --sub YOUR_NAME --client claude-desktop", "serve"} {
				fmt.Fprintln(out, " ", a.command(step))
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&publicURL, "url", "", "the `URL` that users will type, if it is not this machine's own address")
	return cmd
}

// initialize makes the local issuer and writes those of its settings that dir lacks.
func (a *app) initialize(out io.Writer, dir, publicURL string) error {
	const issuerKey, audienceKey, keyURLKey = "mcp.security.jwt.profile.issuer", "mcp.security.jwt.profile.audience", "mcp.security.jwt.profile.jwk.url"
	wanted := map[string]string{
		"feature.mcp": "true",
		issuerKey:     auth.LocalIssuer,
		audienceKey:   cmp.Or(publicURL, "sqlgate"),
		keyURLKey:     "file:" + auth.PublicKeyFile,
	}
	if publicURL != "" {
		wanted["mcp.publicUrl"] = publicURL
	}
	values, err := config.List(dir, "")
	if err != nil {
		return err
	}
	for _, v := range values {
		want, ok := wanted[v.Key]
		if !ok || v.Text == "" || v.Source == config.FromDefault {
			continue
		}
		delete(wanted, v.Key)
		switch {
		case strings.EqualFold(v.Text, want) || v.Key == audienceKey:
		case v.Key == issuerKey || v.Key == keyURLKey:
			return fmt.Errorf("%s is already %s, and init overwrites nothing; to check that provider, run: %s", v.Key, v.Text, a.command("config verify"))
		default:
			fmt.Fprintf(out, "Kept %s = %s. To change it, run: %s\n", v.Key, v.Text, a.command("config set "+v.Key+" "+want))
		}
	}
	if len(wanted) > 0 {
		if err := config.Set(dir, "", wanted); err != nil {
			return err
		}
	}
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		fmt.Fprintf(out, "Set %s = %s\n", key, wanted[key])
	}
	return auth.CreateIssuer(dir)
}
