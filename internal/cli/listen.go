package cli

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"sqlgate/internal/config"
	"sqlgate/internal/server"
)

// sockets is what serve listens on.
type sockets struct {
	mcp        []net.Listener
	metrics    net.Listener     // nil if they are off
	cert       *tls.Certificate // nil for plain HTTP
	selfSigned string           // the certificate's file, if sqlgate made it
}

func (a *app) listen(cmd *cobra.Command, snapshot *config.Snapshot, flags serveFlags) (*sockets, error) {
	global, s := &snapshot.Global, &sockets{}
	port := global.HTTPPort
	if flags.secure || flags.certificate != "" || global.Secure {
		port = global.HTTPSPort
		if err := s.loadCertificate(snapshot, flags); err != nil {
			return nil, fmt.Errorf("cannot serve HTTPS: %w; name a pair with: %s", err, a.command("serve --certificate FILE --key FILE"))
		}
	}
	if cmd.Flags().Changed("port") {
		port = flags.port
	}
	for _, bind := range global.Binds {
		l, err := server.Listen(cmd.Context(), net.JoinHostPort(bind, strconv.Itoa(port)))
		if err != nil {
			s.close()
			again := a.command("serve")
			if cmd.Name() != "serve" { // demo brings its own folder
				again = cmd.CommandPath()
			}
			return nil, fmt.Errorf("%w; if the address is wrong, change standalone.binds; to take another port, run: %s --port N", err, again)
		}
		s.mcp, port = append(s.mcp, l), tcpAddr(l).Port
	}
	if global.MetricsAddress != "" {
		var err error
		if s.metrics, err = server.Listen(cmd.Context(), global.MetricsAddress); err != nil {
			s.close()
			return nil, fmt.Errorf("cannot serve metrics: %w; choose another address with: %s", err, a.command("config set metrics.address HOST:PORT"))
		}
	}
	return s, nil
}

func (s *sockets) loadCertificate(snapshot *config.Snapshot, flags serveFlags) (err error) {
	global := &snapshot.Global
	switch {
	case flags.certificate != "":
		s.cert, err = server.LoadCertificate(flags.certificate, flags.key)
	case global.Cert != "" && global.CertKey != "":
		s.cert, err = server.LoadCertificate(global.Cert, global.CertKey)
	case global.Cert != "" || global.CertKey != "":
		err = errors.New("only one of standalone.https.cert and standalone.https.cert.key is set")
	default:
		hosts := append([]string{"localhost", "127.0.0.1", "::1"}, global.Binds...)
		if name, err := os.Hostname(); err == nil {
			hosts = append(hosts, name)
		}
		if public, err := url.Parse(global.PublicURL); err == nil && public.Host != "" {
			hosts = append(hosts, public.Hostname())
		}
		slices.Sort(hosts)
		base := filepath.Join(snapshot.Dir, "global", "standalone", "sqlgate-self-signed") // ORDS's own pair is self-signed.*
		s.selfSigned = base + ".pem"
		s.cert, err = server.SelfSigned(s.selfSigned, base+".key", slices.Compact(hosts))
	}
	return err
}

func (s *sockets) report(log *slog.Logger) {
	if s.selfSigned != "" {
		log.Warn("the certificate is self-signed, so each client must be told to trust it", "file", s.selfSigned)
	}
	for _, l := range s.mcp {
		if s.cert == nil && !tcpAddr(l).IP.IsLoopback() {
			log.Warn("tokens cross the network in clear unless a proxy in front has TLS; --secure turns it on here", "address", l.Addr().String())
		}
		log.Info("listening", "url", s.url(l))
	}
}

func (s *sockets) url(l net.Listener) string {
	return localURL(s.cert != nil, tcpAddr(l).IP.String(), tcpAddr(l).Port)
}

// localURL returns the URL at which this machine reaches an endpoint bound to host.
func localURL(secure bool, host string, port int) string {
	if net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	u := url.URL{Scheme: "http", Host: net.JoinHostPort(host, strconv.Itoa(port)), Path: "/mcp"}
	if secure {
		u.Scheme = "https"
	}
	return u.String()
}

func (s *sockets) close() {
	for _, l := range append(s.mcp, s.metrics) {
		if l != nil {
			_ = l.Close() // the server may have closed it
		}
	}
}

func tcpAddr(l net.Listener) *net.TCPAddr { return l.Addr().(*net.TCPAddr) }
