package cli

import (
	"context"
	"fmt"
	"log/slog"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"sqlgate/internal/audit"
	"sqlgate/internal/config"
	"sqlgate/internal/server"
	"sqlgate/internal/session"
	"sqlgate/internal/tool"
)

// backend is everything behind the front, for serve, demo and stdio alike.
type backend struct {
	server.Options
	pools *session.Pools
}

// openBackend logs the snapshot's problems and opens the journal.
func (a *app) openBackend(cmd *cobra.Command, snapshot *config.Snapshot) (*backend, error) {
	signal.Ignore(syscall.SIGPIPE) // a closed stdout or stderr must not end calls in flight
	server.TuneGC(cmd.Context())
	b := &backend{Options: server.Options{Live: config.NewLive(snapshot), Version: version()}}
	options := &slog.HandlerOptions{Level: liveLevel{b.Live}, ReplaceAttr: a.attrInFolder}
	if b.Log = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), options)); snapshot.Global.LogJSON {
		b.Log = slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), options))
	}
	for _, p := range snapshot.Problems {
		p.Log(b.Log)
	}
	if len(snapshot.Pools) == 0 {
		b.Log.Warn("no database is served; add one with: " + a.command("db add NAME URL"))
	}

	if path := snapshot.Global.AuditPath; path == config.Stdout {
		b.Journal = audit.ToWriter(cmd.OutOrStdout())
	} else {
		var err error
		if b.Journal, err = audit.Open(path); err != nil {
			return nil, fmt.Errorf("%w: %s", err, a.command("config set mcp.audit.path FOLDER"))
		}
	}
	b.pools = session.NewPools(b.Live, a.drivers, b.Log)
	if snapshot.Global.MetricsAddress != "" {
		b.Metrics = server.NewMetrics(b.Live, b.Journal, b.pools.Stats)
	}
	b.Tools = tool.New(b.Live, b.Journal, b.pools, b.Log, b.Metrics.Observe)
	return b, nil
}

// watch applies changes to the folder until the returned function is called.
func (b *backend) watch() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	fixed := fixedSettings(&b.Live.Current().Global)
	go func() {
		defer close(done)
		b.Live.Watch(ctx, b.Log, func(s *config.Snapshot) {
			b.pools.Sweep()
			if now := fixedSettings(&s.Global); now != fixed {
				fixed = now
				b.Log.Warn("a change to standalone.*, metrics.address, mcp.audit.path or log.format takes a restart")
			}
		})
	}()
	return func() { cancel(); <-done }
}

// fixedSettings returns, in a form that compares, the settings that are read only at start-up.
func fixedSettings(g *config.Global) string {
	return fmt.Sprintln(g.Binds, g.HTTPPort, g.HTTPSPort, g.Secure, g.Cert, g.CertKey, g.MetricsAddress, g.AuditPath, g.LogJSON)
}

// close ends the backend's work. No call may be running.
func (b *backend) close() error {
	b.pools.Close()
	return b.Journal.Close()
}

// liveLevel is log.level as it stands now.
type liveLevel struct{ live *config.Live }

func (l liveLevel) Level() slog.Level { return l.live.Current().Global.LogLevel }
