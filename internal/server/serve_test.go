package server

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

func TestShutdownAnswersCallsInFlight(t *testing.T) {
	t.Parallel()
	f := newFixture(t).start()
	running, done := f.wait()
	f.stop()
	eventually(t, "the listener to close", func() bool {
		conn, err := net.DialTimeout("tcp", f.addr, 100*time.Millisecond)
		if err == nil {
			conn.Close()
		}
		return errors.Is(err, syscall.ECONNREFUSED)
	})
	time.Sleep(linger + linger/4)
	if running.Err() != nil {
		t.Fatal("shutdown cancelled the call")
	}
	close(f.tools.release)
	(<-done).expect(t, 200, "finished")
}

func TestDraining(t *testing.T) {
	f := newFixture(t).start()
	f.draining.Store(true)
	f.do(http.MethodGet, "/readyz", "").expect(t, 503)
	f.do(http.MethodGet, "/healthz", "").expect(t, 200)
	conn := f.rawPost(call("who", "{}"), 0)
	contains(t, string(must(io.ReadAll(conn))), "Connection: close", "principal=ana")
}

// A refused connection is safe for a proxy to try elsewhere. Any other failure loses a call.
func TestShutdownUnderLoad(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux can empty a listener's backlog")
	}
	t.Parallel()
	f := newFixture(t).startWith(nil, 20*time.Millisecond)
	var callers sync.WaitGroup
	var answered atomic.Int32
	for range 8 {
		callers.Go(func() {
			for {
				r, err := f.send(t.Context(), http.MethodPost, "/mcp", strings.NewReader(call("who", "{}")))
				if err != nil {
					if !errors.Is(err, syscall.ECONNREFUSED) {
						t.Error(err)
					}
					return
				}
				r.expect(t, 200, "principal=ana")
				answered.Add(1)
			}
		})
	}
	eventually(t, "load", func() bool { return answered.Load() > 100 })
	f.stop()
	callers.Wait()
}

// rawPost sends a request that promises more bytes than it has, and reads nothing.
func (f *fixture) rawPost(body string, more int) net.Conn {
	conn := must(net.Dial("tcp", f.addr))
	f.t.Cleanup(func() { conn.Close() })
	must(fmt.Fprintf(conn, "POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s",
		f.ana, len(body)+more, body))
	return conn
}

func TestSlowClients(t *testing.T) {
	impatient := func(t *testing.T) *fixture {
		t.Parallel()
		f := newFixture(t)
		f.patience = 1500 * time.Millisecond
		return f.start()
	}
	t.Run("never sends", func(t *testing.T) {
		conn := must(net.Dial("tcp", impatient(t).addr))
		defer conn.Close()
		if _, err := io.ReadAll(conn); err != nil {
			t.Error(err)
		}
	})
	t.Run("never ends its body", func(t *testing.T) {
		if got := string(must(io.ReadAll(impatient(t).rawPost("{", 1)))); got != "" { // empty if the write deadline passed too
			contains(t, got, "408")
		}
	})
	t.Run("never reads", func(t *testing.T) {
		f := impatient(t)
		conn := f.rawPost(call("rows", "130000"), 0)
		must(conn.Read(make([]byte, 1)))
		f.stop()
		if err := f.done(); err != nil {
			t.Error(err)
		}
	})
	t.Run("large requests take turns", func(t *testing.T) {
		f := impatient(t)
		large := func(tool string) string { return call(tool, "{}") + strings.Repeat(" ", largeBodyBytes) }
		first := make(chan reply, 1)
		go func() { // with no length given, it counts as the largest
			first <- must(f.send(t.Context(), http.MethodPost, "/mcp", io.MultiReader(strings.NewReader(large("wait")))))
		}()
		<-f.tools.started
		f.post(large("who")).expect(t, 503, "nothing ran")
		f.post(call("who", "{}")).expect(t, 200)
		close(f.tools.release)
		(<-first).expect(t, 200, "finished")
		f.post(large("who")).expect(t, 200)
	})
	t.Run("a slow call is not a slow client", func(t *testing.T) {
		f := impatient(t)
		_, done := f.wait()
		time.Sleep(f.patience * 3 / 2)
		close(f.tools.release)
		(<-done).expect(t, 200, "finished")
	})
}

func TestTLS(t *testing.T) {
	dir := t.TempDir()
	certFile, keyFile := filepath.Join(dir, "new", "c.pem"), filepath.Join(dir, "new", "c.key")
	first := must(SelfSigned(certFile, keyFile, []string{"localhost"}))
	if !must(SelfSigned(certFile, keyFile, []string{"localhost"})).Leaf.Equal(first.Leaf) {
		t.Error("the certificate was not kept")
	}
	pair := must(SelfSigned(certFile, keyFile, []string{"localhost", "127.0.0.1"}))

	write := func(name string, data []byte) string {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	certDER, keyDER := write("c.der", pair.Leaf.Raw), write("k.der", must(x509.MarshalPKCS8PrivateKey(pair.PrivateKey)))
	if _, err := LoadCertificate(write("first.der", first.Leaf.Raw), keyDER); err == nil || !strings.Contains(err.Error(), "first.der") {
		t.Errorf("with another certificate's key: %v", err)
	}
	roots := x509.NewCertPool()
	roots.AddCert(pair.Leaf)
	for http2, files := range map[bool][2]string{false: {certDER, keyFile}, true: {certFile, keyDER}} {
		f := newFixture(t)
		f.client.Transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: http2}
		f.startWith(must(LoadCertificate(files[0], files[1])), 0)
		f.post(call("who", "{}"), "Origin", f.url).expect(t, 200, "principal=ana")
		f.do(http.MethodGet, metadataPath, "").expect(t, 200, f.url+"/mcp")
	}
}

func TestGCPercent(t *testing.T) {
	for live, want := range map[uint64]int{0: 800, 4 << 20: 800, 16 << 20: 200, 1 << 30: 100} {
		if got := gcPercent(live); got != want {
			t.Errorf("%d bytes live: %d%%, want %d%%", live, got, want)
		}
	}
}
