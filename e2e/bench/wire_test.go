package bench

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"
)

const (
	handshakeRevision   = "2025-11-25"
	sessionlessRevision = "2026-07-28"
)

// wire carries one caller's messages, one at a time.
type wire interface {
	// frame returns a message as it is sent. Headers end in CRLF.
	frame(headers, message string) string
	// exchange sends a framed message. The reply holds until the next exchange.
	exchange(request []byte) (reply []byte, err error)
	io.Closer
}

// httpWire is a keep-alive connection, without net/http's client and its goroutines.
type httpWire struct {
	net.Conn
	in   *bufio.Reader
	body bytes.Buffer
	last *http.Response
}

func dial(addr string) (*httpWire, error) {
	conn, err := net.Dial("tcp", addr)
	if err != nil {
		return nil, err
	}
	return &httpWire{Conn: conn, in: bufio.NewReaderSize(conn, 16<<10)}, conn.SetDeadline(time.Now().Add(*runTime + patience))
}

func (w *httpWire) frame(headers, message string) string {
	return fmt.Sprintf("POST /mcp HTTP/1.1\r\nHost: %s\r\nContent-Type: application/json\r\n"+
		"Accept: application/json, text/event-stream\r\n%sContent-Length: %d\r\n\r\n%s", w.RemoteAddr(), headers, len(message), message)
}

func (w *httpWire) exchange(request []byte) ([]byte, error) {
	if _, err := w.Write(request); err != nil {
		return nil, err
	}
	resp, err := http.ReadResponse(w.in, nil)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	w.last = resp
	w.body.Reset()
	if _, err := w.body.ReadFrom(resp.Body); err != nil {
		return nil, err
	}
	if resp.StatusCode/100 != 2 {
		return nil, fmt.Errorf("%s: %.600s", resp.Status, w.body.Bytes())
	}
	return w.body.Bytes(), nil
}

// stdioWire is a server's standard input and output. Its replies must be short.
type stdioWire struct {
	out io.Writer
	in  *bufio.Reader
}

func (*stdioWire) frame(_, message string) string { return message + "\n" }

func (w *stdioWire) exchange(request []byte) ([]byte, error) {
	if _, err := w.out.Write(request); err != nil {
		return nil, err
	}
	return w.in.ReadSlice('\n')
}

// Close leaves the pipes open for the next run.
func (*stdioWire) Close() error { return nil }
