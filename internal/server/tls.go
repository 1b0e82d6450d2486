package server

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// LoadCertificate reads a certificate chain and its key, each in PEM or DER.
func LoadCertificate(certFile, keyFile string) (*tls.Certificate, error) {
	chain, err := os.ReadFile(certFile)
	if err != nil {
		return nil, err
	}
	key, err := os.ReadFile(keyFile)
	if err != nil {
		return nil, err
	}
	if certs, err := x509.ParseCertificates(chain); err == nil {
		chain = nil
		for _, cert := range certs {
			chain = append(chain, toPEM("CERTIFICATE", cert.Raw)...)
		}
	}
	if block, _ := pem.Decode(key); block == nil {
		key = toPEM("PRIVATE KEY", key) // X509KeyPair tries PKCS #1, PKCS #8 and SEC 1 under any label
	}
	pair, err := tls.X509KeyPair(chain, key)
	if err != nil {
		return nil, fmt.Errorf("%s and %s are not a certificate and its unencrypted key, in PEM or DER: %w", certFile, keyFile, err)
	}
	return &pair, nil
}

// SelfSigned returns the pair kept in the files, so that clients need to trust
// it only once. It makes a new one if that is missing, lacks one of the hosts or
// has under a month left.
func SelfSigned(certFile, keyFile string, hosts []string) (*tls.Certificate, error) {
	now := time.Now()
	if pair, err := LoadCertificate(certFile, keyFile); err == nil && now.AddDate(0, 1, 0).Before(pair.Leaf.NotAfter) &&
		!slices.ContainsFunc(hosts, func(host string) bool { return pair.Leaf.VerifyHostname(host) != nil }) {
		return pair, nil
	}
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: "sqlgate"},
		NotBefore: now.Add(-time.Hour), NotAfter: now.AddDate(1, 0, 0),
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	for _, host := range hosts {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	certDER, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(keyFile), 0o755); err != nil {
		return nil, err
	}
	if err := os.WriteFile(keyFile, toPEM("PRIVATE KEY", keyDER), 0o600); err != nil {
		return nil, err
	}
	if err := os.WriteFile(certFile, toPEM("CERTIFICATE", certDER), 0o644); err != nil {
		return nil, err
	}
	return LoadCertificate(certFile, keyFile)
}

func toPEM(label string, der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: label, Bytes: der})
}
