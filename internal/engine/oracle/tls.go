package oracle

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// verifying returns a copy of config, which the driver will change, that checks
// the server as Oracle Net does. Go's own check would refuse the certificates
// that orapki makes, which name their host only in CN, and those that a
// descriptor identifies by DN.
func (a address) verifying(config *tls.Config) *tls.Config {
	config = config.Clone()
	config.InsecureSkipVerify = true // VerifyConnection does it
	config.VerifyConnection = func(state tls.ConnectionState) error {
		leaf, rest := state.PeerCertificates[0], x509.NewCertPool()
		for _, c := range state.PeerCertificates[1:] {
			rest.AddCert(c)
		}
		if _, err := leaf.Verify(x509.VerifyOptions{Roots: config.RootCAs, Intermediates: rest}); err != nil {
			return &tls.CertificateVerificationError{UnverifiedCertificates: state.PeerCertificates, Err: err}
		}
		return a.checkName(leaf, config.ServerName)
	}
	return config
}

// checkName checks the certificate of dialed, which is a.host or where its listener redirected to.
func (a address) checkName(leaf *x509.Certificate, dialed string) error {
	match, dn := a.security.get("SSL_SERVER_DN_MATCH"), a.security.get("SSL_SERVER_CERT_DN")
	names := func(host string) bool {
		return leaf.VerifyHostname(host) == nil || len(leaf.DNSNames) == 0 && strings.EqualFold(leaf.Subject.CommonName, host)
	}
	switch {
	case slices.Contains([]string{"no", "off", "false"}, strings.ToLower(match)):
	case dn != "":
		if !slices.Equal(dnParts(dn), dnParts(leaf.Subject.String())) {
			return fmt.Errorf("the server's certificate is for %q, but SSL_SERVER_CERT_DN is %q", leaf.Subject, dn)
		}
	case !names(a.host) && !names(dialed):
		return fmt.Errorf("the server's certificate is for %q, not for %s; connect by a name that it holds, or set SSL_SERVER_CERT_DN to that DN", leaf.Subject, a.host)
	}
	return nil
}

var dnSpace = regexp.MustCompile(`\s*([=,])\s*`)

// dnParts returns a distinguished name in a form that ignores order, case, escapes and spacing.
func dnParts(dn string) []string {
	dn = strings.NewReplacer(`\`, "", `"`, "").Replace(strings.ToLower(strings.TrimSpace(dn)))
	return slices.Sorted(strings.SplitSeq(dnSpace.ReplaceAllString(dn, "$1"), ","))
}
