package oracle

import (
	"archive/zip"
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha1"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/pem"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"sqlgate/internal/engine"
)

// selfSigned returns a certificate as orapki makes them: its name is only in CN.
func selfSigned(t *testing.T, name string) tls.Certificate {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	template := &x509.Certificate{Subject: pkix.Name{CommonName: name, Organization: []string{"Example, Inc."}}, NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	must(t, err)
	leaf, err := x509.ParseCertificate(der)
	must(t, err)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}
}

// autoLoginWallet writes a cwallet.sso: a header that hides a password, then PKCS #12 under that password.
func autoLoginWallet(t *testing.T, own tls.Certificate, trusted *x509.Certificate) []byte {
	der := func(v any) []byte {
		b, err := asn1.Marshal(v)
		must(t, err)
		return b
	}
	wrap := func(class, tag int, compound bool, parts ...[]byte) []byte {
		return der(asn1.RawValue{Class: class, Tag: tag, IsCompound: compound, Bytes: slices.Concat(parts...)})
	}
	sequence := func(parts ...[]byte) []byte { return wrap(asn1.ClassUniversal, asn1.TagSequence, true, parts...) }
	pkcs := func(id ...int) []byte { return der(append(asn1.ObjectIdentifier{1, 2, 840, 113549, 1}, id...)) }
	typed := func(id, content []byte) []byte {
		return sequence(id, wrap(asn1.ClassContextSpecific, 0, true, content))
	}
	certificate := func(c *x509.Certificate) []byte { return typed(pkcs(12, 10, 1, 3), typed(pkcs(9, 22, 1), der(c.Raw))) }

	key, err := x509.MarshalPKCS8PrivateKey(own.PrivateKey)
	must(t, err)
	bags := sequence(typed(pkcs(12, 10, 1, 1), key), certificate(own.Leaf), certificate(trusted))
	padding := aes.BlockSize - len(bags)%aes.BlockSize
	secret, zeros := "sixteen bytes ok", make([]byte, aes.BlockSize)
	bagKey, err := pbkdf2.Key(sha1.New, secret, zeros, 1, 32)
	must(t, err)
	sealed := crypt(cipher.NewCBCEncrypter, bagKey, append(bags, bytes.Repeat([]byte{byte(padding)}, padding)...))
	scheme := sequence(pkcs(5, 13), sequence(
		sequence(pkcs(5, 12), sequence(der(zeros), der(1))),
		sequence(der(asn1.ObjectIdentifier{2, 16, 840, 1, 101, 3, 4, 1, 42}), der(zeros))))
	safe := typed(pkcs(7, 6), sequence(der(0), sequence(pkcs(7, 1), scheme, wrap(asn1.ClassContextSpecific, 0, false, sealed))))

	block, err := aes.NewCipher(zeros)
	must(t, err)
	hidden := []byte(secret)
	cipher.NewCBCEncrypter(block, unhex("c034d8311c02cef851f0144b81ed4bf2")).CryptBlocks(hidden, hidden)
	return slices.Concat(unhex("a1f84e36000000060000002106"), zeros, hidden, sequence(der(3), typed(pkcs(7, 1), der(sequence(safe)))))
}

func zipOf(t *testing.T, files map[string]string) string {
	var b bytes.Buffer
	archive := zip.NewWriter(&b)
	for name, text := range files {
		w, err := archive.Create("Wallet_db/" + name)
		must(t, err)
		_, err = w.Write([]byte(text))
		must(t, err)
	}
	must(t, archive.Close())
	return filepath.Join(writeFiles(t, map[string]string{"wallet.zip": b.String()}), "wallet.zip")
}

func TestTCPS(t *testing.T) {
	certificate, other := selfSigned(t, "localhost"), selfSigned(t, "client")
	pemOf := func(c tls.Certificate) string {
		return filepath.Join(writeFiles(t, map[string]string{"ca": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.Leaf.Raw}))}), "ca")
	}
	s := (&server{tls: &tls.Config{Certificates: []tls.Certificate{certificate}, MaxVersion: tls.VersionTLS12}}).start(t)
	for _, test := range []struct {
		host, options string
		ca            tls.Certificate
		fails         string
	}{
		{"localhost", "", certificate, ""},
		{"localhost", "", other, "db.tls.ca"},
		{"localhost", "?ssl_server_dn_match=off", other, "db.tls.ca"},
		{"localhost", "?ssl_server_cert_dn=CN=localhost", certificate, "SSL_SERVER_CERT_DN is"},
		{"127.0.0.1", "", certificate, "not for 127.0.0.1"},
		{"127.0.0.1", "?ssl_server_dn_match=off", certificate, ""},
		{"127.0.0.1", `?ssl_server_cert_dn="O=Example\, Inc., cn = LOCALHOST"`, certificate, ""},
	} {
		url := "jdbc:oracle:thin:hr@tcps://" + test.host + ":" + s.port + "/p" + test.options
		_, err := connect(t, engine.Target{URL: url, Password: password, CAFile: pemOf(test.ca)})
		if test.fails != "" {
			mentions(t, err, test.fails)
		} else if err != nil {
			t.Errorf("%s: %v", url, err)
		}
	}

	t.Run("wallet", func(t *testing.T) {
		clients := x509.NewCertPool()
		clients.AddCert(other.Leaf)
		config := s.tls.Clone()
		config.ClientAuth, config.ClientCAs = tls.RequireAndVerifyClientCert, clients
		s := (&server{tls: config, script: map[string]reply{"slow": {hangs: true}}}).start(t)
		files := map[string]string{
			"tnsnames.ora": "db_low = (description=(address=(protocol=tcps)(port=" + s.port + ")(host=localhost))(connect_data=(service_name=low))(security=(ssl_server_dn_match=yes)))",
			walletFile:     string(autoLoginWallet(t, other, certificate.Leaf)),
		}
		dir, archive, temporary := writeFiles(t, files), zipOf(t, files), t.TempDir()
		t.Setenv("TMPDIR", temporary)
		for _, target := range []engine.Target{
			{WalletZip: archive, WalletService: "DB_LOW"},
			{TNSDirectory: dir, TNSAlias: "db_low"},
			{URL: "jdbc:oracle:thin:@tcps://localhost:" + s.port + "/low?wallet_location=" + dir},
		} {
			target.Username, target.Password = "admin", password
			c, err := connect(t, target)
			must(t, err)
			must(t, c.Begin(t.Context(), &engine.Txn{}))
			s.cancel(t, c, "BEGIN slow; END;", "BEGIN slow; END;")
			s.await("BREAK")
		}
		left, err := os.ReadDir(temporary)
		must(t, err)
		same(t, len(left), 0)

		files[walletFile] = files[walletFile][:20]
		_, err = open(engine.Target{WalletZip: zipOf(t, files), WalletService: "db_low"})
		mentions(t, err, "damaged")
	})
}
