package e2e

import (
	"encoding/json"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	h "sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

func TestDemoCurlLineWorksAsPasted(t *testing.T) {
	t.Parallel()
	curl := testdb.Program(t, "curl")
	s := h.New(t).Start(t, "demo", "--port", "0")
	var line string
	h.Eventually(t, "the curl line", func() bool {
		line = regexp.MustCompile(`(?m)^ *curl (.*\\\n)*.*\n`).FindString(s.Stdout(t))
		return line != ""
	})
	shell := exec.Command("/bin/sh", "-c", line)
	shell.Env = []string{"PATH=" + filepath.Dir(curl)}
	out, err := shell.Output()
	if err != nil {
		t.Fatalf("%s: %v", line, err)
	}

	var reply struct {
		Result struct {
			IsError bool
			Content []struct{ Text string }
		}
	}
	if err := json.Unmarshal(out, &reply); err != nil || reply.Result.IsError || len(reply.Result.Content) != 1 {
		t.Fatalf("%v: %s", err, out)
	}
	if csv := reply.Result.Content[0].Text; strings.Count(csv, "\n") < 2 {
		t.Errorf("want a header and rows, got %q", csv)
	}
	h.Equal(t, s.Post(t, "", listTools).Status, http.StatusUnauthorized)
	h.Equal(t, s.Stop(), 0)
}
