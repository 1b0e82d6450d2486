package cli

import (
	"context"
	"net"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// serveBriefly runs serve on an empty folder, stops it at once, and returns its log.
func serveBriefly(t *testing.T, port int) (string, error) {
	ctx, stop := context.WithCancel(t.Context())
	stop()
	var log strings.Builder
	root := new(app).rootCommand()
	root.SetArgs([]string{"--config", t.TempDir(), "serve", "--port", strconv.Itoa(port)})
	root.SetErr(&log)
	err := root.ExecuteContext(ctx)
	return log.String(), err
}

func TestServeSaysWhatIsMissing(t *testing.T) {
	log, err := serveBriefly(t, 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"config set feature.mcp true", " init;", "profile.jwk.url URL", "db add NAME URL", "listening url=http://127.0.0.1:"} {
		if !strings.Contains(log, want) {
			t.Errorf("want %q in:\n%s", want, log)
		}
	}
}

func TestServeOnPortInUse(t *testing.T) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	if _, err := serveBriefly(t, tcpAddr(l).Port); err == nil || !strings.Contains(err.Error(), " serve --port N") {
		t.Errorf("got %v", err)
	}
}

func TestReadToken(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("a.b.c\r\n")
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{"a.b.c", "\ufeff a.b.c \n", `"Authorization: Bearer a.b.c"`, utf16} {
		if got, err := readToken(strings.NewReader(text)); got != "a.b.c" || err != nil {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}
