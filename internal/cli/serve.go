package cli

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"sqlgate/internal/auth"
	"sqlgate/internal/config"
	"sqlgate/internal/server"
)

// serveFlags override the standalone.* settings.
type serveFlags struct {
	port             int // counts only if given, since 0 means any
	secure           bool
	certificate, key string
	drain            time.Duration
}

func (a *app) serveCommand() *cobra.Command {
	var flags serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the MCP endpoint over HTTP",
		Long: `Serves /mcp, and applies changes to the configuration folder while it runs.
On an interrupt or SIGTERM it answers the calls in flight and then ends; a second signal ends it at once.`,
		Example: `  sqlgate serve
  sqlgate serve --port 8443 --certificate host.pem --key host.key`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			snapshot, err := a.load()
			if err != nil {
				return err
			}
			return a.serve(cmd, snapshot, flags, func(string) {})
		},
	}
	cmd.Flags().IntVar(&flags.port, "port", 0, "port to listen on, or 0 for a free one (default: as configured, else 8080, or 8443 with TLS)")
	cmd.Flags().BoolVar(&flags.secure, "secure", false, "serve HTTPS, with a self-signed certificate if none is given")
	cmd.Flags().StringVar(&flags.certificate, "certificate", "", "`file` with the TLS certificate chain, in PEM or DER")
	cmd.Flags().StringVar(&flags.key, "key", "", "`file` with the certificate's private key, in PEM or DER")
	cmd.Flags().DurationVar(&flags.drain, "drain", 0, "how long to go on taking calls after a signal, while /readyz tells the load balancer to stop")
	cmd.MarkFlagsRequiredTogether("certificate", "key")
	return cmd
}

// serve runs the server until a signal comes. It calls ready with the endpoint's URL once it listens.
func (a *app) serve(cmd *cobra.Command, snapshot *config.Snapshot, flags serveFlags, ready func(url string)) (err error) {
	ctx := cmd.Context()
	sockets, err := a.listen(cmd, snapshot, flags)
	if err != nil {
		return err
	}
	defer sockets.close()
	b, err := a.openBackend(cmd, snapshot)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.close()) }()
	defer b.watch()()

	srv := server.New(b.Options)
	if sockets.metrics != nil {
		defer srv.ServeMetrics(sockets.metrics)()
		b.Log.Info("serving metrics", "url", "http://"+sockets.metrics.Addr().String()+"/metrics")
	}
	a.reportStart(ctx, b.Log, snapshot)
	sockets.report(b.Log)
	ready(sockets.url(sockets.mcp[0]))
	return srv.Serve(ctx, sockets.mcp, sockets.cert, flags.drain)
}

// reportStart says what is served, and what would keep a client out.
func (a *app) reportStart(ctx context.Context, log *slog.Logger, snapshot *config.Snapshot) {
	global := &snapshot.Global
	names := make([]string, len(snapshot.Pools))
	for i, p := range snapshot.Pools {
		names[i] = p.Name
	}
	log.Info("configuration read", "folder", snapshot.Dir, "databases", strings.Join(names, ","),
		"custom_tools", len(snapshot.Tools), "issuer", global.JWT.Issuer, "journal", global.AuditPath)
	if !global.Enabled {
		log.Warn("feature.mcp is off, so /mcp answers 404; turn it on with: " + a.command("config set feature.mcp true"))
	}
	if commands := auth.Incomplete(&global.JWT); commands != nil {
		log.Warn("the JWT profile is incomplete, so no token is accepted and /mcp answers 503; without an identity provider run: " +
			a.command("init") + "; with one, run: " + strings.Join(commands, "; "))
		return
	}
	go func() { // a slow issuer must not hold up the start
		if _, err := auth.CheckKeys(ctx, global.JWT.KeyURL); err != nil && ctx.Err() == nil {
			log.Error("no token can be checked yet", "error", err)
		}
	}()
}
