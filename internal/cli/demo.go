package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"sqlgate/internal/auth"
	"sqlgate/internal/clients"
	"sqlgate/internal/demo"
	"sqlgate/internal/sqltext"
)

func (a *app) demoCommand() *cobra.Command {
	var flags serveFlags
	var dir string
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Serve a sample database, with no set-up",
		Long: `Serves a sample HR database and three custom tools, with authentication and the audit on, and prints
a token and ways to connect. It uses a folder of its own and leaves your configuration alone.`,
		Example: `  sqlgate demo
  sqlgate demo --port 9000 --dir ./demo`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if dir == "" {
				if dir, err = os.MkdirTemp("", "sqlgate-demo-"); err != nil {
					return err
				}
				defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
			}
			return a.demo(cmd, dir, flags)
		},
	}
	cmd.Flags().IntVar(&flags.port, "port", 0, "port to listen on, or 0 for a free one (default 8080)")
	cmd.Flags().StringVar(&dir, "dir", "", "`folder` to keep the demo in (default: a temporary one, removed at the end)")
	return cmd
}

func (a *app) demo(cmd *cobra.Command, dir string, flags serveFlags) (err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	a.configFlag = dir
	if err := demo.Create(cmd.Context(), dir, a.drivers[sqltext.SQLite.Name]); err != nil {
		return err
	}
	if err := a.initialize(io.Discard, dir, ""); err != nil {
		return err
	}
	snapshot, err := a.load()
	if err != nil {
		return err
	}
	token, err := a.issue(cmd.Context(), snapshot, auth.Grant{Subject: demo.User, Scopes: []string{demo.WriteScope}, TTL: 30 * 24 * time.Hour})
	if err != nil {
		return err
	}
	return a.serve(cmd, snapshot, flags, func(url string) { fmt.Fprint(cmd.OutOrStdout(), a.demoGuide(url, token)) })
}

func (a *app) demoGuide(url, token string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "\nsqlgate is serving a sample HR database. Ctrl-C stops it.\n\nURL:     %s\nToken:   %s\nConsole: %s/console#token=%[2]s\n",
		url, token, strings.TrimSuffix(url, "/mcp"))
	fmt.Fprintf(&b, "\nRun a query from another terminal:\n\n%s\n", clients.Curl(url, token, demo.Query))
	for _, s := range clients.All(url, token)[:2] {
		fmt.Fprintf(&b, "\nFor %s, paste this into %s:\n\n%s\n", s.Title, s.Where, s.Text)
	}
	fmt.Fprintf(&b, "\nThe console's Connect page has settings for other clients.\n"+
		"sql_run only reads here. The tool request_leave writes, and needs the scope %s.\nFor a token without it: %s\n\n",
		demo.WriteScope, a.command("token --sub user7"))
	return b.String()
}
