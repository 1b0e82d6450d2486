package faults

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"sqlgate/e2e/harness"
)

func (f fixture) address() string { return strings.TrimPrefix(f.server.Base, "http://") }

func (f fixture) portClosed() bool { return !listening(f.address()) }

func listening(address string) bool {
	conn, err := net.Dial("tcp", address)
	if err == nil {
		conn.Close()
	}
	return err == nil
}

// dial sends a POST that claims to have length bytes, and leaves the rest to the test.
func (f fixture) dial(t *testing.T, length int, body string) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", f.address())
	must(t, err)
	t.Cleanup(func() { conn.Close() })
	_, err = fmt.Fprintf(conn, "POST /mcp HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s",
		f.address(), f.token, length, body)
	must(t, err, conn.SetDeadline(time.Now().Add(2*time.Minute)))
	return conn
}

func TestClientThatNeverReadsHoldsNoConnectionOrLock(t *testing.T) {
	each(t, pg, func(t *testing.T, db database) {
		f := serve(t, db, patient+"jdbc.MaxLimit=1 mcp.maxBytes=none")
		body := callBody(1, bump+"; SELECT repeat('x', 1000000) FROM generate_series(1, 20)") // more than the sockets hold
		deaf := f.dial(t, len(body), body)
		harness.Eventually(t, "the call to end", func() bool { return f.outcomes(t)["ok"] == 1 })
		f.run(t, bump).OK(t)
		harness.Equal(t, db.n(t), 2)
		if harness.Scale(false, true) { // nor does it keep the server from ending
			lap := stopwatch(t)
			status := make(chan int, 1)
			go func() { status <- f.server.Stop() }()
			harness.Equal(t, await(t, status), 0)
			lap("shutdown")
			if n, _ := io.Copy(io.Discard, deaf); n >= 20e6 {
				t.Error("the whole reply was sent, so the server never had to wait")
			}
		}
	})
}

func TestBadRequestsAreRefusedAndTheServerStaysUp(t *testing.T) {
	each(t, lite, func(t *testing.T, db database) {
		f := serve(t, db, "")
		const depth = 100_000
		call, deep := callBody(1, bump), strings.Repeat("[", depth)+strings.Repeat("]", depth)
		for name, body := range map[string]string{
			"empty":            "",
			"not JSON":         bump,
			"cut short":        call[:len(call)-2],
			"two messages":     call + call,
			"binary":           strings.Repeat("\x00\xff", 1000),
			"batch":            "[" + call + "]",
			"nested arrays":    deep,
			"nested objects":   strings.Repeat(`{"a":`, depth) + "1" + strings.Repeat("}", depth),
			"nested arguments": strings.Replace(call, `"database"`, `"model":`+deep+`,"database"`, 1),
			"nested _meta":     strings.Replace(call, `"name"`, `"_meta":{"a":`+deep+`},"name"`, 1),
		} {
			lap := stopwatch(t)
			reply := f.server.Post(t, f.token, body)
			lap(name)
			if reply.Status != http.StatusBadRequest || !strings.Contains(reply.Body, `"error"`) || len(reply.Body) > 1000 {
				t.Errorf("%s: %d %.1200s", name, reply.Status, reply.Body)
			}
		}

		lap := stopwatch(t)
		fails(t, f.run(t, "UPDATE t SET n = "+strings.Repeat("(", depth)+"1"+strings.Repeat(")", depth)))
		lap("nested SQL")

		lap = stopwatch(t)
		resp, err := http.ReadResponse(bufio.NewReader(f.dial(t, 4<<20+1, call)), nil) // before the rest is sent
		must(t, err)
		defer resp.Body.Close()
		lap("oversized")
		harness.Equal(t, resp.StatusCode, http.StatusRequestEntityTooLarge)
		harness.Equal(t, f.run(t, read).Value(t), "0")
	})
}

func (f fixture) status(t *testing.T, token string) int {
	t.Helper()
	return f.server.Post(t, token, callBody(1, read)).Status
}

func TestKeyRotationTakesTheNewKeyAndDropsTheOld(t *testing.T) {
	each(t, lite, func(t *testing.T, db database) {
		f := serve(t, db, "")
		f.issuer.Rotate(t)
		harness.Equal(t, f.status(t, f.issuer.Token(t, "bob", nil)), http.StatusOK)
		harness.Equal(t, f.status(t, f.token), http.StatusUnauthorized)
	})
}

func TestIssuerOutageStopsNobodyWhoseKeyIsKnown(t *testing.T) {
	each(t, lite, func(t *testing.T, db database) {
		f := serve(t, db, "")
		harness.Eventually(t, "the check at start-up", func() bool { return f.issuer.Fetches.Load() == 2 })
		unseen := f.issuer.Token(t, "bob", nil)
		f.issuer.Down.Store(true)
		f.issuer.Rotate(t)
		rotated := f.issuer.Token(t, "eve", nil)

		lap := stopwatch(t)
		for range 20 {
			if f.status(t, rotated) == http.StatusOK {
				t.Fatal("a token was accepted without its key")
			}
		}
		if fetches := f.issuer.Fetches.Load() - 2; fetches == 0 || fetches > 1+int64(lap("20 unknown keys")/(10*time.Second)) {
			t.Errorf("they caused %d fetches", fetches)
		}
		harness.Equal(t, []int{f.status(t, f.token), f.status(t, unseen)}, []int{http.StatusOK, http.StatusOK})

		f.issuer.Down.Store(false)
		harness.Eventually(t, "the new key to be taken", func() bool {
			time.Sleep(200 * time.Millisecond)
			return f.status(t, rotated) == http.StatusOK
		})
		lap("the new key is taken")
	})
}

func TestIssuerDownAtStartRecoversUnaided(t *testing.T) {
	each(t, lite, func(t *testing.T, db database) {
		s := install(t, db, "")
		s.issuer.Down.Store(true)
		f, token := fixture{server: s.Serve(t)}, s.issuer.Token(t, "ada", nil)
		reply := f.server.Post(t, token, callBody(1, read))
		harness.Equal(t, reply.Status, http.StatusServiceUnavailable)
		harness.Lacks(t, reply.Body, "127.0.0.1")
		s.issuer.Down.Store(false)
		harness.Eventually(t, "a token to be accepted", func() bool { return f.status(t, token) == http.StatusOK })
	})
}
