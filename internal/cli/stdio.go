package cli

import (
	"errors"
	"os"
	"os/user"
	"strconv"

	"github.com/spf13/cobra"

	"sqlgate/internal/auth"
	"sqlgate/internal/config"
	"sqlgate/internal/server"
)

func (a *app) stdioCommand() *cobra.Command {
	var writes string
	cmd := &cobra.Command{
		Use:   "stdio [URL]",
		Short: "Serve one local user over standard input and output",
		Long: `Offers the same tools as serve to the client that started it, with no token: the caller is the user
of the operating system. With a URL, that is the one database, named "default" and read-only unless
--writes says otherwise. Without one, every configured database is served. Calls are in the journal.`,
		Example: `  sqlgate stdio sqlite:sales.db
  sqlgate stdio postgres://analyst@localhost/sales --writes all`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.stdio(cmd, args, writes) },
	}
	cmd.Flags().StringVar(&writes, "writes", "", "who may write to the URL's database: none (the default), tools or all")
	return cmd
}

func (a *app) stdio(cmd *cobra.Command, urls []string, writes string) (err error) {
	snapshot, err := a.stdioSnapshot(urls, writes)
	if err != nil {
		return err
	}
	if snapshot.Global.AuditPath == config.Stdout {
		return errors.New("mcp.audit.path is stdout, which stdio needs for the protocol; name a folder in SQLGATE_MCP_AUDIT_PATH, or run: " +
			a.command("config set mcp.audit.path FOLDER"))
	}
	b, err := a.openBackend(cmd, snapshot)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.close()) }()
	if len(urls) == 0 {
		defer b.watch()()
	}

	// One stray print, such as a driver's, would corrupt the protocol.
	out, stdout := cmd.OutOrStdout(), os.Stdout
	os.Stdout = os.Stderr
	defer func() { os.Stdout = stdout }()

	name := "uid " + strconv.Itoa(os.Getuid()) // a container's user may have no name
	if u, err := user.Current(); err == nil {
		name = u.Username
	}
	return server.Stdio(cmd.Context(), b.Options, &auth.Caller{Principal: name, Subject: name, Mode: auth.Local}, cmd.InOrStdin(), out)
}

func (a *app) stdioSnapshot(urls []string, writes string) (*config.Snapshot, error) {
	if len(urls) == 0 {
		if writes != "" {
			return nil, errors.New("--writes needs a URL; for a configured database, run: " + a.command("config --db-pool NAME set mcp.writes MODE"))
		}
		return a.load()
	}
	dir, err := a.dir()
	if err != nil {
		return nil, err
	}
	return config.ForURL(dir, urls[0], writes)
}
