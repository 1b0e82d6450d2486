package clients

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"
)

func TestSettings(t *testing.T) {
	const url = "https://data.example.com/mcp"
	for _, token := range []string{"", "a.b.c"} {
		for _, s := range All(url, token) {
			if !strings.Contains(s.Text, url) || strings.Contains(s.Text, "Bearer "+token) != (token != "") || strings.Contains(s.Text, "allow-http") {
				t.Errorf("%s with token %q:\n%s", s.Name, token, s.Text)
			}
			if s.Name != "claude-code" && !json.Valid([]byte(s.Text)) {
				t.Errorf("%s is not JSON:\n%s", s.Name, s.Text)
			}
		}
	}
}

func TestCurlSurvivesTheShell(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("needs sh")
	}
	const sql = `SELECT 'it''s', "$HOME" -- \`
	out, err := exec.Command("sh", "-c", `curl() { printf %s "$8"; }; `+Curl("http://localhost/mcp", "t", sql)).Output()
	if err != nil {
		t.Fatal(err)
	}
	var request struct {
		Params struct{ Arguments struct{ SQL string } }
	}
	if err := json.Unmarshal(out, &request); err != nil || request.Params.Arguments.SQL != sql {
		t.Errorf("got %s, %v", out, err)
	}
}
