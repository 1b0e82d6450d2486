version: "2"

run:
  allow-parallel-runners: true
  relative-path-mode: cfg

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [sqlgate]

linters:
  default: none
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errcheck
    - errorlint
    - forbidigo
    - gochecknoinits
    - gocritic
    - govet
    - ineffassign
    - nolintlint
    - revive
    - staticcheck
    - unconvert
    - unused

  settings:
    nolintlint:
      require-explanation: true
      require-specific: true

    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^(os|syscall)\.(Getenv|LookupEnv|Environ|ExpandEnv)$
          msg: only internal/config reads the environment

    depguard:
      rules:
        # Each driver has one importer.
        postgres:
          files: ["!**/internal/engine/postgres/**", "!**/internal/testdb/**", "!**/e2e/**", "!**/bench/**"]
          deny: [{pkg: github.com/jackc/pgx, desc: only its engine imports a driver}]
        mysql:
          files: ["!**/internal/engine/mysql/**", "!**/internal/testdb/**"]
          deny: [{pkg: github.com/go-sql-driver/mysql, desc: only its engine imports a driver}]
        sqlite:
          files: ["!**/internal/engine/sqlite/**", "!**/internal/testdb/**"]
          deny: [{pkg: github.com/ncruces/go-sqlite3, desc: only its engine imports a driver}]
        oracle:
          files: ["!**/internal/engine/oracle/**", "!**/internal/testdb/**"]
          deny: [{pkg: github.com/sijms/go-ora, desc: only its engine imports a driver}]
        engines:
          files: ["**/internal/**", "!**/internal/engine/**", "!$test"]
          deny: [{pkg: sqlgate/internal/engine/, desc: only main names an engine}]
        test-support:
          files: ["**/cmd/**", "**/internal/**", "!**/internal/testdb/**", "!**/internal/**/*test/**", "!$test"]
          deny: [{pkg: sqlgate/internal/testdb, desc: it is for tests}]
        protocol:
          files: ["**/internal/**", "!**/internal/{tool,server,cli}/**", "!$test"]
          deny: [{pkg: github.com/modelcontextprotocol/go-sdk/mcp, desc: MCP's types stop at package tool}]

        # Imports point one way:
        # cli > server, console > tool > session > guard > audit, auth, config, custom > result, schema > engine > sqltext
        below-cli:
          files: ["**/internal/{server,console}/**", "!$test"]
          deny:
            - &cli {pkg: sqlgate/internal/cli$, desc: &up imports point down the road of a call}
        below-server:
          files: ["**/internal/tool/**", "!$test"]
          deny:
            - *cli
            - &server {pkg: sqlgate/internal/server, desc: *up}
            - &console {pkg: sqlgate/internal/console, desc: *up}
        below-tool:
          files: ["**/internal/session/**", "!$test"]
          deny: [*cli, *server, *console, &tool {pkg: sqlgate/internal/tool, desc: *up}]
        below-session:
          files: ["**/internal/guard/**", "!$test"]
          deny: [*cli, *server, *console, *tool, &session {pkg: sqlgate/internal/session, desc: *up}]
        below-guard:
          files: ["**/internal/{audit,auth,config,custom}/**", "!$test"]
          deny: [*cli, *server, *console, *tool, *session, {pkg: sqlgate/internal/guard, desc: *up}]
        foundations:
          files: ["**/internal/{result,schema,engine}/**", "!**/internal/engine/enginetest/**", "!$test"]
          list-mode: lax
          allow: [sqlgate/internal/engine, sqlgate/internal/sqltext, sqlgate/internal/near, sqlgate/internal/result]
          deny: [{pkg: sqlgate/, desc: *up}]
        leaves:
          files: ["**/internal/{sqltext,near}/**", "!$test"]
          deny: [{pkg: sqlgate/, desc: *up}]

  exclusions:
    presets: [std-error-handling]
    rules:
      - linters: [forbidigo]
        path: ^(internal/config/|internal/testdb/|e2e/|bench/)|_test\.go$
