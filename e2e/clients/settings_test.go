package clients

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	h "sqlgate/e2e/harness"
	"sqlgate/internal/clients"
	"sqlgate/internal/testdb"
)

// entry is a server in a client's JSON settings.
type entry struct {
	Type, URL, Command string
	Args               []string
	Headers, Env       map[string]string
}

// TestTokenPrintsSettingsThatConnect uses what `token --client` prints as each application would.
func TestTokenPrintsSettingsThatConnect(t *testing.T) {
	t.Parallel()
	g := h.Init(t, "standalone.http.port="+strconv.Itoa(testdb.FreePort(t)))
	g.AddPool(t, "hr", testdb.New(t, testdb.SQLite))
	s := g.Start(t, "serve")

	printed := func(t *testing.T, client, section string) entry {
		var settings map[string]map[string]entry
		must(t, json.Unmarshal([]byte(g.Token(t, client, "--client", client)), &settings))
		return settings[section]["sqlgate"]
	}
	connects := func(t *testing.T, client, url, authorization string) {
		h.Equal(t, url, s.URL)
		h.Equal(t, s.Client(t, strings.TrimPrefix(authorization, "Bearer ")).SQL(t, "hr", whoAmI).Value(t), client)
	}

	for client, want := range map[string]struct{ section, kind string }{
		"cursor": {"mcpServers", ""}, "vscode": {"servers", "http"}, "cline": {"mcpServers", "streamableHttp"},
	} {
		t.Run(client, func(t *testing.T) {
			e := printed(t, client, want.section)
			h.Equal(t, e.Type, want.kind)
			connects(t, client, e.URL, e.Headers["Authorization"])
		})
	}

	t.Run("claude-code", func(t *testing.T) {
		out, err := exec.Command("/bin/sh", "-c", `claude() { printf '%s\n' "$@"; }; `+g.Token(t, "claude-code", "--client", "claude-code")).Output()
		must(t, err)
		args := strings.Split(strings.TrimSpace(string(out)), "\n")
		if len(args) != 8 {
			t.Fatalf("the shell made these arguments: %q", args)
		}
		h.Equal(t, args[:7], []string{"mcp", "add", "--transport", "http", "sqlgate", s.URL, "--header"})
		connects(t, "claude-code", args[5], strings.TrimPrefix(args[7], "Authorization: "))
	})

	t.Run("claude-desktop", func(t *testing.T) {
		e := printed(t, "claude-desktop", "mcpServers")
		h.Equal(t, append([]string{e.Command}, e.Args[:2]...), []string{"npx", "-y", "mcp-remote"})
		cmd := npmTool(t, "mcp-remote", e.Args[2:]...) // the pinned one, in place of what npx would fetch
		for name, value := range e.Env {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
		bridge, _ := spawn(t, cmd)
		h.Equal(t, h.Connect(t, bridge, "2025-11-25").SQL(t, "hr", whoAmI).Value(t), "claude-desktop")
	})
}

func TestManualShowsThePrintedSettings(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile(filepath.Join(testdb.Root(), "docs", "clients.md"))
	must(t, err)
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	for _, settings := range clients.All(public, "TOKEN") {
		h.Contains(t, squeeze(string(manual)), squeeze(settings.Text))
	}
}
