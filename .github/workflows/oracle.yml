name: Oracle

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    services:
      oracle:
        image: gvenzl/oracle-free:23-slim-faststart
        env:
          ORACLE_PASSWORD: throwaway1
        ports:
          - 1521:1521
        options: --health-cmd healthcheck.sh --health-interval 10s --health-timeout 5s --health-retries 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      # Without CI, the tests that need other servers are skipped; the main workflow runs those.
      - run: env -u CI go test -p 1 -parallel 4 -timeout 45m ./...
        env:
          SQLGATE_TEST_ORACLE_URL: oracle://system:throwaway1@127.0.0.1:1521/FREEPDB1
