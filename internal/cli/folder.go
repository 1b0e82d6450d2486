package cli

import (
	"fmt"
	"log/slog"
	"strings"

	"sqlgate/internal/config"
)

// dir returns the configuration folder, for a command that only reads it.
func (a *app) dir() (string, error) {
	dir, _, err := config.Locate(a.configFlag)
	return dir, err
}

// writableDir returns the folder for a command that writes to it.
func (a *app) writableDir() (string, error) {
	dir, ords, err := config.Locate(a.configFlag)
	if ords {
		return "", fmt.Errorf("%s is ORDS's folder (ORDS_CONFIG), and a live ORDS would not honour sqlgate's settings, "+
			"such as mcp.writes; name a folder with --config or SQLGATE_CONFIG, this one if you mean it", dir)
	}
	return dir, err
}

// load reads the configuration folder.
func (a *app) load() (*config.Snapshot, error) {
	dir, err := a.dir()
	if err != nil {
		return nil, err
	}
	return config.Load(dir)
}

// command returns a command line that uses the same folder as this run.
func (a *app) command(args string) string {
	if a.configFlag == "" {
		return "sqlgate " + args
	}
	return strings.TrimSuffix(config.Command(a.configFlag, ""), "config") + args
}

// inFolder makes the commands that text suggests use the same folder as this
// run. Pasted without --config, they would change another installation.
func (a *app) inFolder(text string) string {
	if !strings.Contains(text, "sqlgate ") {
		return text
	}
	named := a.command("") // left as it is, though its folder's name may end in sqlgate
	return strings.NewReplacer(named, named, "sqlgate config ", named+"config ", "sqlgate db ", named+"db ", "sqlgate init", named+"init").Replace(text)
}

// attrInFolder applies inFolder to the parts of a log line that give advice.
func (a *app) attrInFolder(_ []string, attr slog.Attr) slog.Attr {
	if attr.Key == slog.MessageKey || attr.Key == "error" || attr.Key == "detail" {
		return slog.String(attr.Key, a.inFolder(attr.Value.String()))
	}
	return attr
}
