package mysql

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"

	"sqlgate/internal/engine"
)

// tlsMode is the mysql client's ssl-mode, weakest first.
type tlsMode uint8

const (
	tlsUnset tlsMode = iota
	tlsDisabled
	tlsPreferred
	tlsRequired
	tlsVerifyCA
	tlsVerifyIdentity
)

type tlsOptions struct {
	mode                 tlsMode
	required, unverified bool // JDBC's older switches
	ca, cert, key        string
}

func (o *tlsOptions) setMode(value string) error {
	var mode tlsMode
	switch fold(value) {
	case "disabled", "disable", "false", "0":
		mode = tlsDisabled
	case "preferred", "prefer":
		mode = tlsPreferred
	case "required", "require", "trust", "skipverify":
		mode = tlsRequired
	case "verifyca":
		mode = tlsVerifyCA
	case "verifyidentity", "verifyfull", "true", "1":
		mode = tlsVerifyIdentity
	default:
		return errors.New("must be DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY")
	}
	if o.mode != tlsUnset && o.mode != mode {
		return errors.New("contradicts another; keep only ssl-mode")
	}
	o.mode = mode
	return nil
}

// resolve returns the mode in force for host.
func (o *tlsOptions) resolve(host string) tlsMode {
	mode := o.mode
	switch {
	case mode == tlsUnset && engine.IsLocal(host) && o.ca == "" && o.cert == "" && !o.required:
		return tlsDisabled
	case mode == tlsUnset:
		mode = tlsVerifyIdentity
	case o.required:
		mode = max(mode, tlsRequired)
	}
	if o.unverified {
		mode = min(mode, tlsRequired)
	}
	if mode == tlsRequired && o.ca != "" {
		return tlsVerifyCA // an authority that is named is meant to be checked
	}
	return mode
}

func (o *tlsOptions) config(mode tlsMode, host string) (*tls.Config, error) {
	if mode == tlsDisabled {
		return nil, nil
	}
	config, err := engine.TLSConfig(host, o.ca)
	if err != nil {
		return nil, err
	}
	if o.cert != "" || o.key != "" {
		pair, err := tls.LoadX509KeyPair(o.cert, o.key)
		if err != nil {
			return nil, fmt.Errorf("URL parameters ssl-cert and ssl-key must name a PEM certificate and its key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	config.InsecureSkipVerify = mode != tlsVerifyIdentity
	if mode == tlsVerifyCA {
		config.VerifyConnection = func(state tls.ConnectionState) error {
			options := x509.VerifyOptions{Roots: config.RootCAs, Intermediates: x509.NewCertPool()}
			for _, cert := range state.PeerCertificates[1:] {
				options.Intermediates.AddCert(cert)
			}
			_, err := state.PeerCertificates[0].Verify(options)
			return err
		}
	}
	return config, nil
}
