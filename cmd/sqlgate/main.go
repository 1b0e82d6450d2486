// Sqlgate gives AI clients authenticated, authorized and audited SQL access over MCP.
package main

import (
	"os"

	"sqlgate/internal/cli"
	"sqlgate/internal/engine"
	"sqlgate/internal/engine/mysql"
	"sqlgate/internal/engine/oracle"
	"sqlgate/internal/engine/postgres"
	"sqlgate/internal/engine/sqlite"
)

func main() {
	os.Exit(cli.Main(map[string]engine.Driver{
		"mysql":      mysql.Driver(),
		"oracle":     oracle.Driver(),
		"postgresql": postgres.Driver(),
		"sqlite":     sqlite.Driver(),
	}))
}
