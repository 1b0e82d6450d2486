package mysql

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sqlgate/internal/engine"
	"sqlgate/internal/testdb"
)

func TestURL(t *testing.T) {
	for url, want := range map[string]string{
		"mysql://u@db.test/app":                              "u tcp db.test:3306 app verified",
		"JDBC:MariaDB://db.test:3307/my%20app?user=u":        "u tcp db.test:3307 my app verified",
		"mysql://u%40corp@[::1]/":                            "u@corp tcp [::1]:3306  plain",
		"mysql://u@/app?socket=/run/mysqld.sock":             "u unix /run/mysqld.sock app plain",
		"mysql://u@localhost?tls=true":                       "u tcp localhost:3306  verified",
		"mysql://u@db.test/a?ssl-mode=DISABLED":              "u tcp db.test:3306 a plain",
		"mysql://u@db.test/a?tls=preferred":                  "u tcp db.test:3306 a optional",
		"mysql://u@db.test/a?tls=skip-verify&parseTime=true": "u tcp db.test:3306 a unverified",
		"jdbc:mariadb://u@db.test/a?sslMode=trust":           "u tcp db.test:3306 a unverified",
		"jdbc:mysql://u@db.test/a?useSSL=false&allowPublicKeyRetrieval=true&characterEncoding=UTF-8": "u tcp db.test:3306 a plain",
		"jdbc:mysql://u@db.test/a?useSSL=true&requireSSL=true&allowMultiQueries=false":               "u tcp db.test:3306 a verified",
		"jdbc:mysql://u@db.test/a?useSSL=true&verifyServerCertificate=false":                         "u tcp db.test:3306 a unverified",
		"jdbc:mysql://u@db.test/a?trustServerCertificate=false":                                      "u tcp db.test:3306 a verified",
	} {
		config, err := parseURL(engine.Target{URL: url})
		if err != nil {
			t.Errorf("%s: %v", url, err)
			continue
		}
		transport := "verified"
		switch {
		case config.TLS == nil:
			transport = "plain"
		case config.AllowFallbackToPlaintext:
			transport = "optional"
		case config.TLS.InsecureSkipVerify:
			transport = "unverified"
		}
		if got := fmt.Sprintln(config.User, config.Net, config.Addr, config.DBName, transport); got != want+"\n" {
			t.Errorf("%s: got %s, want %s", url, got, want)
		}
	}
}

func TestBadURL(t *testing.T) {
	for url, want := range map[string]string{
		"mysql://u:secret%zz@h/a":                           "must look like",
		"mysql://u:secret@tcp(h:3306)/a":                    "must look like",
		"jdbc:mysql:loadbalance://h1,h2/a":                  "one host",
		"mysql://u@h1,h2/a":                                 "one host",
		"mysql://h/a":                                       "db.username",
		"mysql://u@h/a?multiStatements=true":                "multiStatements is unsafe",
		"mysql://u@h/a?allowLoadLocalInfile=yes":            "allowLoadLocalInfile is unsafe",
		"mysql://u@h/a?interpolateParams=1":                 "interpolateParams is unsafe",
		"mysql://u@h/a?sessionVariables=secret":             "sessionVariables is not known",
		"mysql://u@h/a?charset=gbk":                         "charset must be utf8mb4",
		"mysql://u@h/a?ssl-mode=secret":                     "ssl-mode must be",
		"mysql://u@h/a?ssl-mode=REQUIRED&useSSL=false":      "contradicts",
		"mysql://u@h/a?tls=true&tls=false":                  "twice",
		"mysql://u@h/a?socket=/s":                           "both",
		"mysql://u@h/a?tls=false&allowCleartextPasswords=1": "needs TLS",
		"mysql://u@h/a?ssl-cert=/no/such/file":              "ssl-key",
	} {
		if _, err := parseURL(engine.Target{URL: url}); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v, want %q", url, err, want)
		}
	}
}

func FuzzURL(f *testing.F) {
	f.Add("mysql://u@db.test:1/a?ssl-mode=required&useSSL=true")
	f.Add("jdbc:mariadb://[::1]/?user=u&allowMultiQueries=false")
	f.Fuzz(func(t *testing.T, url string) {
		if folded := fold(url); strings.Contains(folded, "cert") || strings.Contains(folded, "sslca") || strings.Contains(folded, "sslkey") {
			t.Skip("it would open a file")
		}
		config, err := parseURL(engine.Target{URL: url})
		if err != nil {
			return
		}
		if config.MultiStatements || config.AllowAllFiles || config.InterpolateParams || len(config.Params) > 0 {
			t.Errorf("unsafe: %+v", config)
		}
		if host := strings.Trim(config.Addr[:strings.LastIndex(config.Addr, ":")+1], "[]:"); !strings.Contains(url, "?") && config.TLS == nil && !engine.IsLocal(host) {
			t.Errorf("%s is reached without TLS", host)
		}
	})
}

// selfSigned writes a certificate for name and its key.
func selfSigned(t *testing.T, name string) (certFile, keyFile string) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, DNSNames: []string{name}, IsCA: true, BasicConstraintsValid: true,
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)
	dir := testdb.TempDir(t)
	certFile, keyFile = filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem")
	must(t, os.WriteFile(certFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), 0o600))
	must(t, os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), 0o600))
	return certFile, keyFile
}

func TestTLS(t *testing.T) {
	cert, key := selfSigned(t, "localhost")
	stranger, _ := selfSigned(t, "localhost")
	for _, kind := range []testdb.Kind{testdb.MariaDB, testdb.MySQL} {
		t.Run(string(kind), func(t *testing.T) {
			db := testdb.NewServer(t, kind, "ssl-cert="+cert, "ssl-key="+key, "ssl-ca="+cert).New(t)
			byName := db.Via(strings.Replace(db.Addr(), "127.0.0.1", "localhost", 1))
			try := func(db *testdb.DB, query, ca, want string) {
				t.Helper()
				target := db.Target()
				target.URL, target.CAFile = target.URL+"?"+query, ca
				database, err := open(target)
				must(t, err)
				if _, err := database.Dialect(t.Context()); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
					t.Errorf("%s with %q: got %v, want %q", target.URL, ca, err, want)
				}
			}
			db.Admin().Exec(t, "ALTER USER "+db.Name+" REQUIRE SSL")
			try(db, "", "", "asks for TLS")
			try(byName, "", cert, "")
			try(byName, "tls=true", "", "db.tls.ca")
			try(db, "", cert, "db.tls.ca")
			try(db, "ssl-mode=VERIFY_CA&ssl-ca="+cert, "", "")
			try(db, "ssl-mode=REQUIRED", "", "")
			try(db, "ssl-mode=REQUIRED", stranger, "db.tls.ca")
			db.Admin().Exec(t, "ALTER USER "+db.Name+" REQUIRE X509")
			try(byName, "", cert, "Access denied")
			try(byName, "ssl-cert="+cert+"&ssl-key="+key, cert, "")
		})
	}
}
