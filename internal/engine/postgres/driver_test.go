package postgres

import (
	"crypto/x509"
	"encoding/pem"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sqlgate/internal/engine"
	"sqlgate/internal/testdb"
)

func TestMain(m *testing.M) { os.Exit(testdb.Main(m)) }

func TestOnlyLocalHostsGoUnverified(t *testing.T) {
	t.Setenv("PGSSLMODE", "disable")
	for url, verified := range map[string]bool{
		"postgres://u@db.example.com/d":                    true,
		"postgresql://u@localhost,db.example.com/d":        true,
		"postgres://u@localhost/d?host=db.example.com":     true,
		"jdbc:postgresql://127.0.0.1/d?ssl=true":           true,
		"postgres://u@db.example.com/d?sslmode=disable":    false,
		"jdbc:postgresql://db.example.com/d?ssl=false":     false,
		"postgres://u@[::1]/d":                             false,
		"postgres:///d?host=/run/postgresql":               false,
		"postgres://u@localhost.example.com/d?user=a%2Bb+": true,
	} {
		config, err := parseTarget(engine.Target{URL: url})
		if err != nil {
			t.Fatalf("%s: %v", url, err)
		}
		got := config.TLSConfig != nil && !config.TLSConfig.InsecureSkipVerify
		for _, fallback := range config.Fallbacks {
			got = got && fallback.TLSConfig != nil
		}
		if got != verified {
			t.Errorf("%s: verified is %t", url, got)
		}
	}
}

func TestJDBCParametersAndTheTargetsAccount(t *testing.T) {
	config, err := parseTarget(engine.Target{Username: "a b", Password: "a@b%zz",
		URL: "jdbc:postgresql://localhost:5433/d?user=old&currentSchema=s&ApplicationName=x&options=-c%20work_mem=1MB"})
	if err != nil {
		t.Fatal(err)
	}
	params := config.RuntimeParams
	if config.User != "a b" || config.Password != "a@b%zz" || config.Port != 5433 ||
		params["search_path"] != "s" || params["options"] != "-c work_mem=1MB" || params["ApplicationName"] != "" {
		t.Errorf("got %s, port %d, %v", config.User, config.Port, params)
	}
}

func TestAPrivateAuthority(t *testing.T) {
	// httptest's certificate is its own authority, and names 127.0.0.1.
	source := httptest.NewTLSServer(nil)
	source.Close()
	pair := source.TLS.Certificates[0]
	key, err := x509.MarshalPKCS8PrivateKey(pair.PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]})
	ca := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(ca, certificate, 0o600); err != nil {
		t.Fatal(err)
	}

	server := testdb.NewServer(t, testdb.Postgres)
	db := server.New(t)
	connect := func(parameters, caFile string) error {
		target := db.Target()
		target.URL, _, _ = strings.Cut(target.URL, "?")
		target.URL, target.CAFile = target.URL+parameters, caFile
		database, err := open(target)
		if err != nil {
			return err
		}
		conn, err := database.Connect(t.Context(), true)
		if err == nil {
			conn.Close()
		}
		return err
	}
	if err := connect("", ca); err == nil || !strings.Contains(err.Error(), "sslmode=disable") {
		t.Errorf("a server without TLS: %v", err)
	}

	// The server writes its own files, so that they have the owner and mode that it demands.
	data := db.Admin().Value(t, "SHOW data_directory")
	for name, text := range map[string][]byte{"server.crt": certificate, "server.key": pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})} {
		db.Admin().Exec(t, "COPY (SELECT unnest(string_to_array('"+string(text)+"', chr(10)))) TO PROGRAM 'umask 077; cat > "+filepath.Join(data, name)+"'")
	}
	server.Stop()
	server.Start(t, "ssl=on")
	if err := connect("", ca); err != nil {
		t.Errorf("with the authority: %v", err)
	}
	if err := connect("?sslmode=verify-full", ""); err == nil || !strings.Contains(err.Error(), "db.tls.ca") {
		t.Errorf("without the authority: %v", err)
	}
}
