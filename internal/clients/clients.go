// Package clients writes the settings that connect each AI client to a server.
package clients

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Settings is what to paste into one client.
type Settings struct {
	Name  string `json:"name"` // as `token --client` takes it
	Title string `json:"title"`
	Where string `json:"where"` // the place for Text
	Text  string `json:"text"`
}

// entry is a server in a client's JSON settings.
type entry struct {
	Type    string            `json:"type,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
}

func (e entry) under(key string) string {
	text, _ := json.MarshalIndent(map[string]map[string]entry{key: {"sqlgate": e}}, "", "  ") // strings always encode
	return string(text)
}

// All returns the settings of every client for the endpoint at url. With an
// empty token, the client is left to sign in through OAuth.
func All(url, token string) []Settings {
	var headers map[string]string
	bridge := entry{Command: "npx", Args: []string{"-y", "mcp-remote", url}}
	command := "claude mcp add --transport http sqlgate " + quote(url)
	if token != "" {
		headers = map[string]string{"Authorization": "Bearer " + token}
		// On Windows, Claude Desktop splits an argument at a space. Without
		// --no-oauth, a refused token would start a sign-in that cannot succeed.
		bridge.Args = append(bridge.Args, "--header", "Authorization:${SQLGATE_AUTH}", "--no-oauth")
		bridge.Env = map[string]string{"SQLGATE_AUTH": "Bearer " + token}
		command += " --header " + quote("Authorization: Bearer "+token)
	}
	if strings.HasPrefix(url, "http:") {
		bridge.Args = append(bridge.Args, "--allow-http")
	}
	return []Settings{
		{"claude-desktop", "Claude Desktop", "claude_desktop_config.json (Settings, Developer, Edit Config)", bridge.under("mcpServers")},
		{"claude-code", "Claude Code", "a terminal", command},
		{"cursor", "Cursor", "~/.cursor/mcp.json", entry{URL: url, Headers: headers}.under("mcpServers")},
		{"vscode", "VS Code", "mcp.json (command MCP: Open User Configuration)", entry{Type: "http", URL: url, Headers: headers}.under("servers")},
		{"cline", "Cline", "cline_mcp_settings.json (MCP Servers, Configure)", entry{Type: "streamableHttp", URL: url, Headers: headers}.under("mcpServers")},
	}
}

// Names returns the name of each client.
func Names() []string {
	var names []string
	for _, s := range All("", "") {
		names = append(names, s.Name)
	}
	return names
}

// For returns the settings of the client with this name, in any letter case.
func For(name, url, token string) (Settings, error) {
	for _, s := range All(url, token) {
		if strings.EqualFold(s.Name, strings.TrimSpace(name)) {
			return s, nil
		}
	}
	return Settings{}, fmt.Errorf("unknown client %q; use one of %s", name, strings.Join(Names(), ", "))
}

// Curl returns a command line, for a POSIX shell, that runs sql through sql_run.
func Curl(url, token, sql string) string {
	text, _ := json.Marshal(sql) // strings always encode
	body := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"sql_run","arguments":{"sql":` + string(text) + `}}}`
	return fmt.Sprintf("curl -s %s -H %s -H 'Content-Type: application/json' -d %s", quote(url), quote("Authorization: Bearer "+token), quote(body))
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
