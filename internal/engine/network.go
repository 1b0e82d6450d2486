package engine

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
)

// IsLocal reports whether host is this machine: a loopback name or address, or a socket's path.
func IsLocal(host string) bool {
	return host == "" || strings.HasPrefix(host, "/") || strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

// TLSConfig verifies that the server is host, by the certificates in caFile or,
// if that is empty, by the system's.
func TLSConfig(host, caFile string) (*tls.Config, error) {
	config := &tls.Config{ServerName: host, MinVersion: tls.VersionTLS12}
	if caFile == "" {
		return config, nil
	}
	pem, err := os.ReadFile(caFile)
	if err != nil {
		return nil, fmt.Errorf("db.tls.ca: %w", err)
	}
	config.RootCAs = x509.NewCertPool()
	if !config.RootCAs.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("db.tls.ca: %s holds no PEM certificate", caFile)
	}
	return config, nil
}

// ExplainTLS adds the remedy to a certificate error, and returns any other as it is.
func ExplainTLS(err error) error {
	var (
		verification *tls.CertificateVerificationError
		authority    x509.UnknownAuthorityError
	)
	if errors.As(err, &verification) || errors.As(err, &authority) {
		return fmt.Errorf("%w; set db.tls.ca to the PEM file of the authority that signed the server's certificate, and connect by a name that the certificate holds", err)
	}
	return err
}
