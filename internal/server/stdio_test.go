package server

import (
	"context"
	"io"
	"log/slog"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"sqlgate/internal/auth"
)

const handshake = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","clientInfo":{"name":"script"}}}` + "\r\n"

func startStdio(ctx context.Context, in io.Reader, out io.Writer) (*fakeTools, <-chan error) {
	tools, done := newFakeTools(), make(chan error, 1)
	go func() {
		done <- Stdio(ctx, Options{Tools: tools, Log: slog.New(slog.DiscardHandler)}, &auth.Caller{Principal: "me", Mode: auth.Local}, in, out)
	}()
	return tools, done
}

func TestStdioWithSDKClient(t *testing.T) {
	for _, revision := range revisions {
		serverIn, clientOut := io.Pipe()
		clientIn, serverOut := io.Pipe()
		tools, done := startStdio(t.Context(), serverIn, serverOut)
		client := mcp.NewClient(&mcp.Implementation{Name: "desk"}, nil)
		session := must(client.Connect(t.Context(), &mcp.IOTransport{Reader: clientIn, Writer: clientOut}, &mcp.ClientSessionOptions{ProtocolVersion: revision}))

		ctx, cancel := context.WithCancel(t.Context())
		go func() { _, _ = session.CallTool(ctx, &mcp.CallToolParams{Name: "wait"}) }()
		running := <-tools.started
		cancel()
		<-running.Done()

		who := func() string {
			return must(session.CallTool(t.Context(), &mcp.CallToolParams{Name: "who"})).Content[0].(*mcp.TextContent).Text
		}
		first := who()
		contains(t, first, "principal=me client=desk")
		if first == who() {
			t.Errorf("two calls share an ECID: %s", first)
		}
		session.Close()
		<-done
	}
}

func TestStdioFinishesCalls(t *testing.T) {
	for _, end := range []string{"input", "signal"} {
		ctx, signal := context.WithCancel(t.Context())
		in, feed := io.Pipe()
		var out lockedBuffer
		tools, done := startStdio(ctx, in, &out)
		must(io.WriteString(feed, handshake+call("wait", "{}")+"\n"))
		running := <-tools.started
		if end == "signal" {
			signal()
		} else {
			feed.Close()
		}
		select {
		case <-running.Done():
			t.Errorf("the %s cancelled the call", end)
		case <-time.After(50 * time.Millisecond):
		}
		close(tools.release)
		if err := <-done; err != nil {
			t.Error(err)
		}
		contains(t, out.String(), "finished")
		signal()
		feed.Close()
	}
}

func TestStdioSurvivesBadLines(t *testing.T) {
	var out lockedBuffer
	lines := "\ufeff" + handshake + "\noops\n[]\n{}\n" + strings.Repeat("x", maxBodyBytes+1) + "\n" + strings.Repeat(`{"a":`, 2000) + "\n" + call("who", "{}")
	_, done := startStdio(t.Context(), strings.NewReader(lines), &out)
	if err := <-done; err != nil {
		t.Error(err)
	}
	contains(t, out.String(), "-32700", noBatches, tooLarge, "nesting depth", "client=script")
	if got := len(regexp.MustCompile(`(?m)^\{"jsonrpc".*\}$`).FindAllString(out.String(), -1)); got != 7 {
		t.Errorf("%d replies, want 7:\n%s", got, out.String())
	}
}

func TestStdioEndsWhenOutputBreaks(t *testing.T) {
	in, feed := io.Pipe()
	defer feed.Close()
	_, done := startStdio(t.Context(), in, fullDisk{})
	must(io.WriteString(feed, handshake))
	if err := <-done; err == nil {
		t.Error("no error")
	}
}

func TestStdioRefusesAnIDInUseAndStillEnds(t *testing.T) {
	in, feed := io.Pipe()
	var out lockedBuffer
	tools, done := startStdio(t.Context(), in, &out)
	must(io.WriteString(feed, handshake+call("wait", "{}")+"\n"))
	<-tools.started
	// Once the blank line has been read, the second call has been dealt with.
	for _, line := range []string{call("who", "{}"), `{"jsonrpc":"2.0","method":"notifications/initialized"}`, ""} {
		must(io.WriteString(feed, line+"\n"))
	}
	feed.Close()
	close(tools.release)
	select {
	case <-done:
	case <-time.After(20 * time.Second):
		t.Fatal("it still waits to answer the second call")
	}
	contains(t, out.String(), "finished", idInUse)
}
