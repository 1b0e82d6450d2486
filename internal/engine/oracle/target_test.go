package oracle

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"sqlgate/internal/engine"
)

const tnsnames = `# Production (do not edit
broken = (DESCRIPTION = (ADDRESS = (HOST = x)
Sales, sales.example.com =
  (DESCRIPTION =   # two nodes
    (ADDRESS_LIST =
      (ADDRESS = (PROTOCOL = tcp)(HOST = a.example.com)(PORT = 1522)(SEND_BUF_SIZE = 65535))
      (ADDRESS = (HOST = b.example.com))
    )
    (CONNECT_DATA = (SERVER = DEDICATED) (SERVICE_NAME = sales))
  )
  easy = tcps://c.example.com:2484/hr
IFILE = more.ora
`

const sales = "TCP a.example.com 1522 (SERVER=DEDICATED)(SERVICE_NAME=sales); TCP b.example.com 1521 (SERVER=DEDICATED)(SERVICE_NAME=sales)"

func writeFiles(t testing.TB, files map[string]string) (dir string) {
	dir = t.TempDir()
	for name, text := range files {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

func summary(t testing.TB, from engine.Target) string {
	t.Helper()
	target, err := readTarget(from)
	must(t, err)
	shorten := strings.NewReplacer("(DESCRIPTION=(ADDRESS=(PROTOCOL=", "", ")(HOST=", " ", ")(PORT=", " ", "))(CONNECT_DATA=", " ")
	var addresses []string
	for _, a := range target.addresses {
		addresses = append(addresses, strings.TrimSuffix(shorten.Replace(a.descriptor()), "))"))
	}
	return strings.TrimSpace(target.user + " " + strings.Join(addresses, "; "))
}

func TestURLs(t *testing.T) {
	dir := writeFiles(t, map[string]string{"tnsnames.ora": tnsnames, "more.ora": "old=(DESCRIPTION=(ADDRESS=(HOST=d))(CONNECT_DATA=(SID=ORCL)))"})
	for url, want := range map[string]string{
		"jdbc:oracle:thin:@//db:1522/pdb1":                     "TCP db 1522 (SERVICE_NAME=pdb1)",
		" JDBC:Oracle:thin:@db/pdb1.example.com ":              "TCP db 1521 (SERVICE_NAME=pdb1.example.com)",
		"jdbc:oracle:thin:scott/@db:1521:ORCL":                 "scott TCP db 1521 (SID=ORCL)",
		"jdbc:oracle:thin:@[::1]:1521/p:dedicated/node1":       "TCP ::1 1521 (SERVICE_NAME=p)(SERVER=dedicated)(INSTANCE_NAME=node1)",
		"jdbc:oracle:thin:@tcps://a,b:2484;c/p?retry_count=20": "TCPS a 2484 (SERVICE_NAME=p); TCPS b 2484 (SERVICE_NAME=p); TCPS c 1521 (SERVICE_NAME=p)",
		"jdbc:oracle:thin:@sales?TNS_ADMIN=" + dir:             sales,
		"jdbc:oracle:thin:@EASY?TNS_ADMIN=" + dir:              "TCPS c.example.com 2484 (SERVICE_NAME=hr)",
		"jdbc:oracle:thin:@old?oracle.net.tns_admin=" + dir:    "TCP d 1521 (SID=ORCL)",
		"oracle://c%23%23hr@db/pdb1":                           "c##hr TCP db 1521 (SERVICE_NAME=pdb1)",
		"oracle://hr@db:2484?sid=ORCL&ssl=true":                "hr TCPS db 2484 (SID=ORCL)",
		`jdbc:oracle:thin:@(description=(retry_count=3)(address=(protocol=tcps)(port=1522)(host=adb))
			(connect_data=(service_name=x_low))(security=(ssl_server_cert_dn="CN=a, O=b (c)?")))`: "TCPS adb 1522 (SERVICE_NAME=x_low)",
		`jdbc:oracle:thin:@(DESCRIPTION_LIST=(DESCRIPTION=(ADDRESS=(HOST=a))(CONNECT_DATA=(SERVICE_NAME=main)))
			(DESCRIPTION=(CONNECT_DATA=(SERVICE_NAME=standby))(ADDRESS=(HOST=b))))`: "TCP a 1521 (SERVICE_NAME=main); TCP b 1521 (SERVICE_NAME=standby)",
	} {
		same(t, summary(t, engine.Target{URL: url}), want)
	}
	same(t, summary(t, engine.Target{URL: "oracle://a@db/p", Username: "b"}), "b TCP db 1521 (SERVICE_NAME=p)")
	same(t, summary(t, engine.Target{Hostname: "db", SID: "ORCL"}), "TCP db 1521 (SID=ORCL)")
}

func TestTNSNamesAsEditorsSaveIt(t *testing.T) {
	_, fromSales, _ := strings.Cut(tnsnames, "(HOST = x)\n")
	windows := strings.ReplaceAll(fromSales, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	must(t, err)
	for _, text := range []string{tnsnames, "\ufeff" + windows, utf16, "# caf\xe9\n" + windows} {
		dir := writeFiles(t, map[string]string{"tnsnames.ora": text, "more.ora": ""})
		same(t, summary(t, engine.Target{TNSDirectory: dir, TNSAlias: "SALES.example.com "}), sales)
	}
}

func TestBadTargets(t *testing.T) {
	dir := writeFiles(t, map[string]string{"tnsnames.ora": tnsnames, "more.ora": ""})
	loop := writeFiles(t, map[string]string{"tnsnames.ora": "IFILE=tnsnames.ora"})
	jdbc := func(rest string) engine.Target { return engine.Target{URL: "jdbc:oracle:thin:u/secret@" + rest} }
	for want, target := range map[string]engine.Target{
		"db.servicename or db.sid: there is no service": {Hostname: "db"},
		"port is not a number":                          {Hostname: "db", Port: "15x", SID: "a"},
		"not a host name":                               {Hostname: "db)(PORT=1", SID: "a"},
		"quotation mark":                                {Hostname: "db", ServiceName: `"a"`},
		"not TCPS":                                      {Hostname: "db", SID: "a", CAFile: "ca.pem"},
		"it has: BROKEN, EASY, SALES":                   {TNSDirectory: dir, TNSAlias: "sails"},
		"broken in tnsnames.ora: ADDRESS":               {TNSDirectory: dir, TNSAlias: "broken"},
		"IFILE":                                         {TNSDirectory: loop, TNSAlias: "a"},
		"not a valid zip":                               {WalletZip: filepath.Join(dir, "tnsnames.ora")},
		"write it as":                                   {URL: "oracle:secret"},
		"TNS_ADMIN":                                     jdbc("sales"),
		"LDAP":                                          jdbc("ldap://oid:389/sales,cn=OracleContext"),
		"use TCP or TCPS":                               jdbc("(DESCRIPTION=(ADDRESS=(PROTOCOL=IPC)(KEY=k)))"),
		"no ADDRESS":                                    jdbc("(DESCRIPTION=(CONNECT_DATA=(SID=a)))"),
		"nested more than":                              jdbc(strings.Repeat("(A=", 100_000) + ")"),
		`"encription" is not supported`:                 jdbc("db/p?encription=required"),
		"must be REJECTED":                              jdbc("db/p?encryption=yes"),
	} {
		_, err := open(target)
		if mentions(t, err, want); err != nil && strings.Contains(err.Error(), "secret") {
			t.Errorf("%v holds the password", err)
		}
	}
}

func FuzzTarget(f *testing.F) {
	f.Add(tnsnames, "jdbc:oracle:thin:@sales")
	f.Add(`a=(DESCRIPTION=(ADDRESS=(HOST=h))(CONNECT_DATA=(SID="a (b)")))`, "jdbc:oracle:thin:@a?ssl_server_dn_match=no")
	f.Add("", "oracle://u@a,[::1]:2;c/s:d/i?ssl=true")
	f.Fuzz(func(t *testing.T, file, url string) {
		if strings.Contains(strings.ToLower(unescape(url+file)), "admin") {
			t.Skip("would read a real folder")
		}
		target := &target{read: func(string) ([]byte, error) { return []byte(file), nil }}
		if target.addURL(url) != nil {
			return
		}
		// What the listener is sent must read back as the same single address.
		for _, a := range target.addresses {
			again := *target
			again.addresses = nil
			p, err := parseDescriptor(a.descriptor())
			must(t, err)
			must(t, again.addDescriptor(p, pair{}))
			if len(again.addresses) != 1 || again.addresses[0].descriptor() != a.descriptor() {
				t.Fatalf("%s reads back as %v", a.descriptor(), again.addresses)
			}
		}
	})
}

func TestLogon(t *testing.T) {
	s := new(server).start(t)
	target := s.target()
	target.Username = "app[hr]"
	_, err := connect(t, target)
	must(t, err)
	same(t, s.take()[:2], []event{
		{what: "CONNECT", binds: []string{"(DESCRIPTION=(ADDRESS=(PROTOCOL=TCP)(HOST=127.0.0.1)(PORT=" + s.port + "))(CONNECT_DATA=(SERVICE_NAME=pdb1)))"}},
		{what: "LOGON", binds: []string{"app", "hr"}},
	})
	_, err = connect(t, engine.Target{URL: "jdbc:oracle:thin:hr@127.0.0.1:" + s.port + ":ORCL", Password: password})
	must(t, err)
}

func TestFailover(t *testing.T) {
	good := new(server).start(t)
	refuses := (&server{refuse: 12514}).start(t)
	redirects := (&server{redirect: "(ADDRESS=(PROTOCOL=TCP)(HOST=127.0.0.1)(PORT=" + good.port + "))"}).start(t)
	through := func(password string, servers ...*server) error {
		var hosts []string
		for _, s := range servers {
			hosts = append(hosts, "127.0.0.1:"+s.port)
		}
		// So long a name takes the descriptor into a packet of its own.
		_, err := connect(t, engine.Target{URL: "oracle://hr@" + strings.Join(hosts, ",") + "/" + strings.Repeat("s", 200), Password: password})
		return err
	}
	must(t, through(password, refuses, redirects))
	mentions(t, through(password, refuses), "db.servicename")

	good.take()
	err := through("wrong%zz", good, good)
	if mentions(t, err, "ORA-01017"); strings.Contains(err.Error(), "zz") {
		t.Errorf("%v holds the password", err)
	}
	same(t, good.trail(), []string{"CONNECT", "LOGON"}) // a second try would help to lock the account
}

func TestRequiredEncryptionIsEnforced(t *testing.T) {
	url := "jdbc:oracle:thin:hr@127.0.0.1:" + new(server).start(t).port + "/p?oracle.net.encryption_client="
	_, err := connect(t, engine.Target{URL: url + "requested", Password: password})
	must(t, err)
	_, err = connect(t, engine.Target{URL: url + "required", Password: password})
	mentions(t, err, "did not agree")
}

func TestConnectToSilentListener(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	db, err := open(engine.Target{URL: "oracle://hr@" + listener.Addr().String() + "/p", Password: password})
	must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err = db.Connect(ctx, false)
	mentions(t, err, listener.Addr().String())
}
