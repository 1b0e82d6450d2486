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
    # Unlike the runner, this image has no other database, so only SQLite and Oracle are tested.
    container: golang:1.26-bookworm
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - {image: "gvenzl/oracle-free:23-slim-faststart", service: FREEPDB1}
          # Like 19c, it has no read-only session.
          - {image: "gvenzl/oracle-xe:21-slim-faststart", service: XEPDB1}
    services:
      oracle:
        image: ${{ matrix.image }}
        env:
          ORACLE_PASSWORD: throwaway1
        options: --health-cmd healthcheck.sh --health-interval 10s --health-timeout 5s --health-retries 30
    env:
      SQLGATE_TEST_ORACLE_URL: oracle://system:throwaway1@oracle:1521/${{ matrix.service }}
    steps:
      - uses: actions/checkout@v4
      # Under CI a missing server would fail its tests; the main workflow runs those.
      - run: env -u CI go test -p 1 -parallel 4 -timeout 30m ./internal/engine/enginetest ./internal/engine/oracle
      # It reads tables at once, which before 23ai a read-only call cannot.
      - run: env -u CI go test -count=1 -run TestORDSDatabase .
        if: matrix.service == 'FREEPDB1'
        working-directory: e2e
