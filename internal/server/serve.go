package server

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

const (
	maxHeaderBytes = 64 << 10
	// idleTimeout outlasts that of proxies (nginx: 60 s), so that they close a
	// connection first and never send a call down one that is closing.
	idleTimeout = 120 * time.Second
	// linger is how long an idle connection is given, at shutdown, to send one
	// more request and be told to close.
	linger = time.Second
)

// Listen returns a listener for [Server.Serve]. It is plain TCP: Go's default,
// Multipath TCP, takes no socket filter, which emptyBacklog needs.
func Listen(ctx context.Context, address string) (net.Listener, error) {
	var config net.ListenConfig
	config.SetMultipathTCP(false)
	return config.Listen(ctx, "tcp", address)
}

func (s *Server) httpServer(handler http.Handler) *http.Server {
	return &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: s.patience / 3,
		ReadTimeout:       s.patience,
		WriteTimeout:      s.patience + s.patience/3, // lifted while a tool runs
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn),
	}
}

// Serve answers on the listeners, with TLS if cert is not nil, until ctx ends.
// It then reports that it is not ready, goes on taking calls for drain so that a
// load balancer can notice, and returns when every call has been answered.
func (s *Server) Serve(ctx context.Context, listeners []net.Listener, cert *tls.Certificate, drain time.Duration) error {
	defer s.lanes.close()
	var open atomic.Int64
	srv := s.httpServer(s)
	srv.ConnState = func(_ net.Conn, state http.ConnState) {
		switch state {
		case http.StateNew:
			open.Add(1)
		case http.StateClosed, http.StateHijacked:
			open.Add(-1)
		default:
		}
	}
	serve := srv.Serve
	if cert != nil {
		srv.TLSConfig = &tls.Config{Certificates: []tls.Certificate{*cert}, MinVersion: tls.VersionTLS12}
		serve = func(l net.Listener) error { return srv.ServeTLS(l, "", "") }
	}
	var accepting sync.WaitGroup
	failed := make(chan error, len(listeners))
	for _, l := range listeners {
		accepting.Go(func() { failed <- serve(l) })
	}
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}

	// Shutdown alone would drop a request that is on its way down an open
	// connection, and no proxy sends a POST twice.
	s.Log.Info("shutting down once the calls in flight are answered")
	s.draining.Store(true)
	time.Sleep(drain)
	for _, l := range listeners {
		emptyBacklog(l)
		err = errors.Join(err, l.Close())
	}
	accepting.Wait()
	for end := time.Now().Add(linger); open.Load() > 0 && time.Now().Before(end); {
		time.Sleep(linger / 100)
	}
	return errors.Join(err, srv.Shutdown(context.WithoutCancel(ctx)))
}

// ServeMetrics serves /metrics on l until the returned function is called.
func (s *Server) ServeMetrics(l net.Listener) (stop func()) {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", s.Metrics.handler())
	srv := s.httpServer(mux)
	go func() {
		if err := srv.Serve(l); !errors.Is(err, http.ErrServerClosed) {
			s.Log.Error("metrics are no longer served", "error", err)
		}
	}()
	return func() { _ = srv.Close() }
}
