# `goreleaser release --clean` builds a tagged commit into dist/; add --snapshot for any other.
# SQLGATE_TARGET=linux_amd64, or just linux, leaves the other targets out.
version: 2
project_name: sqlgate

env:
  - CGO_ENABLED=0

before:
  hooks:
    - mkdir -p .cache/completions
    - sh -ec 'for shell in bash zsh fish; do go run -trimpath ./cmd/sqlgate completion $shell >.cache/completions/sqlgate.$shell; done'

# One build for each target, since only skip can read the environment.
builds:
  - &build
    id: linux_amd64
    targets: [linux_amd64]
    skip: '{{ not (contains "linux_amd64" (envOrDefault "SQLGATE_TARGET" "")) }}'
    main: ./cmd/sqlgate
    flags: [-trimpath]
    ldflags: ["-s -w -X sqlgate/internal/cli.release={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *build
    id: linux_arm64
    targets: [linux_arm64]
    skip: '{{ not (contains "linux_arm64" (envOrDefault "SQLGATE_TARGET" "")) }}'
  - <<: *build
    id: darwin_amd64
    targets: [darwin_amd64]
    skip: '{{ not (contains "darwin_amd64" (envOrDefault "SQLGATE_TARGET" "")) }}'
  - <<: *build
    id: darwin_arm64
    targets: [darwin_arm64]
    skip: '{{ not (contains "darwin_arm64" (envOrDefault "SQLGATE_TARGET" "")) }}'
  - <<: *build
    id: windows_amd64
    targets: [windows_amd64]
    skip: '{{ not (contains "windows_amd64" (envOrDefault "SQLGATE_TARGET" "")) }}'

archives:
  - formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    files:
      - LICENSE
      - "*.md"
      - docs
      - deploy
      - {src: .cache/completions/*, dst: completions, strip_parent: true}

nfpms:
  - formats: [deb, rpm]
    description: Authenticated, authorized and audited SQL access for AI clients, over MCP
    maintainer: The sqlgate maintainers
    license: Apache-2.0
    section: database
    recommends: [ca-certificates]
    contents:
      - {src: deploy/sqlgate.service, dst: /usr/lib/systemd/system/sqlgate.service}
      - {src: .cache/completions/sqlgate.bash, dst: /usr/share/bash-completion/completions/sqlgate}
      - {src: .cache/completions/sqlgate.fish, dst: /usr/share/fish/vendor_completions.d/sqlgate.fish}
      - {src: .cache/completions/sqlgate.zsh, dst: /usr/share/zsh/vendor-completions/_sqlgate, packager: deb}
      - {src: .cache/completions/sqlgate.zsh, dst: /usr/share/zsh/site-functions/_sqlgate, packager: rpm}
      - {src: LICENSE, dst: /usr/share/doc/sqlgate/copyright}
      - {src: docs/*, dst: /usr/share/doc/sqlgate/}

checksum:
  name_template: checksums.txt

# Nothing is published.
changelog:
  disable: true
release:
  disable: true
